import { filterObjects, isObject, type JsonObject } from "../../shared/json/values.ts";
import { EDITED_SIGNATURE } from "../../wire/edited-signature.ts";
import type { Provider } from "../provider.ts";
import { anthropicFormat } from "./stream.ts";

/** Anthropic. */
export const anthropic: Provider = {
  formats: [anthropicFormat],
  header: "x-stainless-lang",
  structuredOutput: /"output_format"\s*:\s*\{/,
  noText: /(?:tunnels|user_profiles)(?:\/.*)?/,
  adminPath: /vaults|tunnels|user_profiles|compliance/,
  serverState: /thread/,
  getSignature: ({ type, signature, data, encrypted_content: encrypted }) =>
    typeof type === "string" && /^(?:(?:redacted_)?thinking|compaction)$/.test(type) &&
    // A streamed summary is edited after its signature has been delivered.
    (encrypted === EDITED_SIGNATURE ? encrypted : signature || data || encrypted),
  isSummary: ({ type }) => type === "compaction",
};

/**
 * The SDK's stream helper accumulates the unguarded reply in the `message_start` event after
 * yielding it. The API itself puts only programmatic tool calls there, so only those are kept.
 */
export function detachEvent(event: JsonObject): JsonObject {
  if (event.type !== "message_start") return event;
  if (!isObject(event.message) || !Array.isArray(event.message.content)) return event;
  const content = filterObjects(event.message.content)
    .filter(({ caller }) => isObject(caller) && caller.type !== "direct");
  return { ...event, message: { ...event.message, content } };
}
