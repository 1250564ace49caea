// Streams that no format recognises.
// deno-lint-ignore-file no-explicit-any
import { describe, expect, test } from "vitest";
import { guardEvents, guardStream, scanText } from "@weir/guard";
import {
  createChatChunk,
  guardChunks,
  KEY,
  MARKER,
  REDACT,
  STOP,
  toSseFrames,
} from "../support/guarded.ts";
import { createRandom } from "../support/random.ts";
import { splitRandomly } from "../support/split.ts";
import { collectChunks, Collector, encodeText, ManualSource, sleep } from "../support/streams.ts";
import { CARD, generateCleanText } from "../support/texts.ts";

const toData = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;

/** Creates the frame for delta number `index`. */
const SHAPES: Record<string, (text: string, index: number) => string> = {
  "text": (text) => toData({ text }),
  "an unknown key": (piece) => toData({ lang: "en", piece }),
  "a constant id": (text) => toData({ id: "m1", text }),
  "an id for each event": (text, index) => toData({ id: `e${index}`, seq: index, text }),
  "an SSE id": (text, index) => `id: ${index}\n${toData({ text })}`,
  "plain text": (text) => `data: ${text.replaceAll("\n", "\ndata: ")}\n\n`,
  "NDJSON": (token) => `${JSON.stringify({ token })}\n`,
  "prefixed lines": (text) => `0:${JSON.stringify(text)}\n`,
  "LangServe": (text) => `event: data\n${toData(text)}`,
  "LangGraph": (content) =>
    `event: messages\n${
      toData([{ id: "run-1", type: "AIMessageChunk", content, tool_calls: [] }, {
        langgraph_node: "agent",
        langgraph_step: 1,
      }])
    }`,
  "TGI": (text, index) =>
    toData({ index, token: { id: 1000 + index % 3, text, logprob: -0.5 }, generated_text: null }),
  "llama.cpp": (content, index) => toData({ index: 0, content, tokens: [index], stop: false }),
  "A2A": (text) =>
    toData({
      jsonrpc: "2.0",
      id: 1,
      result: {
        artifactUpdate: { artifact: { artifactId: "a", parts: [{ text }] }, append: true },
      },
    }),
  "A2A status updates": (text, index) =>
    toData({
      jsonrpc: "2.0",
      id: 1,
      result: {
        taskId: "t",
        kind: "status-update",
        status: { message: { messageId: `m${index}`, parts: [{ text }] } },
      },
    }),
  "JSON-RPC notifications": (text) =>
    toData({ jsonrpc: "2.0", method: "session/update", params: { content: { text } } }),
  "a start event": (content, index) =>
    (index ? "" : toData({ type: "start" })) + toData({ type: "token", content }),
  "a type of the AI SDK's": (text) => toData({ type: "text-delta", text }),
  "a type of Anthropic's": (delta) => toData({ type: "message_delta", delta }),
  "a title": (title) => toData({ title }),
  "a tuple": (text) => toData(["token", text]),
  "a list of tokens": (text) => toData({ tokens: [text, ""] }),
  "JSON that is serialized twice": (text) => toData({ data: JSON.stringify({ text }) }),
  "SSE without blank lines": (text) => `data: ${JSON.stringify({ text })}\n`,
  "a JSON text sequence": (text) => `\x1e${JSON.stringify({ text })}\n`,
  "NUL separators": (text) => `${JSON.stringify({ text })}\0`,
  "agent sessions": (delta) =>
    toData({ type: "agent.session.turn.output_text.delta", item_id: "i", output_index: 0, delta }),
  "managed agents": (text, index) =>
    toData({ type: "event_delta", event_id: `e${index}`, delta: { index: 0, content: { text } } }),
};

