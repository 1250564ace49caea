import { ClaimReader } from "../../src/grounding/claims/claims.ts";
import { analyzeClaim } from "../../src/grounding/checks/analyze-claim.ts";
import { computeLogit, type Network } from "../../src/grounding/model/network.ts";
import { computeLengthFactor, toInputVector } from "../../src/grounding/model/features.ts";
import { getSourceIndex } from "../../src/grounding/sources/sources.ts";
import type { Term } from "../../src/grounding/language/vocabulary.ts";
import { getBandSurprise } from "../../src/grounding/language/words.ts";
import { getBand, type StemUsage } from "./paraphrasable-stems.ts";
import type { TrainingExample } from "./fit.ts";
import type { Outcome, Row } from "./rows.ts";

/** A row with its model inputs. */
export interface AnalyzedRow extends TrainingExample {
  row: Row;
  /** Whether a rule rejected one of its claims. */
  isRejectedByRule: boolean;
  /** The number of inputs with a monotonicity constraint. */
  monotonicInputCount: number;
}

/**
 * Sources whose errors are one small edit, which overlap cannot detect. They have double weight.
 */
const MINIMAL_EDIT_SOURCES = ["summedits", "bump"];

/** Analyzes `rows` and weights them so that sources and labels are balanced. */
export function analyzeRows(rows: Row[], usage: StemUsage): AnalyzedRow[] {
  const counts = new Map<string, number>();
  const getGroupKey = (row: Row) => `${row.source} ${row.supported}`;
  for (const row of rows) counts.set(getGroupKey(row), (counts.get(getGroupKey(row)) ?? 0) + 1);
  return rows.map((row) => {
    // Hold out the row's own context, or the network would overfit to the stem list.
    const getSurprise = ({ key }: Term) => {
      const band = getBand(usage, key, row.context);
      return band < 0 ? 1 : getBandSurprise(band);
    };
    const claims = new ClaimReader().read(row.claim);
    const analyses = claims.flatMap((claim) =>
      analyzeClaim(claim, getSourceIndex(row.context), getSurprise)
    );
    const undecidedFeatures = analyses.flatMap(({ ruleVerdict, features }) =>
      ruleVerdict ? [] : features!
    );
    return {
      row,
      inputs: undecidedFeatures.map(toInputVector),
      lengthFactors: undecidedFeatures.map((features) =>
        computeLengthFactor(features, claims.length)
      ),
      supported: row.supported,
      weight: (MINIMAL_EDIT_SOURCES.includes(row.source) ? 2 : 1) / counts.get(getGroupKey(row))!,
      isRejectedByRule: analyses.some(({ ruleVerdict }) =>
        ruleVerdict && ruleVerdict.verdict !== "supported"
      ),
      monotonicInputCount: undecidedFeatures.length &&
        undecidedFeatures[0].support.length + undecidedFeatures[0].opposition.length,
    };
  });
}

export function predictOutcome(
  network: Network,
  { row, inputs, lengthFactors, isRejectedByRule }: AnalyzedRow,
): Outcome {
  const minLogit = Math.min(
    99,
    ...inputs.map((input, claim) =>
      computeLogit(network, input) + network.lengthBias * lengthFactors[claim]
    ),
  );
  const score = isRejectedByRule ? -99 : minLogit;
  return { source: row.source, supported: row.supported, accepted: score >= 0, score };
}
