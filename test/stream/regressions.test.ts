// Regression cases from bugs reported against other guards.
import { describe, expect, test } from "vitest";
import { createGuardedStream, guardFetch, guardResponse, guardStream } from "@weir/guard";
import { findValuePaths } from "../support/events.ts";
import {
  createChatChunk,
  DONE,
  guardChunks,
  guardReply,
  KEY,
  MARKER,
  REDACT,
} from "../support/guarded.ts";
import { STOP, toSseFrames } from "../support/guarded.ts";
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  createToolCallBlock,
  extractAnswer,
  providers,
} from "../support/providers.ts";
import {
  Collector,
  createStream,
  decodeText,
  encodeText,
  joinBytes,
  ManualSource,
  sleep,
} from "../support/streams.ts";

const FORMATS = Object.keys(providers);
const KEY_HALVES = [KEY.slice(0, 17), KEY.slice(17)];

describe("real-world streams", () => {
  test("a key split at every offset, including around a ping or an empty delta", async () => {
    for (const format of FORMATS) {
      for (let offset = 1; offset < KEY.length; offset++) {
        const deltas = [
          `Use ${KEY.slice(0, offset)}`,
          ...offset % 2 ? [""] : [],
          `${KEY.slice(offset)} now`,
        ];
        expect((await guardReply(format, [createTextBlock(...deltas)])).answer).toBe(
          "Use [BLOCKED]",
        );
      }
    }
    const pings = [": ping\n\n", 'event: ping\ndata: {"type":"ping"}\n\n'];
    for (let offset = 1; offset < KEY.length; offset++) {
      const frames = createFrames(
        "anthropic",
        createTextBlock(KEY.slice(0, offset), KEY.slice(offset)),
      );
      const { events } = await guardChunks(
        [...frames.slice(0, 3), ...pings, ...frames.slice(3)],
        REDACT,
      );
      expect(extractAnswer("anthropic", events())).toBe(MARKER);
    }
  });

  test("the start of an address is never delivered", async () => {
    const reply = [createTextBlock("write to kim@", "corp.test today")];
    const { text, answer } = await guardReply("openai-chat", reply, {
      actions: { contact: "redact" },
    });
    expect([answer, text.includes("kim@")]).toEqual(["write to [REDACTED:email] today", false]);
  });

  test("a reply gives the same text streamed and whole", async () => {
    const content = `Card 4111111111111111, key ${KEY}, bye`;
    for (const options of [{}, REDACT]) {
      const streamed = await guardReply(
        "openai-chat",
        [createTextBlock(...content.split(""))],
        options,
      );
      const body = Response.json({ choices: [{ message: { role: "assistant", content } }] });
      const { choices } = await (await guardResponse(body, options)).json();
      expect(choices[0].message.content).toBe(streamed.answer);
    }
  });

  test("a key only in reasoning, a refusal, tool arguments or a citation", async () => {
    const citation = { url_citation: { url: "https://a.test/", title: `About ${KEY}` } };
    const streams = {
      "reasoning": createFrames("openai-chat", createReasoningBlock(...KEY_HALVES)),
      "refusal": toSseFrames(
        ...KEY_HALVES.map((refusal) => createChatChunk({ refusal })),
        STOP,
        DONE,
      ),
      "tool-call": createFrames(
        "openai-chat",
        createToolCallBlock("f", '{"a":"', ...KEY_HALVES, '"}'),
      ),
      "citation": toSseFrames(createChatChunk({ annotations: [citation] }), STOP, DONE),
    };
    for (const [channel, frames] of Object.entries(streams)) {
      const { text, findings } = await guardChunks(frames);
      expect(text).not.toContain("ghp_");
      expect(findings).toMatchObject([{ channel, action: "block" }]);
    }
  });

  test("a key after or made of escapes, in arguments and in a JSON reply", async () => {
    const json = `{"a":"x\\n${KEY}","b":"\\u0067\\u0068${KEY.slice(2)}","card":4539148803436467}`;
    const expected = { a: `x\n${MARKER}`, b: MARKER, card: "[REDACTED:payment-card]" };
    const reply = [createTextBlock(...json.split("")), createToolCallBlock("f", ...json.split(""))];
    const { answer, events } = await guardReply("openai-chat", reply, REDACT);
    const fragments = events().map((eachEvent) =>
      eachEvent.choices[0].delta.tool_calls?.[0].function.arguments
    );
    expect([JSON.parse(answer), JSON.parse(fragments.join(""))]).toEqual([expected, expected]);
  });

  test("events that do not match an explicit format are an error", async () => {
    for (const frames of [toSseFrames({ token: "Hi" }), ['{"token":"Hi"}\n{"token":"there"}\n']]) {
      await expect(guardChunks(frames, { format: "anthropic" })).rejects.toMatchObject({
        code: "unknown-format",
      });
    }
  });

  test("a block at the start, later or in a call has one ordered ending", async () => {
    const replies = [[createTextBlock(KEY)], [createTextBlock("A ", "b ", "c ", KEY)], [
      createToolCallBlock("f", `{"a":"${KEY}"}`),
    ]];
    for (const reply of replies) {
      const { text, events } = await guardReply("openai-chat", reply);
      const reasons = events().map((event) => event.choices[0].finish_reason);
      expect(reasons.filter(Boolean).length).toBe(1);
      expect(reasons.at(-1)).toBe("content_filter");
      expect(text.split("data: [DONE]\n\n").slice(1)).toEqual([""]);
      expect(text).not.toContain("tool_calls");
    }
  });

  test("two and a half lines in one read, and a split character", async () => {
    const bytes = joinBytes(createFrames("ollama", createTextBlock("One ", "two ", "東京")));
    const offset = bytes.indexOf(encodeText("東")[0]) + 1;
    expect((await guardChunks([bytes.slice(0, offset), bytes.slice(offset)])).text).toBe(
      decodeText(bytes),
    );
  });

  test("words arrive while the source stalls", async () => {
    for (const format of FORMATS) {
      const frames = createFrames(format, createTextBlock("Good morning. "));
      const frameCount = frames.findIndex((frame) => decodeText(frame).includes("morning")) + 1;
      const output = new Collector(
        guardStream(new ManualSource(...frames.slice(0, frameCount)).stream),
      );
      await sleep(5);
      expect(output.text).toContain("Good morning. ");
    }
  });

  test("clean deltas cause no extra request or scan", async () => {
    const { fetch } = globalThis;
    let requests = 0;
    const frames = createFrames("openai-chat", createTextBlock(...Array(200).fill("word ")));
    globalThis.fetch = () => (requests++, Promise.resolve(new Response(createStream(frames))));
    try {
      const response = await guardFetch()("https://api.test/v1/chat/completions");
      expect([await response.text(), requests]).toEqual([decodeText(joinBytes(frames)), 1]);
    } finally {
      globalThis.fetch = fetch;
    }
  });

  test("a scanner that throws or hangs leaves text unsent, and is reported", async () => {
    const scans = [() => Promise.reject(new Error("down")), () => new Promise<void>(() => {})];
    for (const scan of scans) {
      const source = createStream(createFrames("openai-chat", createTextBlock("Unchecked words.")));
      const scanners = [{ id: "tone", timeoutMs: 20, scan }];
      const { stream, findings } = createGuardedStream(source, { scanners });
      const output = new Collector(stream);
      expect(await output.ended).toMatchObject({ code: "scanner-failed" });
      expect(output.text).not.toContain("Unchecked");
      expect(findings).toMatchObject([{ rule: "scanner-error" }]);
    }
  });

  test("a call that is denied after 300 ms is never seen", async () => {
    const onToolCall = () => sleep(300).then(() => false);
    await Promise.all(FORMATS.map(async (format) => {
      const reply = [createTextBlock("Sure."), createToolCallBlock("wipe", '{"disk":', '"all"}')];
      const { events, answer } = await guardReply(format, reply, { onToolCall });
      expect([answer, findValuePaths("wipe", events()), findValuePaths("disk", events())])
        .toEqual(["Sure.", [], []]);
    }));
  });
});
