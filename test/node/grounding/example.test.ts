import { execFile } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the example repairs the wrong claim, and stops it in a stream", async () => {
  const cwd = fileURLToPath(new URL("../../..", import.meta.url));
  const args = ["examples/verified-retrieval.ts"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
  expect(stdout).toContain(
    "Sent back: We accept returns within 90 days. (the source says 30 days)",
  );
  expect(stdout).toContain("Answer: Shipping is free. We accept returns within 30 days.");
  expect(stdout).toContain("passage 1: We accept returns within 30 days of delivery.");
  expect(stdout).toContain("Streamed: Shipping is free. [BLOCKED]\n");
}, 30_000);
