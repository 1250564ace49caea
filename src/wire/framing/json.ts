import { type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import { decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";
import { BACKSLASH, type Frame, type Framing, LF, OPEN_BRACE, QUOTE } from "./framing.ts";

const CLOSE_BRACE = 125;

/** A sequence of JSON objects: a complete body, NDJSON, or the items of an array. */
export class JsonFraming implements Framing {
  readonly isArray: boolean;
  #depth = 0;
  #inString = false;
  #isEscaped = false;

  constructor(isArray: boolean) {
    this.isArray = isArray;
  }

  findFrameEnd(bytes: Uint8Array, from: number): number {
    let depth = this.#depth, inString = this.#inString;
    let offset = this.#isEscaped ? from + 1 : from;
    for (; offset < bytes.length; offset++) {
      const byte = bytes[offset];
      if (byte === QUOTE) inString = !inString;
      else if (inString) {
        if (byte === BACKSLASH) offset++;
      } else if (byte === OPEN_BRACE) depth++;
      else if (byte === CLOSE_BRACE && --depth <= 0) {
        this.#depth = 0;
        this.#inString = this.#isEscaped = false;
        while (bytes[++offset] <= 32) if (bytes[offset] === LF) return offset + 1;
        return offset;
      }
    }
    this.#depth = depth;
    this.#inString = inString;
    this.#isEscaped = offset > bytes.length;
    return -1;
  }

  parseFrame(frame: Uint8Array): Frame {
    // Some servers separate objects with control characters, or close the stream as SSE does.
    const text = decodeUtf8(frame).replace(/^[\0- ]+/, "").trimEnd().replace(/[\0\x1e]$/, "");
    if (text === "[DONE]") return { isDone: true };
    if (text === "" || (this.isArray && text === "]")) return {};
    const json = this.isArray && "[,".includes(text[0]) ? text.slice(1) : text;
    return { value: tryParseJson(json), json };
  }

  rewriteFrame(frame: Uint8Array, value: JsonObject | undefined): Uint8Array {
    const prefix = decodeUtf8(frame.subarray(0, frame.indexOf(OPEN_BRACE)));
    const suffix = decodeUtf8(frame.subarray(frame.lastIndexOf(CLOSE_BRACE) + 1));
    return encodeUtf8(prefix + JSON.stringify(value) + suffix);
  }

  serializeEvents(
    events: JsonObject[],
    _format: unknown,
    previousByte: number | undefined,
    isFinal: boolean,
  ): Uint8Array {
    const texts = events.map((event) => JSON.stringify(event));
    if (this.isArray) {
      const items = texts.map((text, index) =>
        index > 0 || previousByte !== undefined ? `,${text}` : text
      );
      return encodeUtf8(
        `${previousByte === undefined ? "[" : ""}${items.join("")}${isFinal ? "]" : ""}`,
      );
    }
    const lines = texts.map((text) => `${text}\n`).join("");
    return encodeUtf8(previousByte === undefined || previousByte === LF ? lines : `\n${lines}`);
  }
}
