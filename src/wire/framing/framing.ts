import { WeirError } from "../../shared/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import type { WireFormat } from "../format.ts";

/** The parsed contents of one frame. */
export interface Frame {
  /** The parsed data: `undefined` if it is invalid JSON, and absent if the frame has no data. */
  value?: unknown;
  /** The JSON text of `value`. */
  json?: string;
  /** The name of an SSE event. */
  name?: string;
  /** Whether the data is not an object, so that `value` is `{ event: name, data }`. */
  wrapping?: "json" | "text";
  /** Whether it is `data: [DONE]`. */
  isDone?: boolean;
  /** Text outside the data, such as SSE comments and headers. */
  frameMetadata?: string;
}

/** A frame's header and trailer, which depend on its payload. */
export interface Envelope {
  headerLength: number;
  trailerLength: number;
  /** Whether the range [`from`, `to`) is a valid frame of one JSON object. */
  isValid(bytes: Uint8Array, from: number, to: number): boolean;
}

/** Splits one byte stream into frames, and serializes events. */
export interface Framing {
  readonly envelope?: Envelope;
  /** Scans from offset `from`. Returns the frame's end offset, or -1 if it is incomplete. */
  findFrameEnd(bytes: Uint8Array, from: number): number;
  /** Parses a complete frame, or the bytes that remain at the end of the stream. */
  parseFrame(frame: Uint8Array): Frame;
  /** Returns `frame` with its data and metadata replaced. */
  rewriteFrame(
    frame: Uint8Array,
    value: JsonObject | undefined,
    frameMetadata: string | undefined,
  ): Uint8Array;
  /** `previousByte` is the last byte written so far. `isFinal` appends the stream's terminator. */
  serializeEvents(
    events: JsonObject[],
    format: WireFormat,
    previousByte: number | undefined,
    isFinal: boolean,
  ): Uint8Array;
}

export const LF = 10, CR = 13, QUOTE = 34, BACKSLASH = 92, OPEN_BRACE = 123;

const MAX_FRAME_BYTES = 67_108_864;

/** Throws a `RangeError` if `byteLength` exceeds the limit for one frame. */
export function checkFrameLength(byteLength: number): void {
  if (byteLength <= MAX_FRAME_BYTES) return;
  throw new RangeError(`An event or a JSON body must be at most ${MAX_FRAME_BYTES >> 20} MiB.`);
}

/** Parses the data of an event that may be any JSON value or plain text. */
export function parseEventData(json: string, name: string): Frame {
  const value = /^\s*["[{]/.test(json) ? tryParseJson(json) : undefined;
  if (isObject(value)) return { value, json, name };
  // Plain text has tokens such as "12" and "[1]", which must not be taken for JSON.
  const isJson = value !== undefined && json.includes('"');
  const event = { event: name, data: isJson ? value : json };
  return { value: event, name, wrapping: isJson ? "json" : "text" };
}

/** Whether an object in `json` has a key twice, given the `keyCount` of its parsed value. */
export function hasDuplicateKeys(json: string, keyCount: number): boolean {
  let upperBound = 0;
  for (let offset = 0; (offset = json.indexOf(":", offset + 1)) > 0;) {
    if (json.charCodeAt(offset - 1) <= QUOTE) upperBound++;
  }
  if (upperBound <= keyCount) return false;
  return json.replace(/\\./g, "").replace(/"[^"]*"/g, "").split(":").length - 1 > keyCount;
}

export function createMalformedEventError(cause: string): WeirError {
  const message = `Cannot parse an event: ${cause}. Buffered text was discarded.`;
  return new WeirError("malformed-event", message);
}
