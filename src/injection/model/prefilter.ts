import { DIGIT_ZERO, PADDING } from "../tokens/vocabulary.ts";

export const PAIR_BITS = 15;
/** The quantization step of a prefilter weight. The digit 32 is zero. */
export const PREFILTER_STEP = 0.25;

/**
 * A linear model over words and bigrams. It is about 100 times cheaper than the network, which runs
 * only on the segments that pass it.
 */
export interface LinearPrefilter {
  words: Uint8Array;
  pairs: Uint8Array;
}

export function decodePrefilter(words: string, pairs: string): LinearPrefilter {
  const encoder = new TextEncoder();
  return { words: encoder.encode(words), pairs: encoder.encode(pairs) };
}

export function getPairSlot(first: number, second: number): number {
  return Math.imul(first << 16 | second, 0x9e3779b1) >>> (32 - PAIR_BITS);
}

export function getPrefilterScale(tokenCount: number): number {
  return 1 / Math.sqrt(tokenCount + 4);
}

export function computePrefilterLogit(
  { words, pairs }: LinearPrefilter,
  ids: Uint16Array,
  from: number,
  to: number,
): number {
  let sum = 0;
  for (let index = from, previous = PADDING; index < to; previous = ids[index++]) {
    sum += words[ids[index]] + pairs[getPairSlot(previous, ids[index])];
  }
  return (sum - 2 * (DIGIT_ZERO + 32) * (to - from)) * PREFILTER_STEP *
    getPrefilterScale(to - from);
}
