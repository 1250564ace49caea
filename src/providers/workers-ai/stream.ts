import { isObject, type JsonObject } from "../../shared/json/values.ts";
import type { FormatReader, WireFormat } from "../../wire/format.ts";
import { createToolCallListReader } from "../common/format-helpers.ts";

function isWorkersAiEvent(event: JsonObject): boolean {
  return !(event.type ?? event.content) && (Array.isArray(event.tool_calls) ||
    ("response" in event && (event.response === null || typeof event.response !== "object")));
}

/** The REST API wraps a whole response, and a binding does not. */
function unwrapResult(body: JsonObject): JsonObject {
  return isObject(body.result) ? body.result : body;
}

/** Cloudflare's Workers AI. */
export const workersAiFormat: WireFormat = {
  name: "workers-ai",
  endsWithDone: true,
  marksEnd: true,
  recognises: (event, isExplicit) => (isExplicit || "p" in event) && isWorkersAiEvent(event),
  recognisesBody: (body) =>
    isWorkersAiEvent(unwrapResult(body)) && ("success" in body || "usage" in body),
  open: createReader,
};

/** Without the padding `p`, the events may be an application's own, which need no `[DONE]`. */
export const unpaddedFormat: WireFormat = {
  ...workersAiFormat,
  marksEnd: false,
  recognises: isWorkersAiEvent,
};

function createReader(): FormatReader {
  const [readCalls] = createToolCallListReader();
  return {
    read(envelope, fields) {
      const event = fields.whole ? unwrapResult(envelope) : envelope;
      // A token that is a valid JSON number or boolean arrives as that type.
      if (typeof event.response === "number" || typeof event.response === "boolean") {
        event.response = `${event.response}`;
      }
      if (isObject(event.response)) fields.data(event, "response", "text");
      else fields.text(event, "response", "text");
      readCalls(event, fields, "", fields.whole);
      if (event.usage && !event.response) fields.ends(true);
    },
    blocked: ({ marker }) => [{ response: marker }],
    blockedBody(body, marker) {
      const result = unwrapResult(body);
      result.response = (typeof result.response === "string" ? result.response : "") + marker;
    },
  };
}
