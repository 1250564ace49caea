import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startScriptedProvider } from "../../../examples/demo/provider.ts";
import { resolveBinary } from "../../../tools/test/runtimes.ts";
import { KEY } from "../../support/guarded.ts";
import { createFrames, createTextBlock } from "../../support/providers.ts";
import { decodeText, joinBytes } from "../../support/streams.ts";

const provider = await startScriptedProvider(0);
afterAll(provider.close);
const env = {
  ...process.env,
  OPENAI_BASE_URL: provider.baseURL,
  OPENAI_API_KEY: "none",
  PORT: "0",
};
const GUARDED = /card \[REDACTED:payment-card][^]*deploy token \[BLOCKED]/;

function run(args: string[], input = "", variables = {}) {
  const options = { env: { ...env, ...variables } };
  const running = promisify(execFile)(process.execPath, args, options);
  running.child.stdin!.end(input);
  return running;
}

test("the Bun server streams a guarded reply", async () => {
  const server = spawn(resolveBinary("bun"), ["--no-install", "examples/bun.ts"], { env });
  onTestFinished(() => void server.kill());
  const [url] = await once(server.stdout, "data");
  expect(await (await fetch(`${url}`, { method: "POST", body: "Hi" })).text()).toMatch(GUARDED);
});

test("the AI SDK example prints a guarded reply", async () => {
  const { stdout } = await run(["examples/ai-sdk.ts"]);
  expect(stdout).toMatch(GUARDED);
  expect(stdout).toContain("Finish reason: content-filter");
});

test("the demo shows both texts, and says if its provider is scripted", async () => {
  for (const OPENAI_BASE_URL of ["", provider.baseURL]) {
    const { stdout } = await run(["examples/demo/main.ts"], "", { OPENAI_BASE_URL });
    expect(stdout).toMatch(/^(?![^]*│.*ghp_)[^]*ghp_[^]*\[BLOCKED]/);
    expect(stdout.includes("scripted")).toBe(!OPENAI_BASE_URL);
  }
});

test("the demo guards standard input and files, and names a missing one", async () => {
  const recording = decodeText(joinBytes(createFrames("anthropic", createTextBlock("Use ", KEY))));
  const { stdout, stderr } = await run(["examples/demo/main.ts", "-"], recording);
  expect([stdout.includes("ghp_"), stdout.includes("[BLOCKED]")]).toEqual([false, true]);
  expect(stderr).toContain("github-token");
  expect((await run(["examples/demo/main.ts", "LICENSE"], "", { INIT_CWD: "." })).stdout).toMatch(
    /^MIT/,
  );
  await expect(run(["examples/demo/main.ts", "absent.sse"])).rejects.toThrow(/no such file/);
});
