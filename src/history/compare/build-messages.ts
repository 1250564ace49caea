import type { JsonObject } from "../../shared/json/values.ts";
import { sanitizeContent } from "../formats/content.ts";
import type { Entry } from "../formats/entry.ts";
import { getContentField } from "../formats/read-entries.ts";
import { getStringOrUndefined, pickFields, validateDepth } from "../values.ts";
import type { RecordedCall, ToolCallIndex } from "./tool-call-index.ts";

/** A user entry, or a tool response (a result or a decision) with its call, and the response itself if validation wrote it. */
export type Addition = [entry: Entry, call?: RecordedCall, response?: JsonObject];

/**
 * Returns the first `retainedCount` messages of `persisted`, followed by `additions`. Each addition
 * is rebuilt from its allowed fields. The objects in `persisted` are never mutated.
 */
export function buildMessages(
  persisted: readonly unknown[],
  incoming: readonly unknown[],
  retainedCount: number,
  callIndex: ToolCallIndex,
  additions: Addition[],
): unknown[] {
  const messages = persisted.slice(0, retainedCount) as JsonObject[];
  /** The last message and its parts, while it contains only tool responses. */
  let container: { message: JsonObject; parts: unknown[]; messageIndex: number } | undefined;

  function appendResponse({ format, messageIndex }: Entry, response: JsonObject): void {
    if (!format?.container) return void messages.push(response);
    if (!container || container.message !== messages.at(-1)) {
      const [role, field] = format.container;
      // Providers require the responses to parallel calls in one message, whoever ran the tools.
      const lastEntry = callIndex.entries.at(-1);
      const extendsLastMessage = messages.length === persisted.length &&
        lastEntry?.messageIndex === retainedCount - 1 &&
        lastEntry.format === format && messages[lastEntry.messageIndex].role === role;
      const message = extendsLastMessage ? messages.pop()! : { role, [field]: [] };
      const parts = [...message[field] as unknown[]];
      messages.push(
        (container = { message: { ...message, [field]: parts }, parts, messageIndex }).message,
      );
    }
    container.messageIndex = messageIndex;
    container.parts.push(response);
  }

  // Truncation must not make a call pending again, so retained calls keep their later responses.
  for (const [response, call] of callIndex.responses) {
    if (response.messageIndex >= retainedCount && call.entry.messageIndex < retainedCount) {
      appendResponse({ ...response, messageIndex: -1 }, response.part);
    }
  }

  const partEdits = new Map<JsonObject, JsonObject>();
  /** Maps the index of each edited message in `persisted` to its index in `incoming`. */
  const editedMessages = new Map<number, number>();
  for (const [entry, call, ownResponse] of additions) {
    const { part, messageIndex, format } = entry;
    if (call) {
      const response = ownResponse ?? format!.write(entry, call.entry);
      validateDepth(response);
      if (format!.updatesInPlace) {
        const recordedPart = call.entry.part;
        partEdits.set(recordedPart, {
          ...partEdits.get(recordedPart) ?? recordedPart,
          ...response,
        });
        editedMessages.set(call.entry.messageIndex, messageIndex);
      } else appendResponse(entry, response);
      continue;
    }
    const field = getContentField(part);
    const content = sanitizeContent(part[field], messageIndex);
    const message: JsonObject = {
      ...pickFields(part, part.type === "message" ? "type id name metadata" : "id name metadata"),
      ...part.type === "user_input" && !part.role ? { type: part.type } : { role: "user" },
      [field]: content,
    };

    validateDepth(message);
    if (container?.messageIndex === messageIndex && container.message.role === "user") {
      for (const item of content) container.parts.push(item);
    } else messages.push(message);
  }
  for (const [messageIndex, incomingIndex] of editedMessages) {
    const field = getContentField(messages[messageIndex]);
    const parts = (messages[messageIndex][field] as JsonObject[]).map((part) =>
      partEdits.get(part) ?? part
    );
    // The reply extends this message by id. If the server assigned none, the client's is used.
    const id = messages[messageIndex].id ||
      getStringOrUndefined((incoming[incomingIndex] as JsonObject | undefined)?.id);
    messages[messageIndex] = { ...messages[messageIndex], id, [field]: parts };
  }
  return messages;
}
