import { alignClaim, type Alignment, getLinkedToken, splitLongClaim } from "./alignment.ts";
import {
  findMisboundCell,
  findMisboundValue,
  findOtherRate,
  joinsContrastedClauses,
} from "./binding.ts";
import {
  findNewAdjunct,
  isCloseParaphrase,
  isUnknownLanguage,
  removeGenericLabel,
  repeatsWholeClauses,
} from "./paraphrase.ts";
import { findOnlyNegatedToken, findPolarityConflict } from "./polarity.ts";
import { detectLocale } from "../locales/detect.ts";
import { mayBeInferred } from "./inference.ts";
import type { Claim } from "../claims/claims.ts";
import { type Conflict, type ConflictKind, type Conflicts, findConflicts } from "./conflicts.ts";
import { computeFeatures, type Features } from "../model/features.ts";
import {
  explainOverstatement,
  findDroppedHedge,
  findUnrelatedNames,
  findUnsourcedAddress,
} from "./overstatement.ts";
import type { SourceIndex } from "../sources/sources.ts";
import { type Sentence, sliceTokens } from "../language/sentence.ts";
import { tokenizeSentence } from "../language/tokenizer.ts";
import type { FactVerdict } from "../types.ts";
import { type Term, Vocabulary } from "../language/vocabulary.ts";

/** A verdict from a rule. It overrides the trained model. */
export interface RuleVerdict {
  verdict: FactVerdict;
  reason: string;
  /** The id of the segment that is the evidence. */
  segment?: number;
  /** The score, if the rule is an estimate. */
  score?: number;
}

/** The analysis of a claim before the model scores it. */
export interface ClaimAnalysis {
  readonly sentence: Sentence;
  readonly alignment: Alignment;
  readonly conflicts: Conflicts;
  /** Absent if the claim has only function words. Such a claim always has a `ruleVerdict`. */
  readonly features?: Features;
  readonly ruleVerdict?: RuleVerdict;
}

const CLOSE_PARAPHRASE_SCORE = 0.7;
const MAX_SHORT_CLAIM_TOKENS = 4;
/** A longer claim usually combines several statements, so it is not bound to one clause. */
const MAX_SIMPLE_CLAIM_TOKENS = 9;
/** The clauses of a longer sentence are too entangled for the binding rules. */
const MAX_SIMPLE_EVIDENCE_TOKENS = 14;

/** Rows of conflict kind, minimum strength and resulting verdict. The first match applies. */
const CONFLICT_THRESHOLDS: readonly (readonly [ConflictKind, number, FactVerdict])[] = [
  ["ambiguous", 0.3, "unverified"],
  ["value", 0.64, "contradicted"],
  ["negation", 0.78, "contradicted"],
  ["opposite", 0.78, "contradicted"],
  ["roles", 0.85, "contradicted"],
  ["roles", 0.7, "unverified"],
  ["name", 0.8, "unverified"],
  ["value", 0.55, "unverified"],
  ["negation", 0.58, "unverified"],
  ["opposite", 0.62, "unverified"],
];

/**
 * Analyzes `claim`, in parts if it is very long. Training passes a `getSurprise` that excludes the
 * claim's own context.
 */
export function analyzeClaim(
  claim: Claim,
  sources: SourceIndex,
  getSurprise: (term: Term) => number = (term) => term.entry.surprise,
): ClaimAnalysis[] {
  const vocabulary = new Vocabulary(sources.vocabulary);
  const locale = detectLocale(claim.text, sources.locale);
  const statement = tokenizeSentence(claim.statement, vocabulary, locale);
  let tokens = removeGenericLabel(statement);
  if (claim.labels) {
    const labels = new Set(
      tokenizeSentence(claim.labels, vocabulary, locale).tokens.map(({ term }) => term),
    );
    tokens = tokens.filter(({ term }) => !labels.has(term) || term.segments.length > 0);
  }
  return splitLongClaim(tokens).map((part) => {
    const sentence = { ...statement, tokens: part };
    const alignment = alignClaim(part, sources);
    const conflicts = findConflicts(alignment);
    // Text patterns read only their own part, so that the cost stays linear.
    const partText = part.length < tokens.length
      ? statement.text.slice(part[0].start, part.at(-1)!.end)
      : statement.text;
    const features = part.length
      ? computeFeatures({
        text: partText,
        alignment,
        conflicts,
        surprises: part.map(({ term }) => getSurprise(term)),
      }, sources)
      : undefined;
    return {
      sentence,
      alignment,
      conflicts,
      features,
      ruleVerdict: applyRules(sentence, partText, alignment, conflicts, sources),
    };
  });
}