for (const [name, createFrame] of Object.entries(SHAPES)) {
  describe(name, () => {
    test("a clean stream keeps its bytes", async () => {
      const random = createRandom(1);
      const frames = splitRandomly([...generateCleanText(random, 150).replaceAll("\r", "")], random)
        .map((delta, index) => createFrame(delta.join(""), index));
      for (const reads of [frames, [frames.join("")]]) {
        expect((await guardChunks(reads)).text).toBe(frames.join(""));
      }
    });

    test("a split key is blocked or redacted, and reported once", async () => {
      for (const prefixLength of [0, 1, 100]) {
        const frames = [
          ...Array(prefixLength).fill(0).map((_, index) => `w${index} `),
          ...KEY.match(/.{4}/g)!,
          " now.",
        ].map(createFrame);
        for (const [options, marker] of [[{}, "[BLOCKED]"], [REDACT, MARKER]] as const) {
          const { text, findings } = await guardChunks(
            prefixLength ? [frames.join("")] : frames,
            options,
          );
          expect(KEY.match(/.{4}/g)!.filter((delta) => text.includes(delta))).toEqual([]);
          expect([text.includes(marker), findings.length]).toEqual([true, 1]);
        }
      }
    });
  });
}

describe("interleaved texts", () => {
  const interleave = (key: string, ...texts: string[][]) =>
    texts[0].flatMap((_, index) =>
      texts.map((deltas, id) => ({ [key]: key === "index" ? id : `t${id}`, text: deltas[index] }))
    );

  for (const key of ["item_id", "stream_id", "id", "index", "workerId", "type", "agent"]) {
    test(`are kept apart by ${key}`, async () => {
      const deltas = KEY.match(/.{4}/g)!, filler = deltas.map((_, index) => `word ${index}, `);
      const events = interleave(key, deltas, filler);
      const { text, wasBlocked } = await guardChunks(toSseFrames(...events));
      expect([wasBlocked, text.includes("ghp_")]).toEqual([true, false]);
      const digits = toSseFrames(...interleave(key, ["4111", " 1111"], [" 1111", " 1111"]));
      expect((await guardChunks(digits)).text).toBe(digits.join(""));
    });
  }

  test("endless distinct ids and paths pass", async () => {
    const events = Array.from(
      { length: 6000 },
      (_, index) => ({ item_id: `i${index}`, [`k${index}`]: "a b", text: "Hi. " }),
    );
    expect(await collectChunks(guardEvents(events))).toEqual(events);
  });
});

test("JSON lines may close with [DONE]", async () => {
  const lines = ['{"text":"Room "}\n', '{"text":"41"}\n', "[DONE]\n"];
  expect((await guardChunks(lines)).text).toBe(lines.join(""));
});

test("SSE data is split into lines only where a line is a whole object", async () => {
  const text = 'data: {"a":{"b":1}\ndata: ,"text":"ghp_"}\n\n' +
    toData({ text: KEY.slice(4) }).trim() + "\ndata: {}\n";
  for (const reads of [[text], [...text]]) expect((await guardChunks(reads)).wasBlocked).toBe(true);
});

test("SSE without blank lines may start with a BOM", async () => {
  const text = "\ufeff" + KEY.match(/.{4}/g)!.map((text) => toData({ text }).slice(0, -1)).join("");
  const bytes = encodeText(text);
  for (const reads of [[bytes], [bytes.subarray(0, 1), bytes.subarray(1)]]) {
    expect((await guardChunks(reads)).wasBlocked).toBe(true);
  }
});

test("a likely secret is withheld if an event of another type may complete it", async () => {
  const events = [["delta", "Use "], ["delta", KEY.slice(0, 36)], ["final", KEY.slice(36)]]
    .map(([type, text]) => ({ type, text }));
  expect(JSON.stringify(await collectChunks(guardEvents(events)))).not.toContain("ghp_");
});

test("an edited event that was serialized twice keeps its encoding", async () => {
  const output = await collectChunks(
    guardEvents([{ data: JSON.stringify({ text: KEY }) }], REDACT),
  );
  expect(output).toEqual([{ data: JSON.stringify({ text: MARKER }) }]);
});

