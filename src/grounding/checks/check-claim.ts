import type { Claim } from "../claims/claims.ts";
import {
  analyzeClaim,
  type ClaimAnalysis,
  explainConflict,
  explainEstimate,
  explainMissingTerms,
} from "./analyze-claim.ts";
import { computeLogit } from "../model/network.ts";
import { computeLengthFactor, toInputVector } from "../model/features.ts";
import type { SourceIndex } from "../sources/sources.ts";
import type { FactEvidence, FactVerdict, VerificationFact } from "../types.ts";
import { NETWORK } from "../model/weights.ts";

/** The built-in verdict on a claim, and its candidate segments, best first. */
export interface ClaimCheckResult {
  fact: VerificationFact;
  candidates: readonly { id: number }[];
}

interface ScoredVerdict {
  verdict: FactVerdict;
  score: number;
  reason: string;
  evidence?: FactEvidence;
}

/** Checks `claims`, and omits those from code that the sources do not contradict. */
export function checkClaims(
  claims: Claim[],
  sources: SourceIndex,
  claimCount: number,
): ClaimCheckResult[] {
  return claims.flatMap((claim) => {
    const result = checkClaim(claim, sources, claimCount);
    return claim.isCode && result.fact.verdict !== "contradicted" ? [] : result;
  });
}

/**
 * Checks `claim` with the rules and the model. `claimCount` is the number of claims in the answer.
 */
function checkClaim(
  claim: Claim,
  sources: SourceIndex,
  claimCount: number,
): ClaimCheckResult {
  const analyses = analyzeClaim(claim, sources);
  const lowestScoring = analyses.map((analysis) => scoreClaim(analysis, sources, claimCount))
    .reduce((a, b) => b.score < a.score ? b : a);
  const { text, start, end } = claim;
  return {
    fact: { text, supported: lowestScoring.verdict === "supported", start, end, ...lowestScoring },
    candidates: analyses.length === 1
      ? analyses[0].alignment.candidates
      : analyses.flatMap(({ alignment }) => alignment.candidates),
  };
}

function scoreClaim(
  analysis: ClaimAnalysis,
  sources: SourceIndex,
  claimCount: number,
): ScoredVerdict {
  const { ruleVerdict, features, alignment, conflicts, sentence } = analysis;
  const evidence = selectEvidence(analysis, sources);
  if (ruleVerdict && ruleVerdict.verdict !== "unverified") {
    return {
      verdict: ruleVerdict.verdict,
      score: ruleVerdict.score ?? +(ruleVerdict.verdict === "supported"),
      reason: ruleVerdict.reason,
      ...evidence,
    };
  }
  const logit = features && evidence.evidence
    ? computeLogit(NETWORK, toInputVector(features)) +
      NETWORK.lengthBias * computeLengthFactor(features, claimCount)
    : -Infinity;
  const score = 1 / (1 + Math.exp(-logit));
  // Halving preserves the ranking of these claims and keeps their scores below the 0.5 threshold.
  if (ruleVerdict) {
    return { verdict: "unverified", score: score / 2, reason: ruleVerdict.reason, ...evidence };
  }
  if (score >= 0.5) {
    return {
      verdict: "supported",
      score,
      reason: explainEstimate(sentence, alignment),
      ...evidence,
    };
  }
  const conflict = Object.values(conflicts).find(({ strength }) => strength >= 0.5);
  const reason = conflict
    ? explainConflict(conflict, sentence)
    : explainMissingTerms(sentence, alignment);
  return { verdict: "unverified", score, reason, ...evidence };
}

/** Selects the rule's segment, or the best candidate plus neighbours that match further tokens. */
function selectEvidence(
  { ruleVerdict, alignment }: ClaimAnalysis,
  sources: SourceIndex,
): { evidence?: FactEvidence } {
  const [best] = alignment.candidates;
  if (!best) return {};
  let first = ruleVerdict?.segment ?? best.id, last = first;
  const passage = sources.passageIndexes[first];
  for (const [index, link] of ruleVerdict?.segment === undefined ? alignment.links.entries() : []) {
    const id = link?.candidate.id ?? best.id;
    if (
      best.positions[index] || Math.abs(id - best.id) > 2 || sources.passageIndexes[id] !== passage
    ) {
      continue;
    }
    [first, last] = [Math.min(first, id), Math.max(last, id)];
  }
  const [{ start }, { end }] = [sources.segments[first], sources.segments[last]];
  return { evidence: { passage, start, end, text: sources.passages[passage].slice(start, end) } };
}
