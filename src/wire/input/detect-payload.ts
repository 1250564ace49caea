import { WeirError } from "../../shared/errors.ts";
import { checkDepth, isObject, type JsonObject } from "../../shared/json/values.ts";
import type { WireFormat } from "../format.ts";
import { AwsFraming } from "../framing/aws-event-stream.ts";
import { detectFraming, type FramingKind, MAX_DETECTION_BYTES } from "../framing/detect-framing.ts";
import { type Framing, OPEN_BRACE } from "../framing/framing.ts";
import { JsonLinesFraming } from "../framing/json-lines.ts";
import { JsonFraming } from "../framing/json.ts";
import { SseFraming } from "../framing/sse.ts";
import { findBodyFormat, findEventFormat, type Protocols } from "../protocols.ts";
import type { FirstFrame, PayloadHead } from "./payload-head.ts";

/** The number of leading bytes that distinguish binary data from text. */
const BINARY_DETECTION_BYTES = 16;
/** An exempt JSON value of this size is passed on, unless it starts like a known format. */
const MAX_EXEMPT_HEAD_BYTES = 65_536;

/** What the options, the request and the headers say about a payload. The bytes overrule them. */
export interface PayloadHints {
  protocols: Protocols;
  declaredKind?: "sse" | "lines" | "json" | "text";
  /** Whether it is the body of an error response, which must be delivered whatever its structure. */
  isError?: boolean;
  /** Whether it is passed through unscanned if it is not text. */
  mayBeBinary?: boolean;
  /** The declared character encoding, in lower case. */
  charset?: string;
  /**
   * Set if the payload is known not to be model output, unless it is a reply in a known format or
   * SSE. A "file" may also be JSON lines.
   */
  exemption?: "document" | "file";
}

/** How a payload must be read. `firstFrame` is the frame that detection has already parsed. */
export type Payload =
  | { kind: "exempt" }
  | { kind: "text"; isDocument: boolean }
  | { kind: "events"; framing: Framing; firstFrame?: FirstFrame; bodyFormat?: WireFormat };

/** Detects the kind of a payload. Returns undefined if more input is needed, so never after its end. */
export function detectPayload(head: PayloadHead, hints: PayloadHints): Payload | undefined {
  const payload = detectStructure(head, hints);
  if (payload?.kind !== "text") return payload;
  const isBinary = hints.mayBeBinary &&
    // The last character is ignored, since it may be a truncated UTF-8 sequence.
    /[\0-\x08\ufffd]/.test(head.decodePrefix().slice(0, BINARY_DETECTION_BYTES).slice(0, -1));
  if (isBinary || hints.exemption) return { kind: "exempt" };
  if (!/^(?:utf-?(?:16|32)|ucs|unicode)/.test(hints.charset ?? "")) return payload;
  throw new WeirError("unknown-format", `Cannot guard text in ${hints.charset}. Send it as UTF-8.`);
}

function detectStructure(head: PayloadHead, hints: PayloadHints): Payload | undefined {
  const framingKind = head.jsonKind ?? resolveFramingKind(head, hints);
  switch (framingKind) {
    case undefined:
      return undefined;
    case "text":
      return { kind: "text", isDocument: hints.declaredKind === "json" };
    case "sse":
      return { kind: "events", framing: new SseFraming() };
    case "lines":
      return { kind: "events", framing: new JsonLinesFraming() };
    case "aws":
      return { kind: "events", framing: new AwsFraming(hints.protocols.conventions.eventWrapper) };
    default:
      return detectJsonPayload(head, hints, framingKind === "array");
  }
}

