// Measures a real entailment model through the adapter, on a seeded sample of the dev split.
// Usage: node bench/models/entailment.ts MODEL_OR_DIRECTORY [ROWS_PER_SOURCE_AND_LABEL] [DTYPE]
import process from "node:process";
import { pipeline } from "@huggingface/transformers";
import { transformersEntailment } from "../../src/backends/entailment.ts";
import { verifyAgainstContext } from "../../src/grounding/mod.ts";
import { createRandom } from "../../test/support/random.ts";
import {
  computeMean,
  computeMetrics,
  type Outcome,
  readGroundingRows,
} from "../../tools/grounding/rows.ts";
import { printHeading, reportFigure, reportTarget } from "../support/harness.ts";

const [model = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0", size = "40", dtype = "fp32"] = process
  .argv.slice(2);
const classifier = await pipeline("text-classification", model, {
  dtype: dtype as "fp32",
  session_options: { intraOpNumThreads: 1 },
});
const nli = transformersEntailment(classifier);

const random = createRandom(1);
const groupCounts = new Map<string, number>();
const sample = readGroundingRows("dev").map((row) => ({ row, order: random.next() })).sort((a, b) =>
  a.order - b.order
).map(({ row }) => row).filter(({ source, supported }) => {
  const group = `${source} ${supported}`;
  return groupCounts.set(group, (groupCounts.get(group) ?? 0) + 1).get(group)! <= Number(size);
});

const outcomes = { model: [] as Outcome[], builtIn: [] as Outcome[] };
for (const { claim, context, source, supported } of sample) {
  for (const checker of ["model", "builtIn"] as const) {
    const options = { context, nli: checker === "model" ? nli : undefined, concurrency: 1 };
    const { ok, facts } = await verifyAgainstContext(claim, options);
    const failed = facts.find((fact) => "error" in fact);
    if (failed) throw failed.error;
    outcomes[checker].push({
      source,
      supported,
      accepted: ok,
      score: Math.min(1, ...facts.map(({ score }) => score)),
    });
  }
}

printHeading(
  `${model} on ${sample.length} rows: balanced accuracy (the default check's in brackets)`,
);
const [withModel, builtIn] = [computeMetrics(outcomes.model), computeMetrics(outcomes.builtIn)];
for (const [source, { balanced }] of withModel) {
  reportFigure(source, `${balanced.toFixed(1)} (${builtIn.get(source)!.balanced.toFixed(1)})`);
}
const [modelAccuracy, builtInAccuracy] = [withModel, builtIn].map((all) =>
  computeMean([...all.values()].map(({ balanced }) => balanced))
);
reportTarget(
  "mean",
  `${modelAccuracy.toFixed(1)} (${builtInAccuracy.toFixed(1)})`,
  "75",
  modelAccuracy >= 75,
);
