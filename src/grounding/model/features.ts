import { type Alignment, getLinkedToken } from "../checks/alignment.ts";
import type { Conflicts } from "../checks/conflicts.ts";
import type { SourceIndex } from "../sources/sources.ts";
import type { Token } from "../language/sentence.ts";

/**
 * The model's features for a claim. Training enforces monotonicity, so that more evidence never
 * lowers a score and more conflict never raises one.
 */
export interface Features {
  /** Features that can only raise the score. */
  support: number[];
  /** Features that can only lower the score. */
  opposition: number[];
  /** Unconstrained features that describe the kind of claim and source. */
  covariates: number[];
  /** Whether the missing terms may be paraphrase. Only then does the length bias apply. */
  allowsParaphrase: boolean;
}

/** A claim with one token or more. */
export interface FeatureInput {
  readonly text: string;
  readonly alignment: Alignment;
  readonly conflicts: Conflicts;
  /** For each token, how surprising its absence from the source would be. */
  readonly surprises: readonly number[];
}

/** This many consecutive missing words count as a new fact and not as paraphrase. */
const MIN_NEW_PHRASE_LENGTH = 3;
/** An answer restates a shorter context and does not summarize it, so it gets no length bias. */
const MIN_SUMMARIZED_LENGTH = 600;
const log1p = Math.log1p;

export function computeFeatures(input: FeatureInput, sources: SourceIndex): Features {
  const { tokens, weights, links } = input.alignment;
  let totalWeight = 0, expectedSurprise = 0, recordWeight = 0, nameCount = 0, amountCount = 0;
  for (let index = 0; index < tokens.length; index++) {
    const link = links[index];
    totalWeight += weights[index];
    expectedSurprise += weights[index] * input.surprises[index];
    if (link && sources.segments[link.candidate.id].kind === "record") {
      recordWeight += weights[index];
    }
    if (tokens[index].name) nameCount++;
    if (isAmount(tokens[index])) amountCount++;
  }
  return {
    allowsParaphrase: sources.length >= MIN_SUMMARIZED_LENGTH && !addsNewFact(input, sources),
    support: computeOverlapFeatures(input.alignment, totalWeight),
    opposition: [
      ...computeMissingTermFeatures(input, sources, expectedSurprise),
      ...computeMisalignmentFeatures(input, sources),
      ...computeStanceFeatures(input),
    ],
    covariates: [
      log1p(tokens.length) / 3,
      totalWeight / tokens.length,
      expectedSurprise / totalWeight,
      nameCount / tokens.length,
      Math.min(amountCount, 4) / 4,
      recordWeight / totalWeight,
      +tokens.some(({ term }) => term.entry.hedge),
    ],
  };
}

/** Whether a claim adds an unsourced name or phrase, or asserts a value for a null field. */
function addsNewFact(
  { alignment: { tokens, matchLevels }, surprises }: FeatureInput,
  { nullFieldTerms }: SourceIndex,
): boolean {
  let runLength = 0;
  return tokens.some(({ name, term, negation }, index) => {
    runLength = matchLevels[index] ? 0 : runLength + +(surprises[index] === 1);
    if (matchLevels[index]) return false;
    return runLength >= MIN_NEW_PHRASE_LENGTH || (name && index > 0 && term.entry.weight === 1) ||
      (!negation && nullFieldTerms.has(term) &&
        (tokens.length <= MIN_NEW_PHRASE_LENGTH || term.entry.weight > 0.6));
  });
}

function isAmount({ quantity }: Token): boolean {
  return !!quantity && !quantity.isOptional;
}

/** Measures overlap with the context, from unordered matches to matching bigrams. */
function computeOverlapFeatures(
  { tokens, weights, candidates, links, matchLevels }: Alignment,
  totalWeight: number,
): number[] {
  const [best] = candidates;
  const neighbours = candidates.filter(({ id }) => Math.abs(id - best.id) <= 2);
  let contextWeight = 0,
    nearbyWeight = 0,
    similarity = 0,
    minSimilarity = 1,
    bigramCount = 0,
    functionWordMatchCount = 0,
    bestMatchCount = 0;
  for (let index = 0; index < tokens.length; index++) {
    const weight = weights[index], link = links[index], previous = links[index - 1];
    contextWeight += weight * Math.min(1, matchLevels[index] * 1.6);
    if (!link) continue;
    similarity += weight * link.similarity;
    if (best.positions[index]) bestMatchCount++;
    if (neighbours.some(({ positions }) => positions[index])) nearbyWeight += weight;
    if (previous?.candidate === link.candidate && previous.position === link.position - 1) {
      bigramCount++;
    }
    if (tokens[index].functionWord === getLinkedToken(link).functionWord) functionWordMatchCount++;
    if (weight > 0.7) minSimilarity = Math.min(minSimilarity, link.similarity);
  }
  return [
    contextWeight / totalWeight,
    best?.coverage ?? 0,
    nearbyWeight / totalWeight,
    similarity / totalWeight,
    minSimilarity * contextWeight / totalWeight,
    bigramCount / Math.max(1, tokens.length - 1),
    functionWordMatchCount / tokens.length,
    log1p(contextWeight) / 2,
    best ? Math.min(1, bestMatchCount / best.tokens.length) : 0,
    -log1p(Math.max(0, totalWeight - nearbyWeight)),
  ];
}

