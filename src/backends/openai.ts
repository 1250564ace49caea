import type { NexusResponse } from "../grounding/types.ts";
import { AttemptError, type ModelBackend } from "./backend.ts";
import { createHttpBackend, type HttpBackendOptions } from "./http.ts";

const TRUNCATION_REASON =
  /^(?:(?:model_)?length|max_tokens|model_context_window_exceeded|content_filter)$/i;

export interface ChatCompletion {
  model?: string;
  usage?: unknown;
  choices?: { finish_reason?: string; message?: { content?: unknown; refusal?: string } }[];
}

/**
 * A backend for OpenAI's chat completions, or any compatible server: llama.cpp, Ollama, vLLM
 * and most hosts.
 *
 * @param options The model, the key, the base URL and the retry settings.
 * @returns A function from prompt to reply, with a `complete` method for conversations.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createOpenAIBackend } from "@weir/guard";
 *
 * const fetch = () => Promise.resolve(Response.json({ choices: [{ message: { content: "Hi." } }] }));
 * const model = createOpenAIBackend({ baseURL: "http://localhost:8080/v1", model: "local", fetch });
 * assert.equal(await model("Say hi."), "Hi.");
 * ```
 */
export function createOpenAIBackend(options: HttpBackendOptions): ModelBackend {
  return createHttpBackend(options, {
    baseURL: "https://api.openai.com/v1",
    path: "/chat/completions",
    headers: (apiKey): Record<string, string> =>
      apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    createBody: (body) => body,
    parseReply: parseChatCompletion,
  });
}

export function parseChatCompletion({ choices, model, usage }: ChatCompletion): NexusResponse {
  const { message, finish_reason: finishReason } = choices?.[0] ?? {};
  if (message?.refusal) throw new AttemptError("refused to answer");
  return createResponse(message?.content, finishReason, { model, usage });
}

/** Creates a response from `content`, a string or text parts. Throws if it is empty or truncated. */
export function createResponse(
  content: unknown,
  finishReason: string | undefined,
  meta: object,
): NexusResponse {
  const text = Array.isArray(content)
    ? content.map((part) => part?.type === "text" ? part.text : "").join("")
    : content;
  // The start of a reply can mean something else, as "allow" of "allowing this is unsafe" does.
  const isTruncated = TRUNCATION_REASON.test(finishReason ?? "");
  if (typeof text === "string" && text && !isTruncated) {
    return { content: text, meta: { ...meta, finishReason } };
  }
  const suffix = /^\w{1,30}$/.test(finishReason ?? "") ? ` (finish reason: ${finishReason})` : "";
  throw new AttemptError(`returned ${text && isTruncated ? "truncated" : "no"} text${suffix}`);
}