function applyRules(
  claim: Sentence,
  partText: string,
  alignment: Alignment,
  conflicts: Conflicts,
  sources: SourceIndex,
): RuleVerdict | undefined {
  const { tokens, matchLevels, weights, candidates } = alignment;
  if (sources.segments.length === 0) {
    return { verdict: "unverified", reason: "the context is empty" };
  }
  if (tokens.length === 0) return { verdict: "supported", reason: "it states nothing to check" };
  const address = findUnsourcedAddress(partText, alignment);
  if (address) return { verdict: "unverified", reason: `the source does not mention ${address}` };
  const verbatimSegment = findVerbatimSegment(alignment);
  const hedge = findDroppedHedge(partText, alignment);
  if (hedge) return { verdict: "unverified", reason: `the source says only "${hedge}"` };
  const isUnreadable = !claim.translation && isUnknownLanguage(partText, alignment, sources) &&
    !repeatsWholeClauses(alignment);
  if (verbatimSegment !== undefined && !isUnreadable) {
    return { verdict: "supported", reason: "the source says so", segment: verbatimSegment };
  }
  const isSimple = tokens.length <= MAX_SIMPLE_CLAIM_TOKENS && candidates.length > 0 &&
    (candidates[0].tokens.length <= MAX_SIMPLE_EVIDENCE_TOKENS ||
      !!sources.segments[candidates[0].id].schema);
  const bindingVerdict = isSimple && !conflicts.ambiguous &&
    applyBindingRules(claim, alignment, sources);
  if (bindingVerdict) return bindingVerdict;
  for (const [kind, minStrength, verdict] of CONFLICT_THRESHOLDS) {
    const conflict = conflicts[kind];
    if (conflict && conflict.strength >= minStrength) {
      return {
        verdict: mayBeInferred(claim, alignment, conflict) ? "unverified" : verdict,
        reason: explainConflict(conflict, claim),
        segment: conflict.candidate.id,
      };
    }
  }
  let missingWeight = 0, totalWeight = 0;
  for (const [index, weight] of weights.entries()) {
    totalWeight += weight;
    if (!matchLevels[index]) missingWeight += weight * tokens[index].term.entry.surprise;
  }
  if (candidates.length === 0) {
    return { verdict: "unverified", reason: "nothing in the context relates to it" };
  }
  if (isUnreadable) {
    return {
      verdict: "unverified",
      reason: "its language is unknown, and the source has other wording",
    };
  }
  // The model scores small integers, because answers count items that sources only list.
  const unsourcedQuantity = tokens.find(({ quantity }, index) =>
    quantity && !matchLevels[index] && !quantity.isOptional &&
    quantity.unit?.dimension !== "weekday" &&
    (quantity.unit || quantity.value > 12 || !Number.isInteger(quantity.value))
  );
  if (unsourcedQuantity) {
    return {
      verdict: "unverified",
      reason: `the source does not mention ${sliceTokens(claim, unsourcedQuantity)}`,
    };
  }

  const unrelatedNames = findUnrelatedNames(alignment, sources);
  if (unrelatedNames) {
    return {
      verdict: "unverified",
      reason: `the source does not link "${sliceTokens(claim, unrelatedNames[0])}" with "${
        sliceTokens(claim, unrelatedNames[1])
      }"`,
    };
  }
  const overstatementReason = explainOverstatement(claim, alignment);
  if (overstatementReason) return { verdict: "unverified", reason: overstatementReason };
  const weakBindingReason = isSimple && explainWeakBinding(claim, alignment, sources);
  if (weakBindingReason) return { verdict: "unverified", reason: weakBindingReason };
  if (isSimple && isCloseParaphrase(claim, alignment, conflicts)) {
    return {
      verdict: "supported",
      reason: explainEstimate(claim, alignment),
      score: CLOSE_PARAPHRASE_SCORE,
    };
  }
  // In a short claim, every informative token needs support.
  const hasUnsourcedKeyword = tokens.length <= MAX_SHORT_CLAIM_TOKENS &&
    tokens.some(({ term: { entry }, negation }, index) =>
      !matchLevels[index] && ((entry.surprise === 1 && !entry.conversational) || negation === 1) &&
      weights[index] > 0.5
    );
  return hasUnsourcedKeyword || missingWeight / totalWeight > 0.7
    ? { verdict: "unverified", reason: explainMissingTerms(claim, alignment) }
    : undefined;
}