/** Measures the count, kind and clustering of the terms that the context lacks. */
function computeMissingTermFeatures(
  { alignment, surprises }: FeatureInput,
  { vocabulary }: SourceIndex,
  expectedSurprise: number,
): number[] {
  const { tokens, weights, links, matchLevels } = alignment;
  let surprise = 0, runLength = 0, longestRun = 0, trailingSurprise = 0, insertedWeight = 0;
  let nameCount = 0, amountCount = 0, rareCount = 0, adverseWeight = 0, antonymWeight = 0;
  for (let index = 0; index < tokens.length; index++) {
    if (matchLevels[index]) {
      runLength = 0;
      trailingSurprise /= 2;
      continue;
    }
    const token = tokens[index], { entry } = token.term;
    const weightedSurprise = weights[index] * surprises[index];
    surprise += weightedSurprise;
    trailingSurprise += weightedSurprise;
    longestRun = Math.max(longestRun, runLength += weightedSurprise);
    if (isAmount(token)) amountCount++;
    else if (token.name) nameCount++;
    else if (weights[index] === 1) rareCount++;
    if (entry.adverse || token.negation === 1) adverseWeight += surprises[index];
    if (entry.opposite.some((other) => vocabulary.find(other.key, other)?.segments.length)) {
      antonymWeight += surprises[index];
    }
    const previous = links[index - 1], next = links[index + 1];
    if (
      previous && previous.candidate === next?.candidate && next.position === previous.position + 1
    ) {
      insertedWeight += weights[index];
    }
  }
  return [
    surprise / expectedSurprise,
    ...[
      surprise,
      longestRun,
      trailingSurprise,
      insertedWeight,
      nameCount,
      amountCount,
      rareCount,
      adverseWeight,
      antonymWeight,
    ].map(
      log1p,
    ),
  ];
}

/** Measures the terms that the context contains, but with different neighbours. */
function computeMisalignmentFeatures(
  { alignment: { tokens, weights, links, matchLevels }, surprises }: FeatureInput,
  sources: SourceIndex,
): number[] {
  let misalignedWeight = 0,
    synonymWeight = 0,
    nameCount = 0,
    amountCount = 0,
    nullCount = 0,
    absoluteCount = 0;
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index], link = links[index];
    if (matchLevels[index] === 0.5) synonymWeight += weights[index];
    if (link && link.similarity >= 0.3) continue;
    if (sources.nullFieldTerms.has(token.term)) nullCount++;
    if (token.term.entry.absolute) absoluteCount++;
    if (!link) continue;
    misalignedWeight += weights[index] * surprises[index];
    if (isAmount(token)) amountCount++;
    else if (token.name) nameCount++;
  }
  return [misalignedWeight, synonymWeight, nameCount, amountCount, nullCount, absoluteCount].map(
    log1p,
  );
}

/** Measures mismatches of negation, certainty and grammatical person with the evidence. */
function computeStanceFeatures({ text, alignment, conflicts }: FeatureInput): number[] {
  const { tokens, candidates, links } = alignment;
  const { coverage = 0, tokens: sourceTokens = [] } = candidates[0] ?? {};
  const isHedge = ({ term }: Token) => term.entry.hedge;
  const isNegated = ({ negation }: Token) => negation === 1;
  const isUnsourced = (word: RegExp) =>
    word.test(text) && !candidates.some((candidate) => word.test(candidate.text));
  const negationIndex = tokens.findIndex((token, index) =>
    isNegated(token) && !(links[index] && getLinkedToken(links[index]).negation)
  );
  const isNegative = ({ negation, term }: Token) => negation || term.entry.adverse;
  const isOnlyClaimNegative = negationIndex >= 0 &&
    !candidates.slice(0, 2).some((candidate) => candidate.tokens.some(isNegative));
  const kinds = ["value", "negation", "opposite", "roles", "name", "word"] as const;
  return [
    +(negationIndex >= 0),
    +isOnlyClaimNegative,
    +isOnlyClaimNegative * coverage,
    +(sourceTokens.some(isHedge) && !tokens.some(isHedge)) * coverage,
    +(sourceTokens.some(isNegated) && !tokens.some(isNegated)) * coverage,
    +isUnsourced(/\b(?:but|despite|although|instead|unlike|except)\b/i),
    +isUnsourced(/\b(?:because|due to)\b/i),
    +(isUnsourced(/\b(?:he|his|him)\b/i) || isUnsourced(/\b(?:she|her)\b/i)),
    log1p(text.match(/\b(?:i|my|me)\b/gi)?.length ?? 0),
    +!!conflicts.negation,
    +!!conflicts.opposite,
    +!!conflicts.value,
    ...kinds.map((kind) => conflicts[kind]?.strength ?? 0),
  ];
}

/** Concatenates the features, negating `opposition` so that monotonic weights are non-negative. */
export function toInputVector({ support, opposition, covariates }: Features): number[] {
  return support.concat(opposition.map((value) => -value), covariates);
}

/**
 * Returns the multiplier of `lengthBias`. It is capped, so that a long answer cannot mask a claim.
 */
export function computeLengthFactor({ allowsParaphrase }: Features, claimCount: number): number {
  return allowsParaphrase ? Math.log2(Math.min(Math.max(claimCount / 2, 1), 4)) : 0;
}
