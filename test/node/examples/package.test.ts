// Installs the package as a user does, and runs the README's first example with types.
import { execFile } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import jsrManifest from "../../../deno.json" with { type: "json" };
import { startScriptedProvider } from "../../../examples/demo/provider.ts";
import npmManifest from "../../../package.json" with { type: "json" };
import { resolveBinary } from "../../../tools/test/runtimes.ts";

const runCommand = promisify(execFile);
const cwd = mkdtempSync(join(tmpdir(), "weir-user-"));
afterAll(() => rmSync(cwd, { recursive: true }));

beforeAll(async () => {
  // Packing rebuilds `dist`, so it runs on a copy: other tests import the package meanwhile.
  const copy = join(cwd, "source");
  for (
    const path of ["mod.ts", "src", "tools/build.ts", "package.json", "deno.json", "tsconfig.json"]
  ) {
    cpSync(path, join(copy, path), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"), "dir");
  const { stdout } = await runCommand("npm", ["pack", "--silent"], { cwd: copy });
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  const tarball = join(copy, stdout.trim().split("\n").at(-1)!);
  await runCommand("npm", ["install", "--offline", tarball], { cwd });
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  symlinkSync(resolve("node_modules/openai"), join(cwd, "node_modules/openai"), "dir");
});

/** Type-checks `source` against the installed package, runs it, and returns its standard output. */
async function runProgram(source: string, env = {}): Promise<string> {
  writeFileSync(join(cwd, "app.ts"), source);
  await runCommand(resolveBinary("tsc"), ["--strict", "--module", "nodenext", "app.ts"], { cwd })
    .catch((error) => expect.fail(error.stdout));
  const options = { cwd, env: { ...process.env, ...env } };
  return (await runCommand(process.execPath, ["app.js"], options)).stdout;
}

test("the tarball runs the README's first example, and its types check", async () => {
  const provider = await startScriptedProvider(0);
  onTestFinished(provider.close);
  const [, example] = /```ts\n([^]*?)```/.exec(readFileSync("README.md", "utf8"))!;
  const env = { OPENAI_BASE_URL: provider.baseURL, OPENAI_API_KEY: "none" };
  expect(await runProgram(example, env)).toContain("[REDACTED:payment-card]");
});

test("npm and JSR have the same sub-paths", () => {
  expect(Object.keys(npmManifest.exports)).toEqual(Object.keys(jsrManifest.exports));
});

test("the sub-paths together export the same objects as the root", async () => {
  const subPaths = "stream vault injection entities history grounding agent backends".split(" ");
  const output = await runProgram(`
    import * as root from "@weir/guard";
    ${subPaths.map((name) => `import * as ${name} from "@weir/guard/${name}";`).join("\n")}
    const exported = [${subPaths}].flatMap((module) => Object.entries(module));
    console.log(JSON.stringify({
      duplicated: exported.filter(([name, value]) => Reflect.get(root, name) !== value),
      missing: Object.keys(root).filter((name) => !exported.some(([other]) => name === other)),
    }));`);
  expect(JSON.parse(output)).toEqual({ duplicated: [], missing: [] });
});

test("after instanceof, the code of a WeirError is the union of codes", async () => {
  const output = await runProgram(`
    import { WeirError } from "@weir/guard/stream";
    const error: unknown = new WeirError("backend-failed", "Failed.", { status: 429 });
    // @ts-expect-error The union has no such member.
    if (error instanceof WeirError && error.code !== "other") console.log(error.status);`);
  expect(output).toContain("429");
});

test("importing the stream guard loads no model weights", async () => {
  const measureLoadedBytes = async (specifier: string) => {
    const script = `
      import { registerHooks } from "node:module";
      let byteCount = 0;
      registerHooks({ load(url, context, next) {
        const result = next(url, context);
        if (/[\\w+/=]{2000}/.test(result.source)) byteCount += result.source.length;
        return result;
      } });
      await import("${specifier}");
      process.stdout.write(String(byteCount));`;
    return Number((await runCommand(process.execPath, ["-e", script], { cwd })).stdout);
  };
  expect(await measureLoadedBytes("@weir/guard/stream")).toBe(0);
  expect(await measureLoadedBytes("@weir/guard")).toBeGreaterThan(0);
});
