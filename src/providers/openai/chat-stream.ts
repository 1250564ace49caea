import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import {
  amendStopReason,
  createToolCallListReader,
  pickFields,
  replaceIfBlocked,
  replaceIfEdited,
} from "../common/format-helpers.ts";
import { CITATION_KEYS } from "./constants.ts";

/** OpenAI's Chat Completions and legacy Completions APIs, and compatible servers. */
export const openaiChatFormat: WireFormat = {
  name: "openai-chat",
  endsWithDone: true,
  marksEnd: true,
  recognises: ({ choices, object }) =>
    object === "chat.completion.chunk" || (Array.isArray(choices) && (choices.length === 0 ||
      filterObjects(choices).some((choice) =>
        isObject(choice.delta) || typeof choice.text === "string" ||
        (choice.finish_reason === null && !choice.message)
      ))),
  recognisesBody: ({ choices }) =>
    filterObjects(choices).some(({ message, text, delta, finish_reason }) =>
      isObject(message) ? !delta : typeof text === "string" && finish_reason && !delta
    ),
  open: createReader,
};

function createReader(): FormatReader {
  const [readCalls, closeCalls] = createToolCallListReader();
  const deliveredIndexes = new Set(), indexesWithRole = new Set(), finishedIndexes = new Set();
  let lastEventWithId: JsonObject | undefined;

  function readChoice(choice: JsonObject, choiceKey: string, fields: Fields): void {
    const delta = getObjectOrEmpty(fields.whole ? choice.message : choice.delta);
    const text = `${choiceKey} text`, reasoning = `${choiceKey} reasoning`;
    const refusal = `${choiceKey} refusal`, transcript = `${choiceKey} transcript`;
    const logprobs = getObjectOrEmpty(choice.logprobs);

    const hasReasoning = readReasoning(delta, reasoning, fields);
    let hasText = Boolean(delta.content);
    if (Array.isArray(delta.content)) {
      hasText = false;
      for (const part of filterObjects(delta.content)) {
        for (const thought of filterObjects(part.thinking)) {
          fields.text(thought, "text", reasoning, "reasoning");
        }
        fields.text(part, "text", text);
        hasText ||= Boolean(part.text);
      }
    } else if (choice.delta || choice.message) fields.text(delta, "content", text);
    else fields.text(choice, "text", text);
    if (!fields.whole) fields.copy(getObjectOrEmpty(choice.message), "content", text);
    fields.text(delta, "refusal", refusal, "refusal");
    for (const { url_citation } of filterObjects(delta.annotations)) {
      fields.span(getObjectOrEmpty(url_citation), CITATION_KEYS, text);
    }
    if (isObject(delta.audio)) readAudio(delta.audio, transcript, fields);
    if (logprobs.content || logprobs.refusal || logprobs.reasoning_content) {
      for (const key in logprobs) fields.tokens(logprobs, key, `${choiceKey} ${key}`);
    } else fields.tokens(choice, "logprobs", choiceKey);

    const hasCalls = filterObjects(delta.tool_calls).length > 0 || isObject(delta.function_call);
    if (hasCalls) {
      readCalls(delta, fields, choiceKey, fields.whole);
      if (!hasText) fields.leave(text);
    }
    if ((hasText || hasCalls || delta.refusal) && !hasReasoning) fields.leave(reasoning);
    if (!choice.finish_reason) return;
    for (const part of [reasoning, `${reasoning} more`, text, refusal, transcript]) {
      fields.close(part);
    }
    closeCalls(fields, choiceKey);
    fields.ends(true);
    amendStopReason(fields, choice, "finish_reason", "stop", choiceKey);
    replaceIfBlocked(fields, choice, "finish_reason", null);
  }

  return {
    read(event, fields) {
      const choices = filterObjects(event.choices);
      choices.forEach((choice, position) =>
        readChoice(choice, `${choice.index ?? position}`, fields)
      );
      if (choices.length === 0 && event.usage) fields.ends(true);
    },
    delivered(event) {
      if (event.id) lastEventWithId = event;
      for (const { index = 0, delta, finish_reason } of filterObjects(event.choices)) {
        deliveredIndexes.add(index);
        if (getObjectOrEmpty(delta).role) indexesWithRole.add(index);
        if (finish_reason) finishedIndexes.add(index);
      }
    },
    blocked({ marker, cause }) {
      const ids = pickFields(
        lastEventWithId ?? cause,
        "id",
        "object",
        "created",
        "model",
      );
      const indexes = new Set([
        ...deliveredIndexes,
        ...filterObjects(cause.choices).map((choice) => choice.index ?? 0),
      ]);
      const isLegacyCompletion = ids.object === "text_completion";
      return [...indexes.size > 0 ? indexes : [0]].flatMap((index) => {
        if (finishedIndexes.has(index)) return [];
        const createChunk = (delta: JsonObject, finish_reason: string | null) => {
          const body = isLegacyCompletion ? { text: delta.content ?? "" } : { delta };
          return { ...ids, choices: [{ index, ...body, finish_reason }] };
        };
        const role = indexesWithRole.has(index) ? {} : { role: "assistant" };
        return [createChunk({ ...role, content: marker }, null), createChunk({}, "content_filter")];
      });
    },
    blockedBody(body, marker) {
      for (const choice of filterObjects(body.choices)) {
        const [parent, key] = isObject(choice.message)
          ? [choice.message, "content"]
          : [choice, "text"];
        const content = parent[key] ?? "";
        parent[key] = Array.isArray(content)
          ? [...content, { type: "text", text: marker }]
          : `${content}${marker}`;
        choice.finish_reason = "content_filter";
      }
    },
  };
}

/** Providers send reasoning in several fields, often duplicated in two of them. */
function readReasoning(delta: JsonObject, part: string, fields: Fields): boolean {
  let firstText: unknown;
  const readField = (parent: JsonObject, key: string) => {
    if (!parent[key] || parent[key] === firstText) return;
    fields.text(parent, key, firstText ? `${part} more` : part, "reasoning");
    firstText ??= parent[key];
  };
  readField(delta, "reasoning_content");
  readField(delta, "reasoning");
  for (const detail of filterObjects(delta.reasoning_details)) {
    readField(detail, "text");
    readField(detail, "summary");
    fields.opaque(detail, "data");
    fields.signature(detail, "signature", part);
  }
  if (!firstText) fields.leave(`${part} more`);
  return firstText !== undefined;
}

function readAudio(audio: JsonObject, transcript: string, fields: Fields): void {
  fields.text(audio, "transcript", transcript);
  if (typeof audio.data !== "string") return;
  // The audio contains the same words as the transcript, and cannot be edited.
  fields.opaque(audio, "data");
  replaceIfEdited(fields, audio, "data", "", transcript);
}
