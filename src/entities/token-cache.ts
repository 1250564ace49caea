import { extractFeatures, FEATURE_COUNT } from "./features.ts";
import { FIXED_POINT_SCALE, type Model, WINDOW_SIZE } from "./model.ts";
import { MAX_TOKEN_LENGTH, type Token } from "./tokenizer.ts";

const SLOT_BITS = 15;
/** An entry holds the embedding rows, the prefilter scores, the length and the code units. */
export const SCORES_OFFSET: number = FEATURE_COUNT;
const LENGTH_OFFSET = SCORES_OFFSET + WINDOW_SIZE;
const UNITS_OFFSET = LENGTH_OFFSET + 1;
const ENTRY_SIZE = UNITS_OFFSET + MAX_TOKEN_LENGTH;

/**
 * Caches each distinct token's features and its prefilter score at each window position. An entry
 * is used only for an identical token, so the cache never changes a result.
 */
export class TokenCache {
  readonly entries: Int16Array = new Int16Array(ENTRY_SIZE << SLOT_BITS);
  readonly #rows = new Int32Array(FEATURE_COUNT);
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  /** Returns the offset of the entry of `token` in `entries`, which is valid until the next call. */
  findEntry(token: Token): number {
    const { entries } = this, { codeUnits, length } = token;
    let hash = 0;
    for (let index = 0; index < length; index++) {
      hash = Math.imul(hash ^ codeUnits[index], 0x9e3779b1) + length | 0;
    }
    const offset = (hash >>> 32 - SLOT_BITS) * ENTRY_SIZE;
    let difference = entries[offset + LENGTH_OFFSET] ^ length;
    for (let index = 0; index < length; index++) {
      difference |= entries[offset + UNITS_OFFSET + index] ^ codeUnits[index];
    }
    if (difference & 0xffff) this.#fillEntry(token, offset);
    return offset;
  }

  #fillEntry(token: Token, offset: number): void {
    const { entries } = this, model = this.#model, rows = this.#rows;
    extractFeatures(token, model.lexicon, rows);
    for (let position = 0; position < WINDOW_SIZE; position++) {
      let score = 0;
      for (let index = 0; index < FEATURE_COUNT; index++) {
        score += model.prefilterScores[rows[index] * WINDOW_SIZE + position];
      }
      entries[offset + SCORES_OFFSET + position] = score * FIXED_POINT_SCALE;
    }
    for (let index = 0; index < FEATURE_COUNT; index++) entries[offset + index] = rows[index];
    entries[offset + LENGTH_OFFSET] = token.length;
    for (let index = 0; index < token.length; index++) {
      entries[offset + UNITS_OFFSET + index] = token.codeUnits[index];
    }
  }
}
