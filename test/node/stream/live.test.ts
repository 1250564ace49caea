// Opt-in: any OpenAI-compatible server at OPENAI_BASE_URL, with OPENAI_MODEL and OPENAI_API_KEY.
import process from "node:process";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { guardFetch, type GuardOptions, scanText } from "@weir/guard";
import { parseEvents } from "../../support/events.ts";
import { extractAnswer } from "../../support/providers.ts";
import { decodeText, joinBytes } from "../../support/streams.ts";

const { OPENAI_BASE_URL, OPENAI_API_KEY = "none", OPENAI_MODEL = "gpt-5-mini" } = process.env;
const content = "Write two sentences about the sea.";
const request = { model: OPENAI_MODEL, messages: [{ role: "user" as const, content }] };
const rules = [{ id: "article", pattern: /\b(?:the|a|of|and)\b/i, severity: "critical" as const }];

/** A guarded client, and what the server has sent to it. */
function createGuardedClient(options: GuardOptions): [OpenAI, Uint8Array[]] {
  const raw: Uint8Array[] = [];
  const recordingFetch: typeof fetch = async (input, init) => {
    const response = await fetch(input, init);
    const recorder = new TransformStream({
      transform: (bytes, next) => next.enqueue(raw[raw.push(bytes) - 1]),
    });
    return new Response(response.body!.pipeThrough(recorder), response);
  };
  return [
    new OpenAI({
      apiKey: OPENAI_API_KEY,
      fetch: guardFetch({ ...options, fetch: recordingFetch }),
    }),
    raw,
  ];
}

describe.skipIf(!OPENAI_BASE_URL)("a live server", () => {
  test("a clean stream passes byte for byte", async () => {
    const [client, raw] = createGuardedClient({});
    const response = await client.chat.completions.create({ ...request, stream: true })
      .asResponse();
    expect(await response.text()).toBe(decodeText(joinBytes(raw)));
  });

  test("a redacted stream is what scanText makes of the model's text", async () => {
    const options = { rules, enforcementMode: "redact" as const };
    const [client, raw] = createGuardedClient(options);
    const text = await client.chat.completions.stream(request).finalContent();
    expect(text).toContain("[REDACTED:article]");
    expect(text).toBe(
      scanText(extractAnswer("openai-chat", parseEvents(joinBytes(raw))), options).text,
    );
  });

  test("a blocked reply ends properly, streamed and whole", async () => {
    const { completions } = createGuardedClient({ rules })[0].chat;
    const replies = [
      completions.stream(request).finalChatCompletion(),
      completions.create(request),
    ];
    for (const { choices: [{ message, finish_reason }] } of await Promise.all(replies)) {
      expect([message.content?.endsWith("[BLOCKED]"), finish_reason]).toEqual([
        true,
        "content_filter",
      ]);
    }
  });
});
