// The `application/vnd.amazon.eventstream` framing. A parsed event is an object with one key, the
// frame's event type, whose value is the payload.
import {
  getObjectOrEmpty,
  isObject,
  type JsonObject,
  tryParseJson,
} from "../../shared/json/values.ts";
import { concatBytes, decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";
import type { EventWrapper } from "../conventions.ts";
import { computeCrc32 } from "./crc32.ts";
import {
  createMalformedEventError,
  type Envelope,
  type Frame,
  type Framing,
  OPEN_BRACE,
} from "./framing.ts";

export const PRELUDE_BYTES = 12;
const CHECKSUM_BYTES = 4;
const STRING_HEADER_TYPE = 7;
/** The value size for each header type. Types 6 and 7 have a two-byte length prefix. */
const VALUE_SIZES = [0, 0, 1, 2, 4, 8, 2, 2, 8, 16];

function readUint32(bytes: Uint8Array, offset: number): number {
  return (bytes[offset] << 24 | bytes[offset + 1] << 16 | bytes[offset + 2] << 8 |
    bytes[offset + 3]) >>> 0;
}

/** Whether the last four bytes of the range [`from`, `to`) are the CRC-32 of the bytes before. */
export function hasValidChecksum(bytes: Uint8Array, from: number, to: number): boolean {
  return computeCrc32(bytes, from, to - CHECKSUM_BYTES) === readUint32(bytes, to - CHECKSUM_BYTES);
}

export class AwsFraming implements Framing {
  readonly envelope: Envelope = {
    headerLength: PRELUDE_BYTES,
    trailerLength: CHECKSUM_BYTES,
    isValid: (bytes, from, to) =>
      to <= bytes.length && readUint32(bytes, from) === to - from &&
      bytes[from + PRELUDE_BYTES + readUint32(bytes, from + 4)] === OPEN_BRACE &&
      hasValidChecksum(bytes, from, from + PRELUDE_BYTES) && hasValidChecksum(bytes, from, to),
  };
  #bytesRead = 0;
  #frameLength = 0;
  readonly #wrapper: EventWrapper;
  /** Whether any frame was a wrapper, in which case a client reads no other frame type. */
  #hasWrappedEvents = false;

  constructor(wrapper: EventWrapper) {
    this.#wrapper = wrapper;
  }

  findFrameEnd(bytes: Uint8Array, from: number): number {
    for (; this.#bytesRead < 4 && from < bytes.length; this.#bytesRead++) {
      this.#frameLength = this.#frameLength * 256 + bytes[from++];
    }
    const end = from + Math.max(this.#frameLength, PRELUDE_BYTES + CHECKSUM_BYTES) -
      this.#bytesRead;
    if (end > bytes.length) {
      this.#bytesRead += bytes.length - from;
      return -1;
    }
    this.#bytesRead = this.#frameLength = 0;
    return end;
  }

  parseFrame(frame: Uint8Array): Frame {
    if (readUint32(frame, 0) > frame.length) return { value: undefined };
    if (!hasValidChecksum(frame, 0, PRELUDE_BYTES) || !hasValidChecksum(frame, 0, frame.length)) {
      throw createMalformedEventError("the frame checksum is invalid");
    }
    const { name, frameMetadata, payloadStart } = readHeaders(frame);
    const text = decodeUtf8(frame.subarray(payloadStart, -CHECKSUM_BYTES));
    const payload = text === "" ? {} : tryParseJson(text);
    if (!isObject(payload)) return { value: undefined };
    // A wrapper event carries another protocol's event as base64.
    const isWrapped = name === this.#wrapper.eventType &&
      typeof payload[this.#wrapper.payloadKey] === "string";
    if (!isWrapped) return { value: { [name]: payload }, json: `{"":${text}}`, frameMetadata };
    this.#hasWrappedEvents = true;
    const json = unwrapEvent(payload[this.#wrapper.payloadKey] as string);
    return { value: tryParseJson(json), json, frameMetadata };
  }

  rewriteFrame(
    frame: Uint8Array,
    value: JsonObject | undefined,
    frameMetadata: string | undefined,
  ): Uint8Array {
    const { name, payloadStart } = readHeaders(frame);
    const headers = frameMetadata === undefined
      ? frame.subarray(PRELUDE_BYTES, payloadStart)
      : writeHeaders({
        ":message-type": "error",
        ":error-code": name,
        ":error-message": frameMetadata,
      });
    return writeFrame(
      headers,
      name === this.#wrapper.eventType ? wrapEvent(value!, this.#wrapper.payloadKey) : value![name],
    );
  }

  serializeEvents(events: JsonObject[], format: { framing?: string }): Uint8Array {
    return concatBytes(events.map((event) => {
      const isNative = format.framing === "aws" && !this.#hasWrappedEvents;
      const name = isNative ? Object.keys(event)[0] : this.#wrapper.eventType;
      const kind = name.endsWith("Exception") ? "exception" : "event";
      const headers = writeHeaders({
        [`:${kind}-type`]: name,
        ":content-type": "application/json",
        ":message-type": kind,
      });
      return writeFrame(
        headers,
        name === this.#wrapper.eventType
          ? wrapEvent(event, this.#wrapper.payloadKey)
          : getObjectOrEmpty(event[name]),
      );
    }));
  }
}

function readHeaders(
  frame: Uint8Array,
): { name: string; frameMetadata: string; payloadStart: number } {
  const payloadStart = PRELUDE_BYTES + readUint32(frame, 4);
  let name = "", frameMetadata = "";
  for (let offset = PRELUDE_BYTES; offset < payloadStart;) {
    const header = decodeUtf8(frame.subarray(offset + 1, offset += 1 + frame[offset]));
    const type = frame[offset++];
    const start = offset += VALUE_SIZES[type];
    if (type === STRING_HEADER_TYPE || type === 6) {
      offset += frame[offset - 2] << 8 | frame[offset - 1];
    }
    if (!(offset <= payloadStart && payloadStart <= frame.length - CHECKSUM_BYTES)) {
      throw createMalformedEventError("the frame headers are invalid");
    }
    if (type !== STRING_HEADER_TYPE || header === ":content-type" || header === ":message-type") {
      continue;
    }
    const value = decodeUtf8(frame.subarray(start, offset));
    if (/^:(?:event-type|exception-type|error-code)$/.test(header)) name = value;
    else frameMetadata += frameMetadata ? `\n${value}` : value;
  }
  return { name, frameMetadata, payloadStart };
}

function writeHeaders(headers: Record<string, string>): Uint8Array {
  return concatBytes(
    Object.entries(headers).map(([name, text]) => {
      const value = encodeUtf8(text).subarray(0, 0xffff);
      const byteLength = [value.length >> 8, value.length & 255];
      return concatBytes([
        Uint8Array.of(name.length, ...encodeUtf8(name), STRING_HEADER_TYPE, ...byteLength),
        value,
      ]);
    }),
  );
}

function writeFrame(headers: Uint8Array, payload: unknown): Uint8Array {
  const encodeBinaryAsBase64 = (_key: string, value: unknown) =>
    value instanceof Uint8Array ? value.toBase64() : value;
  const body = encodeUtf8(JSON.stringify(payload ?? {}, encodeBinaryAsBase64));
  const frame = concatBytes([
    new Uint8Array(PRELUDE_BYTES),
    headers,
    body,
    new Uint8Array(CHECKSUM_BYTES),
  ]);
  const view = new DataView(frame.buffer), end = frame.length - CHECKSUM_BYTES;
  view.setUint32(0, frame.length);
  view.setUint32(4, headers.length);
  view.setUint32(8, computeCrc32(frame, 0, 8));
  view.setUint32(end, computeCrc32(frame, 0, end));
  return frame;
}

function wrapEvent(event: JsonObject, payloadKey: string): JsonObject {
  return { [payloadKey]: encodeUtf8(JSON.stringify(event)).toBase64() };
}

function unwrapEvent(base64: string): string {
  try {
    return decodeUtf8(Uint8Array.fromBase64(base64));
  } catch {
    return "";
  }
}