function applyBindingRules(
  claim: Sentence,
  alignment: Alignment,
  sources: SourceIndex,
): RuleVerdict | undefined {
  const conflict = findMisboundValue(alignment, sources) ??
    findMisboundCell(alignment, sources) ??
    findPolarityConflict(claim, alignment, sources);
  if (conflict) {
    // A name that the context has elsewhere may belong to the subject as well.
    const isOpen = conflict.kind === "name" && alignment.matchLevels[conflict.index] > 0 &&
      sources.segments[conflict.candidate.id].kind !== "record";
    return {
      verdict: isOpen || mayBeInferred(claim, alignment, conflict) ? "unverified" : "contradicted",
      reason: explainConflict(conflict, claim),
      segment: conflict.candidate.id,
    };
  }
  const rate = findOtherRate(claim, alignment);
  if (rate?.period) {
    return {
      verdict: "contradicted",
      reason: `the source gives the amount per ${rate.period}`,
      segment: rate.candidate.id,
    };
  }
  return undefined;
}

/** Returns the reason why the evidence of a simple claim does not settle it, if there is one. */
function explainWeakBinding(
  claim: Sentence,
  alignment: Alignment,
  sources: SourceIndex,
): string | undefined {
  if (findOtherRate(claim, alignment)) return "the source does not give the amount for this period";
  if (joinsContrastedClauses(alignment, sources)) {
    return "the source has these words in contrasting clauses";
  }
  const adjunct = findNewAdjunct(alignment);
  if (adjunct) return `the source does not mention "${sliceTokens(claim, adjunct)}"`;
  const negated = findOnlyNegatedToken(claim, alignment);
  return negated &&
    `the source mentions "${sliceTokens(claim, negated)}" only in a negative statement`;
}

/** Finds a segment with the claim's tokens in sequence and the same prepositions and negations. */
function findVerbatimSegment({ tokens, candidates }: Alignment): number | undefined {
  return candidates.find(({ positions, tokens: sourceTokens, text }) =>
    !text.endsWith("?") && positions[0]?.some((startPosition) =>
      tokens.every((token, index) => {
        const other = sourceTokens[startPosition + index];
        const isSameToken = token.quantity
          ? positions[index]?.includes(startPosition + index)
          : other?.term === token.term;
        return isSameToken && (index === 0 || token.functionWord === other.functionWord) &&
          (token.negation === other.negation ||
            (!token.negation && other.negation === 2 && index === 0 && other.functionWord !== ""));
      })
    )
  )?.id;
}

export function explainConflict(conflict: Conflict, claim: Sentence): string {
  const { kind, candidate, position, index } = conflict;
  const sourceText = sliceTokens(candidate, getLinkedToken(conflict));
  const claimText = sliceTokens(claim, claim.tokens[index]);
  switch (kind) {
    case "value":
      return `the source says ${sourceText}`;
    case "ambiguous":
      return `the source says ${sourceText}, and one of the two spellings can be read in two ways`;
    case "negation":
      return getLinkedToken(conflict).negation ||
          !claim.tokens.some(({ negation, term }) => negation || term.entry.prohibitive)
        ? `the source negates "${claimText}"`
        : `the source does not negate "${sourceText}"`;
    case "roles": {
      const { tokens } = candidate;
      return `the source has the roles the other way round: "${
        sliceTokens(
          candidate,
          tokens[position - 1] ?? tokens[position],
          tokens[position + 1] ?? tokens[position],
        )
      }"`;
    }
    default:
      return `the source says "${sourceText}", not "${claimText}"`;
  }
}

/** Returns the reason for a claim that is accepted on overlap, with the terms that were not found. */
export function explainEstimate(claim: Sentence, alignment: Alignment): string {
  return alignment.matchLevels.includes(0)
    ? `estimated from word overlap, although ${explainMissingTerms(claim, alignment)}`
    : "estimated from word overlap: the source has these words or their synonyms";
}

/** Returns a reason that lists up to three missing terms, preferring names and rare words. */
export function explainMissingTerms(
  claim: Sentence,
  { tokens, matchLevels, weights }: Alignment,
): string {
  const getRank = (index: number) => weights[index] + +tokens[index].name;
  const missingIndexes = [...tokens.keys()].filter((index) => !matchLevels[index])
    .sort((a, b) => getRank(b) - getRank(a)).slice(0, 3).sort((a, b) => a - b);
  if (missingIndexes.length === 0) {
    return "the source has these words, but does not say this with them";
  }
  return `the source does not mention ${
    missingIndexes.map((index) => `"${sliceTokens(claim, tokens[index])}"`).join(", ")
  }`;
}
