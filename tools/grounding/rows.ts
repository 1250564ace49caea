import { readRows } from "../../test/support/data.ts";

/** A labelled claim or answer. */
export interface Row {
  context: string[];
  claim: string;
  supported: boolean;
  source: string;
  level: "claim" | "answer";
}

/** The rows of a split. Equal contexts share one array, and so one index. */
export function readGroundingRows(split: "train" | "dev"): Row[] {
  const contexts = new Map<string, string[]>();
  return readRows<Row>(`grounding/${split}.jsonl.gz`).map((row) => {
    const key = row.context.join("\0");
    return { ...row, context: contexts.getOrInsert(key, row.context) };
  });
}

/** A check's prediction for a row. */
export interface Outcome {
  source: string;
  supported: boolean;
  accepted: boolean;
  score: number;
}

/** Percentages for one source. */
export interface Metrics {
  balanced: number;
  auc: number;
  /** The share of supported rows that were accepted. */
  accepted: number;
}

export function computeMetrics(outcomes: Outcome[]): Map<string, Metrics> {
  const sources = [...new Set(outcomes.map(({ source }) => source))].sort();
  return new Map(sources.map((source) => {
    const rows = outcomes.filter((row) => row.source === source);
    const [positives, negatives] = [true, false].map((label) =>
      rows.filter((row) => row.supported === label)
    );
    const [accepted, falseAcceptRate] = [positives, negatives].map((side) =>
      computeMean(side.map((row) => +row.accepted))
    );
    const pairwiseWinRates = positives.map((a) =>
      computeMean(negatives.map((b) => (Math.sign(a.score - b.score) + 1) / 2))
    );
    return [source, {
      balanced: 50 * (accepted + 1 - falseAcceptRate),
      auc: 100 * computeMean(pairwiseWinRates),
      accepted: 100 * accepted,
    }];
  }));
}

export function computeMean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