test("events that resemble a provider's need no end marker, and scanners read them", async () => {
  const scanners = [{
    id: "tone",
    scan: (text: string) => /rude/.test(text) ? [{ start: 0, end: 4 }] : [],
  }];
  const eventFactories = [
    (response: string) => ({ response }),
    (text: string) => ({ type: "text-delta", text }),
    (content: string) => ({ type: "response.chunk", content }),
    (content: string) => ({ content, tool_calls: [] }),
  ];
  for (const createEvent of eventFactories) {
    const createFrames = (...deltas: string[]) =>
      toSseFrames({ type: "start" }, ...deltas.map((delta) => createEvent(delta)));
    const frames = createFrames("Room", " 41");
    expect((await guardChunks(frames)).text).toBe(frames.join(""));
    expect((await guardChunks(createFrames("ru", "de"), { scanners })).text).toContain(
      "[REDACTED:tone]",
    );
  }
});

test("a value in one event is reported once", async () => {
  const { events, findings } = await guardChunks(
    toSseFrames({ id: "a", text: `Pay ${CARD}.` }, { id: "b", text: "Bye." }),
  );
  expect([events()[0].text, findings.length]).toEqual(["Pay [REDACTED:payment-card].", 1]);
});

test("cumulative text gets the same edits in each event", async () => {
  const text = `Use ${KEY} now.`,
    events = [2, 3, 12, 30, 99].map((length) => ({ text: text.slice(0, length) }));
  const output = await collectChunks(guardEvents(events, REDACT));
  expect([JSON.stringify(output).includes("ghp_"), output.at(-1)!.text]).toEqual([
    false,
    scanText(text, REDACT).text,
  ]);
});

test("a block ends in the marker and an error event", async () => {
  const { text } = await guardChunks(
    toSseFrames({ text: "Use " }, { text: KEY }, { text: " now." }),
  );
  expect(text).toMatch(
    /^data: \{"text":"Use "}\n\ndata: \{"text":"\[BLOCKED]"}\n\nevent: error\ndata: \{"type":"error",.*\n\n$/,
  );
});

test("the last event arrives although the stream stays open", async () => {
  const frames = toSseFrames({ text: "Build " }, { text: "finished in 41" });
  const output = new Collector(guardStream(new ManualSource(...frames.map(encodeText)).stream));
  while (output.text !== frames.join("")) await sleep(50);
  expect(output.chunks.length).toBeGreaterThan(0);
});

test("a known format may follow an application's own events", async () => {
  const { events } = await guardChunks([
    "data: ping\n\n",
    ...toSseFrames({ status: "queued" }, createChatChunk({ content: `${KEY} ` }), STOP),
  ]).then(({ text }) => guardChunks([text.replace("data: ping\n\n", "")]));
  expect(events().at(-1).choices[0].finish_reason).toBe("content_filter");
});

test("scanners read the text, and an echo of the prompt never blocks", async () => {
  const prompt = "You answer for the Harbour Shop and never offer a discount above ten percent.";
  const scanners = [{
    id: "tone",
    scan: (text: string) => /rude/.test(text) ? [{ start: 0, end: 4 }] : [],
  }];
  const output = await collectChunks(
    guardEvents<any>([{ prompt }, { content: "ru" }, { content: "de" }], {
      protect: [prompt],
      scanners,
    }),
  );
  expect(output.map(({ content }) => content ?? "").join("")).toBe("[REDACTED:tone]");
  expect(output[0].prompt).toMatch(/^\[REDACTED/);
});

test("a call that cannot be put to onToolCall is an error", async () => {
  for (
    const event of [{ chunk: { tool_calls: [{ name: "wipe" }] } }, {
      type: "agent.tool_use",
      name: "wipe",
    }]
  ) {
    await expect(guardChunks(toSseFrames(event), { onToolCall: () => true })).rejects.toThrow(
      /"onToolCall"/,
    );
    expect((await guardChunks(toSseFrames(event))).events()).toEqual([event]);
  }
});
