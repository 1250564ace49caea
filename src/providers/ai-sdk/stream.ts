import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import { EDITED_SIGNATURE } from "../../wire/edited-signature.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import {
  amendStopReason,
  appendMarker,
  forEachItem,
  replaceIfEdited,
} from "../common/format-helpers.ts";
import { listProviderOptions, marksSummary } from "./options.ts";

const EVENT_TYPE = /^(?:\w+-step|stream-start|\w+-metadata|data-.*)$/;
/** Applications use these types too, but without the SDK's ids. */
const PART_TYPE = /^(?:(?:text|reasoning|tool|source)-|(?:start|file)$)/;
const CITATION_KEYS = { start: "startIndex", end: "endIndex", text: "citedText" };

const createFilterReason = () => ({ unified: "content-filter", raw: "content_filter" });

/** The AI SDK's UI message stream, and the similar parts of `fullStream`. */
export const aiSdkFormat: WireFormat = {
  name: "ai-sdk",
  endsWithDone: true,
  repeats: true,
  marksEnd: true,
  recognises: ({ type, id, toolCallId, sourceId, mediaType, messageMetadata }, isExplicit) =>
    EVENT_TYPE.test(`${type}`) || (PART_TYPE.test(`${type}`) &&
      (isExplicit ||
        (toolCallId ?? sourceId ?? mediaType ?? messageMetadata ??
            (type === "start" ? undefined : id)) !== undefined)),
  open: () => createReader(false),
};

/** The stream parts and results that a language model passes to AI SDK middleware. */
export const aiSdkModelFormat: WireFormat = {
  name: "ai-sdk",
  recognises: ({ type }) => typeof type === "string",
  recognisesBody: ({ content }) => Array.isArray(content),
  open() {
    const reader = createReader(true);
    return {
      ...reader,
      read: (event, fields) =>
        fields.whole ? readResult(event, fields) : reader.read(event, fields),
      blockedBody(result, marker) {
        result.content = appendMarker(result.content, marker, { type: "text" });
        result.finishReason = createFilterReason();
      },
    };
  },
};

function readMetadata(parent: JsonObject, part: string, fields: Fields): void {
  if (!isObject(parent.providerMetadata)) return;
  for (const metadata of listProviderOptions(parent.providerMetadata)) {
    fields.signature(metadata, "signature", part);
    fields.signature(metadata, "redactedData", part);
    fields.tokens(metadata, "logprobs");
  }
}

function readTool(event: JsonObject, fields: Fields, remove?: () => void): void {
  const id = event.toolCallId ?? event.id, call = `call ${id}`, type = `${event.type}`;
  const completesCall = /^tool-(?:call|input-available|input-error)$/.test(type);
  const beginsCall = completesCall || type.startsWith("tool-input-");
  if (beginsCall || fields.knows(call)) {
    const server = event.providerExecuted === true;
    fields.call(call, { id, name: event.toolName, server, remove });
  }
  if (type === "tool-input-delta") {
    fields.input(event, "delta" in event ? "delta" : "inputTextDelta", call);
  }
  if (completesCall) {
    fields.wholeInput(event, "input", call);
    fields.close(call);
  } else {for (const key of ["input", "inputSchemaInput", "toolCall"]) {
      fields.data(event, key, "tool-call");
    }}
  for (const key of ["output", "result"]) fields.data(event, key);
}

function readFinishReason(event: JsonObject, fields: Fields): void {
  if (isObject(event.finishReason)) amendStopReason(fields, event.finishReason, "unified", "stop");
  else amendStopReason(fields, event, "finishReason", "stop");
}

function readResult(result: JsonObject, fields: Fields): void {
  forEachItem(result, "content", (part, position, remove) => {
    if (part.type === "text" || part.type === "reasoning") {
      if (marksSummary(part.providerMetadata)) fields.summary(`${position}`);
      fields.text(part, "text", `${position}`, part.type);
      readMetadata(part, `${position}`, fields);
      fields.closeBlock(`${position}`);
    } else if (`${part.type}`.startsWith("tool-")) {
      readTool(part, fields, remove);
    }
  });
  readMetadata(result, "", fields);
  fields.tokens(getObjectOrEmpty(result.response), "body");
  fields.opaque(result, "request");
  fields.opaque(getObjectOrEmpty(result.response), "headers");
  readFinishReason(result, fields);
}

