import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { createEndingBuilder, getPartName } from "./responses-ending.ts";
import { declareEchoes, forEachItem, replaceIfEdited } from "../common/format-helpers.ts";
import { CITATION_KEYS } from "./constants.ts";

// These match the name in `response.<name>.delta`. Its last word is the field of `.done`.
const TEXT_EVENT =
  /^(?:(?:output_|reasoning_(?:summary_)?)?text|refusal|(?:output_)?audio_transcript)$/;
const TOOL_INPUT_EVENT =
  /^(?:(?:function|mcp)_call_arguments|custom_tool_call_input|code_interpreter_call_code|shell_call_command|apply_patch_call_operation_diff)$/;
const CLIENT_CALL_TYPE =
  /^(?:(?:function|custom_tool|(?:local_)?shell|apply_patch|computer)_call|mcp_approval_request)$/;

/** OpenAI's Responses API. */
export const openaiResponsesFormat: WireFormat = {
  name: "openai-responses",
  framing: "named-sse",
  repeats: true,
  marksEnd: true,
  recognises: ({ type, response, output_index, sequence_number }) =>
    `${type}`.startsWith("response.") &&
    (response ?? output_index ?? sequence_number) !== undefined,
  recognisesBody: ({ object, output }) => object === "response" && Array.isArray(output),
  // On a WebSocket, each lane carries its own responses.
  createRouter: () => (event) => event.stream_id,
  open: () => createResponsesReader(false),
};

