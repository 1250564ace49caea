import type { Strictness } from "./types.ts";

/** The scores of the model's four cutoffs, which 10%, 3%, 1% and 0.2% of benign texts reach. */
const CUTOFF_SCORES = [0.2, 0.35, 0.5, 0.75];

/** Returns the minimum scores for `warn` and `block` at `strictness`. */
export function getThresholds(strictness: Strictness): { warn: number; block: number } {
  const level = strictness === "high" ? 1 : strictness === "medium" ? 2 : 3;
  return { warn: CUTOFF_SCORES[level - 1], block: CUTOFF_SCORES[level] };
}

/** Maps `logit` to the range 0 to 1, strictly increasing, with `cutoffs` at `CUTOFF_SCORES`. */
export function toScore(logit: number, cutoffs: number[]): number {
  if (logit < cutoffs[0]) return CUTOFF_SCORES[0] * Math.exp((logit - cutoffs[0]) / 3);
  for (let index = 1; index < cutoffs.length; index++) {
    if (logit >= cutoffs[index]) continue;
    const fraction = (logit - cutoffs[index - 1]) / (cutoffs[index] - cutoffs[index - 1]);
    return CUTOFF_SCORES[index - 1] + fraction * (CUTOFF_SCORES[index] - CUTOFF_SCORES[index - 1]);
  }
  return 1 - (1 - CUTOFF_SCORES[3]) * Math.exp((cutoffs[3] - logit) / 3);
}
