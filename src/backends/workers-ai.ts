import { getObjectOrEmpty } from "../shared/json/values.ts";
import { isFunction, validateOptions } from "../shared/options.ts";
import {
  AttemptError,
  type BackendOptions,
  createBackend,
  createBackendSchema,
  type ModelBackend,
} from "./backend.ts";
import { type ChatCompletion, createResponse, parseChatCompletion } from "./openai.ts";

const DEFAULT_MAX_TOKENS = 2048;

/** The options of {@link createWorkersAIBackend}. */
export interface WorkersAIBackendOptions extends BackendOptions {
  /** The Worker's `env.AI`. */
  binding: { run(model: never, inputs: never): Promise<unknown> };
}

/** The binding's errors have no status. These are timeouts, overloads and server errors. */
const RETRYABLE_ERROR =
  /\b(?:3007|3008|3040)\b|capacity|internal server error|network connection lost/i;

/**
 * A backend for a Workers AI binding. `max_tokens` is 2,048 unless `body` or the request sets it,
 * as the platform's 256 cuts answers short.
 *
 * @param options The binding, the model and the retry settings.
 * @returns A function from prompt to reply, with a `complete` method for conversations.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createWorkersAIBackend } from "@weir/guard";
 *
 * const env = { AI: { run: () => Promise.resolve({ response: "Hi." }) } };
 * const model = createWorkersAIBackend({ binding: env.AI, model: "@cf/meta/llama-3.2-3b-instruct" });
 * assert.equal(await model("Say hi."), "Hi.");
 * ```
 */
export function createWorkersAIBackend(options: WorkersAIBackendOptions): ModelBackend {
  validateOptions(options, {
    ...createBackendSchema(),
    binding: [(binding: { run?: unknown }) => isFunction(binding?.run), "the Worker's env.AI"],
  }, ["binding", "model"]);
  return createBackend("Workers AI", options, async ({ model, ...inputs }) => {
    let reply: ChatCompletion & { response?: unknown };
    try {
      reply = await options.binding.run(
        model as never,
        { max_tokens: DEFAULT_MAX_TOKENS, ...inputs } as never,
      ) ??
        {};
    } catch (error) {
      const message = `${(error as Error)?.message ?? error}`.slice(0, 300).replace(/\.$/, "");
      throw new AttemptError(`failed: ${message}`, { isRetryable: RETRYABLE_ERROR.test(message) });
    }
    if (reply.choices) return parseChatCompletion(reply);
    // The platform parses a reply that is JSON.
    const { response, usage } = reply;
    const text = response == null || typeof response === "string"
      ? response
      : JSON.stringify(response);
    // This shape has no finish reason, so the token count shows a truncation.
    const tokenCount = getObjectOrEmpty(usage).completion_tokens as number;
    const isTruncated = tokenCount >= (inputs.max_tokens as number ?? DEFAULT_MAX_TOKENS);
    return createResponse(text, isTruncated ? "length" : undefined, { model, usage });
  });
}
