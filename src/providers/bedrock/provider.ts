import { getObjectOrEmpty, tryParseJson } from "../../shared/json/values.ts";
import { decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";
import type { EventEnvelope, EventWrapper } from "../../wire/conventions.ts";
import type { Provider } from "../provider.ts";
import { bedrockFormat } from "./stream.ts";

/** Amazon Bedrock. */
export const bedrock: Provider = {
  formats: [bedrockFormat],
  getSignature: ({ reasoningContent }) =>
    getObjectOrEmpty(getObjectOrEmpty(reasoningContent).reasoningText).signature,
};

/** `InvokeModelWithResponseStream` wraps each of the model's native events in this frame type. */
export const EVENT_WRAPPER: EventWrapper = { eventType: "chunk", payloadKey: "bytes" };

/** The SDK's form of the Invoke API's wrapper. */
export const BEDROCK_ENVELOPES: EventEnvelope[] = [{
  unwrap({ chunk }) {
    const { bytes } = getObjectOrEmpty(chunk);
    return bytes instanceof Uint8Array && tryParseJson(decodeUtf8(bytes));
  },
  wrap: (event) => ({ chunk: { bytes: encodeUtf8(JSON.stringify(event)) } }),
}];
