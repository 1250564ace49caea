import { compareQuantities, WEEKDAY_KEYS } from "../quantities/quantities.ts";
import { getUnitlessKey, type SourceIndex } from "../sources/sources.ts";
import { stemWord } from "../language/stem.ts";
import type { Sentence, Token } from "../language/sentence.ts";
import type { Term, Vocabulary } from "../language/vocabulary.ts";

/** The number of top-scoring segments that are aligned token by token. */
const CANDIDATE_COUNT = 6;
/** The maximum number of extra segments retrieved for terms that the top segments do not cover. */
const MAX_EXTRA_CANDIDATES = 3;
/** The number of tokens on each side that `computeSimilarity` compares. */
const NEIGHBOUR_RADIUS = 6;
/** The maximum number of positions recorded per token and segment, which bounds the cost. */
const MAX_REPEATS = 6;
const MAX_INITIALS = 5;
const MAX_TOKENS = 120;

/** A segment that may be evidence, with the positions of the claim's tokens in it. */
export interface Candidate extends Sentence {
  readonly id: number;
  /** For each token of the claim, the positions of the same word or value, or of a synonym. */
  readonly positions: (number[] | undefined)[];
  /** The fraction of the claim's total weight that the segment matches. */
  coverage: number;
}

/** The token of a candidate that a claim token is aligned to. */
export interface Link {
  readonly candidate: Candidate;
  readonly position: number;
  /** The similarity of the two tokens' neighbourhoods, from 0 to 1. */
  readonly similarity: number;
}

/** The alignment of a claim with the context. */
export interface Alignment {
  readonly tokens: readonly Token[];
  /** The information weight of each token. */
  readonly weights: readonly number[];
  /** Sorted by descending `coverage`. */
  readonly candidates: readonly Candidate[];
  /** For each token, its best match among the candidates. */
  readonly links: readonly (Link | undefined)[];
  /** For each token: 1 if the context contains it, 0.5 if it contains a synonym, otherwise 0. */
  readonly matchLevels: readonly number[];
}

/**
 * Splits `tokens` into equal parts of at most `MAX_TOKENS`, so that alignment cost stays linear.
 */
export function splitLongClaim(tokens: Token[]): Token[][] {
  if (tokens.length <= MAX_TOKENS) return [tokens];
  const count = Math.ceil(tokens.length / MAX_TOKENS);
  const getBoundary = (part: number) => Math.round(tokens.length * part / count);
  return Array.from(
    { length: count },
    (_, part) => tokens.slice(getBoundary(part), getBoundary(part + 1)),
  );
}

