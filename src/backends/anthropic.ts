import type { CompletionMessage } from "../grounding/types.ts";
import type { ModelBackend } from "./backend.ts";
import { createHttpBackend, type HttpBackendOptions } from "./http.ts";
import { createResponse } from "./openai.ts";

interface Message {
  content?: unknown;
  stop_reason?: string;
  model?: string;
  usage?: unknown;
}

/**
 * A backend for Anthropic's Messages API. System messages move to `system`, and `max_tokens` is
 * 4,096 unless `body` or the request sets it.
 *
 * @param options The model, the key, the base URL and the retry settings.
 * @returns A function from prompt to reply, with a `complete` method for conversations.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createAnthropicBackend } from "@weir/guard";
 *
 * const fetch = () => Promise.resolve(Response.json({ content: [{ type: "text", text: "Hi." }] }));
 * const model = createAnthropicBackend({ model: "claude-haiku-4-5", apiKey: "your key", fetch });
 * assert.equal(await model("Say hi."), "Hi.");
 * ```
 */
export function createAnthropicBackend(options: HttpBackendOptions): ModelBackend {
  const isSystem = ({ role }: CompletionMessage) => role === "system" || role === "developer";
  const toBlocks = (content: unknown) =>
    typeof content === "string" ? content && { type: "text", text: content } : content;
  return createHttpBackend(options, {
    baseURL: "https://api.anthropic.com",
    path: "/v1/messages",
    // The provider keeps each version stable, and later ones refuse `temperature`.
    headers: (apiKey) => ({
      "anthropic-version": "2023-06-01",
      ...apiKey && { "x-api-key": apiKey },
    }),
    createBody({ messages, system: requestSystem, ...fields }) {
      const system = [requestSystem, ...messages.filter(isSystem).map(({ content }) => content)]
        .flatMap(
          toBlocks,
        ).filter(Boolean);
      return {
        max_tokens: 4096,
        ...fields,
        ...system.length ? { system } : {},
        messages: messages.filter((message) => !isSystem(message)),
      };
    },
    parseReply: ({ content, stop_reason, model, usage }: Message) =>
      createResponse(stop_reason === "refusal" ? undefined : content, stop_reason, {
        model,
        usage,
      }),
  });
}
