// The text guard with default options, beside Mastra's RegexFilterProcessor.
import assert from "node:assert/strict";
import process from "node:process";
import { RegexFilterProcessor } from "@mastra/core/processors";
import { guardEvents, guardStream, scanText } from "../mod.ts";
import { createTextBlock, providers } from "../test/support/providers.ts";
import { createRandom } from "../test/support/random.ts";
import { createStream, encodeText } from "../test/support/streams.ts";
import { sampleReadmes, splitText, sumLengths } from "./support/corpus.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";
import { loadReplies, repeatTexts } from "./support/replies.ts";

const mastra = new RegexFilterProcessor({ presets: ["pii", "secrets"], strategy: "redact" });
const CARD = "4111 1111 1111 1111";
// A block would end the scan early, so texts that contain a real key are excluded.
const filterUnblocked = (texts: string[]) => texts.filter((text) => !scanText(text).blocked);
const sets: Record<string, { texts: string[]; minRatio: number }> = {
  "Chat replies": { texts: loadReplies("chat"), minRatio: 5 },
  "Technical replies": { texts: loadReplies("technical"), minRatio: 3 },
  "Chinese": { texts: repeatTexts(loadReplies("chinese"), 3e5), minRatio: 2 },
  "Russian": { texts: repeatTexts(loadReplies("russian"), 3e5), minRatio: 2 },
  "Emoji": { texts: repeatTexts(loadReplies("emoji"), 3e5), minRatio: 2 },
  "READMEs": { texts: filterUnblocked(sampleReadmes(1e6)), minRatio: 2 },
};
const prose = loadReplies("chat").join("\n\n");
const formatThroughput = (length: number, ms: number) => `${(length / ms / 1000).toFixed(0)} MB/s`;

type Guard<Chunk> = (chunks: AsyncIterable<Chunk>) => AsyncIterable<Chunk>;
interface ChatChunk {
  choices: [{ delta: { content?: string } }];
}

async function* iterateChunks<Chunk>(chunks: Chunk[]): AsyncGenerator<Chunk> {
  for (const chunk of chunks) yield chunk;
}

async function* guardWithMastra(deltas: AsyncIterable<string>): AsyncGenerator<string> {
  const state = {};
  const processPart = (part: object) =>
    mastra.processOutputStream({ part, state, streamParts: [] });
  for await (const text of deltas) {
    const part = await processPart({ type: "text-delta", payload: { id: "1", text } });
    if (part?.payload.text) yield part.payload.text;
  }
  const last = await processPart({ type: "text-end", payload: { id: "1" } });
  if (last?.type === "text-delta") yield last.payload.text;
}

/** Puts the text of each event through Mastra, and the result into a copy of the event. */
async function* guardEventsWithMastra(events: AsyncIterable<ChatChunk>): AsyncGenerator<ChatChunk> {
  const state = {};
  for await (const event of events) {
    const text = event.choices[0].delta.content;
    const part = await mastra.processOutputStream({
      part: { type: text === undefined ? "text-end" : "text-delta", payload: { id: "1", text } },
      state,
      streamParts: [],
    });
    yield { ...event, choices: [{ ...event.choices[0], delta: { content: part?.payload.text } }] };
  }
}

async function consumeReplies<Chunk>(replies: Chunk[][], guard: Guard<Chunk>): Promise<void> {
  for (const chunks of replies) for await (const _chunk of guard(iterateChunks(chunks)));
}

async function compareAddedTime<Chunk>(
  measure: string,
  replies: Chunk[][],
  peer: Guard<Chunk>,
  minRatio: number,
): Promise<void> {
  const times = await measureAlternately({
    bare: () => consumeReplies(replies, (chunks) => chunks),
    weir: () => consumeReplies(replies, guardEvents as Guard<Chunk>),
    mastra: () => consumeReplies(replies, peer),
  });
  const [weirNs, mastraNs] = [times.weir, times.mastra].map((ms) =>
    (ms - times.bare) * 1e6 / sumLengths(replies)
  );
  const figure = `${(mastraNs / weirNs).toFixed(1)}x Mastra, ${weirNs | 0} against ${
    mastraNs | 0
  } ns`;
  reportTarget(measure, figure, `${minRatio}x`, mastraNs >= minRatio * weirNs);
}