/** Combines the framing that the bytes show with the one that `hints` declares. */
function resolveFramingKind(head: PayloadHead, hints: PayloadHints): FramingKind | undefined {
  const { declaredKind, mayBeBinary, isError, protocols } = hints, { hasInputEnded } = head;
  if (mayBeBinary && head.byteLength < BINARY_DETECTION_BYTES && !hasInputEnded) return undefined;
  const kind = detectFraming(head.toBytes(), hasInputEnded), text = head.decodePrefix();
  const isJson = kind === "objects" || kind === "array";
  // An error must reach the client, even if its events are malformed.
  if (isError) return kind === "sse" || kind === "lines" ? "text" : kind;
  const isDecided = hasInputEnded || head.isTimedOut || head.byteLength >= MAX_DETECTION_BYTES;
  if (declaredKind === "sse" && (!kind || kind === "text")) {
    if (/^(?:data|event):.*[\r\n]/m.test(text)) return "sse";
    // Plain text is often labelled as SSE, but SSE may also start with a line that is no field.
    return isDecided ? kind ?? (/[\r\n]/.test(text) ? "sse" : undefined) : undefined;
  }
  if (declaredKind === "lines" && !hints.exemption && /^\s*["[]/.test(text)) return "lines";
  // A complete SSE event is not prose if nothing follows it for a while.
  if (!kind && head.isTimedOut) return detectFraming(head.toBytes(), true) === "sse" ? "sse" : kind;
  if (!head.isFromStrings || !isJson) return kind;

  // JSON that arrives as strings is a model's text, unless it is a line or starts like a format.
  const { jsonPrefix, jsonPrefixKeys } = protocols.conventions;
  if (jsonPrefix.test(text) || protocols.isFormatExplicit || /^\{.*\}\r?\n$/.test(text)) {
    return kind;
  }
  const [, firstKey = "", closingQuote] = /"([^"]*)("?)/.exec(text) ?? [];
  const mayMatchLater = !hasInputEnded && text.length < 256 && text.split('"').length <= 6 &&
    jsonPrefixKeys.some((key) => closingQuote ? key === firstKey : key.startsWith(firstKey));
  return mayMatchLater ? undefined : "text";
}

/** Distinguishes a response body, a stream of JSON events, and any other JSON document. */
function detectJsonPayload(
  head: PayloadHead,
  hints: PayloadHints,
  isArray: boolean,
): Payload | undefined {
  const { protocols, isError, declaredKind, exemption } = hints;
  const firstFrame = head.findFirstFrame(isArray), value = firstFrame?.frame.value;
  // JSON that is declared as text may be a model's answer, which a block must end.
  const text: Payload = { kind: "text", isDocument: declaredKind === "json" };
  const document: Payload = { kind: "text", isDocument: declaredKind !== "text" };
  if (!firstFrame) return detectIncompleteJson(head, hints) ? text : undefined;
  if (!isObject(value)) return text;

  const events: Payload = { kind: "events", framing: new JsonFraming(isArray), firstFrame };
  const [eventFormat, bodyFormat] = firstFrame.formats ??= findFormats(protocols, value);
  if (isArray) return eventFormat ? events : document;
  if (bodyFormat) return { ...events, bodyFormat };
  // Other formats rarely use NDJSON, and a single object must remain one JSON value.
  if (eventFormat && (eventFormat.framing === "ndjson" || protocols.isFormatExplicit)) {
    return events;
  }
  if (exemption === "file" && !eventFormat) return document;
  const nextByte = head.findByteAfterFrame();
  if (nextByte !== undefined) return nextByte === OPEN_BRACE && !isError ? events : text;
  if (head.hasInputEnded) {
    // A single event is a complete response, even without the fields that identify one.
    const isBody = eventFormat?.recognisesBody && !isError && !exemption;
    return isBody ? { ...events, bodyFormat: eventFormat } : document;
  }
  if (head.byteLength - firstFrame.end >= MAX_DETECTION_BYTES) return document;
  const isStream = declaredKind === "lines" || (head.isTimedOut && declaredKind !== "json");
  return isStream && !isError ? events : undefined;
}

/** Whether JSON whose first object is incomplete must be read as text from now on. */
function detectIncompleteJson(head: PayloadHead, hints: PayloadHints): boolean {
  const { declaredKind, exemption, isError } = hints;
  const startsLikeFormat = () =>
    head.startsLikeFormat ??= hints.protocols.conventions.jsonPrefix.test(head.decodePrefix());
  if (!head.hasInputEnded) {
    // A server writes an event at once, whereas a model writes JSON token by token.
    const isSlowText = declaredKind === "text" && head.isTimedOut;
    const isLargeExempt = exemption !== undefined && head.byteLength > MAX_EXEMPT_HEAD_BYTES;
    return (isSlowText || isLargeExempt) && !startsLikeFormat();
  }
  if (isError || exemption || (declaredKind !== "json" && !startsLikeFormat())) return true;
  throw new WeirError("truncated-stream", "The JSON body is truncated. It was not delivered.");
}

function findFormats(protocols: Protocols, value: JsonObject): FirstFrame["formats"] & unknown[] {
  checkDepth(value);
  return [findEventFormat(protocols, value), findBodyFormat(protocols, value)];
}
