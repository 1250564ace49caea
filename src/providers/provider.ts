import type { JsonObject } from "../shared/json/values.ts";
import type { WireFormat } from "../wire/format.ts";

/** Each pattern is merged with those of the other providers, so it has no anchors or flags. */
export interface ProviderPatterns {
  /** Request keys of protocol values, such as ids and URLs. */
  protocol?: RegExp;
  /** Request keys of a tool's arguments or result. */
  toolData?: RegExp;
  /** Request keys of the conversation history. */
  history?: RegExp;
  /** Top-level request keys that refer to a conversation which the provider stores. */
  serverState?: RegExp;
  /** The role of the messages that the model generated. */
  role?: RegExp;
  /** Matches the JSON of a request that asks for structured output. */
  structuredOutput?: RegExp;
  /** The final path segments of endpoints whose replies are not model output. */
  noText?: RegExp;
  /** Path segments of the calls that manage an account. */
  adminPath?: RegExp;
}

/** Describes one provider. No method mutates its argument. */
export interface Provider extends ProviderPatterns {
  /** Its reply formats, in the order in which they are tried. */
  formats: readonly WireFormat[];
  /** A request header that identifies the official SDK. */
  header?: string;
  /** Returns the signature of a content block, or any value other than a string if it has none. */
  getSignature?(block: JsonObject): unknown;
  /** Whether `block` is a summary that replaces earlier messages. */
  isSummary?(block: JsonObject): unknown;
}
