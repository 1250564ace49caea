/** Tables are stored as six-bit digits, one to a character, starting from this code. */
export const DIGIT_ZERO = 48;
export const BUCKET_BITS = 14;
export const HASH_SEED = 0x2f0b4a87;

/** Reserved token ids. The ids of `MARKS` follow, then those of words. */
export const UNKNOWN = 0;
export const PADDING = 1;
export const NUMBER = 2;
export const RULER = 3;
export const FIRST_MARK = 4;
/** Punctuation that is kept as a token, from the least informative to the most. */
export const MARKS = '/)(;,|`"=]}[{><.$:!?@';
export const FIRST_WORD: number = 25;

export function extendHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

/** Hashes a normalized `word` as the tokenizer does. */
export function hashWord(word: string): number {
  let hash = HASH_SEED;
  for (const letter of word.toLowerCase().replaceAll("ς", "σ")) {
    hash = extendHash(hash, letter.charCodeAt(0));
  }
  return hash;
}

/** A word's bucket in the high bits, above a fingerprint of 12 bits. */
export function getSlot(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> (20 - BUCKET_BITS);
}

/**
 * Maps a word's hash to its id. It stores no spellings, which halves its size but gives about one
 * unknown word in 1,000 the id of a known word.
 */
export class Vocabulary {
  readonly #starts = new Uint16Array((1 << BUCKET_BITS) + 1);
  readonly #digits: string;
  readonly #fingerprints: Uint16Array;
  /** For each decoded bucket, a bit mask of its fingerprints, which rejects most unknown words. */
  readonly #filters = new Int32Array(1 << BUCKET_BITS);

  /** Takes one digit for the size of each bucket, and two for each word. */
  constructor(bucketSizes: string, fingerprints: string) {
    const sizes = new TextEncoder().encode(bucketSizes), starts = this.#starts;
    const buckets = sizes.length, zero = DIGIT_ZERO;
    for (let bucket = 0, end = 0; bucket < buckets;) {
      end += sizes[bucket] - zero;
      starts[++bucket] = end;
    }
    this.#digits = fingerprints;
    this.#fingerprints = new Uint16Array(fingerprints.length / 2);
  }

  find(hash: number): number {
    const slot = getSlot(hash);
    const bucket = slot >> 12, fingerprint = slot & 0xfff;
    if (((this.#filters[bucket] || this.#decodeBucket(bucket)) >> fingerprint & 1) === 0) {
      return UNKNOWN;
    }
    const fingerprints = this.#fingerprints;
    for (let index = this.#starts[bucket], end = this.#starts[bucket + 1]; index < end; index++) {
      if (fingerprints[index] === fingerprint) return FIRST_WORD + index;
    }
    return UNKNOWN;
  }

  /** Decodes `bucket` on first use, which keeps the first scan fast. */
  #decodeBucket(bucket: number): number {
    let filter = 0;
    for (let index = this.#starts[bucket]; index < this.#starts[bucket + 1]; index++) {
      const high = this.#digits.charCodeAt(2 * index) - DIGIT_ZERO;
      const fingerprint = high << 6 | this.#digits.charCodeAt(2 * index + 1) - DIGIT_ZERO;
      this.#fingerprints[index] = fingerprint;
      filter |= 1 << fingerprint;
    }
    // An empty bucket needs a non-zero mask to count as decoded.
    return this.#filters[bucket] = filter || 1;
  }
}
