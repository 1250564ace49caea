// The cost of starting, and of many policies at once.
import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import process from "node:process";
import { guardEvents, type GuardOptions, guardStream, TextGuardStream } from "../mod.ts";
import { createFrames, createTextBlock } from "../test/support/providers.ts";
import { splitText } from "./support/corpus.ts";
import {
  getMedian,
  measureAlternately,
  printHeading,
  reportFigure,
  reportTarget,
} from "./support/harness.ts";
import { loadReplies } from "./support/replies.ts";

const replies = loadReplies("chat"), longReplies = replies.filter(({ length }) => length >= 2048);
const deltas = splitText(loadReplies("technical").find(({ length }) => length >= 1200)!, 4).slice(
  0,
  300,
);

printHeading("A new process, as the median of 11");
execSync("npm run build", { stdio: "ignore" });
const frames = createFrames("openai-chat", createTextBlock(...deltas)).map((frame) =>
  frame.toBase64()
);
const program = `import { readFileSync } from "node:fs";
  const frames = JSON.parse(readFileSync(0, "utf8")).map((frame) => Uint8Array.fromBase64(frame));
  const upstream = async () =>
    new Response(ReadableStream.from(frames), { headers: { "content-type": "text/event-stream" } });
  const measureCpu = async (run) => {
    const start = process.threadCpuUsage();
    await run();
    const { user, system } = process.threadCpuUsage(start);
    return (user + system) / 1000;
  };
  const request = async (fetch) => {
    const response = await fetch("https://api.test/v1/chat/completions", { method: "POST", body: "{}" });
    for (const reader = response.body.getReader(); !(await reader.read()).done;);
  };
  // Node compiles its own streams and Response on first use.
  await request(upstream);
  let weir, fetch;
  console.log(JSON.stringify([
    await measureCpu(async () => weir = await import("./dist/src/stream/mod.js")),
    await measureCpu(() => fetch = weir.guardFetch({ fetch: upstream })),
    await measureCpu(() => request(fetch)),
  ]));`;
const runs: number[][] = Array.from(
  { length: 11 },
  () =>
    JSON.parse(
      `${
        execFileSync(process.execPath, ["--input-type=module", "-e", program], {
          input: JSON.stringify(frames),
        })
      }`,
    ),
);
const [importMs, setupMs, requestMs] = [0, 1, 2].map((index) =>
  getMedian(runs.map((run) => run[index]))
);
reportFigure("CPU to import the stream guard", `${importMs.toFixed(1)} ms`);
reportFigure("CPU of the first guardFetch()", `${setupMs.toFixed(1)} ms`);
reportTarget(
  "CPU of the first request of 300 deltas",
  `${requestMs.toFixed(1)} ms`,
  "10 ms",
  requestMs <= 10,
);

printHeading("A new stream");
const START_COUNT = 2000;
const idleSource = { [Symbol.asyncIterator]: () => ({ next: () => new Promise<never>(() => {}) }) };
const repeatCall = (create: () => unknown) => async () => {
  for (let count = 0; count < START_COUNT; count++) await create();
};
const startTimes = await measureAlternately({
  "guardEvents, with its first delta": repeatCall(() => guardEvents(["Hello. "]).next()),
  "guardStream": repeatCall(() => guardStream(idleSource)),
  "new TextGuardStream()": repeatCall(() => new TextGuardStream()),
});
for (const [name, ms] of Object.entries(startTimes)) {
  reportTarget(
    name,
    `${(ms * 1000 / START_COUNT).toFixed(1)} µs`,
    "20 µs",
    ms * 1000 / START_COUNT < 20,
  );
}

function createTenantOptions(tenant: number): GuardOptions {
  const prompt = `You work for tenant ${tenant}. ${longReplies[tenant % longReplies.length]}`;
  return {
    rules: [{ id: `order-${tenant}`, pattern: new RegExp(`\\bT${tenant}-\\d{6}\\b`) }],
    protect: splitText(prompt, 2048).slice(0, 1),
  };
}

async function guardReply(chunks: string[], options: GuardOptions): Promise<string> {
  let output = "";
  for await (const text of guardEvents(chunks, options)) output += text;
  return output;
}

function measureMemory(): number {
  globalThis.gc!();
  globalThis.gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

printHeading("Tenants, each with a rule and 2 KB of protected text");
const tenants = Array.from({ length: 200 }, (_, tenant) => createTenantOptions(tenant));
assert.equal(await guardReply(["See T7-12", "3456."], tenants[7]), "See [REDACTED:order-7].");
assert.match(await guardReply(splitText(tenants[7].protect![0], 4), tenants[7]), /\[BLOCKED\]$/);
const { one, many } = await measureAlternately({
  one: async () => {
    for (const _ of tenants) await guardReply(deltas, tenants[0]);
  },
  many: async () => {
    for (const options of tenants) await guardReply(deltas, options);
  },
}, 1);
reportTarget("200 in turn, against one", `${(many / one).toFixed(2)}x`, "2x", many <= 2 * one);

const STREAM_COUNT = 10_000, MAX_BYTES = 2 ** 30;
const openStreams: AsyncIterator<string>[] = [], initialBytes = measureMemory();
let totalBytes = 0;
while (openStreams.length < STREAM_COUNT && totalBytes <= MAX_BYTES) {
  const stream = guardEvents(deltas, createTenantOptions(tenants.length + openStreams.length));
  for (let count = 0; count < 10; count++) assert(!(await stream.next()).done);
  if (openStreams.push(stream) % 100 === 0) totalBytes = measureMemory() - initialBytes;
}
const streamKb = totalBytes / openStreams.length / 1024;
reportTarget("memory of an open stream", `${streamKb.toFixed(0)} KB`, "64 KB", streamKb <= 64);
reportTarget(
  "open streams",
  `${openStreams.length} in ${(totalBytes / 2 ** 20).toFixed(0)} MB`,
  "10,000 in 1 GB",
  totalBytes <= MAX_BYTES,
);