/** Returns the number of characters that are read but not delivered after each delta, sorted. */
async function measureHoldback(replies: string[][], guard: Guard<string>): Promise<number[]> {
  const heldLengths: number[] = [];
  for (const deltas of replies) {
    let heldLength = 0;
    const counted = (async function* () {
      for (const delta of deltas) {
        heldLength += delta.length;
        yield delta;
        heldLengths.push(heldLength);
      }
    })();
    for await (const text of guard(counted)) heldLength -= text.length;
  }
  return heldLengths.sort((a, b) => a - b);
}

const getMean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const createChatEvents = (deltas: string[]): ChatChunk[] =>
  JSON.parse(JSON.stringify(providers["openai-chat"].events([createTextBlock(...deltas)])));
const joinContent = (events: ChatChunk[]) =>
  events.map(({ choices }) => choices[0].delta.content ?? "").join("");

const probe = `Pay with ${CARD} today. ${"Thank you. ".repeat(20)}`;
for (
  const output of [
    scanText(probe).text,
    mastra.redactText(probe).text,
    (await Array.fromAsync(guardEvents(splitText(probe, 4)))).join(""),
    (await Array.fromAsync(guardWithMastra(iterateChunks(splitText(probe, 4))))).join(""),
    joinContent(await Array.fromAsync(guardEvents(createChatEvents(splitText(probe, 4))))),
    joinContent(
      await Array.fromAsync(
        guardEventsWithMastra(iterateChunks(createChatEvents(splitText(probe, 4)))),
      ),
    ),
  ]
) assert.match(output, /^Pay with \[[^\d\]]+\] today\. (?:Thank you\. ){20}$/);

for (const [name, { texts, minRatio }] of Object.entries(sets)) {
  const length = sumLengths(texts);
  printHeading(`${name}, ${(length / 1e6).toFixed(1)} million characters`);
  const whole = await measureAlternately({
    weir: () => texts.forEach((text) => scanText(text)),
    mastra: () => texts.forEach((text) => mastra.redactText(text)),
  }, 21);
  const ratio = whole.mastra / whole.weir;
  const speeds = `${formatThroughput(length, whole.weir)} against ${
    formatThroughput(length, whole.mastra)
  }`;
  reportTarget(
    "scanText",
    `${ratio.toFixed(2)}x Mastra, ${speeds}`,
    `${minRatio}x`,
    ratio >= minRatio,
  );
  if (name === "READMEs") continue;

  const replies = repeatTexts(texts, 2e5).map((text) => splitText(text, 4));
  await compareAddedTime("time added to a string delta", replies, guardWithMastra, 12);
  await compareAddedTime(
    "time added to an event object",
    replies.map(createChatEvents),
    guardEventsWithMastra,
    4,
  );

  const held = await measureHoldback(
    [...new Set(texts)].map((text) => splitText(text, 4)),
    guardEvents,
  );
  const mean = getMean(held), percentile = held[Math.floor(held.length * 0.99)];
  const unchanged = replies.filter((deltas) =>
    mastra.redactText(deltas.join("")).text === deltas.join("")
  );
  const mastraMean = getMean(await measureHoldback(unchanged, guardWithMastra));
  reportTarget(
    "characters held, mean and 99th percentile",
    `${mean.toFixed(2)} and ${percentile}; Mastra's mean is ${mastraMean.toFixed(0)}`,
    "1 and 24",
    mean <= 1 && percentile <= 24,
  );
}

