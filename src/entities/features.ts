import { hashCodeUnits, KEY_BITS, type Lexicon } from "./lexicon.ts";
import { MAX_TOKEN_LENGTH, type Token } from "./tokenizer.ts";

// The embedding table has rows for word classes, attributes, shapes and affixes, in that order.
const ATTRIBUTE_BASE = 4096;
const SHAPE_BASE = ATTRIBUTE_BASE + 64 * 4;
const AFFIX_BASE = SHAPE_BASE + 256;
const AFFIX_ROW_COUNT = 3072;
/** Negative lengths are suffixes. */
const AFFIX_LENGTHS = [3, -2, -3, -5];
const UPPER = 1, LOWER = 2, DIGIT = 4;

/** The number of embedding rows that describe one token. */
export const FEATURE_COUNT = 7;

let buffer: Uint16Array | undefined;
let lowerCaseTable: Uint16Array | undefined;

/** Returns the lexicon key of `token`, and leaves its lower-case form in `buffer`. */
export function computeKey({ codeUnits, length }: Token): number {
  buffer ??= new Uint16Array(MAX_TOKEN_LENGTH);
  lowerCaseTable ??= new Uint16Array(0x10000);
  for (let index = 1; index < length; index++) {
    const codeUnit = codeUnits[index];
    buffer[index] = lowerCaseTable[codeUnit] ||= String.fromCharCode(codeUnit).toLowerCase()
      .charCodeAt(0);
  }
  return hashCodeUnits(buffer, 1, length, 0) >>> 32 - KEY_BITS;
}

/** Writes the `FEATURE_COUNT` embedding rows of `token` to `rows`. Training uses it too. */
export function extractFeatures(token: Token, lexicon: Lexicon, rows: Int32Array): void {
  const { codeUnits, length } = token;
  const value = lexicon.getValue(computeKey(token)), lowerCase = buffer!;
  let kinds = 0;
  for (let index = 1; index < length; index++) {
    const codeUnit = codeUnits[index];
    kinds |= codeUnit === 0x30 ? DIGIT : codeUnit === lowerCase[index] ? LOWER : UPPER;
  }
  const isCapitalized = codeUnits[1] !== lowerCase[1];
  const casing = isCapitalized ? (kinds & LOWER ? 1 : 2) : kinds === LOWER ? 0 : 3;
  const lengthClass = length < 8 ? length - 2 : length < 14 ? 6 : 7;
  const shape = token.isWord ? kinds | (isCapitalized ? 8 : 0) : 0;
  rows[0] = value >> 6;
  rows[1] = ATTRIBUTE_BASE + (value & 63) * 4 + casing;
  rows[2] = SHAPE_BASE + (shape << 4 | lengthClass << 1 | (codeUnits[0] ? 1 : 0));
  for (let index = 0; index < AFFIX_LENGTHS.length; index++) {
    const affixLength = AFFIX_LENGTHS[index];
    const start = affixLength > 0 ? 1 : Math.max(1, length + affixLength);
    const end = affixLength > 0 ? Math.min(length, 1 + affixLength) : length;
    rows[3 + index] = AFFIX_BASE +
      hashCodeUnits(lowerCase, start, end, index + 1) % AFFIX_ROW_COUNT;
  }
}
