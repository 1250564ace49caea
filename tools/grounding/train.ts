// Fits src/grounding/model/weights.ts to the training split in WEIR_DATA. The result is repeatable.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import type { Network } from "../../src/grounding/model/network.ts";
import * as current from "../../src/grounding/model/weights.ts";
import { findCommonStems } from "./common-stems.ts";
import { analyzeRows, predictOutcome } from "./examples.ts";
import { trainNetwork } from "./fit.ts";
import { countStemUsage, findParaphrasableStems } from "./paraphrasable-stems.ts";
import { computeMean, computeMetrics, readGroundingRows, type Row } from "./rows.ts";

const WEIGHTS_FILE = new URL("../../src/grounding/model/weights.ts", import.meta.url);
/**
 * The fraction of faithful training answers to accept. Held-out answers score a few points lower.
 */
const TARGET_ACCEPT_RATE = 0.81;

interface Weights {
  COMMON_STEMS: string;
  PARAPHRASABLE_STEMS: string;
  NETWORK: Network;
}

const stages: Record<string, (rows: Row[]) => Partial<Weights>> = {
  commonStems: (rows) => ({ COMMON_STEMS: findCommonStems(rows) }),
  paraphrasableStems: (rows) => ({
    PARAPHRASABLE_STEMS: findParaphrasableStems(countStemUsage(rows)),
  }),
  network: (rows) => ({ NETWORK: fitNetwork(rows) }),
};

function fitNetwork(rows: Row[]): Network {
  const analyzed = analyzeRows(rows, countStemUsage(rows));
  const undecided = analyzed.filter(({ isRejectedByRule, inputs }) =>
    !isRejectedByRule && inputs.length > 0
  );
  let network = trainNetwork(undecided, undecided[0].monotonicInputCount);
  const faithful = analyzed.filter(({ row }) => row.source === "ragtruth-answers" && row.supported);
  const getAcceptRate = () =>
    computeMean(faithful.map((example) => +predictOutcome(network, example).accepted));
  while (getAcceptRate() < TARGET_ACCEPT_RATE && network.lengthBias < 1) {
    network = { ...network, lengthBias: Number((network.lengthBias + 0.01).toFixed(3)) };
  }
  console.table(
    Object.fromEntries(computeMetrics(analyzed.map((example) => predictOutcome(network, example)))),
  );
  return network;
}

function writeWeights({ COMMON_STEMS, PARAPHRASABLE_STEMS, NETWORK }: Weights): void {
  writeFileSync(
    WEIGHTS_FILE,
    `// deno-fmt-ignore-file
// Written by \`npm run train:grounding\`. NOTICE.md credits the data that it was fitted to.
import type { Network } from "./network.ts";

/** Common stems, a band of frequency on each line, the commonest first. */
export const COMMON_STEMS: string = ${JSON.stringify(COMMON_STEMS)};

/** Stems that faithful claims use though their source does not, the most frequent band first. */
export const PARAPHRASABLE_STEMS: string = ${JSON.stringify(PARAPHRASABLE_STEMS)};

export const NETWORK: Network = ${JSON.stringify(NETWORK)};
`,
  );
}

const stage = process.argv[2];
if (stage) writeWeights({ ...current, ...stages[stage](readGroundingRows("train")) });
else {
  // Each stage tokenizes with the previous stage's tables, so each runs in a new process.
  const previousContents = readFileSync(WEIGHTS_FILE);
  try {
    writeWeights({ ...current, COMMON_STEMS: "", PARAPHRASABLE_STEMS: "" });
    for (const name of Object.keys(stages)) {
      const args = [...process.execArgv, fileURLToPath(import.meta.url), name];
      execFileSync(process.execPath, args, { stdio: "inherit" });
    }
  } catch {
    writeFileSync(WEIGHTS_FILE, previousContents);
    process.exitCode = 1;
  }
}
