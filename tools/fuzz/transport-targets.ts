// Cases for the generic reader and for payload detection. Both check the output, not only errors.
import assert from "node:assert/strict";
import * as weir from "../../mod.ts";
import { KEY } from "../../test/support/guarded.ts";
import { createFrames, createTextBlock, providers } from "../../test/support/providers.ts";
import type { Random } from "../../test/support/random.ts";
import { splitRandomly } from "../../test/support/split.ts";
import { Collector, createStream, encodeText, joinBytes } from "../../test/support/streams.ts";
import { mutateText } from "./mutate.ts";

const WORDS = ["The ", "sky ", "is ", "blue. ", "Größe ", "😀 ", "a, ", "so\n", "we ", "and "];
const TEXT_KEYS = ["text", "content", "delta", "token", "piece", "msg", "t", "value", "data"];
const SYNTAX = ["\n", "\r", "\n\n", "data:", "event: x\n", ":", "{", "}", "[", "]", '"', "\uFEFF"];
const PREAMBLES = ["", "\uFEFF", "\n", "\r\n\r\n", ": ok\n\n", "retry: 10\n\n", "id: 1\n\n"];
const LABELS = [
  "",
  "text/plain",
  "text/event-stream",
  "application/json",
  "text/html",
  "image/png",
];
const PATHS = ["/chat", "/v1/files/f/content", "/oauth/token", "/v1/embeddings", "/api/show"];

/** Returns a stream of a random shape and framing whose deltas are `deltas`. */
function generateStream(random: Random, deltas: string[]): string {
  const key = random.pick(TEXT_KEYS), newline = random.pick(["\n", "\r\n"]);
  const createSiblings = random.pick<(index: number) => object>([
    () => ({}),
    () => ({ id: "m1", type: "chunk" }),
    (index) => ({ message_id: `m${index}` }),
    (index) => ({ id: `e${index}`, seq: index }),
    (index) => ({ item_id: "i", index, at: `10:${index}` }),
  ]);
  const wrap = random.pick<(event: object) => unknown>([
    (event) => event,
    (event) => ({ payload: event }),
    (event) => ({ data: JSON.stringify(event) }),
    (event) => ({ parts: [event], done: "no" }),
  ]);
  const createFrame = random.pick<(json: string, index: number) => string>([
    (json) => `${json}\n`,
    (json) => `data: ${json}\n\n`,
    (json) => `data: ${json}\n`,
    (json, index) => `event: token\nid: ${index}\ndata:${json}\n\n`,
    (json, index) => `${index % 3 ? "" : ": ping\n\n"}data: ${json}\n\n`,
  ]);
  return deltas.map((delta, index) =>
    createFrame(JSON.stringify(wrap({ ...createSiblings(index), [key]: delta })), index)
  ).join("").replaceAll("\n", newline);
}

function generateWords(random: Random): string[] {
  return Array.from(
    { length: 1 + random.nextInteger(random.pick([4, 90])) },
    () => random.pick(WORDS),
  );
}

/** Sends `bytes` through `guardFetch` in random reads. Throws any error that is not a `WeirError`. */
async function fetchGuarded(random: Random, bytes: Uint8Array, label: string, path = "/chat") {
  const body = createStream(splitRandomly(bytes, random, random.pick([7, 100, 9000])));
  const fetch = () => Promise.resolve(new Response(body, { headers: { "content-type": label } }));
  const response = await weir.guardFetch({ fetch })(`http://localhost${path}`, { method: "POST" });
  const output = new Collector(response.body!), error = await output.ended;
  if (error !== undefined && !(error instanceof weir.WeirError)) throw error;
  return { text: output.text, error };
}

/** `createText` returns the stream for some deltas. Checks a clean, a leaking and a mutated one. */
async function checkStreams(
  random: Random,
  createText: (deltas: string[]) => string,
  mutatedLength: number,
  label: string,
  path?: string,
): Promise<void> {
  const clean = createText(generateWords(random)), keyDeltas = splitRandomly(KEY, random, 9);
  assert.deepEqual(await fetchGuarded(random, encodeText(clean), label, path), {
    text: clean,
    error: undefined,
  });
  const leaking = createText([...generateWords(random), ...keyDeltas, " now."]);
  const { text } = await fetchGuarded(random, encodeText(leaking), label, path);
  const deliveredDeltas = keyDeltas.filter((delta) => delta.length > 4 && text.includes(delta));
  assert.deepEqual(deliveredDeltas, [], `${label} ${path} ${leaking.slice(0, 200)}`);
  const mutated = mutateText(leaking.slice(0, mutatedLength), random, SYNTAX);
  await fetchGuarded(random, encodeText(mutated + leaking.slice(mutatedLength)), label, path);
}

export function fuzzGenericReader(random: Random): Promise<void> {
  const createText = (deltas: string[]) => generateStream(random, deltas);
  return checkStreams(random, createText, Infinity, random.pick(LABELS.slice(0, 3)));
}

export function fuzzDetection(random: Random): Promise<void> {
  const format = random.pick(Object.keys(providers).filter((name) => name !== "bedrock"));
  const path = random.pick(PATHS);
  const createText = (deltas: string[]) => {
    // JSON lines of unknown shape are a user's own file if they are downloaded.
    const text = path.endsWith("/content") || random.nextInteger(4)
      ? Buffer.from(joinBytes(createFrames(format, createTextBlock(...deltas)))).toString()
      : generateStream(random, deltas);
    return random.pick(text.startsWith("{") ? PREAMBLES.slice(0, 4) : PREAMBLES) + text;
  };
  return checkStreams(random, createText, 24, random.pick(LABELS), path);
}
