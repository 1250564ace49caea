import { tryParseJson } from "../../shared/json/values.ts";
import { decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";
import type { DeltaPattern } from "../events/buffered-event.ts";
import { BACKSLASH, LF, QUOTE } from "../framing/framing.ts";

const JSON_FIELD = /("(?:[^"\\]|\\.)*")(?:\s*:\s*("(?:[^"\\]|\\.)*"|\d+(?![\d.eE])))?/g;

const MAX_TEMPLATE_BYTES = 8192;
/** No secret is shorter than this, so shorter padding is not scanned. */
const MIN_SECRET_LENGTH = 16;
/** Every secret has more letters than the "T" and "Z" of a timestamp. */
const TIMESTAMP_LETTER_COUNT = 2;

const TEXT_SLOT = 0, PADDING_SLOT = 1, COUNTER_SLOT = 2, NO_SLOT = 3;
const LETTER_N = 110;

/** Bytes that are compared four at a time. */
class LiteralBytes {
  readonly length: number;
  readonly #bytes: Uint8Array;
  readonly #words: number[] = [];

  constructor(bytes: Uint8Array) {
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    this.length = bytes.length;
    this.#bytes = bytes;
    for (let offset = 0; offset + 4 <= bytes.length; offset += 4) {
      this.#words.push(view.getInt32(offset, true));
    }
  }

  matchesAt(bytes: Uint8Array, view: DataView, offset: number): boolean {
    const words = this.#words;
    for (let index = 0; index < words.length; index++) {
      if (view.getInt32(offset + index * 4, true) !== words[index]) return false;
    }
    for (let index = words.length * 4; index < this.length; index++) {
      if (bytes[offset + index] !== this.#bytes[index]) return false;
    }
    return true;
  }
}

/**
 * The bytes of an event that only appended text, with slots for the values that vary. A matching
 * frame needs no decoding or parsing, since its literal bytes have already been scanned.
 */
export class ByteTemplate {
  readonly pattern: DeltaPattern;
  /** The text of the last matching frame. */
  matchedText = "";
  readonly #literals: LiteralBytes[];
  /** The kind of slot that follows each literal. */
  readonly #slots: number[];
  readonly #isMatchFree: (padding: string) => boolean;
  /** The result of the last `#readString` call. */
  #lastString: string | undefined;
  #bytes: Uint8Array | undefined;
  #view: DataView | undefined;

  private constructor(
    pattern: DeltaPattern,
    literals: string[],
    slots: number[],
    isMatchFree: (padding: string) => boolean,
  ) {
    this.pattern = pattern;
    this.#literals = literals.map((text) => new LiteralBytes(encodeUtf8(text)));
    this.#slots = slots;
    this.#isMatchFree = isMatchFree;
  }

  /** Returns undefined if the position of the text in `frame` is ambiguous. */
  static fromFrame(
    frame: Uint8Array,
    pattern: DeltaPattern,
    isMatchFree: (padding: string) => boolean,
  ): ByteTemplate | undefined {
    if (frame.length > MAX_TEMPLATE_BYTES) return undefined;
    const source = decodeUtf8(frame);
    const start = source.indexOf("{");
    // A quote before the JSON would misalign `JSON_FIELD`, and a trailing CR may precede an LF.
    if (source.lastIndexOf('"', start) >= 0 || source.endsWith("\r")) return undefined;
    const literals: string[] = [], slots: number[] = [];
    let copiedOffset = 0;
    for (const { 0: field, 1: key, 2: value, index } of source.matchAll(JSON_FIELD)) {
      if (value === undefined) continue;
      const isQuoted = value[0] === '"';
      const isText = isQuoted && pattern.textKeys.includes(key.slice(1, -1)) &&
        tryParseJson(value) === pattern.text;
      if (!isText && !pattern.isVariable(key.slice(1, -1), isQuoted ? "" : 0)) continue;
      literals.push(
        source.slice(copiedOffset, index + field.length - value.length + Number(isQuoted)),
      );
      slots.push(isText ? TEXT_SLOT : isQuoted ? PADDING_SLOT : COUNTER_SLOT);
      copiedOffset = index + field.length - Number(isQuoted);
    }
    if (slots.filter((slot) => slot === TEXT_SLOT).length !== pattern.textKeys.length) {
      return undefined;
    }
    return new ByteTemplate(
      pattern,
      [...literals, source.slice(copiedOffset)],
      [...slots, NO_SLOT],
      isMatchFree,
    );
  }

  /** Returns the end of the frame at `offset` if it matches and ends by `limit`, or else -1. */
  match(bytes: Uint8Array, offset: number, limit: number): number {
    if (bytes !== this.#bytes) {
      this.#bytes = bytes;
      this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    const view = this.#view!;
    let text: string | undefined;
    for (let index = 0;; index++) {
      const literals = this.#literals[index];
      if (offset + literals.length > limit || !literals.matchesAt(bytes, view, offset)) return -1;
      offset += literals.length;
      const slot = this.#slots[index];
      if (slot === NO_SLOT) break;
      if (slot === COUNTER_SLOT) {
        const start = offset;
        while (bytes[offset] >= 48 && bytes[offset] <= 57) offset++;
        if (offset === start || (bytes[start] === 48 && offset > start + 1)) return -1;
        continue;
      }
      offset = this.#readString(bytes, offset, limit, slot === TEXT_SLOT ? 0 : MIN_SECRET_LENGTH);
      const string = this.#lastString;
      if (string === undefined) return -1;
      if (slot === PADDING_SLOT) {
        if (string && !this.#isMatchFree(string)) return -1;
      } else if (string === "" || string !== (text ??= string)) return -1;
    }
    this.matchedText = text!;
    return offset;
  }

  /**
   * Reads up to the closing quote. With `minLength`, a string that cannot be a secret yields "".
   */
  #readString(bytes: Uint8Array, start: number, limit: number, minLength: number): number {
    let offset = start, isUnescapedAscii = true, isAscii = true, letterCount = 0;
    for (; offset < limit && bytes[offset] !== QUOTE; offset++) {
      const byte = bytes[offset];
      if (byte < 32 || byte > 126) isUnescapedAscii = isAscii = false;
      else if (byte === BACKSLASH) {
        isUnescapedAscii = false;
        offset++;
      } else letterCount += byte >> 6;
    }
    let string: string | undefined = "";
    if (offset >= limit) string = undefined;
    else if (!isUnescapedAscii) {
      string = (isAscii && decodeShortAscii(bytes, start, offset)) ||
        parseJsonString(bytes, start, offset);
    } else if (
      minLength === 0 || (offset - start >= minLength && letterCount > TIMESTAMP_LETTER_COUNT)
    ) {
      string = decodeShortAscii(bytes, start, offset) ?? parseJsonString(bytes, start, offset);
    }
    this.#lastString = string;
    return offset;
  }
}

function parseJsonString(bytes: Uint8Array, start: number, end: number): string | undefined {
  return tryParseJson(decodeUtf8(bytes.subarray(start - 1, end + 1))) as string | undefined;
}

/** Decodes short ASCII with common escapes, which avoids the call overhead of `TextDecoder`. */
function decodeShortAscii(bytes: Uint8Array, start: number, end: number): string | undefined {
  if (end - start > 12) return undefined;
  let text = "";
  for (let offset = start; offset < end; offset++) {
    let code = bytes[offset];
    if (code === BACKSLASH) {
      code = bytes[++offset];
      if (code === LETTER_N) code = LF;
      else if (code !== QUOTE && code !== BACKSLASH) return undefined;
    }
    text += String.fromCharCode(code);
  }
  return text;
}
