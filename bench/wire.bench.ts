// Each format and each entry point with default options, beside a stream that only parses the events.
import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import { createParser } from "eventsource-parser";
import * as weir from "../mod.ts";
import { parseEvents } from "../test/support/events.ts";
import {
  createFrames,
  createTextBlock,
  createToolCallBlock,
  extractAnswer,
  providers,
} from "../test/support/providers.ts";
import { createStream, encodeText, joinBytes, readAllBytes } from "../test/support/streams.ts";
import { splitText, sumLengths } from "./support/corpus.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";
import { loadReplies } from "./support/replies.ts";

type Bytes = ReadableStream<Uint8Array>;

const texts = [...loadReplies("chat").slice(0, 30), ...loadReplies("technical").slice(0, 30)];

/** Parses each event, and passes the bytes on. */
function createParseOnlyStream(format: string): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder(),
    sse = createParser({
      onEvent: ({ data }) => data === "[DONE]" || JSON.parse(data),
    });
  let line = "", rest: Uint8Array = new Uint8Array();
  function parseFrames(bytes: Uint8Array): void {
    rest = rest.length > 0 ? joinBytes([rest, bytes]) : bytes;
    const view = new DataView(rest.buffer, rest.byteOffset);
    let offset = 0;
    for (
      let end;
      offset + 4 <= rest.length && (end = offset + view.getUint32(offset)) <= rest.length;
      offset = end
    ) {
      assert(crc32(rest.subarray(offset, end - 4)) === view.getUint32(end - 4));
      JSON.parse(decoder.decode(rest.subarray(offset + 12 + view.getUint32(offset + 4), end - 4)));
    }
    rest = rest.subarray(offset);
  }
  function parseLines(text: string): void {
    const lines = (line + text).split("\n");
    line = lines.pop()!;
    for (const completeLine of lines) JSON.parse(completeLine);
  }
  return new TransformStream({
    transform(bytes, controller) {
      if (format === "bedrock") parseFrames(bytes);
      else (format === "ollama" ? parseLines : sse.feed)(decoder.decode(bytes, { stream: true }));
      controller.enqueue(bytes);
    },
  });
}

function createReadTask<Chunk>(
  replies: Chunk[][],
  transform: (source: ReadableStream<Chunk>) => ReadableStream | Promise<ReadableStream>,
): () => Promise<void> {
  return async () => {
    for (const reply of replies) {
      const reader = (await transform(createStream(reply))).getReader();
      while (!(await reader.read()).done);
    }
  };
}

function splitIntoLargeReads(frames: Uint8Array[]): Uint8Array[] {
  const bytes = joinBytes(frames), size = 65_536;
  return Array.from(
    { length: Math.ceil(bytes.length / size) },
    (_, offset) => bytes.slice(offset * size, (offset + 1) * size),
  );
}

const createReplies = (format: string) =>
  texts.map((text) => createFrames(format, createTextBlock(...splitText(text, 4))));
const formatPerEvent = (ms: number, events: number) => `${(ms * 1000 / events).toFixed(2)} µs`;

async function compareWithParsing(
  name: string,
  format: string,
  replies: Uint8Array[][],
): Promise<void> {
  assert.deepEqual(
    await readAllBytes(weir.guardStream(createStream(replies[0]))),
    joinBytes(replies[0]),
  );
  const events = sumLengths(replies);
  for (
    const [reads, input] of [["one event a read", replies], [
      "64 KB reads",
      replies.map(splitIntoLargeReads),
    ]] as const
  ) {
    const times = await measureAlternately({
      bare: createReadTask(input, (source) => source),
      guarded: createReadTask(input, weir.guardStream),
      parsed: createReadTask(input, (source) => source.pipeThrough(createParseOnlyStream(format))),
    }, 7);
    const guarded = times.guarded - times.bare, parsed = times.parsed - times.bare;
    const figure = `${(parsed / guarded).toFixed(2)}x, ${formatPerEvent(guarded, events)} against ${
      formatPerEvent(parsed, events)
    }`;
    if (input === replies) reportTarget(`${name}, ${reads}`, figure, "2x", parsed >= 2 * guarded);
    else reportFigure(`${name}, ${reads}`, figure);
  }
}

printHeading("Time that guardStream adds to an event, against only parsing it");
for (const format of Object.keys(providers)) {
  const cardFrames = createFrames(format, createTextBlock("Pay 4111 1111", " 1111 1111."));
  const answer = extractAnswer(
    format,
    parseEvents(await readAllBytes(weir.guardStream(createStream(cardFrames)))),
  );
  assert.equal(answer, "Pay [REDACTED:payment-card].");
  await compareWithParsing(format, format, createReplies(format));
}
await compareWithParsing(
  "openai-chat tool calls",
  "openai-chat",
  texts.map((text) =>
    createFrames(
      "openai-chat",
      createToolCallBlock("save", ...splitText(JSON.stringify({ text }), 4)),
    )
  ),
);

