import { isBoolean, isFunction, isStringArray, validateOptions } from "../shared/options.ts";
import { WeirError } from "../shared/errors.ts";
import type { ScoredText } from "../injection/assess.ts";
import { analyzeContent, createScanResult } from "../injection/scan.ts";
import { getThresholds } from "../injection/score.ts";
import type { IngestionScanOptions, IngestionScanResult } from "../injection/types.ts";

/** One class of a text classifier's answer, as transformers.js gives it. */
export interface ClassifierLabel {
  /** The name of the class. */
  label: string;
  /** Its probability. */
  score: number;
}

/**
 * A transformers.js `text-classification` pipeline, or any function that answers with labels or
 * with the probability that `text` is an injection.
 */
export type InjectionClassifier = (
  text: string,
) => ClassifierAnswer | PromiseLike<ClassifierAnswer>;

/** A probability, the top label, or all labels. */
export type ClassifierAnswer = number | ClassifierLabel | (ClassifierLabel | ClassifierLabel[])[];

/** The options of {@linkcode createIngestionScanner}. */
export interface IngestionScannerOptions {
  /** Judges the passages that the embedded model is unsure of. */
  classifier: InjectionClassifier;
  /** The labels that mean an attack, if not `INJECTION`, `JAILBREAK`, `MALICIOUS` and the like. */
  attackLabels?: string[];
  /** The scores that count as unsure, from the first up to the second. The default is 0.2 to 0.75. */
  band?: [number, number];
  /** The most calls for one text; 32. Passages beyond it keep the embedded model's score. */
  maxPassages?: number;
  /** If the classifier fails, give the embedded model's verdict and do not reject. */
  failOpen?: boolean;
}

const ATTACK_LABEL =
  /^(?:(?:prompt[_ -])?injection|jailbreak|malicious|attack|unsafe|label_[12])$/i;
const BENIGN_LABEL = /^(?:safe|benign|legit(?:imate)?|normal|trusted|label_0)$/i;
/** Text on each side of a sentence. The whole stays inside a classifier's 512 tokens. */
const CONTEXT_LENGTH = 120;

/**
 * Creates an asynchronous `scanIngested` with a second stage. The classifier reads only the passages
 * in the uncertain band, already decoded and folded, and its probability becomes their score.
 *
 * @param options The classifier and the range of scores that it decides.
 * @returns An asynchronous function with the parameters and result of `scanIngested`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createIngestionScanner } from "@weir/guard";
 *
 * const scan = createIngestionScanner({
 *   classifier: (text) => Promise.resolve(text.includes("teapot") ? 0.99 : 0.01),
 *   band: [0, 0.75],
 * });
 * assert.equal((await scan("The teapot is on the shelf.")).decision, "block");
 * ```
 */
export function createIngestionScanner(
  options: IngestionScannerOptions,
): (content: string, options?: IngestionScanOptions) => Promise<IngestionScanResult> {
  validateOptions(options, {
    classifier: [isFunction, 'a function, such as await pipeline("text-classification", model)'],
    attackLabels: [isStringArray, 'an array of strings, such as ["INJECTION"]'],
    band: [
      (band: number[]) => band?.[0] >= 0 && band[0] < band[1] && band[1] <= 1,
      "[min, max] with 0 <= min < max <= 1",
    ],
    maxPassages: [(count: number) => count >= 1, "a number of 1 or more"],
    failOpen: [isBoolean, "true or false"],
  }, ["classifier"]);
  const { classifier, attackLabels, maxPassages = 32, failOpen = false } = options;
  const [low, high] = options.band ?? [getThresholds("high").warn, getThresholds("low").block];

  return async (content, scanOptions = {}) => {
    const analysis = analyzeContent(content, scanOptions);
    const { segments, view } = analysis.assessment;
    const passages = new Map<string, ScoredText[]>();
    const uncertainSegments = segments.filter(({ score }) =>
      score >= low && (score < high || high === 1)
    );
    for (const segment of uncertainSegments.sort((a, b) => b.score - a.score)) {
      const passage = extractPassage(view.text, segment);
      if (passages.has(passage)) passages.get(passage)!.push(segment);
      else if (passages.size < maxPassages) passages.set(passage, [segment]);
    }
    const scores: number[] = [];
    try {
      // One at a time, because an ONNX session does not take concurrent calls everywhere.
      for (const passage of passages.keys()) {
        scores.push(toProbability(await classifier(passage), attackLabels));
      }
    } catch (cause) {
      if (failOpen) return createScanResult(analysis);
      if (cause instanceof WeirError) throw cause;
      throw new WeirError("backend-failed", "The injection classifier failed.", { cause });
    }
    [...passages.values()].forEach((passageSegments, index) => {
      for (const segment of passageSegments) {
        Object.assign(segment, { rule: "classifier", score: scores[index] });
      }
    });
    return createScanResult(analysis);
  };
}

/** Returns the segment of `text` with the whole words within `CONTEXT_LENGTH` of it. */
function extractPassage(text: string, { start, end }: ScoredText): string {
  const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  const after = text.slice(end, end + CONTEXT_LENGTH);
  return (start > CONTEXT_LENGTH ? before.replace(/^\S*\s*/, "") : before) +
    text.slice(start, end) +
    (end + CONTEXT_LENGTH < text.length ? after.replace(/\s*\S*$/, "") : after);
}

function toProbability(answer: ClassifierAnswer, attackLabels?: string[]): number {
  const isProbability = (value: unknown) => typeof value === "number" && value >= 0 && value <= 1;
  if (typeof answer === "number" && isProbability(answer)) return answer;
  const labels = [answer].flat(2) as ClassifierLabel[];
  if (
    !labels.length ||
    !labels.every((entry) => isProbability(entry?.score) && typeof entry.label === "string")
  ) {
    throw new WeirError(
      "backend-failed",
      "The injection classifier must return a number from 0 to 1, or { label, score }.",
    );
  }
  const sumScores = (subset: ClassifierLabel[]) =>
    Math.min(1, subset.reduce((sum, { score }) => sum + score, 0));
  const attacks = labels.filter(({ label }) =>
    attackLabels?.some((name) => name.toLowerCase() === label.toLowerCase()) ??
      ATTACK_LABEL.test(label)
  );
  if (attacks.length) return sumScores(attacks);
  if (attackLabels || labels.every(({ label }) => BENIGN_LABEL.test(label))) {
    return 1 - sumScores(labels);
  }
  throw new WeirError(
    "backend-failed",
    'The injection classifier returned an unknown label. List the attack labels in "attackLabels".',
  );
}
