import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const resolvePath = (file: string) => fileURLToPath(new URL(file, import.meta.url));

function bundleFile(file: string): string {
  const options = { entryPoints: [resolvePath(file)], bundle: true, minify: true };
  return buildSync({ ...options, write: false }).outputFiles[0].text;
}

/** The playground as one file, whose policy lets it run its own code and load nothing. */
export function buildPage(): string {
  const script = bundleFile("main.ts"), style = bundleFile("style.css");
  const hashText = (text: string) =>
    `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; img-src data:; script-src ${hashText(script)}; style-src ${
    hashText(style)
  }`;
  const head =
    `<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${style}</style>`;
  return readFileSync(resolvePath("index.html"), "utf8")
    .replace('<link rel="stylesheet" href="style.css">', () => head)
    .replace('<script src="main.ts"></script>', () => `<script>${script}</script>`);
}
