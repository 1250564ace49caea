// Runs `bench/NAME.bench.ts` for each name given, or all of them, each in a process of its own.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const directory = fileURLToPath(new URL(".", import.meta.url));
const knownNames = readdirSync(directory).flatMap((file) =>
  file.match(/^(.+)\.bench\.ts$/)?.[1] ?? []
);
const names = process.argv.length > 2 ? process.argv.slice(2) : knownNames;
const unknownName = names.find((name) => !knownNames.includes(name));
if (unknownName) {
  console.error(`There is no benchmark "${unknownName}". Choose from: ${knownNames.join(", ")}.`);
  process.exit(2);
}

if (!existsSync(`${directory}node_modules`)) {
  const install = spawnSync("npm ci --ignore-scripts", {
    cwd: directory,
    stdio: "inherit",
    shell: true,
  });
  if (install.status !== 0) process.exit(1);
}

for (const name of names) {
  // Bundled as the package is, so that no loader's wrappers are timed.
  const outfile = `${directory}.out/${name}.mjs`;
  const entryPoints = [`${directory}${name}.bench.ts`];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", packages: "external" });
  const { status } = spawnSync(process.execPath, ["--expose-gc", outfile], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