printHeading("1,000 custom rules, as a multiple of the time without");
const random = createRandom(1), LETTERS = "abcdefghijklmnopqrstuvwxyz";
const rules = Array.from({ length: 1000 }, (_, index) => {
  const word = random.nextString(LETTERS, 5 + index % 4);
  const sources = [`\\b${word}\\b`, `${word.toUpperCase()}-\\d{6}`, `${word}_[a-z\\d]{16,32}`];
  return {
    id: `rule-${index}`,
    pattern: new RegExp(sources[index % 3], index % 6 === 0 ? "i" : ""),
  };
});
assert.equal(
  scanText(rules[999].pattern.source.slice(2, -2), { rules }).text,
  "[REDACTED:rule-999]",
);
for (const name of ["Chat replies", "Technical replies", "READMEs"]) {
  const chunks = sets[name].texts, options = { rules };
  const { plain, many } = await measureAlternately({
    plain: () => chunks.forEach((chunk) => scanText(chunk)),
    many: () => chunks.forEach((chunk) => scanText(chunk, options)),
  });
  reportTarget(name, `${(many / plain).toFixed(2)}x`, "2x", many <= 2 * plain);
}

printHeading("Hostile text, as a multiple of the time for prose");
const repeatToLength = (unit: string, length: number): string =>
  JSON.parse(JSON.stringify(unit.repeat(Math.ceil(length / unit.length)).slice(0, length)));
const REPEATED_UNITS = [
  "a.",
  "sk-",
  "1",
  "4111 ",
  "a@",
  "![",
  "<a ",
  "eyJ.",
  "password=",
  "\u200b",
  "a\u200b",
  "`",
];
const KEY_PREFIXES = [
  "sk-",
  "ghp_",
  "AKIA",
  "xoxb-",
  "AIza",
  "glpat-",
  "eyJ",
  "hf_",
  "npm_",
  "DE89",
  "sk_live_",
  " ",
];
const hostileTexts: [name: string, generateText: (length: number) => string][] = [
  ...REPEATED_UNITS.map((unit): (typeof hostileTexts)[number] => [
    JSON.stringify(unit).replace("\u200b", "<U+200B>"),
    (length) => repeatToLength(unit, length),
  ]),
  [
    "random key prefixes",
    (length) =>
      repeatToLength(
        Array.from({ length: length / 3 }, () => random.pick(KEY_PREFIXES)).join(""),
        length,
      ),
  ],
];
// With nothing blocked, all of each text is read.
const createFullScan = (text: string) => () => scanText(text, { enforcementMode: "redact" });
for (const [name, generateText] of hostileTexts) {
  const { small, large, baseline } = await measureAlternately({
    small: createFullScan(generateText(1e5)),
    large: createFullScan(generateText(1e6)),
    baseline: createFullScan(repeatToLength(prose, 1e6)),
  }, 3);
  const ratios = [10 * small / baseline, large / baseline];
  const figure = `${ratios[0].toFixed(1)}x at 100 KB, ${ratios[1].toFixed(1)}x at 1 MB`;
  reportTarget(name, figure, "10x", Math.max(...ratios) <= 10);
}

printHeading("Memory over 1 GB, with a reader that lets the source run ahead");
const block = encodeText(repeatToLength(`${prose.slice(0, 9000)} ${CARD} `, 65_000));
const blocks = Math.ceil(2 ** 30 / block.length), heaps: number[] = [];
const reader = guardStream(createStream((function* () {
  for (let count = 0; count < blocks; count++) yield block.slice();
})())).getReader();
for (let reads = 1; !(await reader.read()).done; reads++) {
  if (reads % 16 === 0) await new Promise((resolve) => setTimeout(resolve, 1));
  if (reads % 1000 !== 0) continue;
  globalThis.gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  heaps.push((heapUsed + arrayBuffers) / 2 ** 20);
}
const growth = heaps.at(-1)! - heaps[0];
reportFigure("samples", `${heaps.length}`);
reportTarget(
  "growth from the first sample to the last",
  `${growth.toFixed(1)} MB`,
  "flat",
  growth < 4,
);
