import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { EDITED_SIGNATURE } from "../../wire/edited-signature.ts";
import { createBlockTracker } from "../common/block-tracker.ts";
import {
  amendStopReason,
  appendMarker,
  forEachItem,
  replaceIfEdited,
} from "../common/format-helpers.ts";

/** Anthropic's Messages API. */
export const anthropicFormat: WireFormat = {
  name: "anthropic",
  framing: "named-sse",
  marksEnd: true,
  recognises: ({ type, message, index }) =>
    type === "message_start"
      ? isObject(message)
      : `${type}`.startsWith("content_block_") && index !== undefined,
  recognisesBody: ({ type, content }) => type === "message" && Array.isArray(content),
  open: createReader,
};

function readBlock(block: JsonObject, index: unknown, fields: Fields, remove?: () => void): void {
  const name = `${index}`, type = `${block.type}`;
  if (type.endsWith("tool_use")) {
    fields.call(name, {
      id: block.id,
      name: block.name,
      server: type !== "tool_use",
      index,
      remove,
    });
    fields.wholeInput(block, "input", name);
  } else if (type === "redacted_thinking") {
    fields.opaque(block, "data");
    fields.signature(block, "data", name);
  } else readText(block, name, fields);
}

function readText(parent: JsonObject, name: string, fields: Fields): void {
  if (`${parent.type}`.startsWith("compaction")) {
    fields.summary(name);
    fields.text(parent, "content", name);
    // A delta carries the whole summary, and no signature.
    if (parent.content) fields.close(name);
    replaceIfEdited(fields, parent, "encrypted_content", EDITED_SIGNATURE, name);
  } else {
    fields.text(parent, "text", name);
    fields.text(parent, "thinking", name, "reasoning");
    fields.text(parent, "content", name, "other");
  }
  fields.signature(parent, "signature", name);
}

function readMessage(message: JsonObject, fields: Fields): void {
  forEachItem(message, "content", (block, index, remove) => {
    readBlock(block, index, fields, remove);
    fields.closeBlock(`${index}`);
  });
  amendStopReason(fields, message, "stop_reason", "end_turn");
}

function createReader(): FormatReader {
  let message: JsonObject | undefined;
  let hasStopped = false;
  const [recordBlock, finishBlocks] = createBlockTracker("text", "thinking");

  return {
    read(event, fields) {
      if (fields.whole) return readMessage(event, fields);
      const name = `${event.index}`, delta = getObjectOrEmpty(event.delta);
      if (event.type === "message_start") readMessage(getObjectOrEmpty(event.message), fields);
      else if (isObject(event.content_block)) readBlock(event.content_block, event.index, fields);
      else if (fields.knows(name) || delta.partial_json) fields.call(name);
      fields.index(event, "index");
      if (event.type === "content_block_delta") {
        fields.input(delta, "partial_json", name);
        readText(delta, name, fields);
      } else if (event.type === "content_block_stop") fields.closeBlock(name);
      else if (event.type === "message_delta" || event.type === "message_stop") {
        amendStopReason(fields, delta, "stop_reason", "end_turn");
        fields.ends();
      }
    },
    delivered({ type, index, message: hasStarted, content_block }) {
      if (type === "message_start") {
        message = getObjectOrEmpty(hasStarted);
        recordBlock(filterObjects(message.content).length - 1);
      } else if (type === "content_block_start" || type === "content_block_stop") {
        recordBlock(index, getObjectOrEmpty(content_block).type);
      } else if (type === "message_delta") hasStopped = true;
    },
    blocked({ marker, cause }) {
      if (hasStopped) return [{ type: "message_stop" }];
      const started: JsonObject = message ??
        {
          type: "message",
          role: "assistant",
          usage: {},
          ...getObjectOrEmpty(cause.message),
          content: [],
        };
      const usage = { output_tokens: getObjectOrEmpty(started.usage).output_tokens ?? 0 };
      return [
        ...message ? [] : [{ type: "message_start", message: started }],
        ...finishBlocks(
          (step, index, fields) => ({ type: `content_block_${step}`, index, ...fields }),
          { delta: { type: "text_delta", text: marker } },
          { content_block: { type: "text", text: "" } },
          { delta: { type: "signature_delta", signature: EDITED_SIGNATURE } },
        ),
        { type: "message_delta", delta: { stop_reason: "refusal", stop_sequence: null }, usage },
        { type: "message_stop" },
      ];
    },
    blockedBody(body, marker) {
      body.content = appendMarker(body.content, marker, { type: "text" });
      body.stop_reason = "refusal";
    },
  };
}
