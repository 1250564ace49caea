// Compares the polarity of each clause of a short claim with that of its closest source clause.
import type { Alignment, Candidate } from "./alignment.ts";
import type { Conflict } from "./conflicts.ts";
import type { SourceIndex } from "../sources/sources.ts";
import type { Sentence, Token } from "../language/sentence.ts";

/** The minimum share of a claim's clause that the source clause must contain. */
const MIN_COVERAGE = 0.65;
/** A record omits the nouns that a sentence would need, so it contains less of a claim. */
const MIN_RECORD_COVERAGE = 0.5;
/** A condition or an exception, under which either polarity can be true. */
const CONDITION = /\b(?:unless|if|until|only|otherwise|than|once|when)\b/i;

/** The tokens of a candidate between two contrast boundaries, or a whole record. */
interface SourceClause {
  candidate: Candidate;
  /** Token positions in `candidate`. */
  positions: number[];
  coverage: number;
  isNegative: boolean;
}

/** Finds a negation, an antonym or a price that reverses a clause of the claim. */
export function findPolarityConflict(
  claim: Sentence,
  alignment: Alignment,
  sources: SourceIndex,
): Conflict | undefined {
  const { tokens } = alignment;
  for (
    const indexes of Map.groupBy(tokens.keys(), (index) => tokens[index].contrastIndex).values()
  ) {
    const clauses = findSourceClauses(alignment, indexes, sources);
    const best = clauses.reduce((a, b) => b.coverage > a.coverage ? b : a, clauses[0]);
    if (!best || best.candidate.text.endsWith("?")) continue;
    const rivals = clauses.filter(({ coverage }) => coverage > best.coverage - 0.1);
    const isNegative = hasNegativePolarity(indexes.map((index) => tokens[index]));
    if (rivals.every((clause) => clause.isNegative !== isNegative)) {
      const conflict = !CONDITION.test(claim.text) &&
        findNegation(alignment, indexes, best, isNegative, sources);
      if (conflict) return conflict;
    } else if (best.isNegative === isNegative) {
      const conflict = findAntonym(alignment, indexes, best, rivals);
      if (conflict) return conflict;
    }
  }
  return undefined;
}

function hasNegativePolarity(tokens: readonly Token[]): boolean {
  return tokens.some(({ negation }) => negation) !==
    tokens.some(({ term }) => term.entry.prohibitive);
}

/** Returns the weight with which claim token `index` identifies a statement. */
function getTopicWeight({ tokens, weights }: Alignment, index: number): number {
  const { conversational, permissive, prohibitive } = tokens[index].term.entry;
  return conversational || permissive || prohibitive ? 0.1 : weights[index] + 0.3;
}

function findSourceClauses(
  alignment: Alignment,
  indexes: number[],
  sources: SourceIndex,
): SourceClause[] {
  const sumWeights = (subset: number[]) =>
    subset.reduce((sum, index) => sum + getTopicWeight(alignment, index), 0);
  return alignment.candidates.flatMap((candidate) => {
    const isRecord = sources.segments[candidate.id].kind === "record";
    const { tokens } = candidate, subjectTerms = sources.getSubjectTerms(candidate.id);
    const groups = Map.groupBy(
      tokens.keys(),
      (position) => isRecord ? 0 : tokens[position].contrastIndex,
    );
    return Array.from(groups.values(), (positions) => {
      const matched = positions.filter((position) =>
        indexes.some((index) => candidate.positions[index]?.includes(position))
      );
      const covered = indexes.filter((index) =>
        candidate.positions[index]?.some((position) => positions.includes(position)) ||
        (matched.length > 0 && subjectTerms.has(alignment.tokens[index].term))
      );
      // A negation counts if it governs a matched token, or a verb such as "allowed" in its clause.
      const relevant = positions.filter((position) => {
        const { term: { entry }, clause } = tokens[position];
        if (isRecord && tokens[position].negation) {
          // The last word of a field identifies it: "seating" in "no outdoor seating".
          if (tokens[position + 1]?.negation === 2) return false;
        } else if (tokens[position].negation === 2) {
          // "Customers without a receipt get a voucher" does not negate "voucher".
          const head = tokens.findLastIndex(({ negation }, other) =>
            negation === 1 && other < position
          );
          const { permissive, conversational } = tokens[head]?.term.entry ?? {};
          if (!matched.includes(head) && !permissive && !conversational) return false;
        }
        return matched.includes(position) || ((entry.permissive || entry.prohibitive) &&
          matched.some((other) => tokens[other].clause === clause));
      });
      return {
        candidate,
        positions,
        coverage: sumWeights(covered) / sumWeights(indexes),
        isNegative: hasNegativePolarity(relevant.map((position) => tokens[position])),
      };
    });
  });
}