function createReader(isModelStream: boolean): FormatReader {
  /** A later step may reuse an id for another part. */
  const partNamesById = new Map<string, string>();
  /** The start event of each part that is open on the client, by kind and id. */
  const openParts = new Map<string, JsonObject>();
  let summaryPart: string | undefined;
  const callIdsByApproval = new Map<unknown, unknown>();
  let partCount = 0, deltaKey = "delta", hasStarted = false, isInStep = false;

  return {
    read(event, fields) {
      const type = `${event.type}`, [kind, step] = type.split("-");
      isModelStream ||= type === "stream-start";
      if (kind === "text" || kind === "reasoning") {
        const id = `${kind} ${event.id}`;
        if (step === "start") partNamesById.set(id, `${partCount++}`);
        const part = partNamesById.get(id) ?? id;
        if (step === "start" && marksSummary(event.providerMetadata)) {
          fields.summary(part);
          summaryPart = part;
        }
        if (step === "delta") {
          fields.text(event, deltaKey = "text" in event ? "text" : "delta", part, kind);
        }
        readMetadata(event, part, fields);
        if (step !== "end") return;
        if (part === summaryPart) {
          // A summary's signature precedes its text, so the metadata of its end must replace it.
          const metadata = { anthropic: { type: "compaction", signature: EDITED_SIGNATURE } };
          replaceIfEdited(fields, event, "providerMetadata", metadata, part);
        }
        for (const citation of filterObjects(event.citations)) {
          fields.span(citation, CITATION_KEYS, part);
        }
        fields.closeBlock(part);
        partNamesById.delete(id);
      } else if (type === "tool-approval-response") {
        // It names only the approval, and must be dropped with the call that requested that.
        const call = `call ${callIdsByApproval.get(event.approvalId)}`;
        if (fields.knows(call)) fields.call(call);
      } else if (kind === "tool") {
        if (event.approvalId) callIdsByApproval.set(event.approvalId, event.toolCallId);
        readTool(event, fields);
      } else if (kind === "raw") fields.nested(event, "rawValue");
      else if (kind === "ping") fields.keepAlive();
      else if (kind === "finish" || kind === "abort") {
        readMetadata(event, "", fields);
        readFinishReason(event, fields);
        fields.opaque(getObjectOrEmpty(event.response), "headers");
        // A step has no finish reason, so its text stays open until the reason is known.
        fields.ends(step === "step");
      }
      if (kind === "data") fields.data(event, "data");
      fields.data(event, "messageMetadata");
      if (type === "start-step") fields.opaque(event, "request");
    },
    delivered(event) {
      const [kind, step] = `${event.type}`.split("-");
      const key = `${kind} ${event.toolCallId ?? event.id}`;
      hasStarted = true;
      if (kind === "reset") openParts.clear();
      else if (step === "step") isInStep = kind === "start";
      else if (/^(?:text|reasoning|tool-input)-start$/.test(`${event.type}`)) {
        openParts.set(key, event);
      } else if (event.type !== "tool-input-delta" && step !== "delta") openParts.delete(key);
    },
    blocked({ marker }) {
      const parts = [...openParts.values()];
      const openTextPart = parts.findLast((part) => part.type === "text-start");
      const id = openTextPart?.id ?? "blocked";
      return [
        ...hasStarted || isModelStream ? [] : [{ type: "start" }],
        ...parts.filter((part) => part !== openTextPart).map(({ type, id, toolCallId, toolName }) =>
          toolCallId
            ? { type: "tool-input-error", toolCallId, toolName, input: {}, errorText: marker }
            : { type: `${type}`.replace("start", "end"), id }
        ),
        ...openTextPart ? [] : [{ type: "text-start", id }],
        { type: "text-delta", id, [deltaKey]: marker },
        { type: "text-end", id },
        ...isInStep ? [{ type: "finish-step" }] : [],
        isModelStream
          ? {
            type: "finish",
            finishReason: createFilterReason(),
            usage: { inputTokens: {}, outputTokens: {} },
          }
          : { type: "finish", finishReason: "content-filter" },
      ];
    },
  };
}
