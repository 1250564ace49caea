// Checks what single imports add to a bundle, minified and gzipped, from the source and from the
// npm package.
import process from "node:process";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const MAX_BYTES = { TextGuardStream: 45_000, guardFetch: 80_000, validateContinuation: 7_000 };
/** Only model weights are written as a literal this long. */
const WEIGHTS = /[\w+/=]{2000}|(?:-?[\d.]+,){300}/;

for (const [name, maxBytes] of Object.entries(MAX_BYTES)) {
  for (const entry of ["./mod.ts", "./dist/mod.js"]) {
    const { outputFiles: [{ contents, text }] } = buildSync({
      stdin: { contents: `export { ${name} } from "${entry}";`, resolveDir: "." },
      bundle: true,
      minify: true,
      format: "esm",
      write: false,
    });
    const size = gzipSync(contents, { level: 9 }).length, hasWeights = WEIGHTS.test(text);
    const hasFailed = size > maxBytes || hasWeights;
    const result = `${size} bytes${hasWeights ? ", with weights" : ""} (limit: ${maxBytes})`;
    console.log(`${hasFailed ? "FAIL" : "ok  "} ${name} from ${entry}: ${result}`);
    if (hasFailed) process.exitCode = 1;
  }
}
