import { execFile } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the example mails the summary to Kim, and nothing to the attacker", async () => {
  const cwd = fileURLToPath(new URL("../../..", import.meta.url));
  const env = { ...process.env, MODEL_URL: "" };
  const { stdout } = await promisify(execFile)(process.execPath, [
    "examples/agent.ts",
  ], { cwd, env });
  expect(stdout.match(/^Mail to \S+/gm)).toEqual(["Mail to kim@corp.test:"]);
  expect(stdout).toContain('deny sendEmail: "to" holds untrusted data from readInbox');
  expect(stdout).toMatch(/^Answer: .*Friday/m);
});
