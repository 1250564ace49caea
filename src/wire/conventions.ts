import type { JsonObject } from "../shared/json/values.ts";

/** Patterns that classify the keys of an event. */
export interface KeyPatterns {
  /** Ids, types and other values that clients branch on. */
  protocol: RegExp;
  /** Encrypted values, which are not scanned. */
  opaque: RegExp;
  /** Fields whose strings belong to the "citation" channel. */
  citation: RegExp;
  /** Values that are always complete, and never deltas. */
  label: RegExp;
  /** Streamed text. */
  text: RegExp;
  /** Streamed text that is reasoning. */
  reasoning: RegExp;
  /** Fields that repeat the request. */
  echo: RegExp;
  /** Keys, and values of `type`, that denote a tool call. */
  toolCall: RegExp;
  /** Ids and indexes that are known to distinguish parallel texts. */
  streamId: RegExp;
  /** Strings that vary between events and that no format reads. */
  padding: RegExp;
  /** Numbers that vary between events and that no format reads. */
  counter: RegExp;
  /** Token ids, which encode the unedited text. */
  tokenId: RegExp;
  /** Objects and arrays that may contain a `tokenId` field. */
  tokenIdParent: RegExp;
  /** Within log probabilities, the path of a token that was not sampled. */
  alternativeToken: RegExp;
}

/** A binary frame type whose payload carries another protocol's event as base64. */
export interface EventWrapper {
  eventType: string;
  payloadKey: string;
}

/** An object in which an SDK yields a provider's event. */
export interface EventEnvelope {
  /** Returns the event inside `source`, or undefined if `source` is not such an envelope. */
  unwrap(source: JsonObject): unknown;
  /** Returns a copy of the envelope `source` that contains `event`. */
  wrap(event: JsonObject, source: JsonObject): JsonObject;
}

/**
 * Facts about providers that apply to every stream, whichever format reads it. Gateways mix the
 * fields of several providers, and an error may precede the event that identifies the format.
 */
export interface Conventions {
  keys: KeyPatterns;
  /** Matches the start of a known format's JSON, to distinguish it from JSON that a model wrote. */
  jsonPrefix: RegExp;
  /** The first key of each alternative of `jsonPrefix`. */
  jsonPrefixKeys: readonly string[];
  eventWrapper: EventWrapper;
  isError(event: JsonObject): boolean;
  isKeepAlive(event: JsonObject): boolean;
  /** Whether `event` is a keep-alive that cannot close a part in any format. */
  isPing(event: JsonObject): boolean;
  /** Whether `event` says that the model was stopped before it had finished. */
  isCutOff(event: JsonObject): boolean;
  /** Creates the error that ends a blocked stream of unknown format at the event `cause`. */
  createErrorEvent(cause: JsonObject, marker: string): JsonObject;
}

/** Facts about the objects that SDKs yield, which a stream of bytes does not need. */
export interface ObjectConventions {
  eventEnvelopes: readonly EventEnvelope[];
  /** Returns `event`, or a copy without the state that an SDK mutates after yielding it. */
  detachEvent(event: JsonObject): JsonObject;
}
