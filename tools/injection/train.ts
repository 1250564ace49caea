// Retrains the injection detector from the training splits in WEIR_DATA: `npm run train:injection`.
// It never opens a dev split. The context network is trained by Python; see docs/injection.md.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { assessContent } from "../../src/injection/assess.ts";
import type { ContextWeights } from "../../src/injection/context/format.ts";
import { Detector } from "../../src/injection/detector.ts";
import { readRows } from "../../test/support/data.ts";
import { CHANNEL_NAMES, computeCutoffs, printReport, selectHeldOutRows } from "./calibration.ts";
import { collectTrainingRows, hashRows } from "./context/rows.ts";
import type { Row } from "./corpus/corpus.ts";
import { FOLDS, splitFold } from "./corpus/folds.ts";
import { readVectors } from "./lexicon/vectors.ts";
import { trainModel } from "./training/fit.ts";

const SEED = 1;
/** Each costs a training of both models. context/train.py has the same list. */
const CALIBRATION_FOLDS = [0, 1];
const WORK_DIRECTORY = ".out/injection";

function runScript(program: string, name: string): void {
  const script = join(import.meta.dirname, "context", name);
  execFileSync(program, [script, WORK_DIRECTORY], { stdio: "inherit" });
}

/** Reads the network that was trained without `fold`. `FOLDS.length` holds out nothing. */
function readContextWeights(fold: number): ContextWeights {
  return JSON.parse(readFileSync(join(WORK_DIRECTORY, `network-${fold}.json`), "utf8"));
}

function writeWeights(directory: string, declaration: string, weights: object, hash: string): void {
  const escapeCharacter = (symbol: string) =>
    `\\u${symbol.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const fields = Object.entries(weights).map(([name, value]) =>
    `  ${name}: ${JSON.stringify(value).replace(/[^ -~]/g, escapeCharacter)},\n`
  );
  writeFileSync(
    new URL(`../../src/injection/${directory}/weights.ts`, import.meta.url),
    "// deno-fmt-ignore-file\n" +
      "// Written by `npm run train:injection`. NOTICE.md credits what it was trained on.\n" +
      `// SHA-256 of the training data: ${hash}\n${declaration} = {\n${fields.join("")}};\n`,
  );
}

runScript("python", "word_lists.py");
runScript(process.execPath, "export-corpus.ts");
runScript("python", "train.py");

const rows = readRows<Row>("injection/train.jsonl.gz");
const allRows = collectTrainingRows();
const words = readVectors();

// A model is overconfident on its training data, so cutoffs come from held-out sources.
const heldOutRows = CALIBRATION_FOLDS.flatMap((fold) => {
  console.log(`Holding out source group ${fold}`);
  const weights = trainModel(splitFold(rows, fold), words, SEED);
  const cutoffs = CHANNEL_NAMES.map(() => [0, 1, 2, 3]);
  const detector = new Detector({ ...weights, cutoffs }, readContextWeights(fold));
  return selectHeldOutRows(allRows, fold).map((row) => ({
    ...row,
    logit: assessContent(row.text, CHANNEL_NAMES.indexOf(row.channel), detector).logit,
  }));
});
const cutoffs = computeCutoffs(heldOutRows);
printReport(heldOutRows, cutoffs);

const templateRows = allRows.filter(({ source }) => source.startsWith("examples/"));
writeWeights(
  "model",
  'import type { Weights } from "./model.ts";\n\nexport const WEIGHTS: Weights',
  { ...trainModel({ rows, includesLine: () => true }, words, SEED), cutoffs },
  hashRows([...rows, ...templateRows]),
);
writeWeights(
  "context",
  'import type { ContextWeights } from "./format.ts";\n\nexport const CONTEXT_WEIGHTS: ContextWeights',
  readContextWeights(FOLDS.length),
  hashRows(allRows),
);
console.log(`Wrote the weights, with cutoffs ${JSON.stringify(cutoffs)}.`);
