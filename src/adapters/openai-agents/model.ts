// Applies the input guard, the vault and the stream guard to a `Model` of the Agents SDK.
import { getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { createCallOptions, guardRequest } from "../core/options.ts";
import { guardReply } from "../core/reply.ts";
import { agentsFormat } from "./format.ts";
import { untagPrompt } from "./prompt-tag.ts";

interface ModelRequest {
  systemInstructions?: string;
  input: string | JsonObject[];
  tools: { type: string; name: string }[];
  outputType: unknown;
  previousResponseId?: string;
  conversationId?: string;
  signal?: AbortSignal;
}

export interface Model {
  getResponse(request: ModelRequest): Promise<JsonObject>;
  getStreamedResponse(request: ModelRequest): AsyncIterable<JsonObject>;
  getRetryAdvice?(args: unknown): unknown;
}

/** Returns `input` as messages whose roles the input guard knows. */
export function toMessages(input: string | readonly object[]): JsonObject[] {
  if (typeof input === "string") return [{ role: "user", content: input }];
  return (input as JsonObject[]).map((item) =>
    item.type === "function_call_result" ? { role: "tool", ...item } : item
  );
}

/** `resolveModel` is called for each request, because a provider resolves a name asynchronously. */
export function guardModel(
  resolveModel: () => Model | Promise<Model>,
  options: GuardOptions,
  hasToolGuard: boolean,
): Model {
  async function prepareCall(original: ModelRequest) {
    const { input, tools } = original;
    const { instructions, runner } = untagPrompt(original.systemInstructions, hasToolGuard);
    const functionTools = tools.filter(({ type }) => type === "function");
    const { request, replyOptions } = await guardRequest(
      { instructions, messages: toMessages(input), tools },
      createCallOptions(options, functionTools.map(({ name }) => name), runner),
      original.signal,
      !!(original.previousResponseId ?? original.conversationId),
    );
    const items = request.messages.map((item) => {
      const { role, ...result } = item;
      return role === "tool" ? result : item;
    });
    return {
      request: {
        ...original,
        systemInstructions: request.instructions,
        input: typeof input === "string" ? `${getObjectOrEmpty(items[0]).content}` : items,
        tools: request.tools,
      },
      guard: (source: Parameters<typeof guardReply>[0]) =>
        guardReply(source, agentsFormat, replyOptions, original.outputType !== "text"),
    };
  }

  return {
    async getResponse(original) {
      const { request, guard } = await prepareCall(original);
      const response = await (await resolveModel()).getResponse(request);
      return (await Array.fromAsync(guard([response])))[0];
    },
    async *getStreamedResponse(original) {
      const { request, guard } = await prepareCall(original);
      yield* guard(moveDoneEventLast((await resolveModel()).getStreamedResponse(request)));
    },
    getRetryAdvice: async (args) => await (await resolveModel()).getRetryAdvice?.(args),
  };
}

/** The Responses model sends a raw event after `response_done`, which must end the guarded reply. */
async function* moveDoneEventLast(events: AsyncIterable<JsonObject>): AsyncGenerator<JsonObject> {
  const doneEvents: JsonObject[] = [];
  for await (const event of events) {
    if (event.type === "response_done") doneEvents.push(event);
    else yield event;
  }
  yield* doneEvents;
}
