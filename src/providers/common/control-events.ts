// Errors, stop reasons and keep-alives, which have the same structure for all providers.
import { type JsonObject, visitStrings } from "../../shared/json/values.ts";

const STOP_REASON_PATH = /reason|stop|finish|status/i;
const CUT_OFF_REASON = /^(?:length|limit|max_\w*tokens|incomplete|\w*(?:continuation|exceeded))$/i;

export function isError(event: JsonObject): boolean {
  return event.type === "error" || (Boolean(event.error) && event.type === undefined);
}

/** Whether `event` has a stop reason that denotes a token limit or a continuation. */
export function isCutOff(event: JsonObject): boolean {
  let hasReason = false;
  visitStrings({ event }, "event", (_parent, _key, text, path) => {
    hasReason ||= STOP_REASON_PATH.test(path) && CUT_OFF_REASON.test(text);
  });
  return hasReason;
}

/** A JSON-RPC client needs the id of its request, and rejects any other field. */
export function createErrorEvent({ jsonrpc, id }: JsonObject, message: string): JsonObject {
  return jsonrpc
    ? { jsonrpc, id, error: { code: -32603, message } }
    : { type: "error", error: { type: "content_filter", message }, message };
}

export function isPing(event: JsonObject): boolean {
  return event.type === "ping";
}

/** Whether `event` is a ping, a "keepalive" event or an empty object. */
export function isKeepAlive(event: JsonObject): boolean {
  if (isPing(event) || event.type === "keepalive") return true;
  for (const _key in event) return false;
  return true;
}
