// Every export in five runtimes, on text that no other benchmark uses.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { listRuntimes } from "../tools/test/runtimes.ts";
import { sampleFiles } from "./support/corpus.ts";
import { printHeading } from "./support/harness.ts";

const directory = mkdtempSync(join(tmpdir(), "weir-bench-"));
buildSync({
  entryPoints: ["bench/support/all-exports.ts"],
  outfile: join(directory, "main.mjs"),
  bundle: true,
  format: "esm",
  define: { CORPUS: JSON.stringify(sampleFiles(/\/docs\/.*\.mdx?$/, 110_000).join("\n\n")) },
});

const table: Record<string, Record<string, string>> = {};
for (const { name, run } of listRuntimes().slice(0, 5)) {
  const results = (await run?.(directory) ?? {}) as Record<string, number[]>;
  for (const [taskName, times] of Object.entries(results)) {
    (table[taskName] ??= {})[name] = times.map((ms) => Number(ms.toPrecision(2))).join(" / ");
  }
}
rmSync(directory, { recursive: true });
printHeading(
  "Milliseconds for 1 KB / 100 KB of text, which streams carry in deltas of four characters",
);
console.table(table);
