// Separate from the registry, so that a bundle that guards only bytes omits the envelopes
// and the less common formats.
import type { WireFormat } from "../wire/format.ts";
import type { ObjectProtocols } from "../wire/protocols.ts";
import { detachEvent } from "./anthropic/provider.ts";
import { BEDROCK_ENVELOPES } from "./bedrock/provider.ts";
import { cohereV1Format } from "./cohere/v1-stream.ts";
import { interactionsFormat } from "./gemini/interactions-stream.ts";
import { mistralConversationsFormat } from "./mistral/stream.ts";
import { assistantsFormat } from "./openai/assistants-stream.ts";
import { realtimeFormat } from "./openai/realtime-stream.ts";
import { COMMON_ENVELOPES } from "./common/provider.ts";
import { OPENAI_ENVELOPES } from "./openai/provider.ts";
import { resolveProtocols } from "./protocols.ts";
import type { FormatName } from "./registry.ts";

/**
 * The less common formats, for the `extraFormats` option of `guardFetch` and `guardResponse`. Other
 * entry points always have them.
 */
export const EXTRA_FORMATS: readonly WireFormat[] = [
  mistralConversationsFormat,
  realtimeFormat,
  assistantsFormat,
  interactionsFormat,
  cohereV1Format,
];

/** Like `resolveProtocols`, for a source that may yield an SDK's event objects. */
export function resolveObjectProtocols(
  format: FormatName | WireFormat | undefined,
): ObjectProtocols {
  const eventEnvelopes = [...COMMON_ENVELOPES, ...OPENAI_ENVELOPES, ...BEDROCK_ENVELOPES];
  return { ...resolveProtocols(format, EXTRA_FORMATS), eventEnvelopes, detachEvent };
}
