// Passes LangChain's messages through the input guard and the vault.
import { getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { guardRequest } from "../core/options.ts";

/** The fields of a `BaseMessage` that the adapter reads. */
export interface Message extends JsonObject {
  type: string;
  content: unknown;
}

const ROLES: Record<string, string> = { human: "user", ai: "assistant" };

/** Returns an instance of the class of `message`, with `changes` applied. */
export function copyMessage(message: Message, changes: JsonObject): Message {
  const fields = Object.entries(message).filter(([key]) => !key.startsWith("lc_"));
  return Reflect.construct(message.constructor, [{ ...Object.fromEntries(fields), ...changes }]);
}

/** Guards `messages` and the definitions in `tools`. What is not edited keeps its identity. */
export async function guardMessages<Tool>(
  messages: Message[],
  tools: Tool[],
  options: GuardOptions,
  signal?: AbortSignal,
): Promise<{ messages: Message[]; tools: Tool[]; replyOptions: GuardOptions }> {
  const plainMessages = messages.map(({ type, role, content, tool_calls: calls }, index) => ({
    index,
    role: role ?? ROLES[type] ?? type,
    content,
    tool_calls: (calls as JsonObject[] | undefined)?.map(({ args }) => ({ arguments: args })),
  }));
  const { request, replyOptions } = await guardRequest(
    { messages: plainMessages, tools },
    options,
    signal,
  );
  const guarded = request.messages.map(({ index, content, tool_calls: calls }) => {
    // An edited compaction summary becomes a new user message, which has no index.
    const message = messages[index] ?? messages.find(({ type }) => type === "human");
    const hasEditedCalls = calls !== plainMessages[index]?.tool_calls;
    if (content === message.content && !hasEditedCalls) return message;
    // A provider is sent its own copy of a reply, if the message has one, instead of the content.
    const { output: _output, ...metadata } = getObjectOrEmpty(message.response_metadata);
    return copyMessage(message, {
      content,
      response_metadata: metadata,
      ...hasEditedCalls && {
        tool_calls: (message.tool_calls as JsonObject[])
          .map((call, position) => ({ ...call, args: calls![position].arguments })),
        tool_call_chunks: undefined,
        additional_kwargs: { ...message.additional_kwargs as object, tool_calls: undefined },
      },
    });
  });
  return { messages: guarded, tools: request.tools, replyOptions };
}
