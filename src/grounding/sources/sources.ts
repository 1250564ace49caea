import { type Segment, splitSegments } from "./segments.ts";
import type { Sentence, Token } from "../language/sentence.ts";
import { detectLocale } from "../locales/detect.ts";
import type { Locale } from "../locales/types.ts";
import { tokenizeSentence } from "../language/tokenizer.ts";
import { type Term, Vocabulary } from "../language/vocabulary.ts";

/** Tokens use about 20 times the memory of their text, so only this many segments cache them. */
const MAX_CACHED_SENTENCES = 4000;
/** The maximum number of postings that one search reads. The rarest terms are read first. */
const SEARCH_BUDGET = 100_000;
/** The start of a sentence whose subject is named in the preceding one. */
const LEADING_PRONOUN = /^(?:it|its|he|his|she|her|they|their|this|these)\b/i;

/** An inverted index of the context. */
export class SourceIndex {
  readonly passages: readonly string[];
  /** In characters. */
  readonly length: number;
  readonly vocabulary: Vocabulary;
  readonly segments: Segment[] = [];
  /** For each segment, the index of its passage. */
  readonly passageIndexes: number[] = [];
  /** Terms that name a null field of a JSON record. */
  readonly nullFieldTerms: Set<Term> = new Set();
  /** The locale of the first passage that has one. A claim has it unless its words show another. */
  readonly locale: Locale | undefined;
  /** For each segment, its locale. */
  readonly #locales: (Locale | undefined)[] = [];
  /** For each segment, the id of the Markdown heading above it, or -1. */
  readonly #headingIds: number[] = [];
  readonly #sentences: Sentence[] = [];
  readonly #scores: Float32Array;

  constructor(passages: readonly string[]) {
    this.passages = [...passages];
    this.length = passages.reduce((sum, { length }) => sum + length, 0);
    this.vocabulary = new Vocabulary(this.length);
    for (const [passage, text] of passages.entries()) {
      const segments = splitSegments(text);
      const locale = detectLocale(text, undefined, segments.at(-1)?.kind === "record");
      this.locale ??= locale;
      let headingId = -1;
      for (const segment of segments) {
        const isHeading = segment.text[0] === "#";
        this.#headingIds.push(isHeading ? -1 : headingId);
        if (isHeading) headingId = this.segments.length;
        this.#locales.push(locale && detectLocale(segment.text, locale));
        this.#addSegment(segment, passage);
      }
    }
    this.#scores = new Float32Array(this.segments.length);
  }

  #addSegment(segment: Segment, passage: number): void {
    const id = this.segments.push(segment) - 1;
    this.passageIndexes.push(passage);
    const sentence = tokenizeSentence(segment.text, this.vocabulary, this.#locales[id]);
    if (id < MAX_CACHED_SENTENCES) this.#sentences.push(sentence);
    for (const token of sentence.tokens) {
      addPosting(token.term, id);
      const unitlessKey = getUnitlessKey(token);
      if (unitlessKey !== undefined) addPosting(this.vocabulary.internValue(unitlessKey), id);
    }
    if (!segment.nullFields) return;
    for (const { term } of tokenizeSentence(segment.nullFields, this.vocabulary).tokens) {
      this.nullFieldTerms.add(term);
    }
  }

  getSentence(id: number): Sentence {
    return this.#sentences[id] ??
      tokenizeSentence(this.segments[id].text, this.vocabulary, this.#locales[id]);
  }

  /** Returns the terms of the heading above segment `id`, and of the antecedent of its pronoun. */
  getSubjectTerms(id: number): Set<Term> {
    const tokens = this.#headingIds[id] < 0
      ? []
      : [...this.getSentence(this.#headingIds[id]).tokens];
    if (
      this.passageIndexes[id - 1] === this.passageIndexes[id] &&
      LEADING_PRONOUN.test(this.getSentence(id).text)
    ) {
      tokens.push(...this.getSentence(id - 1).tokens.slice(0, 3));
    }
    return new Set(tokens.map(({ term }) => term));
  }

  /** The `count` segments with the greatest sum of the weights of their terms, best first. */
  search(query: ReadonlyMap<Term, number>, count: number): number[] {
    const scores = this.#scores;
    const scoredIds: number[] = [];
    let budget = SEARCH_BUDGET, entries = 0;
    const terms = [...query.keys()];
    for (const { segments } of terms) entries += segments.length;
    if (entries > budget) terms.sort((a, b) => a.segments.length - b.segments.length);
    for (const term of terms) {
      const { segments } = term;
      // Down-weight terms that are frequent in this context.
      const weight = query.get(term)! * (0.5 + 1 / (1 + segments.length));
      for (let index = 0; index < segments.length && budget > 0; index++, budget--) {
        if (scores[segments[index]] === 0) scoredIds.push(segments[index]);
        scores[segments[index]] += weight;
      }
    }
    const best: number[] = [];
    for (const id of scoredIds) {
      let rank = best.length;
      for (; rank > 0 && scores[best[rank - 1]] < scores[id]; rank--) {
        if (rank < count) best[rank] = best[rank - 1];
      }
      if (rank < count) best[rank] = id;
    }
    for (const id of scoredIds) scores[id] = 0;
    return best;
  }
}

/** Returns the key of a quantity's number without its unit, so that "30" matches "30 days". */
export function getUnitlessKey({ quantity }: Token): number | undefined {
  if (!quantity?.unit || quantity.unit.factor === 1) return undefined;
  return quantity.value;
}

function addPosting(term: Term, id: number): void {
  const { segments } = term;
  // Most terms occur once, and a first `push` would allocate capacity for 17 elements.
  if (segments.length === 0) term.segments = [id];
  else if (segments[segments.length - 1] !== id) segments.push(id);
}

/**
 * A shorter context is cached only on its second use. V8 promotes `WeakMap` values to the old
 * generation, which for a single-use context costs more than indexing it again.
 */
const MIN_EAGER_CACHE_LENGTH = 50_000;

let indexCache: WeakMap<readonly string[], SourceIndex | undefined> | undefined;

/** Indexes a context, or returns the index of the same array if its passages have not changed. */
export function getSourceIndex(context: readonly string[]): SourceIndex {
  indexCache ??= new WeakMap();
  const cached = indexCache.get(context);
  const isUnchanged = cached?.passages.length === context.length &&
    cached.passages.every((passage, index) => passage === context[index]);
  if (isUnchanged) return cached;
  const sources = new SourceIndex(context);
  const shouldCache = sources.length >= MIN_EAGER_CACHE_LENGTH || indexCache.has(context);
  indexCache.set(context, shouldCache ? sources : undefined);
  return sources;
}