/** Retrieves candidate segments from `sources` and links each of `tokens` to its best match. */
export function alignClaim(tokens: readonly Token[], sources: SourceIndex): Alignment {
  const weights = tokens.map(({ term, quantity }) =>
    quantity?.isOptional ? 0.3 : term.entry.weight
  );
  const claimIndexesByTerm = new Map<Term, number[]>();
  const query = new Map<Term, number>();
  const matchLevels = tokens.map((token, index) => {
    let best = 0;
    const addQueryTerm = (term: Term | undefined, strength: number) => {
      if (!term?.segments.length) return;
      best = Math.max(best, strength);
      query.set(term, Math.max(query.get(term) ?? 0, weights[index] * strength));
      const indexes = claimIndexesByTerm.get(term);
      if (!indexes) claimIndexesByTerm.set(term, [index]);
      else if (indexes[indexes.length - 1] !== index) indexes.push(index);
    };
    addQueryTerm(token.term, 1);
    if (token.quantity?.unit?.dimension === "weekday") {
      addQueryTerm(sources.vocabulary.findValue(WEEKDAY_KEYS + 1), 0.5);
    }
    const unitlessKey = getUnitlessKey(token);
    if (unitlessKey !== undefined) addQueryTerm(sources.vocabulary.findValue(unitlessKey), 1);
    for (const entry of token.term.entry.similar) {
      addQueryTerm(sources.vocabulary.find(entry.key, entry), 0.5);
    }
    if (best < 1 && !token.quantity) {
      for (const term of findVariantTerms(tokens, index, sources.vocabulary)) {
        addQueryTerm(term, 0.5);
      }
    }
    return best;
  });

  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const quantityIndexes: number[] = [];
  const covered = new Uint8Array(tokens.length);
  const acronyms = new Map<string, number[]>();
  for (let index = 0; index < tokens.length; index++) {
    const { name, term, quantity } = tokens[index];
    if (quantity) quantityIndexes.push(index);
    if (name && !matchLevels[index] && term.key.length <= MAX_INITIALS) {
      acronyms.set(term.key, [index]);
    }
  }
  const createCandidate = (id: number): Candidate => {
    const { text, tokens: sourceTokens, translation } = sources.getSentence(id);
    const candidate: Candidate = {
      id,
      text,
      translation,
      tokens: sourceTokens,
      positions: new Array(tokens.length),
      coverage: 0,
    };
    for (let position = 0; position < sourceTokens.length; position++) {
      const { quantity, term, name } = sourceTokens[position];
      const acronymIndexes = name && acronyms.size
        ? acronyms.get(getAcronymAt(sourceTokens, position))
        : undefined;
      if (acronymIndexes) matchLevels[acronymIndexes[0]] = 0.5;
      const indexes = quantity ? quantityIndexes : claimIndexesByTerm.get(term) ?? acronymIndexes;
      if (!indexes) continue;
      for (const index of indexes) {
        const claimQuantity = tokens[index].quantity;
        const agreement = claimQuantity
          ? quantity && compareQuantities(claimQuantity, quantity)
          : "same";
        if (agreement !== "same" && agreement !== "close") continue;
        const positions = candidate.positions[index];
        if (positions) {
          if (positions.length < MAX_REPEATS) positions.push(position);
          continue;
        }
        candidate.positions[index] = [position];
        candidate.coverage += weights[index] / total *
          (claimQuantity || term === tokens[index].term ? 1 : 0.8);
        if (claimQuantity || term === tokens[index].term) covered[index] = 1;
      }
    }
    return candidate;
  };

  const candidates = sources.search(query, CANDIDATE_COUNT).map(createCandidate);
  for (let round = 0; round < MAX_EXTRA_CANDIDATES; round++) {
    const uncoveredTerms = new Map<Term, number>();
    for (let index = 0; index < tokens.length; index++) {
      const { term } = tokens[index];
      if (!covered[index] && term.segments.length) uncoveredTerms.set(term, weights[index]);
    }
    const [id] = uncoveredTerms.size ? sources.search(uncoveredTerms, 1) : [];
    if (id === undefined || candidates.some((candidate) => candidate.id === id)) break;
    candidates.push(createCandidate(id));
  }
  candidates.sort((a, b) => b.coverage - a.coverage);

  const links: (Link | undefined)[] = [];
  const alignment = { tokens, weights, candidates, links, matchLevels };
  for (let index = 0; index < tokens.length; index++) {
    let best: Link | undefined;
    let bestRank = -1;
    for (const candidate of candidates) {
      const positions = candidate.positions[index];
      if (!positions) continue;
      for (const position of positions) {
        const similarity = computeSimilarity(alignment, index, candidate, position);
        const { term, negation } = candidate.tokens[position];
        const rank = similarity + candidate.coverage / 8 +
          (term === tokens[index].term ? 0.15 : 0) +
          (!negation === !tokens[index].negation ? 0.1 : 0);
        if (rank <= bestRank) continue;
        best = { candidate, position, similarity };
        bestRank = rank;
      }
    }
    links.push(best);
    // An equal number with another dimension ("30 days" and "30 miles") is not a match.
    if (tokens[index].quantity) {
      matchLevels[index] = best
        ? 1
        : tokens[index].term.segments.length > CANDIDATE_COUNT
        ? 0.5
        : 0;
    }
  }
  return alignment;
}