function findNegation(
  alignment: Alignment,
  indexes: number[],
  { candidate, positions, coverage }: SourceClause,
  isClaimNegative: boolean,
  { segments }: SourceIndex,
): Conflict | undefined {
  const isMatched = (position: number) =>
    indexes.some((index) => candidate.positions[index]?.includes(position));
  const matched = positions.filter(isMatched);
  const isRecord = segments[candidate.id].kind === "record";
  if (
    coverage < (isRecord && !isClaimNegative ? MIN_RECORD_COVERAGE : MIN_COVERAGE) ||
    matched.length === 0 || CONDITION.test(candidate.text)
  ) {
    return undefined;
  }
  if (isClaimNegative) {
    // "Does not ship to Canada" is compatible with "ships to Mexico".
    const hasNewTopic = indexes.some((index) =>
      !candidate.positions[index] && getTopicWeight(alignment, index) > 0.1
    );
    const hasOtherNegation = positions.some((position) => {
      const { negation, term: { key, entry } } = candidate.tokens[position];
      return (negation && (!isRecord || entry.permissive)) || key === "fre" ||
        indexes.some((index) => alignment.tokens[index].term.entry.opposite.includes(entry));
    });
    // "You do not pay for water" is compatible with a sentence about who does.
    const headIndex = indexes.find((index) => alignment.tokens[index].negation === 1);
    const head = headIndex === undefined ? undefined : alignment.tokens[headIndex].term;
    const isHeadSourced = !head || candidate.positions[headIndex!] ||
      (head.entry.permissive && !isRecord);
    const isSourceCovered = isRecord || matched.length >= positions.length / 2;
    if (hasNewTopic || hasOtherNegation || !isHeadSourced || !isSourceCovered) return undefined;
  } else if (!isRecord) {
    // "Not refundable after departure" is compatible with "refundable".
    const clauses = matched.map((position) => candidate.tokens[position].clause);
    const topics = positions.filter((position) => {
      const { clause, term: { entry } } = candidate.tokens[position];
      return clauses.includes(clause) && !entry.permissive && !entry.prohibitive &&
        !entry.conversational;
    });
    if (topics.filter(isMatched).length < topics.length * 0.4) return undefined;
  }
  // In a record, only a field that the claim names in full is a statement of its own.
  if (
    isRecord && !isClaimNegative &&
    !matched.some((position) =>
      candidate.tokens[position].negation && candidate.tokens[position + 1]?.negation !== 2
    )
  ) return undefined;
  const position = matched.find((position) => candidate.tokens[position].negation) ??
    matched.at(-1)!;
  const index = indexes.find((index) => candidate.positions[index]?.includes(position))!;
  return { kind: "negation", index, candidate, position, similarity: coverage, strength: coverage };
}

function findAntonym(
  alignment: Alignment,
  indexes: number[],
  { candidate, positions }: SourceClause,
  rivals: SourceClause[],
): Conflict | undefined {
  const { tokens } = alignment;
  const isInClause = (index: number) =>
    candidate.positions[index]?.some((position) => positions.includes(position));
  for (const index of indexes) {
    const { term: { key, entry }, negation } = tokens[index];
    if (
      negation || entry.converse || isInClause(index) ||
      rivals.some((rival) => rival.candidate !== candidate && rival.candidate.positions[index])
    ) continue;
    const others = indexes.filter((other) =>
      other !== index && getTopicWeight(alignment, other) > 0.1
    );
    if (others.length === 0 || others.filter(isInClause).length < others.length * 0.75) continue;
    const position = positions.find((position) => {
      const { term, quantity, negation, clause } = candidate.tokens[position];
      const isAboutClaim = others.some((other) =>
        candidate.positions[other]?.some((matched) =>
          candidate.tokens[matched].clause === clause || quantity
        )
      );
      if (
        negation || !isAboutClaim ||
        candidate.positions.some((matched) => matched?.includes(position))
      ) return false;
      const isPrice = quantity?.unit?.dimension[0] === "$" && quantity.value > 0 && !quantity.bound;
      return entry.opposite.includes(term.entry) ||
        (key === "fre" && isPrice && !candidate.positions[index]);
    });
    if (position !== undefined) {
      return { kind: "opposite", index, candidate, position, similarity: 1, strength: 1 };
    }
  }
  return undefined;
}

/** Returns a word of an affirmative claim that the candidates only have in negative clauses. */
export function findOnlyNegatedToken({ text }: Sentence, alignment: Alignment): Token | undefined {
  const { tokens, candidates } = alignment;
  const isNegative = ({ negation, term }: Token) => negation === 1 || term.entry.prohibitive;
  if (
    candidates[0].coverage < 0.45 || tokens.some(isNegative) || CONDITION.test(text) ||
    /\b(?:free|must|need)\b/i.test(text)
  ) return undefined;
  return tokens.find(({ term, quantity, name }, index) => {
    if (quantity || name || term.entry.conversational || term.entry.weight < 0.6) return false;
    const verdicts = candidates.flatMap(({ positions, tokens: sourceTokens }) =>
      (positions[index] ?? []).map((position) =>
        sourceTokens.some((other, otherPosition) =>
          isNegative(other) && other.clause === sourceTokens[position].clause &&
          (otherPosition === position || other.term.entry.permissive ||
            other.term.entry.prohibitive ||
            (other.term.entry.conversational && otherPosition < position))
        )
      )
    );
    return term.segments.length > 0 && verdicts.length > 0 && verdicts.every(Boolean);
  });
}
