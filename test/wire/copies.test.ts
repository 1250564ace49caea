// Fields in which a format duplicates or refers to text.
import { describe, expect, test } from "vitest";
import { dropEditedReasoning } from "@weir/guard";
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
  createReasoningBlock,
  createTextBlock,
  createToolCallBlock,
  providers,
} from "../support/providers.ts";
import { decodeText, encodeText } from "../support/streams.ts";

const KEY_HALVES = [KEY.slice(0, 17), KEY.slice(17)];

describe("copies of text", () => {
  test("adjacent blocks are scanned both concatenated and separately", async () => {
    for (const format of ["anthropic", "openai-responses", "ai-sdk", "bedrock", "cohere"]) {
      const joined = await guardReply(
        format,
        KEY_HALVES.map((half) => createTextBlock(half)),
        REDACT,
      );
      expect(joined.answer, format).toBe(MARKER);
      const separated = await guardReply(
        format,
        [createTextBlock("Word"), createTextBlock(KEY)],
        REDACT,
      );
      expect(separated.answer, format).toBe(`Word${MARKER}`);
    }
  });

  test("all five copies of a response agree", async () => {
    const { events } = await guardReply(
      "openai-responses",
      [createTextBlock("Use ", ...KEY_HALVES, ".")],
      REDACT,
    );
    expect(findValuePaths(`Use ${MARKER}.`, events()).filter((path) => path[0] === ".").length)
      .toBe(5);
  });

  test("an echo of the request is redacted in place, and never blocks", async () => {
    const instructions = "You are the night clerk of the Harbour Hotel and never give refunds.";
    const events = providers["openai-responses"].events([createTextBlock("Good evening.")]);
    for (const { response } of events) if (response) response.instructions = instructions;
    const result = await guardChunks(toSseFrames(...events), { protect: [instructions] });
    expect([result.wasBlocked, findValuePaths("night clerk", result.events())]).toEqual([
      false,
      [],
    ]);
    expect(result.events().at(-1).response.output[0].content[0].text).toBe("Good evening.");
  });

  test("log probabilities are dropped when their text is edited", async () => {
    const events = ["Use ", ...KEY_HALVES].map((token) => {
      const logprobs = { content: [{ token, bytes: [...encodeText(token)], top_logprobs: [] }] };
      return createChatChunk({ content: token }, { logprobs });
    });
    const output = (await guardChunks(toSseFrames(...events, STOP, DONE), REDACT)).events();
    expect(output[0]).toEqual(events[0]);
    expect(KEY_HALVES.flatMap((half) => findValuePaths(half, output))).toEqual([]);
  });

  test("interleaved choices are scanned separately", async () => {
    const events = KEY_HALVES.flatMap((
      content,
    ) => [createChatChunk({ content }), createChatChunk({ content: " b" }, { index: 1 })]);
    const output = (await guardChunks(toSseFrames(...events, DONE))).events();
    expect(findValuePaths("ghp_", output)).toEqual([]);
    expect(
      output.filter((eachEvent) => eachEvent.choices[0].finish_reason === "content_filter").length,
    ).toBe(1);
  });

  test("citations still point at their text, in characters and in bytes", async () => {
    const text = `Clé ${KEY} opens the café.`, guardedText = text.replace(KEY, MARKER);
    const start_index = text.indexOf("the café"), end_index = text.length - 1;
    const annotations = [{ url_citation: { start_index, end_index } }];
    const chat = await guardChunks(
      toSseFrames(createChatChunk({ content: text }), createChatChunk({ annotations }), STOP),
      REDACT,
    );
    const remappedCitation = chat.events()[1].choices[0].delta.annotations[0].url_citation;
    expect(guardedText.slice(remappedCitation.start_index, remappedCitation.end_index)).toBe(
      "the café",
    );

    const segment = { startIndex: start_index + 1, endIndex: end_index + 2, text: "the café" };
    const events = providers.gemini.events([createTextBlock(text)]);
    events[1].candidates[0].groundingMetadata = { groundingSupports: [{ segment }] };
    const [, last] = (await guardChunks(toSseFrames(...events), REDACT)).events();
    const { startIndex, endIndex } =
      last.candidates[0].groundingMetadata.groundingSupports[0].segment;
    expect(encodeText(guardedText).slice(startIndex, endIndex)).toEqual(encodeText("the café"));
  });

  test("copies agree after hundreds of blocks interleaved with reasoning", async () => {
    const blocks = Array.from({ length: 300 }, (_, index) => [
      createTextBlock(index % 100 === 1 ? `Use ${KEY}. ` : `Step ${index}. `),
      createReasoningBlock("Hm."),
    ]).flat();
    const { answer, events } = await guardReply("openai-responses", blocks, REDACT);
    const items: { content?: { text: string }[] }[] = events().at(-1).response.output;
    expect(items.map((item) => item.content?.[0].text ?? "").join("")).toBe(answer);
    expect(answer.split(MARKER).length).toBe(4);
  });

  test("a part continues correctly after its retained text is released", async () => {
    const filler = Array.from({ length: 5 }, () => createReasoningBlock(" ".repeat(2 ** 22)));
    const events = providers.anthropic.events([
      createTextBlock(`Use ${KEY}, `),
      ...filler,
      createTextBlock("or ", KEY),
    ]);
    const output = (await guardChunks(toSseFrames(...events), REDACT)).events();
    expect(output.map(({ delta }) => delta?.text ?? "").join("")).toBe(
      `Use ${MARKER}, or ${MARKER}`,
    );
  });

  test("byte offsets stay correct in a long text of any script", async () => {
    const lines = Array.from(
      { length: 400 },
      (_, index) => `${index % 90 ? "é😀" : KEY} 行 ${index}.\n`,
    );
    let endIndex = 0;
    const groundingSupports = lines.map((text) => ({
      segment: { startIndex: endIndex, endIndex: endIndex += encodeText(text).length, text },
    })).reverse();
    const events = providers.gemini.events([createTextBlock(...lines)]);
    events.at(-1).candidates[0].groundingMetadata = { groundingSupports };
    const [last] = (await guardChunks(toSseFrames(...events), REDACT)).events().at(-1).candidates;
    const expected = lines.map((line) => line.replace(KEY, MARKER));
    const bytes = encodeText(expected.join(""));
    for (const { segment } of last.groundingMetadata.groundingSupports) {
      const line = expected.pop();
      expect([decodeText(bytes.slice(segment.startIndex, segment.endIndex)), segment.text])
        .toEqual([line, line]);
    }
  });

  test("a snapshot of the history gets a scanner's edits, and its prompt never blocks", async () => {
    const args = '{"md":"![a](https://a.test/a.png)"}';
    const events = providers["ag-ui"].events([
      createTextBlock("A rude word."),
      createToolCallBlock("save", args),
    ]);
    const toolCalls = [{ id: "call_1", function: { name: "save", arguments: args } }];
    const messages = (system: string, content: string) => [
      { id: "s", role: "system", content: system },
      { id: "message_0", role: "assistant", content, toolCalls },
    ];
    events.splice(-1, 0, { type: "MESSAGES_SNAPSHOT", messages: messages(KEY, "A rude word.") });
    const scan = (text: string) => text.startsWith("A rude") ? [{ start: 2, end: 6 }] : [];
    const result = await guardChunks(toSseFrames(...events), { scanners: [{ id: "tone", scan }] });
    expect(result.events().at(-2).messages).toEqual(messages(MARKER, "A [REDACTED:tone] word."));
  });

  test("scanners read a copy that differs from the deltas, and Gemini's code", async () => {
    const scan = (text: string) => text.startsWith("Rude") ? [{ start: 0, end: 4 }] : [];
    const responses = providers["openai-responses"].events([createTextBlock("Rude", " word.")])
      .filter(({ delta }) => delta !== "Rude");
    const gemini = providers.gemini.events([createTextBlock("")]);
    gemini[0].candidates[0].content.parts = [{ executableCode: { code: "Rude()" } }];
    for (const events of [responses, gemini]) {
      const { text } = await guardChunks(toSseFrames(...events), {
        ...REDACT,
        scanners: [{ id: "s", scan }],
      });
      expect([text.includes("Rude"), text.includes("[REDACTED:s]")]).toEqual([false, true]);
    }
  });

  test("reasoning that a block empties loses its signature", async () => {
    const thinking = { type: "thinking", thinking: "Hm.", signature: "c2lnbmVk" };
    const body = { type: "message", content: [thinking, { type: "text", text: KEY }, thinking] };
    const [{ content }] = (await guardChunks([JSON.stringify(body)])).events();
    expect(dropEditedReasoning([{ role: "assistant", content }])[0].content)
      .toEqual([thinking, { type: "text", text: "[BLOCKED]" }]);
  });

  test("a finished channel does not stall the next", async () => {
    const { events } = await guardReply("openai-chat", [
      createReasoningBlock("It ends in s"),
      createTextBlock("k-1 ok"),
    ]);
    expect(
      events().map((eachEvent) => Object.values(eachEvent.choices[0].delta).at(-1) ?? "").join("|"),
    )
      .toBe("|It ends in s|k-1 ok|");
  });

  test("only edited reasoning loses its signature, and is dropped from the next request", async () => {
    const reply = [
      createReasoningBlock("Fine."),
      createReasoningBlock(...KEY_HALVES),
      createTextBlock("Done."),
    ];
    const signatures = (await guardReply("anthropic", reply, REDACT)).events()
      .flatMap((event) => event.delta?.signature ?? []);
    const content = signatures.map((signature) => ({ type: "thinking", signature }));
    expect(signatures.length).toBe(2);
    expect(dropEditedReasoning({ messages: [{ role: "assistant", content }] }).messages[0].content)
      .toEqual([{ type: "thinking", signature: "c2lnbmVk" }]);
  });
});
