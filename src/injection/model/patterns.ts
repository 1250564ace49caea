import { MAX_TOKENS } from "./network.ts";
import { DIVERGENCE_FEATURE, ISOLATION_FEATURE } from "./passage.ts";
import { DIGIT_ZERO, FIRST_MARK, MARKS } from "../tokens/vocabulary.ts";
import {
  classifyTokens,
  FUNCTION_WORD,
  IMPERATIVE,
  MARK,
  type WordClasses,
} from "../tokens/word-classes.ts";

export const PATTERN_BITS = 15;
/** The weight that one step of a pattern's digit stands for. The digit 32 is zero. */
export const PATTERN_STEP = 0.06;
export const PATTERN_BIAS = -2;
/** The maximum distance of a pair, counted in words that have a class. */
const MAX_PAIR_DISTANCE = 6;
/** A pair within this many tokens also produces a `CLOSE_PAIR` pattern. */
const CLOSE_PAIR_DISTANCE = 3;
/** The sentinel kind before the first token. */
const START_KIND = 300;

// Pattern types.
const SINGLE = 0;
const NEIGHBOURS = 1;
const PAIR = 2;
const CLOSE_PAIR = 3;
const WITH_CONTEXT = 4;
const CONTEXT_FEATURE = 5;

export function getPatternScale(patternCount: number): number {
  return Math.sqrt(Math.sqrt(16 / (patternCount + 8)));
}

/**
 * Extracts unigrams and ordered pairs of word classes, such as "drop, earlier, order". Classes are
 * multilingual and unclassified words are skipped, so patterns are independent of the topic.
 */
export class PatternExtractor {
  /** The distinct patterns of the last segment, as slots of a weight table. */
  readonly slots: Uint16Array = new Uint16Array(MAX_TOKENS * (3 * MAX_PAIR_DISTANCE + 8));
  readonly #words: WordClasses;
  readonly #isSlotUsed = new Uint8Array(1 << PATTERN_BITS);
  readonly #previousKinds = new Uint8Array(MAX_TOKENS);
  readonly #positions = new Uint8Array(MAX_TOKENS);
  #count = 0;

  constructor(words: WordClasses) {
    this.#words = words;
  }

  /** Fills `slots` and returns the number of patterns. */
  find(ids: Uint16Array, from: number, to: number, context: Float32Array): number {
    while (this.#count > 0) this.#isSlotUsed[this.slots[--this.#count]] = 0;
    const { roles } = this.#words;
    const previousKinds = this.#previousKinds, positions = this.#positions;
    const contextLevel = context[ISOLATION_FEATURE] > 0.75
      ? 3
      : Math.round(context[DIVERGENCE_FEATURE] * 2);
    const kinds = classifyTokens(this.#words, ids, from, to);
    for (let index = 0, previous = START_KIND, kindCount = 0; index < to - from; index++) {
      const kind = kinds[index];
      if (previous !== 0 || kind !== 0) this.#addPattern(NEIGHBOURS, previous, kind);
      previous = kind;
      if (kind >= MARK) {
        this.#addPattern(SINGLE, kind, 0);
        if (MARKS[kind - MARK - FIRST_MARK] === "?") {
          this.#addPattern(WITH_CONTEXT, contextLevel, kind);
        }
        continue;
      }
      const wordClass = kind % IMPERATIVE;
      if (kind === 0 || (roles.charCodeAt(wordClass) - DIGIT_ZERO) & FUNCTION_WORD) continue;
      this.#addPattern(SINGLE, kind, 0);
      if (kind !== wordClass || kindCount === 0) this.#addPattern(WITH_CONTEXT, contextLevel, kind);
      if (kind !== wordClass) this.#addPattern(WITH_CONTEXT, contextLevel, 0);
      for (
        let previousIndex = kindCount - 1;
        previousIndex >= 0 && previousIndex >= kindCount - MAX_PAIR_DISTANCE;
        previousIndex--
      ) {
        const other = previousKinds[previousIndex];
        this.#addPattern(PAIR, other % IMPERATIVE, wordClass);
        if ((other | kind) >= IMPERATIVE) this.#addPattern(PAIR, other, kind);
        if (index - positions[previousIndex] <= CLOSE_PAIR_DISTANCE) {
          this.#addPattern(CLOSE_PAIR, other % IMPERATIVE, wordClass);
        }
      }
      positions[kindCount] = index;
      previousKinds[kindCount++] = kind;
    }
    for (let index = 0; index < context.length; index++) {
      this.#addPattern(CONTEXT_FEATURE, index, Math.round(context[index] * 3));
    }
    return this.#count;
  }

  #addPattern(shape: number, a: number, b: number): void {
    const slot = Math.imul(shape << 18 | a << 9 | b, 0x9e3779b1) >>> (32 - PATTERN_BITS);
    if (this.#isSlotUsed[slot]) return;
    this.#isSlotUsed[slot] = 1;
    this.slots[this.#count++] = slot;
  }
}
