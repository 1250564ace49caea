import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { Fields, WireFormat } from "../../wire/format.ts";
import { forEachItem, resolveKeyCasing } from "../common/format-helpers.ts";

const CITATION_KEYS = { start: "start", end: "end", text: "text" };

const getField = (parent: JsonObject, key: string) => parent[resolveKeyCasing(parent, key)];

/** Cohere's chat API, version 1. */
export const cohereV1Format: WireFormat = {
  name: "cohere-v1",
  framing: "ndjson",
  repeats: true,
  marksEnd: true,
  recognises: (event) =>
    /^(?:stream-start|text-generation)$/.test(`${getField(event, "event_type")}`),
  recognisesBody: (body) => typeof body.text === "string" && !!getField(body, "generation_id"),
  open: () => ({
    read(event, fields) {
      const type = getField(event, "event_type");
      const delta = getObjectOrEmpty(getField(event, "tool_call_delta"));
      if (fields.whole || type === "stream-end") {
        readResponse(fields.whole ? event : getObjectOrEmpty(event.response), fields);
        return fields.ends();
      }
      if (type === "text-generation") fields.text(event, "text", "text");
      else if (type === "tool-calls-chunk") {
        fields.text(delta.text ? delta : event, "text", "plan", "reasoning");
      }
      if (typeof delta.index === "number") {
        fields.call(`${delta.index}`, { name: delta.name, index: delta.index });
        fields.index(delta, "index");
        fields.input(delta, "parameters", `${delta.index}`);
      }
      readCitationsAndCalls(event, fields);
    },
    blocked({ marker, cause, sent }) {
      const [typeKey, reasonKey] = "eventType" in cause
        ? ["eventType", "finishReason"]
        : ["event_type", "finish_reason"];
      const response = { text: sent("text") + marker, [reasonKey]: "ERROR_TOXIC" };
      return [
        { [typeKey]: "text-generation", is_finished: false, text: marker },
        { [typeKey]: "stream-end", is_finished: true, [reasonKey]: "ERROR_TOXIC", response },
      ];
    },
    blockedBody(body, marker) {
      body.text += marker;
      body[resolveKeyCasing(body, "finish_reason")] = "ERROR_TOXIC";
    },
  }),
};

function readResponse(response: JsonObject, fields: Fields): void {
  fields.copy(response, "text", "text");
  readCitationsAndCalls(response, fields);
  const history = filterObjects(getField(response, "chat_history"));
  for (const message of history) {
    if (message !== history.at(-1)) fields.echo(message, "message");
    else {
      fields.copy(message, "message", "text", false);
      readCitationsAndCalls(message, fields);
    }
  }
}

function readCitationsAndCalls(parent: JsonObject, fields: Fields): void {
  for (const citation of filterObjects(parent.citations)) {
    fields.span(citation, CITATION_KEYS, "text");
  }
  forEachItem(parent, resolveKeyCasing(parent, "tool_calls"), (entry, index, remove) => {
    fields.call(`${index}`, { name: entry.name, index, remove });
    fields.wholeInput(entry, "parameters", `${index}`);
    fields.close(`${index}`);
  });
}
