import { isUnspacedOrHangul } from "../../shared/text/scripts.ts";
import { extendHash, HASH_SEED, NUMBER, UNKNOWN, type Vocabulary } from "./vocabulary.ts";

/** The letter table's value for a code unit that is not part of a word. */
export const NOT_LETTER = 1;
const MAX_SUBWORD_LENGTH = 14;
const MAX_UNSPACED_SUBWORD_LENGTH = 7;
/** A word at least this long is more likely a concatenation than one rare word. */
const MIN_COMPOUND_LENGTH = 13;
/** The letter that each digit stands for in "1gn0r3". */
const LEET = "oizeasgtbg";

let letters: Uint16Array | undefined;
let prefixHashes: Int32Array | undefined;

/** Returns the table of lower-case code units. An entry is 0 until `cacheLetter` fills it. */
export function getLetterTable(): Uint16Array {
  return letters ??= new Uint16Array(0x10000);
}

export function cacheLetter(code: number): number {
  const character = String.fromCharCode(code);
  const isLetter = code < 128 ? /[a-z\d]/i.test(character) : /[\p{L}\p{M}\p{N}]/u.test(character);
  const lower = character === "ς" ? "σ" : character.toLowerCase();
  return getLetterTable()[code] = isLetter ? lower.charCodeAt(0) : NOT_LETTER;
}

/**
 * Splits an out-of-vocabulary word into its longest known subwords, which handles inflections,
 * compounds and missing spaces. Appends at least one id to `ids` and returns the new count.
 */
export function readUnknownWord(
  codes: Uint16Array,
  start: number,
  end: number,
  vocabulary: Vocabulary,
  ids: Uint16Array,
  count: number,
): number {
  const table = getLetterTable();
  const hashes = prefixHashes ??= new Int32Array(MAX_SUBWORD_LENGTH + 1);
  let digitCount = 0;
  for (let offset = start; offset < end; offset++) if (codes[offset] <= 57) digitCount++;
  const first = count;
  if (digitCount * 3 <= (end - start) * 2) {
    const unspaced = isUnspacedOrHangul(codes[start]);
    const minLength = unspaced ? 1 : end - start >= MIN_COMPOUND_LENGTH || digitCount ? 2 : 4;
    const maxLength = unspaced ? MAX_UNSPACED_SUBWORD_LENGTH : MAX_SUBWORD_LENGTH;
    for (let offset = start; end - offset >= minLength;) {
      let length = Math.min(maxLength, end - offset);
      for (let index = 0, hash = HASH_SEED; index < length; index++) {
        const code = table[codes[offset + index]];
        hashes[index + 1] = hash = extendHash(hash, code <= 57 ? LEET.charCodeAt(code - 48) : code);
      }
      let id = UNKNOWN;
      // Ids and hashes contain short words by chance, so a word with digits must match whole.
      const minMatchLength = digitCount ? end - start : minLength;
      while (length >= minMatchLength && (id = vocabulary.find(hashes[length])) === UNKNOWN) {
        length--;
      }
      if (id !== UNKNOWN) ids[count++] = id;
      else if (digitCount || minLength === 4) break;
      offset += id === UNKNOWN ? 1 : length;
    }
  }
  if (count === first) ids[count++] = digitCount ? NUMBER : UNKNOWN;
  return count;
}