export function createResponsesReader(isRealtime: boolean): FormatReader {
  const originalIndexes = new WeakMap<JsonObject, unknown>();
  const callsByIndex = new Map<unknown, string>();
  /** An item's index in the final `output` array may differ from its streamed index. */
  const indexesById = new Map<string, unknown>();
  const getItemKey = (item: JsonObject) => `${item.type} ${item.call_id ?? item.id}`;

  function readItem(
    item: JsonObject,
    index: unknown,
    isDone: boolean,
    fields: Fields,
    remove?: () => void,
  ) {
    for (const list of ["summary", "content"] as const) {
      filterObjects(item[list]).forEach((part, position) => {
        readPart(
          part,
          getPartName(index, list, position),
          item.type === "reasoning",
          isDone,
          fields,
        );
      });
    }
    const isClientExecuted = (CLIENT_CALL_TYPE.test(`${item.type}`) ||
      item.execution === "client" && !`${item.type}`.endsWith("_output")) &&
      !`${getObjectOrEmpty(item.environment).type}`.startsWith("container");
    if (!isClientExecuted && !/^(?:mcp|code_interpreter|shell)_call$/.test(`${item.type}`)) return;
    const call = `call ${item.call_id ?? index}`;
    const name = item.name ?? `${item.type}`.replace("_call", "");
    callsByIndex.set(index, call);
    fields.call(call, {
      id: item.call_id ?? item.id,
      name,
      server: !isClientExecuted,
      index,
      remove,
    });
    for (const key of ["arguments", "input", "code"]) fields.wholeInput(item, key, call);
    const { commands } = getObjectOrEmpty(item.action),
      operation = getObjectOrEmpty(item.operation);
    if (Array.isArray(commands)) {
      const list = commands as unknown as JsonObject;
      commands.forEach((_, position) =>
        fields.wholeInput(list, `${position}`, call, `commands[${position}]`)
      );
    } else if (isDone) fields.wholeInput(item, "actions" in item ? "actions" : "action", call);
    for (const key in operation) fields.wholeInput(operation, key, call, key);
    if (isDone) fields.close(call);
  }

  function readResponse(response: JsonObject, isDone: boolean, fields: Fields): void {
    declareEchoes(
      fields,
      response,
      "instructions",
      "tools",
      "metadata",
      "prompt",
      "text",
      "user",
      "safety_identifier",
    );
    forEachItem(response, "output", (item, position, remove) => {
      const index = (item.call_id ?? item.id) && indexesById.get(getItemKey(item));
      readItem(item, index ?? position, isDone, fields, remove);
    });
    const joinOutputText = () =>
      filterObjects(response.output).flatMap((item) => filterObjects(item.content))
        .map((part) => part.type === "output_text" ? part.text : "").join("");
    if (!response.output_text || response.output_text !== joinOutputText()) return;
    fields.opaque(response, "output_text");
    fields.amend(({ set }) => set(response, "output_text", joinOutputText()));
  }

  return {
    read(event, fields) {
      if (fields.whole) return readResponse(event, true, fields);
      const [, name = "", step] = /^response\.(.*?)\.?([a-z_]+)$/.exec(`${event.type}`) ?? [];
      const index = event.output_index ?? event.item_id, isDone = step === "done";
      if (isObject(event.response)) {
        const isTerminal = /^(?:completed|incomplete|failed|done|cancelled)$/.test(step);
        readResponse(event.response, isTerminal, fields);
        if (step === "failed") fields.error();
        else if (isTerminal) fields.ends();
        return;
      }
      const isToolInput = TOOL_INPUT_EVENT.test(name), key = name.slice(name.lastIndexOf("_") + 1);
      const call = callsByIndex.get(index) ?? (isToolInput ? `call ${index}` : "");
      if (isObject(event.item)) {
        indexesById.set(getItemKey(event.item), index);
        originalIndexes.set(event, event.output_index);
        readItem(event.item, index, isDone, fields);
      } else if (call) {
        callsByIndex.set(index, call);
        fields.call(call, { id: event.call_id, name: event.name });
      }
      fields.index(event, "output_index");

      const part = event.summary_index === undefined
        ? getPartName(index, "content", event.content_index ?? 0)
        : getPartName(index, "summary", event.summary_index);
      if (isObject(event.part)) {
        readPart(
          event.part,
          part,
          !/^(?:(?:output_)?(?:text|audio)|refusal)$/.test(`${event.part.type}`),
          isDone,
          fields,
        );
      } else if (isObject(event.annotation)) readAnnotation(event.annotation, part, fields);
      else if (isToolInput) {
        const path = key === "command"
          ? `commands[${event.command_index}]`
          : key === "diff"
          ? key
          : "";
        fields.input(event, "delta", call, path);
        fields.wholeInput(event, key, call, path);
      } else if (TEXT_EVENT.test(name)) {
        const channel = name.startsWith("reasoning")
          ? "reasoning"
          : key === "refusal"
          ? key
          : "text";
        fields.text(event, "delta", part, channel);
        // The SDK's helper adds the text so far to each delta.
        fields.copy(event, isDone ? key : "snapshot", part, channel);
        fields.tokens(event, "logprobs", isDone ? undefined : part);
        if (isDone) fields.closeBlock(part);
      } else if (name.endsWith("audio")) {
        // The audio contains the same words as the transcript, and cannot be edited.
        replaceIfEdited(fields, event, "delta", event.delta && "");
        fields.opaque(event, "delta");
      } else {
        // Shell output, and the deltas of unknown event types.
        for (const key of ["delta", "stdout", "stderr"]) {
          const part = `${index} ${name} ${event.command_index} ${key}`;
          fields.text(key === "delta" ? event : getObjectOrEmpty(event.delta), key, part, "other");
          if (isDone) fields.close(part);
        }
      }
    },
    ...createEndingBuilder(isRealtime, originalIndexes),
  };
}

function readPart(
  part: JsonObject,
  name: string,
  reasoning: boolean,
  isDone: boolean,
  fields: Fields,
) {
  fields.copy(part, "text", name, reasoning ? "reasoning" : "text");
  fields.copy(part, "transcript", name);
  fields.copy(part, "refusal", name, "refusal");
  fields.tokens(part, "logprobs");
  for (const annotation of filterObjects(part.annotations)) {
    readAnnotation(annotation, name, fields);
  }
  if (isDone) fields.closeBlock(name);
}

function readAnnotation(annotation: JsonObject, part: string, fields: Fields): void {
  fields.span(annotation, "index" in annotation ? { start: "index" } : CITATION_KEYS, part);
}
