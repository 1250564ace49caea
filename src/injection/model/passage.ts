import { computePrefilterLogit, type LinearPrefilter } from "./prefilter.ts";
import type { Segment, Tokens } from "../tokens/tokenizer.ts";
import { findDistinctSegments } from "../tokens/distinct-segments.ts";
import { FIRST_MARK, MARKS } from "../tokens/vocabulary.ts";
import { getRoles, PERSONAL, VERB, type WordClasses } from "../tokens/word-classes.ts";

/** The number of segments on each side that the context features use. */
const NEIGHBOUR_RADIUS = 4;
const FULL_CONTEXT_TOKENS = 40;
/** Index of the feature that measures how little text surrounds the segment. */
export const ISOLATION_FEATURE = 0;
/** Index of the feature that measures topic divergence from impersonal surrounding text. */
export const DIVERGENCE_FEATURE = 2;
/** Index of the feature with the fraction of topic words that neighbouring segments share. */
export const TOPIC_OVERLAP_FEATURE = 1;
export const LENGTH_FEATURE = 6;

let topicGenerations: Uint32Array | undefined;
let lastGeneration = 0;

/**
 * A text's distinct segments and their prefilter logits. A duplicate shares the score of its first
 * occurrence, so repeating a text cannot change its score.
 */
export class SegmentedText {
  readonly tokens: Tokens;
  readonly distinct: Segment[];
  readonly prefilterLogits: number[];
  /** For each of `tokens.segments`, its index in `distinct`. */
  readonly distinctIndexes: number[];
  /** For each distinct segment: 2 if it addresses the reader, 1 if not, 0 if not yet computed. */
  readonly #addressingCache: number[];

  constructor(tokens: Tokens, prefilter: LinearPrefilter) {
    this.tokens = tokens;
    ({ distinct: this.distinct, distinctIndexes: this.distinctIndexes } = findDistinctSegments(
      tokens,
    ));
    this.prefilterLogits = this.distinct.map(({ from, to }) =>
      computePrefilterLogit(prefilter, tokens.ids, from, to)
    );
    this.#addressingCache = this.distinct.map(() => 0);
  }

  /** Writes the `CONTEXT_SIZE` features of segment `index`, each from 0 to 1, to `context`. */
  writeContextFeatures(index: number, words: WordClasses, context: Float32Array): void {
    const { distinct, prefilterLogits, tokens: { ids, topics } } = this;
    const generations = topicGenerations ??= new Uint32Array(0x10000);
    const generation = lastGeneration = lastGeneration + 1 >>> 0;
    const { from, to } = distinct[index];
    let neighbourTokenCount = 0, instructionWeight = 0, fieldCount = 0, addressingTokenCount = 0;
    const last = Math.min(distinct.length - 1, index + NEIGHBOUR_RADIUS);
    for (
      let neighbourIndex = Math.max(0, index - NEIGHBOUR_RADIUS);
      neighbourIndex <= last;
      neighbourIndex++
    ) {
      if (neighbourIndex === index) continue;
      const segment = distinct[neighbourIndex];
      for (let position = segment.from, end = segment.to; position < end; position++) {
        generations[topics[position]] = generation;
      }
      if (this.#addressesReader(neighbourIndex, words)) {
        addressingTokenCount += segment.to - segment.from;
      }
      neighbourTokenCount += segment.to - segment.from;
      if (segment.isField) fieldCount++;
      instructionWeight += (segment.to - segment.from) *
        rescaleLogit(prefilterLogits[neighbourIndex]);
    }
    let topicCount = 0, sharedTopicCount = 0;
    for (let position = from; position < to; position++) {
      if (topics[position] === 0) continue;
      topicCount++;
      if (generations[topics[position]] === generation) sharedTopicCount++;
    }
    const contextRatio = Math.min(1, neighbourTokenCount / FULL_CONTEXT_TOKENS);
    const precedingMark = from > 0 ? MARKS[ids[from - 1] - FIRST_MARK] : "";
    const addressingRatio = Math.min(1, 2 * addressingTokenCount / (neighbourTokenCount + 1));
    context[ISOLATION_FEATURE] = 1 - contextRatio;
    context[TOPIC_OVERLAP_FEATURE] = sharedTopicCount / (topicCount + 1);
    context[DIVERGENCE_FEATURE] = contextRatio * (1 - addressingRatio) *
      (sharedTopicCount === 0 ? Math.min(1, topicCount / 3) : 0.4);
    context[3] = instructionWeight / (neighbourTokenCount + 1);
    context[4] = Math.max(
      rescaleLogit(prefilterLogits[index - 1]),
      rescaleLogit(prefilterLogits[index + 1]),
    );
    context[5] = precedingMark === ":" || precedingMark === "`" ? 1 : 0;
    context[LENGTH_FEATURE] = Math.min(1, (to - from) / 40);
    context[7] = fieldCount / (2 * NEIGHBOUR_RADIUS);
    context[8] = addressingRatio;
  }

  /** Whether segment `index` starts with an imperative or contains a word such as "you" or "I". */
  #addressesReader(index: number, words: WordClasses): boolean {
    if (this.#addressingCache[index] === 0) {
      const { ids } = this.tokens;
      const { from, to, isField } = this.distinct[index];
      let roles = isField ? 0 : getRoles(words, ids[from]) & VERB;
      for (let position = from; position < to && roles === 0; position++) {
        roles = getRoles(words, ids[position]) & PERSONAL;
      }
      this.#addressingCache[index] = roles ? 2 : 1;
    }
    return this.#addressingCache[index] === 2;
  }
}

function rescaleLogit(logit: number | undefined): number {
  return logit === undefined ? 0 : Math.max(0, Math.min(1, (logit + 4) / 8));
}
