import { getObjectOrEmpty } from "../../shared/json/values.ts";
import type { EventEnvelope } from "../../wire/conventions.ts";
import type { Provider } from "../provider.ts";
import { imagesFormat } from "./images.ts";
import { openaiChatFormat } from "./chat-stream.ts";
import { openaiResponsesFormat } from "./responses-stream.ts";

/** OpenAI, and servers with a compatible API. */
export const openai: Provider = {
  formats: [openaiChatFormat, openaiResponsesFormat, imagesFormat],
  header: "x-stainless-lang",
  structuredOutput: /"(?:response_)?format"\s*:\s*\{\s*"(?:type"\s*:\s*"json|(?:json_)?schema)/,
  noText:
    /input_tokens|moderations|audio\/speech|assistants(?:\/[^/]+)?|(?:realtime|live|chatkit\/sessions|fine_tuning)(?:\/.*)?/,
  adminPath: /projects\/[^/]+\/(?:users|groups|roles)|webhook_endpoints|refer/,
  serverState: /previous_response_id|conversation(?:_?[iI]d)?/,
  protocol: /voice/,
  getSignature: ({ type, signature }) => type === "reasoning.text" && signature,
};

/** The WebSocket client of the Responses API wraps each event. */
export const OPENAI_ENVELOPES: EventEnvelope[] = [{
  unwrap: ({ type, message }) =>
    type === "message" && `${getObjectOrEmpty(message).type}`.startsWith("response.") && message,
  wrap: (message, source) => ({ ...source, message }),
}];
