import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { createBlockTracker } from "../common/block-tracker.ts";
import {
  amendStopReason,
  appendMarker,
  forEachItem,
  pickFields,
  resolveKeyCasing,
} from "../common/format-helpers.ts";

const EVENT_TYPE = /^(?:message|content|tool-call|tool-plan|citation)-(?:start|delta|end)$/;
const CITATION_KEYS = { start: "start", end: "end", text: "text" };

/** Cohere's chat API, version 2. */
export const cohereFormat: WireFormat = {
  name: "cohere",
  framing: "named-sse",
  endsWithDone: true,
  repeats: true,
  marksEnd: true,
  recognises: ({ type, delta }) => EVENT_TYPE.test(`${type}`) && isObject(delta),
  recognisesBody: (body) =>
    isObject(body.message) && resolveKeyCasing(body, "finish_reason") in body,
  open: createReader,
};

/** An event contains one object where a complete message contains an array. */
function toObjectList(value: unknown): JsonObject[] {
  return isObject(value) ? [value] : filterObjects(value);
}

function createReader(): FormatReader {
  /** The part that a citation refers to, by citation type. */
  const partByCitationType: Record<string, string> = { PLAN: "plan" };
  let hasStarted = false, camel = false;
  const [recordBlock, finishBlocks] = createBlockTracker("text");

  function readMessage(message: JsonObject, event: JsonObject, fields: Fields): void {
    const callsKey = resolveKeyCasing(message, "tool_calls");
    camel ||= callsKey !== "tool_calls";
    fields.text(message, resolveKeyCasing(message, "tool_plan"), "plan", "reasoning");
    toObjectList(message.content).forEach((content, position) => {
      const part = `content ${event.index ?? position}`;
      fields.leave("plan");
      fields.text(content, "thinking", part, "reasoning");
      fields.text(content, "text", part);
      if (content.text || content.thinking) {
        partByCitationType[content.text ? "TEXT_CONTENT" : "THINKING_CONTENT"] = part;
      }
      if (fields.whole) fields.closeBlock(part);
    });
    function readCall(entry: JsonObject, position: number, remove?: () => void): void {
      const index = event.index ?? position, call = `call ${index}`;
      const tool = getObjectOrEmpty(entry.function);
      fields.leave("plan");
      fields.call(call, { id: entry.id, name: tool.name, index, remove });
      fields.input(tool, "arguments", call);
      fields.index(event, "index");
    }
    if (isObject(message[callsKey])) readCall(message[callsKey], 0);
    forEachItem(message, callsKey, readCall);
    for (const citation of toObjectList(message.citations)) {
      fields.span(
        citation,
        CITATION_KEYS,
        partByCitationType[`${citation.type ?? "TEXT_CONTENT"}`],
      );
    }
  }

  return {
    read(event, fields) {
      const parent = fields.whole ? event : getObjectOrEmpty(event.delta);
      readMessage(getObjectOrEmpty(parent.message), event, fields);
      fields.tokens(event, "logprobs", "text");
      amendStopReason(fields, parent, resolveKeyCasing(parent, "finish_reason"), "COMPLETE");
      if (event.type === "content-end") fields.closeBlock(`content ${event.index ?? 0}`);
      else if (event.type === "message-end") fields.ends();
      else if (event.type === "tool-call-end") {
        const call = `call ${event.index ?? 0}`;
        if (fields.knows(call)) fields.call(call);
        fields.index(event, "index");
        fields.close(call);
      }
    },
    delivered({ type, index, delta }) {
      hasStarted = true;
      if (type !== "content-start" && type !== "content-end") return;
      const { content } = getObjectOrEmpty(getObjectOrEmpty(delta).message);
      recordBlock(index, getObjectOrEmpty(content).type);
    },
    blocked({ marker, cause }) {
      const start = {
        type: "message-start",
        ...pickFields(cause, "id"),
        delta: { message: { role: "assistant" } },
      };
      return [
        ...hasStarted ? [] : [start],
        ...finishBlocks(
          (step, index, content) =>
            content
              ? { type: `content-${step}`, index, delta: { message: { content } } }
              : { type: "content-end", index },
          { text: marker },
          { type: "text", text: "" },
        ),
        // Cohere has no finish reason for filtered content.
        {
          type: "message-end",
          delta: { [camel ? "finishReason" : "finish_reason"]: "ERROR", error: marker },
        },
      ];
    },
    blockedBody(body, marker) {
      const message = getObjectOrEmpty(body.message);
      message.content = appendMarker(message.content, marker, { type: "text" });
      body[resolveKeyCasing(body, "finish_reason")] = "ERROR";
    },
  };
}
