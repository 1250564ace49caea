import { isObject, type JsonObject } from "../../shared/json/values.ts";
import { createMalformedRejection } from "../rejection.ts";
import { getStringOrUndefined, isItemReference } from "../values.ts";
import { modelMessageFormat, uiMessageFormat } from "./ai-sdk.ts";
import { anthropicFormat } from "./anthropic.ts";
import {
  createInvalidPartRejection,
  getPartText,
  normalizeContent,
  omitIgnoredFields,
} from "./content.ts";
import type { AddEntry, Entry, HistoryFormat } from "./entry.ts";
import { geminiFormat, interactionsFormat } from "./gemini.ts";
import { openAIChatFormat, openAIResponsesFormat } from "./openai.ts";

const PART_FORMATS = [uiMessageFormat, modelMessageFormat, anthropicFormat, geminiFormat];

/** The steps of Gemini's Interactions API that are messages. */
const STEP_ROLES = new Map<unknown, string>([["user_input", "user"], ["model_output", "model"]]);

/** The field with a message's content. The AI SDK and Gemini prefer `parts` to `content`. */
export function getContentField(message: JsonObject): "parts" | "content" {
  return message.parts ? "parts" : "content";
}

/**
 * Parses `messages` from `startIndex` on. The format is detected for each part, so a call or result
 * is found in any format.
 */
export function readEntries(messages: readonly unknown[], startIndex: number): Entry[] {
  const entries: Entry[] = [];
  let messageIndex = startIndex;
  let part: JsonObject;
  let format: HistoryFormat | undefined;

  const addEntry: AddEntry = (kind, value, id, name, approvalId) => {
    const entry: Entry = {
      kind,
      value,
      messageIndex,
      part,
      format,
      id: getStringOrUndefined(id) || undefined,
      name: getStringOrUndefined(name),
      approvalId: getStringOrUndefined(approvalId),
      isRemote: false,
      isError: false,
      isInterim: false,
    };
    entries.push(entry);
    return entry;
  };

  /** Returns whether `reader` recognized `source`. */
  function readWithFormat(reader: HistoryFormat, source: unknown): boolean {
    if (!isObject(source)) throw createInvalidPartRejection(messageIndex);
    const previousCount = entries.length;
    (format = reader).read(part = source, addEntry);
    return entries.length > previousCount;
  }

  function readToolPart(source: unknown): boolean {
    return (source as JsonObject)?.type !== "text" &&
      PART_FORMATS.some((reader) => readWithFormat(reader, source));
  }

  function readReply(message: JsonObject, content: unknown): void {
    if (Array.isArray(content)) {
      for (const source of content) {
        if (readToolPart(source)) continue;
        part = source;
        const text = getPartText(part);
        if (text !== undefined) addEntry(part.thought ? "reasoning" : "text", text);
        else if (part.type === "reasoning") addEntry("reasoning", part.text);
        else if (part.type === "refusal") addEntry("text", part.refusal);
        // These parts are client-side: no model receives them, and they change during streaming.
        else if (!/^(?:step-start$|data-)/.test(getStringOrUndefined(part.type) ?? "")) {
          addEntry("other", omitIgnoredFields(part));
        }
        if (part.state === "streaming") addEntry("unfinished");
      }
    } else addEntry("text", content ?? "");
    if (message.refusal) addEntry("text", message.refusal);
    if (message.function_call) readWithFormat(openAIChatFormat, message.function_call);
    for (const calls of [message.tool_calls, message.toolCalls]) {
      if (calls) { for (const call of calls as unknown[]) readWithFormat(openAIChatFormat, call); }
    }
  }

  /** Tool responses are added first, at any index: they belong to the previous turn. */
  function readClientMessage(message: JsonObject, content: unknown, isUser: boolean): void {
    const previousCount = entries.length;
    const remainingContent = Array.isArray(content)
      ? content.filter((item) => !readToolPart(item))
      : content;
    for (let i = previousCount; i < entries.length; i++) {
      if (!/result|decision/.test(entries[i].kind)) throw createInvalidPartRejection(messageIndex);
    }
    if (entries.length > previousCount && !(remainingContent as unknown[]).length) return;
    part = Array.isArray(remainingContent)
      ? { ...message, [getContentField(message)]: remainingContent }
      : message;
    addEntry(isUser ? "user" : "result", normalizeContent(remainingContent));
  }

  for (; messageIndex < messages.length; messageIndex++) {
    const message = messages[messageIndex];
    if (!isObject(message)) throw createMalformedRejection("has no role", messageIndex);
    const role = message.role ?? (message.parts ? "user" : STEP_ROLES.get(message.type));
    const content = message[getContentField(message)];
    const isTool = role === "tool" || role === "function";
    part = message;
    format = undefined;
    if (role === undefined && typeof message.type === "string") {
      readWithFormat(interactionsFormat, message) || readWithFormat(openAIResponsesFormat, message);
    } else if (isItemReference(message) && !role) addEntry("other", message);
    else if (!role) throw createMalformedRejection("has no role", messageIndex);
    else if (role === "assistant" || role === "model") readReply(message, content);
    else if (isTool && (message.tool_call_id ?? message.toolCallId ?? message.name)) {
      readWithFormat(openAIChatFormat, message);
    } else if (role === "user" || isTool) readClientMessage(message, content, !isTool);
    // An unknown role is treated as the most privileged one.
    else addEntry("system", [role, normalizeContent(content)]);
  }
  return entries;
}
