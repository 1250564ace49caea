import { ClaimReader } from "../../src/grounding/claims/claims.ts";
import { analyzeClaim } from "../../src/grounding/checks/analyze-claim.ts";
import { getSourceIndex } from "../../src/grounding/sources/sources.ts";
import type { Row } from "./rows.ts";

/** A stem is listed only if faithful claims use it against this many contexts that lack it. */
const MIN_CONTEXT_COUNT = 3;
/** A pseudo-count of sourced uses, which keeps rare stems out of the list. */
const PRIOR = 3;
/** The minimum fraction of unsourced uses for each band, in descending order. */
const BAND_THRESHOLDS = [0.65, 0.5, 0.35, 0.2];

/** For each stem, the contexts whose faithful claims use it, and those of them that lack it. */
export type StemUsage = Map<string, { all: Set<string[]>; unsourced: Set<string[]> }>;

export function countStemUsage(rows: Row[]): StemUsage {
  const usage: StemUsage = new Map();
  for (const row of rows.filter(({ supported }) => supported)) {
    for (const claim of new ClaimReader().read(row.claim)) {
      for (
        const { alignment: { tokens, matchLevels } } of analyzeClaim(
          claim,
          getSourceIndex(row.context),
        )
      ) {
        for (const [index, { term: { key }, name }] of tokens.entries()) {
          if (name || !/^[a-z]+$/.test(key)) continue;
          const contexts = usage.getOrInsertComputed(
            key,
            () => ({ all: new Set(), unsourced: new Set() }),
          );
          contexts.all.add(row.context);
          if (!matchLevels[index]) contexts.unsourced.add(row.context);
        }
      }
    }
  }
  return usage;
}

/** Returns the band of the stem `key`, or -1, ignoring its uses in `heldOutContext`. */
export function getBand(usage: StemUsage, key: string, heldOutContext: string[] = []): number {
  const contexts = usage.get(key);
  if (!contexts) return -1;
  const [all, unsourced] = [contexts.all, contexts.unsourced].map((set) =>
    set.size - +set.has(heldOutContext)
  );
  if (unsourced < MIN_CONTEXT_COUNT) return -1;
  return BAND_THRESHOLDS.findIndex((threshold) => unsourced / (all + PRIOR) >= threshold);
}

/** Lists the stems that faithful claims often add ("overall", "praised"), one band per line. */
export function findParaphrasableStems(usage: StemUsage): string {
  const keys = [...usage.keys()].sort();
  return BAND_THRESHOLDS.map((_, band) =>
    keys.filter((key) => getBand(usage, key) === band).join(" ")
  ).join(
    "\n",
  );
}
