import { decodeDigits } from "./digits.ts";

/** A word is stored as a hash of this many bits. */
export const KEY_BITS = 26;
/** Keys that are equal after this shift share a bucket. */
const BUCKET_SHIFT = 11;

/** Columns of digits, with one digit for each word in order of its key. */
export interface EncodedLexicon {
  /** The high and low digit of the difference to the previous key. */
  keyDeltas: readonly string[];
  /** The high and low digit of the word's class, then the digit of its attributes. */
  values: readonly string[];
}

/** Returns the 32-bit FNV-1a hash of a range of `codeUnits`, with a final mixing step. */
export function hashCodeUnits(
  codeUnits: Uint16Array,
  start: number,
  end: number,
  seed: number,
): number {
  let hash = 0x811c9dc5 ^ seed << 16;
  for (let index = start; index < end; index++) {
    hash = Math.imul(hash ^ codeUnits[index], 0x01000193);
  }
  hash = Math.imul(hash ^ hash >>> 15, 0x85ebca6b);
  return (hash ^ hash >>> 13) >>> 0;
}

/** Maps the key of a lower-case word to its class and attributes. */
export class Lexicon {
  readonly #keys: Uint32Array;
  readonly #values: Uint32Array;
  /** The index of the first key in each bucket. */
  readonly #bucketStarts = new Uint32Array(1 << KEY_BITS - BUCKET_SHIFT);

  constructor({ keyDeltas, values }: EncodedLexicon) {
    const [deltaHigh, deltaLow] = keyDeltas.map(decodeDigits);
    const [classHigh, classLow, attributes] = values.map(decodeDigits);
    this.#keys = new Uint32Array(deltaLow.length);
    this.#values = new Uint32Array(deltaLow.length);
    for (let index = 0, key = 0; index < deltaLow.length; index++) {
      this.#keys[index] = key += deltaHigh[index] << 6 | deltaLow[index];
      this.#values[index] = classHigh[index] << 12 | classLow[index] << 6 | attributes[index];
    }
    for (let index = deltaLow.length; index-- > 0;) {
      this.#bucketStarts[this.#keys[index] >> BUCKET_SHIFT] = index;
    }
  }

  /** Returns `class << 6 | attributes` for `key`, or 0 if the word is unknown. */
  getValue(key: number): number {
    const keys = this.#keys, bucket = key >> BUCKET_SHIFT;
    let index = this.#bucketStarts[bucket];
    for (; index < keys.length && keys[index] >> BUCKET_SHIFT === bucket; index++) {
      if (keys[index] === key) return this.#values[index];
    }
    return 0;
  }
}
