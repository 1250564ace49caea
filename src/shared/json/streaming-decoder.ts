import { findPartitionIndex } from "../binary-search.ts";
import { OffsetMap } from "../text/offset-map.ts";

/** The inside of a string, or a whole number or literal. */
export interface JsonToken {
  start: number;
  end: number;
  quoted: boolean;
}

const STRING_DELIMITER = /["\\]/g;
const SCALAR = /[\w.+-]*/y;
const SCALAR_START =
  /^(?:-?\d*\.?\d*(?:[eE][+-]?\d*)?|t(?:r(?:ue?)?)?|f(?:a(?:l(?:se?)?)?)?|n(?:u(?:ll?)?)?)$/;
const MAX_SCALAR_LENGTH = 64;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/y;
const ESCAPE_START = /\\(?:u[\da-fA-F]{0,3})?$/y;

/**
 * Follows a text that arrives in pieces for as long as it could be JSON. It gives the text with
 * its escapes decoded, and knows where the strings and scalars lie. Once the text stops being JSON
 * it is passed on as it is.
 */
export class StreamingJsonDecoder {
  /** From the text to its decoded form. */
  readonly offsets: OffsetMap = new OffsetMap();
  /** Where the text stopped being JSON. */
  invalidOffset: number = Infinity;
  #tokens: JsonToken[] = [];
  #string: JsonToken | undefined;
  #depth = 0;
  #afterValue = false;
  /** An escape or a scalar that the next piece may continue. */
  #pendingText = "";
  #position: number;

  /** `start` is the offset of the first piece. */
  constructor(start: number) {
    this.#position = start;
  }

  /** Returns the decoded form of as much as is certain. */
  decode(chunk: string, isLast: boolean): string {
    if (this.invalidOffset < Infinity) return chunk;
    const text = this.#pendingText + chunk;
    const base = this.#position;
    let decoded = "", copiedOffset = 0, index = 0;
    while (index < text.length && this.invalidOffset === Infinity) {
      if (!this.#string) {
        const next = this.#readStructure(text, index, isLast);
        if (next < 0) break;
        index = next;
        continue;
      }
      STRING_DELIMITER.lastIndex = index;
      if (!STRING_DELIMITER.test(text)) {
        index = text.length;
        break;
      }
      ESCAPE.lastIndex = ESCAPE_START.lastIndex = index = STRING_DELIMITER.lastIndex - 1;
      if (text[index] === '"') {
        this.#string.end = base + index++;
        this.#string = undefined;
      } else if (ESCAPE.test(text)) {
        const end = ESCAPE.lastIndex;
        decoded += text.slice(copiedOffset, index) + JSON.parse(`"${text.slice(index, end)}"`);
        this.offsets.replace(base + index, base + end, 1);
        index = copiedOffset = end;
      } else if (!isLast && ESCAPE_START.test(text)) break;
      else index++;
    }
    if (this.invalidOffset < Infinity) index = text.length;
    this.#pendingText = text.slice(index);
    this.#position += index;
    return decoded + text.slice(copiedOffset, index);
  }

  /** The start of the escape or scalar that `offset` lies in, or else `offset`. */
  findUnitStart(offset: number): number {
    if (offset === Infinity) return offset;
    offset = Math.min(offset, this.invalidOffset < Infinity ? offset : this.#position);
    const token = this.#tokens[this.#findTokenIndex(offset)];
    if (token && !token.quoted && token.start < offset) return token.start;
    return this.offsets.toSourceStart(this.offsets.toTarget(offset + 1) - 1);
  }

  /**
   * The parts of strings, and the whole scalars, that a span touches. Replacing only these keeps
   * the JSON valid. Gives nothing if the span is not all JSON.
   */
  findTokens(start: number, end: number): JsonToken[] | undefined {
    if (end > this.invalidOffset) return undefined;
    start = this.findUnitStart(start);
    end = this.offsets.toSourceEnd(this.offsets.toTarget(end));
    const overlapping: JsonToken[] = [];
    for (let index = this.#findTokenIndex(start); this.#tokens[index]?.start < end; index++) {
      const token = this.#tokens[index];
      if (!token.quoted) overlapping.push(token);
      else if (token.end > token.start) {
        const inside = { start: Math.max(start, token.start), end: Math.min(end, token.end) };
        overlapping.push({ ...inside, quoted: true });
      }
    }
    return overlapping;
  }

  /** Frees what lies before `offset`. */
  discardBefore(offset: number): void {
    this.offsets.discardBefore(offset);
    const count = this.#findTokenIndex(offset);
    if (count * 2 > this.#tokens.length) this.#tokens = this.#tokens.slice(count);
  }

  /** The first token that ends after `offset`. */
  #findTokenIndex(offset: number): number {
    return findPartitionIndex(this.#tokens, ({ end }) => end <= offset);
  }

  /** Reads one item outside strings. Returns the index after it, or -1 if it may go on. */
  #readStructure(text: string, index: number, isLast: boolean): number {
    const character = text[index], start = this.#position + index;
    if (character <= " " || character === "\ufeff") return index + 1;
    let end = index + 1, valid = this.#depth > 0 && !this.#afterValue;
    if (character === "{" || character === "[") {
      valid = this.#depth++ === 0 || valid;
      this.#afterValue = false;
    } else if (character === "}" || character === "]") {
      valid = this.#depth-- > 0;
      this.#afterValue = true;
    } else if (character === "," || character === ":") {
      valid = this.#depth > 0;
      this.#afterValue = false;
    } else if (valid && character === '"') {
      this.#tokens.push(this.#string = { start: start + 1, end: Infinity, quoted: true });
      this.#afterValue = true;
    } else if (valid) {
      SCALAR.lastIndex = index;
      SCALAR.test(text);
      end = SCALAR.lastIndex;
      valid = end > index && end - index <= MAX_SCALAR_LENGTH &&
        SCALAR_START.test(text.slice(index, end));
      if (valid && end === text.length && !isLast) return -1;
      if (valid) this.#tokens.push({ start, end: start + end - index, quoted: false });
      this.#afterValue = true;
    }
    if (!valid) this.invalidOffset = start;
    return end;
  }
}
