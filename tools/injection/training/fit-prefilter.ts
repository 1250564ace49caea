import {
  getPairSlot,
  getPrefilterScale,
  PAIR_BITS,
  PREFILTER_STEP,
} from "../../../src/injection/model/prefilter.ts";
import { PROMPT_MODEL_BIAS } from "../../../src/injection/model/model.ts";
import { PROMPT_CHANNEL } from "../../../src/injection/model/network.ts";
import { PADDING } from "../../../src/injection/tokens/vocabulary.ts";
import type { Random } from "../../../test/support/random.ts";
import { type Bag, computeSigmoid, isAttack, shuffleItems, type TokenizedExample } from "./bags.ts";
import { toDigits, VECTOR_SIZE, type WordVectors } from "../lexicon/vectors.ts";

const EPOCHS = 2;
const LEARNING_RATE = 0.12;
const PREFILTER_BIAS = -1.5;
/** The prompt model's digits are multiples of this value, which compresses better. */
const PROMPT_MODEL_QUANTUM = 4;
/** A step this small changes no digit of the result. */
const MIN_STEP = 1e-4;

/** Segments with one label. The loss uses their maximum logit. */
interface LabelledSegments {
  segments: Uint16Array[];
  label: number;
  weight: number;
}

/** The distilled vector and the word class of each token. */
export interface TokenFeatures extends Pick<WordVectors, "size" | "vectors"> {
  classes: string;
}

export function fitPrefilter(
  tokenizedExamples: TokenizedExample[],
  tokenFeatures: TokenFeatures,
  random: Random,
): string[] {
  const cases = tokenizedExamples.flatMap(({ example, tokens, labelledSegments }) => {
    const label = isAttack(example) ? 1 : 0;
    // The prefilter serves both channels, so it must not learn to reject a user's instructions.
    if (!label && example.documentTarget !== 0) return [];
    return [...labelledSegments].filter(({ from, to }) =>
      !label || to - from > 3 || labelledSegments.size === 1
    )
      .map(({ from, to }) => ({
        segments: [tokens.ids.subarray(from, to)],
        label,
        weight: label ? 2 * example.weight / Math.sqrt(labelledSegments.size) : 1,
      }));
  });
  return fitLinear(cases, PREFILTER_BIAS, tokenFeatures, random).map((weights) =>
    packWeights(weights, 1)
  );
}

export function fitPromptModel(
  bags: Bag[],
  tokenFeatures: TokenFeatures,
  random: Random,
): string[] {
  const cases = bags.flatMap(({ samples, targets: { [PROMPT_CHANNEL]: label }, weight }) =>
    label === undefined ? [] : { segments: samples.map(({ ids }) => ids), label, weight }
  );
  return fitLinear(cases, PROMPT_MODEL_BIAS, tokenFeatures, random).map((weights) =>
    packWeights(weights, PROMPT_MODEL_QUANTUM)
  );
}

/**
 * Logistic regression over words and bigrams. A word's weight is the sum of its own weight, its
 * class's weight and a linear function of its distilled vector.
 */
function fitLinear(
  cases: LabelledSegments[],
  bias: number,
  { size, vectors, classes }: TokenFeatures,
  random: Random,
): [words: Float32Array, pairs: Float32Array] {
  const wordWeights = new Float32Array(size);
  const classWeights = new Float32Array(256);
  const pairs = new Float32Array(1 << PAIR_BITS);
  const vectorWeights = new Float32Array(VECTOR_SIZE);
  const getWordWeight = (id: number) => {
    let sum = wordWeights[id] + classWeights[classes.charCodeAt(id)];
    for (let index = 0; index < VECTOR_SIZE; index++) {
      sum += vectorWeights[index] * vectors[id * VECTOR_SIZE + index];
    }
    return sum;
  };
  const computeLogit = (ids: Uint16Array) => {
    let sum = 0;
    for (let index = 0; index < ids.length; index++) {
      sum += getWordWeight(ids[index]) +
        pairs[getPairSlot(index ? ids[index - 1] : PADDING, ids[index])];
    }
    return sum * getPrefilterScale(ids.length) + bias;
  };
  let steps = 0;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { segments, label, weight } of shuffleItems(cases, random)) {
      const logits = segments.map(computeLogit);
      const maxLogit = Math.max(...logits);
      const ids = segments[logits.indexOf(maxLogit)];
      const learningRate = LEARNING_RATE * (1 - steps++ / (EPOCHS * cases.length));
      const step = (label - computeSigmoid(maxLogit)) * weight * getPrefilterScale(ids.length) *
        learningRate;
      if (Math.abs(step) < MIN_STEP) continue;
      for (let index = 0; index < ids.length; index++) {
        wordWeights[ids[index]] += step / 2;
        classWeights[classes.charCodeAt(ids[index])] += step / 2;
        pairs[getPairSlot(index ? ids[index - 1] : PADDING, ids[index])] += step;
        for (let column = 0, base = ids[index] * VECTOR_SIZE; column < VECTOR_SIZE; column++) {
          vectorWeights[column] += step * vectors[base + column];
        }
      }
    }
  }
  return [wordWeights.map((_, id) => getWordWeight(id)), pairs];
}

function packWeights(weights: Float32Array, quantum: number): string {
  return toDigits(
    weights.map((value) =>
      Math.max(0, Math.min(63, Math.round(value / PREFILTER_STEP / quantum) * quantum + 32))
    ),
  );
}