printHeading("The same for streams of unknown shape");
const GENERIC_FRAMES: Record<string, (text: string, index: number) => string> = {
  "JSON in SSE": (token) => `data: ${JSON.stringify({ type: "token", token })}\n\n`,
  "two interleaved texts": (token, index) =>
    `data: ${JSON.stringify({ id: `run-${index % 2}`, token })}\n\n`,
  "a new message id in each event": (token, index) =>
    `data: ${JSON.stringify({ message_id: `m${index}`, token })}\n\n`,
};
for (const [name, createFrame] of Object.entries(GENERIC_FRAMES)) {
  const replies = texts.map((text) =>
    splitText(text, 4).map((delta, index) => encodeText(createFrame(delta, index)))
  );
  const { bare, guarded, parsed } = await measureAlternately({
    bare: createReadTask(replies, (source) => source),
    guarded: createReadTask(replies, weir.guardStream),
    parsed: createReadTask(replies, (source) => source.pipeThrough(createParseOnlyStream("sse"))),
  }, 5);
  const cost = (guarded - bare) / (parsed - bare);
  reportTarget(name, `${cost.toFixed(2)} of the time to parse`, "at most 2", cost <= 2);
}

const init = { headers: { "content-type": "text/event-stream" } };
const chat = createReplies("openai-chat");
for (
  const [reads, input] of [["one event a read", chat], [
    "64 KB reads",
    chat.map(splitIntoLargeReads),
  ]] as const
) {
  printHeading(`Each entry point's time for an openai-chat event, ${reads}`);
  const createFetchTask = async (source: Bytes) => {
    const fetch = weir.guardFetch({ fetch: () => Promise.resolve(new Response(source, init)) });
    return (await fetch("https://api.test/v1/chat/completions")).body!;
  };
  const times = await measureAlternately({
    "no guard": createReadTask(input, (source) => source),
    "parsing only": createReadTask(
      input,
      (source) => source.pipeThrough(createParseOnlyStream("openai-chat")),
    ),
    "createGuardedStream": createReadTask(
      input,
      (source) => weir.createGuardedStream(source).stream,
    ),
    "ByteGuardStream": createReadTask(
      input,
      (source) => source.pipeThrough(new weir.ByteGuardStream()),
    ),
    "guardResponse": createReadTask(
      input,
      async (source) => (await weir.guardResponse(new Response(source, init))).body!,
    ),
    "guardFetch": createReadTask(input, createFetchTask),
  }, 7);
  for (const [name, ms] of Object.entries(times)) {
    reportFigure(name, formatPerEvent(ms, sumLengths(chat)));
  }
}

printHeading("Each entry point's time for an object or a string");
const deltas = texts.map((text) => splitText(text, 4));
const objects = deltas.map((fragments) =>
  providers["openai-chat"].events([createTextBlock(...fragments)])
);
const parts = deltas.map((fragments) =>
  fragments.map((delta) => ({ type: "text-delta", id: "1", delta }))
);
const middleware = weir.guardMiddleware(), params = { prompt: [] };
const times = await measureAlternately({
  "no guard": createReadTask(deltas, (source) => source),
  "an identity TransformStream": createReadTask(
    deltas,
    (source) => source.pipeThrough(new TransformStream()),
  ),
  "TextGuardStream": createReadTask(
    deltas,
    (source) => source.pipeThrough(new weir.TextGuardStream()),
  ),
  "guardStream, strings": createReadTask(deltas, weir.guardStream),
  "guardStream, objects": createReadTask(objects, weir.guardStream),
  "guardEvents, objects": async () => {
    for (const reply of objects) for await (const _event of weir.guardEvents(createStream(reply)));
  },
  "guardMiddleware": createReadTask(
    parts,
    async (stream) =>
      (await middleware.wrapStream({ doStream: () => Promise.resolve({ stream }), params })).stream,
  ),
}, 7);
for (const [name, ms] of Object.entries(times)) {
  reportFigure(name, formatPerEvent(ms, sumLengths(deltas)));
}

printHeading("A whole response, fetched and parsed");
for (const [size, length, count] of [["1 KB", 1000, 500], ["5 MB", 5e6, 1]] as const) {
  const content = texts.slice(-8).join("\n").repeat(length / 16_000 + 1).slice(0, length);
  const body = joinBytes([
    new TextEncoder().encode(JSON.stringify({ choices: [{ message: { content } }] })),
  ]);
  const fetch = () =>
    Promise.resolve(
      new Response(createStream(splitIntoLargeReads([body])), {
        headers: { "content-type": "application/json" },
      }),
    );
  const createFetchTask = (send: typeof globalThis.fetch) => async () => {
    for (let requestCount = 0; requestCount < count; requestCount++) {
      await (await send("https://api.test/v1/chat/completions")).json();
    }
  };
  const { plain, guarded } = await measureAlternately({
    plain: createFetchTask(fetch),
    guarded: createFetchTask(weir.guardFetch({ fetch })),
  }, 7);
  reportFigure(
    size,
    `${(guarded / count).toFixed(3)} ms with guardFetch, ${(plain / count).toFixed(3)} without`,
  );
}
