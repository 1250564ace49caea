import type { ClaimCheckResult } from "./checks/check-claim.ts";
import type { SourceIndex } from "./sources/sources.ts";
import type { NliVerifier, VerificationFact } from "./types.ts";

const DEFAULT_WINDOW = 1500;
const BUILT_IN_WEIGHT = 5;
/** Compensates for entailment models being stricter about paraphrase than human labels are. */
const MODEL_ODDS_FACTOR = 7.38905609893065; // e²

/** Verifies a claim with `nli`, using the evidence that the built-in check retrieved. */
export async function verifyWithModel(
  nli: NliVerifier,
  { fact, candidates }: ClaimCheckResult,
  sources: SourceIndex,
): Promise<VerificationFact> {
  if (sources.segments.length === 0) return fact;
  try {
    const segmentIds = candidates.map(({ id }) => id);
    const premise = buildPremise(segmentIds, sources, nli.windowChars ?? DEFAULT_WINDOW);
    const entailment = await nli.verify(fact.text, premise);
    if (typeof entailment?.entailed !== "boolean" || !Number.isFinite(entailment.score)) {
      throw new TypeError(
        'Invalid result of "nli.verify": expected { entailed: boolean, score: number }.',
      );
    }
    let score = Math.min(1, Math.max(0, entailment.score));
    if (entailment.unsure) score = combineScores(score, fact.score);
    if (entailment.unsure ? score >= 0.5 : entailment.entailed) {
      return {
        ...fact,
        supported: true,
        verdict: "supported",
        score,
        reason: "the entailment model finds support",
      };
    }
    const unsupported = { ...fact, supported: false, score };
    if (fact.verdict === "contradicted") return unsupported;
    if (entailment.contradicted) {
      return {
        ...unsupported,
        verdict: "contradicted",
        reason: "the entailment model finds a contradiction",
      };
    }
    return fact.supported
      ? { ...unsupported, verdict: "unverified", reason: "the entailment model finds no support" }
      : unsupported;
  } catch (error) {
    const failed = { ...fact, supported: false, score: 0, error };
    return fact.verdict === "contradicted"
      ? failed
      : { ...failed, verdict: "unverified", reason: "the entailment model failed" };
  }
}

/** Adds log-odds. `builtIn` has the greater weight, because its scores are closer to 0.5. */
function combineScores(model: number, builtIn: number): number {
  const toOdds = (score: number) => (score + 1e-4) / (1 - score + 1e-4);
  return 1 / (1 + 1 / (MODEL_ODDS_FACTOR * toOdds(model) * toOdds(builtIn) ** BUILT_IN_WEIGHT));
}

/**
 * Returns the whole context if it fits `maxLength`, else the best segments and their neighbours.
 */
function buildPremise(
  segmentIds: number[],
  { passages, segments, passageIndexes }: SourceIndex,
  maxLength: number,
): string {
  let length = -2;
  if (passages.every((passage) => (length += passage.length + 2) <= maxLength)) {
    return passages.join("\n\n");
  }
  const seeds = segmentIds.length ? segmentIds : [0];
  // The preceding sentence often names the subject, so it has a high rank.
  const rankedIds = [...seeds.slice(0, 2), seeds[0] - 1, ...seeds];
  for (let step = 1; step <= Math.min(maxLength / 100, 200); step++) {
    for (const id of seeds.slice(0, 8)) rankedIds.push(id - step, id + step);
  }
  let remainingLength = maxLength + 1;
  const selectedIds = [...new Set(rankedIds)].filter((id) => {
    const size = (segments[id]?.text.length ?? Infinity) + 1;
    return (size <= remainingLength || id === seeds[0]) && (remainingLength -= size, true);
  }).sort((a, b) => a - b);
  return selectedIds.map((id, index) => {
    const isAdjacent = selectedIds[index - 1] === id - 1 &&
      passageIndexes[id - 1] === passageIndexes[id];
    return (index === 0 ? "" : isAdjacent ? " " : "\n") + segments[id].text;
  }).join("").slice(0, maxLength);
}

/** Returns a function that runs tasks in order, at most `limit` at once. */
export function createLimiter(
  limit: number,
): <Result>(task: () => Promise<Result>) => Promise<Result> {
  const queue: (() => void)[] = [];
  let activeCount = 0, queueIndex = 0;
  return async (task) => {
    if (activeCount < limit) activeCount++;
    else await new Promise<void>((resume) => queue.push(resume));
    try {
      return await task();
    } finally {
      if (queueIndex < queue.length) queue[queueIndex++]();
      else [activeCount, queueIndex, queue.length] = [activeCount - 1, 0, 0];
    }
  };
}
