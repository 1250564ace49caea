import { checkDepth, isObject, type JsonObject, tryParseJson } from "../shared/json/values.ts";
import type { Conventions } from "./conventions.ts";
import type { Fields, WireFormat } from "./format.ts";
import { hasDuplicateKeys } from "./framing/framing.ts";

/**
 * Creates the format of events that no other recognises. It declares no field, so every string is
 * read as unclaimed text. A block shows its marker in that text, and an error event follows.
 */
export function createGenericFormat({ createErrorEvent }: Conventions): WireFormat {
  return {
    name: "generic",
    framing: "sse",
    recognises: () => true,
    open() {
      let lastEvent: JsonObject | undefined;
      return {
        read: decodeNestedJson,
        delivered: (event) => void (lastEvent = event),
        blocked({ cause, marker }) {
          // A client of plain text would show an error event as more text.
          const isPlainText = cause === lastEvent && "event" in cause &&
            typeof cause.data === "string";
          return isPlainText ? [] : [createErrorEvent(cause, marker)];
        },
      };
    },
  };
}

/** Parses `event.data` if it is an object that was serialized twice, so that its deltas are joined. */
function decodeNestedJson(event: JsonObject, fields: Fields): void {
  const json = event.data;
  if (typeof json !== "string" || json[0] !== "{") return;
  const value = tryParseJson(json);
  if (!isObject(value) || hasDuplicateKeys(json, checkDepth(value))) return;
  event.data = value;
  fields.amend(() => event.data = JSON.stringify(value));
}
