// Ambiguous inputs to payload detection.
import { describe, expect, test } from "vitest";
import { guardFetch, type GuardOptions, guardResponse } from "@weir/guard";
import {
  createChatChunk,
  guardChunks,
  KEY,
  MARKER,
  REDACT,
  STOP,
  toSseFrames,
} from "../support/guarded.ts";
import { createTextBlock, providers } from "../support/providers.ts";

async function guardAsSdkCall(body: unknown, options?: GuardOptions): Promise<unknown> {
  const fetch = guardFetch({ ...options, fetch: () => Promise.resolve(Response.json(body)) });
  return await (await fetch("https://api.test/v1/threads/1/messages")).json();
}

describe("payload detection", () => {
  test("prose that begins like events is text, however it is chunked", async () => {
    const starts = [
      "data: 5 rows, and ",
      "data: 5 rows\n\nAlso ",
      "data: [1, 2]\nAnd ",
      "data:image/png is a type. ",
      "id: 7\n\nName: ",
      "event: launch\n\nAt ",
      ":) Hello.\n\nUse ",
      ":wave: Hello.\n\nUse ",
    ];
    for (const start of starts) {
      const text = `${start}${KEY}\n\nBye.`;
      for (const reads of [[text], [...text]]) {
        expect((await guardChunks(reads)).text).toBe(`${start}[BLOCKED]`);
      }
    }
  });

  test("events with no JSON in them are read as events", async () => {
    const text = `event: a\ndata: ${KEY.slice(0, 9)}\n\nevent: a\ndata: ${KEY.slice(9)}\n\n`;
    expect((await guardChunks([...text])).text).toBe("event: a\ndata: [BLOCKED]\n\n");
  });

  test("a first event may have no delta", async () => {
    const first = { object: "", choices: [{ index: 0, finish_reason: null }] };
    const frames = toSseFrames(first, createChatChunk({ content: "Hi." }), STOP);
    expect((await guardChunks(frames)).text).toBe(frames.join(""));
  });

  test("a whole body of an SDK's other calls stays one JSON value", async () => {
    const list = (value: string) => ({ data: [{ text: { value } }, { text: { value: "b" } }] });
    expect(await guardAsSdkCall(list(`a ${KEY}.`))).toEqual(list("a [BLOCKED]."));
    expect(await guardAsSdkCall([{ text: KEY }, 2], REDACT)).toEqual([{ text: MARKER }, 2]);
  });

  test("one event alone is a whole response, with its calls", async () => {
    expect(await guardAsSdkCall({ response: "Call 4111" })).toEqual({ response: "Call 4111" });
    expect(await guardAsSdkCall({ response: `Use ${KEY}.` })).toEqual({
      response: "Use [BLOCKED]",
    });
    const toolCallBody = { response: null, tool_calls: [{ name: "wipe", arguments: {} }] };
    expect(await guardAsSdkCall(toolCallBody, { onToolCall: () => false })).toEqual({
      response: null,
    });
  });

  test("a lone event that control bytes follow is scanned", async () => {
    const headers = { "content-type": "application/octet-stream" };
    const body = `${JSON.stringify(createChatChunk({ content: `${KEY} ` }))}\0\x02`;
    const response = await guardResponse(new Response(body, { headers }));
    expect(await response.text().catch(String)).not.toContain("ghp_");
  });

  test("padding of any length does not hide the format", async () => {
    const spaces = "\n    ".repeat(2000), tool_calls = [{ function: { name: "wipe" } }];
    const body = spaces + JSON.stringify({ choices: [{ message: { tool_calls } }] });
    const response = new Response(body, { headers: { "content-type": "application/json" } });
    const denied = await guardResponse(response, { onToolCall: () => false });
    expect(await denied.text()).toBe(`${spaces}{"choices":[{"message":{}}]}`);
    const halves = [KEY.slice(0, 9), KEY.slice(9)].map((content) => createChatChunk({ content }));
    expect(
      (await guardChunks([`:${" ".repeat(5000)}\n\n`, ...toSseFrames(...halves, STOP)])).wasBlocked,
    ).toBe(
      true,
    );
  });

  test("NDJSON events are a stream in any format", async () => {
    const events = providers.anthropic.events([
      createTextBlock("Use ", KEY.slice(0, 9), KEY.slice(9)),
    ]);
    const { text } = await guardChunks(events.map((event) => `${JSON.stringify(event)}\n`));
    expect([text.includes("ghp_"), text.includes('"refusal"')]).toEqual([false, true]);
  });

  test("an error reaches the client even in an unknown event format", async () => {
    const init = { status: 500, headers: { "content-type": "text/event-stream" } };
    const response = await guardResponse(
      new Response(toSseFrames({ detail: KEY })[0], init),
      REDACT,
    );
    expect(await response.text()).toBe(toSseFrames({ detail: MARKER })[0]);
  });
});
