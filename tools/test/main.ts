// `npm test [PART…]`: the portable suite in seven runtimes, the tests that need Node, and the
// examples in the docs. A part is a runtime's name, `vitest` or `docs`.
import { spawn } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import process from "node:process";
import { buildSync } from "esbuild";
import { startScriptedProvider } from "../../examples/demo/provider.ts";
import { listRuntimes, resolveBinary, type Runtime } from "./runtimes.ts";
import type { Report } from "./shim.ts";

type Counts = Pick<Report, "passed" | "failures">;

const directory = mkdtempSync(join(tmpdir(), "weir-test-"));

function bundlePortableSuite(): void {
  const imports = readdirSync("test", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".test.ts") && !file.startsWith(`node${sep}`)).sort()
    .map((file) => `import ${JSON.stringify(`./test/${file}`)};`);
  buildSync({
    stdin: { contents: `${imports.join("")} export { run } from "vitest";`, resolveDir: "." },
    outfile: join(directory, "main.mjs"),
    bundle: true,
    format: "esm",
    // An import of a Node module fails the build.
    platform: "browser",
    alias: { vitest: "./tools/test/shim.ts", "@weir/guard": "./mod.ts" },
    // `"sideEffects": false` would otherwise drop every test file.
    ignoreAnnotations: true,
  });
}

async function runPortableSuite({ name, agent, run }: Runtime): Promise<Counts | undefined> {
  if (!run) {
    if (process.env.CI) throw new Error(`${name} is not installed.`);
    return undefined;
  }
  const report = await run(directory) as Report;
  if (!agent.test(report.agent)) throw new Error(`The suite ran in "${report.agent}".`);
  return report;
}

/** Runs a test runner, shows its output if it fails, and counts the cases in its JUnit report. */
async function runJunitRunner(file: string, args: string[], env = {}): Promise<Counts> {
  const child = spawn(file, args, { env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => output += data);
  const status = await new Promise((resolve) => child.on("close", resolve));
  if (status !== 0) console.log(output);
  const cases = readFileSync(join(directory, "junit.xml"), "utf8").split("<testcase ").slice(1);
  rmSync(join(directory, "junit.xml"));
  const failures = cases.filter((text) => /<(?:failure|error)\b/.test(text))
    .map((text) => /\bname="([^"]*)/.exec(text)![1]);
  const skipped = cases.filter((text) => text.includes("<skipped")).length;
  if (skipped > 0) {
    console.log(`SKIPPED ${skipped} tests that need WEIR_DATA, a model or a browser`);
  }
  if (status !== 0 && failures.length === 0) throw new Error(`It exited with ${status}.`);
  return { passed: cases.length - failures.length - skipped, failures };
}

function runNodeTests(): Promise<Counts> {
  const report = ["--reporter=dot", "--reporter=junit", `--outputFile=${directory}/junit.xml`];
  return runJunitRunner(resolveBinary("vitest"), ["run", "test/node", "browser-test", ...report]);
}

async function runDocExamples(): Promise<Counts> {
  const provider = await startScriptedProvider(0);
  const env = { OPENAI_BASE_URL: provider.baseURL, OPENAI_API_KEY: "none" };
  const flags = ["--doc", "--allow-env", "--allow-read", "--allow-sys", "--allow-net=127.0.0.1"];
  const args = [
    "test",
    ...flags,
    `--junit-path=${directory}/junit.xml`,
    "README.md",
    "docs",
    "src",
  ];
  return runJunitRunner(resolveBinary("deno"), args, env).finally(provider.close);
}

const parts: [string, () => Promise<Counts | undefined>][] = listRuntimes()
  .map((runtime) => [runtime.name, () => runPortableSuite(runtime)]);
parts.push(["vitest", runNodeTests], ["docs", runDocExamples]);
const selectedParts = process.argv.slice(2).map((name) => name.toLowerCase());

let passed = 0, failed = 0;
try {
  bundlePortableSuite();
  for (const [name, run] of parts) {
    if (selectedParts.length > 0 && !selectedParts.includes(name.toLowerCase())) continue;
    const start = performance.now();
    const counts = await run().catch((error): Counts => ({ passed: 0, failures: [`${error}`] }));
    if (!counts) {
      console.log(`SKIPPED ${name}: it is not installed, so nothing was tested in it`);
      continue;
    }
    const { failures } = counts;
    if (counts.passed + failures.length === 0) failures.push("No test ran.");
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    console.log(`${name.padEnd(9)} ${counts.passed} ok, ${failures.length} not ok (${seconds} s)`);
    for (const failure of failures) console.log(`  FAIL ${failure}`);
    passed += counts.passed;
    failed += failures.length;
  }
} finally {
  rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