/** Finds variants of token `index`: derived words, its acronym, and joined or split compounds. */
function findVariantTerms(
  tokens: readonly Token[],
  index: number,
  vocabulary: Vocabulary,
): (Term | undefined)[] {
  const { key, entry } = tokens[index].term;
  const terms: (Term | undefined)[] = vocabulary.findDerivedTerms(key);
  for (let position = Math.max(0, index - 1); position <= index; position++) {
    const first = tokens[position], second = tokens[position + 1];
    if (second?.start !== first.end + 1 || first.quantity || second.quantity) continue;
    terms.push(
      vocabulary.find(first.term.key + second.term.key),
      vocabulary.find(`${first.term.key}e${second.term.key}`),
    );
  }
  if (tokens[index].name) terms.push(vocabulary.find(getAcronymAt(tokens, index)));
  for (
    let splitOffset = 3;
    entry.weight > 0.8 && key.length < 16 && splitOffset < key.length - 2;
    splitOffset++
  ) {
    const second = vocabulary.find(key.slice(splitOffset));
    const first = second && vocabulary.find(stemWord(key.slice(0, splitOffset)));
    if (first?.segments.slice(0, 50).some((id) => second!.segments.lastIndexOf(id, 50) >= 0)) {
      terms.push(second);
    }
  }
  return terms;
}

/** Returns "eu" for either word of "European Union", and "" for a one-word name. */
function getAcronymAt(tokens: readonly Token[], index: number): string {
  const continuesName = (position: number) =>
    tokens[position]?.name && tokens[position + 1]?.name &&
    tokens[position].end + 1 === tokens[position + 1].start;
  let first = index, last = index;
  while (last - first < MAX_INITIALS && continuesName(first - 1)) first--;
  while (last - first < MAX_INITIALS && continuesName(last)) last++;
  if (last === first) return "";
  return stemWord(tokens.slice(first, last + 1).map(({ term }) => term.key[0]).join(""));
}

/**
 * Returns the weighted fraction of the neighbours of claim token `index` that also occur near
 * `position` in `candidate`. Close neighbours in the same clause have the highest weight.
 */
export function computeSimilarity(
  { tokens, weights }: Alignment,
  index: number,
  candidate: Candidate,
  position: number,
): number {
  const { clause } = tokens[index];
  const sourceClause = candidate.tokens[position].clause;
  let sum = 0, total = 0;
  const last = Math.min(tokens.length - 1, index + NEIGHBOUR_RADIUS);
  for (
    let neighbourIndex = Math.max(0, index - NEIGHBOUR_RADIUS);
    neighbourIndex <= last;
    neighbourIndex++
  ) {
    if (neighbourIndex === index) continue;
    const distance = Math.abs(neighbourIndex - index);
    const isSameClause = tokens[neighbourIndex].clause === clause;
    const weight = (weights[neighbourIndex] + 0.3) / (1 + distance / 2) * (isSameClause ? 1 : 0.5);
    total += weight;
    const positions = candidate.positions[neighbourIndex];
    if (!positions) continue;
    let best = 0;
    for (const neighbourPosition of positions) {
      if (neighbourPosition === position) continue;
      const extraDistance = Math.max(0, Math.abs(neighbourPosition - position) - distance);
      let closeness = neighbourPosition - position === neighbourIndex - index
        ? 1
        : Math.max(0.55, 0.9 - 0.05 * extraDistance);
      if (isSameClause && candidate.tokens[neighbourPosition].clause !== sourceClause) {
        closeness *= 0.7;
      }
      if (closeness > best) best = closeness;
    }
    sum += weight * best;
  }
  return total ? sum / total : 0;
}

/** Returns the source token that a link refers to. */
export function getLinkedToken({ candidate, position }: Link): Token {
  return candidate.tokens[position];
}

/**
 * Counts the sides (0 to 2) on which both tokens have the same neighbour. If one side matches, a
 * clause boundary on the other side counts too.
 */
export function countMatchingNeighbours(
  { tokens }: Alignment,
  index: number,
  { positions, tokens: sourceTokens }: Candidate,
  position: number,
): number {
  const left = !!positions[index - 1]?.includes(position - 1);
  const right = !!positions[index + 1]?.includes(position + 1);
  if (left === right) return left ? 2 : 0;
  const direction = left ? 1 : -1;
  const isClauseBoundary = tokens[index + direction]?.clause !== tokens[index].clause &&
    sourceTokens[position + direction]?.clause !== sourceTokens[position].clause;
  return isClauseBoundary ? 2 : 1;
}
