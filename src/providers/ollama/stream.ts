import { isObject, type JsonObject } from "../../shared/json/values.ts";
import type { FormatReader, WireFormat } from "../../wire/format.ts";
import {
  createToolCallListReader,
  pickFields,
  replaceIfBlocked,
  replaceIfEdited,
} from "../common/format-helpers.ts";

function isOllamaEvent({ done, message, response }: JsonObject): boolean {
  return typeof done === "boolean" && (isObject(message) || typeof response === "string");
}

/** Ollama's native chat and generate endpoints. */
export const ollamaFormat: WireFormat = {
  name: "ollama",
  framing: "ndjson",
  marksEnd: true,
  recognises: isOllamaEvent,
  recognisesBody: (body) => body.done === true && isOllamaEvent(body),
  open: createReader,
};

function createReader(): FormatReader {
  const [readCalls] = createToolCallListReader();
  return {
    read(event, fields) {
      const [parent, key] = findTextField(event);
      fields.text(parent, "thinking", "reasoning", "reasoning");
      fields.text(parent, key, "text");
      fields.tokens(event, "logprobs", "text");
      if (parent.tool_calls && !parent[key]) fields.leave("text");
      if ((parent[key] || parent.tool_calls) && !parent.thinking) fields.leave("reasoning");
      readCalls(parent, fields, "", true);
      if (!event.done) return;
      fields.ends();
      // The context is the whole conversation as token ids.
      replaceIfEdited(fields, event, "context", undefined);
      replaceIfBlocked(fields, event, "done", false);
      replaceIfBlocked(fields, event, "done_reason");
    },
    blocked({ marker, cause }) {
      const createEvent = (text: string, rest: JsonObject) => ({
        ...pickFields(cause, "model", "created_at"),
        ..."response" in cause
          ? { response: text }
          : { message: { role: "assistant", content: text } },
        ...rest,
      });
      return [
        createEvent(marker, { done: false }),
        createEvent("", { done: true, done_reason: "content_filter" }),
      ];
    },
    blockedBody(body, marker) {
      const [parent, key] = findTextField(body);
      parent[key] = `${parent[key] ?? ""}${marker}`;
      Object.assign(body, { done: true, done_reason: "content_filter" });
    },
  };
}

function findTextField(event: JsonObject): [JsonObject, string] {
  return isObject(event.message) ? [event.message, "content"] : [event, "response"];
}
