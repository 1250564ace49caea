// Builds the npm package: one unminified module for each entry point in deno.json. Code that several
// entry points use goes into shared chunks, so that `WeirError` and the caches exist once.
import { execSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { buildSync } from "esbuild";
import manifest from "../deno.json" with { type: "json" };

rmSync("dist", { recursive: true, force: true });
const { metafile, outputFiles } = buildSync({
  entryPoints: Object.values(manifest.exports),
  outdir: "dist",
  outbase: ".",
  chunkNames: "chunks/[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  packages: "external",
  target: "es2025",
  metafile: true,
  write: false,
});

// esbuild names a shared chunk by its hash. Prefix that with the directory of its largest source.
const chunkNames = Object.entries(metafile.outputs).filter(([, output]) => !output.entryPoint)
  .map(([path, { inputs }]) => {
    const [largest = "src/shared/"] = Object.keys(inputs)
      .sort((a, b) => inputs[b].bytesInOutput - inputs[a].bytesInOutput);
    return [basename(path), `${largest.split("/")[1]}-${basename(path)}`];
  });
const renameChunks = (text: string) =>
  chunkNames.reduce((result, [from, to]) => result.replaceAll(from, to), text);
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  // No module has side effects, and users' bundlers warn about imports that only order them.
  writeFileSync(renameChunks(path), renameChunks(text).replace(/^import "[^"]+";\n/gm, ""));
}
execSync("npx tsc --emitDeclarationOnly", { stdio: "inherit" });
