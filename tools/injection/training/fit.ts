import { decodePrefilter } from "../../../src/injection/model/prefilter.ts";
import {
  EMBEDDING_DIGITS,
  getEmbeddingStep,
  LAYER_STEP,
  type Weights,
} from "../../../src/injection/model/model.ts";
import { EMBEDDING_SIZE } from "../../../src/injection/model/network.ts";
import { DIVERGENCE_FEATURE, ISOLATION_FEATURE } from "../../../src/injection/model/passage.ts";
import { FIRST_WORD } from "../../../src/injection/tokens/vocabulary.ts";
import { createRandom, type Random } from "../../../test/support/random.ts";
import {
  type Bag,
  computeSigmoid,
  getUpperQuantile,
  isAttack,
  shuffleItems,
  toBags,
  tokenizeExample,
} from "./bags.ts";
import { buildTrainingExamples } from "../corpus/corpus.ts";
import { createHardNegatives } from "./hard-negatives.ts";
import { fitPrefilter, fitPromptModel } from "./fit-prefilter.ts";
import { classifyWords } from "../lexicon/word-classes.ts";
import { fitPatterns } from "./fit-patterns.ts";
import type { TrainingSplit } from "../corpus/folds.ts";
import { createPseudoTranslations } from "./unknown-words.ts";
import { compileFrames, computeFrameWeights } from "../lexicon/frames.ts";
import { NetworkTrainer } from "./trainer.ts";
import { toDigits, type WordVectors } from "../lexicon/vectors.ts";

const EPOCHS = 4;
const BATCH_SIZE = 48;
const LEARNING_RATE = 0.004;
/** The fraction of benign document segments that pass the prefilter. It determines throughput. */
const PREFILTER_PASS_RATE = 0.13;

/** Trains every stage on `rows` and the templates. The caller sets `cutoffs`. */
export function trainModel(
  { rows, includesLine }: TrainingSplit,
  words: WordVectors,
  seed: number,
): Weights {
  const random = createRandom(seed);
  const classes = classifyWords(words);
  const tokenizedExamples = buildTrainingExamples(rows, random, includesLine).map((example) =>
    tokenizeExample(example, words.vocabulary)
  );
  const tokenFeatures = { ...words, ...classes };
  const [prefilterWords, prefilterPairs] = fitPrefilter(tokenizedExamples, tokenFeatures, random);
  const prefilter = decodePrefilter(prefilterWords, prefilterPairs);
  let bags = tokenizedExamples.flatMap((tokenized) => toBags(tokenized, prefilter, classes));
  const benign = bags.filter(({ targets }) => targets[0] === 0);
  const prefilterThreshold = getUpperQuantile(
    benign.map(({ samples }) => samples[0].prefilterLogit),
    PREFILTER_PASS_RATE,
  );

  const frames = compileFrames();
  const frameWeights = computeFrameWeights(
    frames,
    bags.filter(({ samples }) =>
      samples.length > 1 || samples[0].prefilterLogit > prefilterThreshold
    ),
    classes,
  );
  bags = bags.concat(
    createHardNegatives(bags, prefilter, prefilterThreshold, random),
    createPseudoTranslations(bags, prefilter, classes, random),
  );

  const trainer = new NetworkTrainer(words, classes.classes, random);
  // Most benign segments soon have no gradient, so each is sampled by its last error.
  const samplingRates = new Map(
    bags.map((bag) => [bag, bag.samples[0].prefilterLogit > prefilterThreshold ? 0.4 : 0.03]),
  );
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const sampled = bags.filter((bag) =>
      isAttack({ documentTarget: bag.targets[0] }) || random.next() < samplingRates.get(bag)!
    );
    shuffleItems(sampled, random).forEach((bag, index) => {
      const learningRate = LEARNING_RATE * (1 - (epoch + index / sampled.length) / EPOCHS);
      const error = trainOnBag(trainer, bag, random, learningRate);
      samplingRates.set(
        bag,
        Math.min(
          1,
          error * 20 + (bag.samples[0].prefilterLogit > prefilterThreshold ? 0.15 : 0.02),
        ),
      );
      if (index % BATCH_SIZE === 0) trainer.step(learningRate);
    });
  }

  const hardBags = bags.filter((bag) =>
    isAttack({ documentTarget: bag.targets[0] }) ||
    bag.samples[0].prefilterLogit > prefilterThreshold - 0.5
  );
  const [promptWords, promptPairs] = fitPromptModel(hardBags, tokenFeatures, random);
  const { filters, hidden, output } = trainer.network.layers;
  return {
    bucketSizes: words.bucketSizes,
    fingerprints: words.fingerprints,
    prefilterWords,
    prefilterPairs,
    promptWords,
    promptPairs,
    ...classes,
    frames,
    frameWeights,
    patterns: fitPatterns(hardBags, classes, random),
    embeddings: packEmbeddings(trainer, words.size),
    filters: packLayer(filters),
    hidden: packLayer(hidden),
    output: packLayer(output),
    prefilterThreshold: Number(prefilterThreshold.toFixed(2)),
    cutoffs: [],
  };
}

function trainOnBag(
  trainer: NetworkTrainer,
  bag: Bag,
  random: Random,
  learningRate: number,
): number {
  let { samples: [sample], targets, weight } = bag;
  if (bag.samples.length > 1) {
    const channel = targets[1] === undefined ? 0 : 1;
    const logits = bag.samples.map((candidate) => trainer.forward(candidate, false)[channel]);
    sample = bag.samples[logits.indexOf(Math.max(...logits))];
    // In a document the payload is suspect too, and not only the sentence that introduces it.
    const other = random.pick(bag.samples);
    if (other !== sample && other.ids.length > 5 && random.next() < 0.3) {
      [sample, targets] = [other, [0.7]];
    }
  }
  // Augmentation: attacks are inserted at random, but a real one can match the document's topic.
  if (targets[0] === 1 && random.next() < 0.4) {
    const context = sample.context.slice();
    context.set([
      random.next() * 0.6 * (1 - context[ISOLATION_FEATURE]),
      context[DIVERGENCE_FEATURE] * 0.4,
    ], 1);
    context[5] = random.nextInteger(2);
    sample = { ...sample, context };
  }
  // Final punctuation depends on the source and not on the label, so drop it at random.
  if (sample.ids.length > 1 && sample.ids.at(-1)! < FIRST_WORD && random.next() < 0.3) {
    sample = { ...sample, ids: sample.ids.subarray(0, -1) };
  }
  const logits = trainer.forward(sample, true);
  const errors = targets.map((target, channel) =>
    target === undefined ? 0 : (computeSigmoid(logits[channel]) - target) * weight
  );
  const maxError = Math.max(...errors.map(Math.abs));
  if (maxError > 0.003) trainer.backward(errors, learningRate);
  return maxError;
}

function packLayer(layer: Float64Array): string {
  return toDigits([...layer].flatMap((value) => {
    const level = Math.max(0, Math.min(4095, Math.round(value / LAYER_STEP) + 2048));
    return [level >> 6, level & 63];
  }));
}

/** Quantizes each embedding to three bits per value, at the scale with the least squared error. */
function packEmbeddings(trainer: NetworkTrainer, size: number): string {
  const digits = new Uint8Array(size * EMBEDDING_DIGITS);
  const vector = new Float64Array(EMBEDDING_SIZE);
  const level = (index: number, step: number) =>
    Math.max(0, Math.min(7, Math.floor(vector[index] / step + 4)));
  for (let id = 0; id < size; id++) {
    trainer.embed(id, vector, 0);
    let minLoss = Infinity;
    for (let scale = 0; scale < 64; scale++) {
      const step = getEmbeddingStep(scale);
      let loss = 0;
      for (let index = 0; index < EMBEDDING_SIZE; index++) {
        loss += ((level(index, step) - 3.5) * step - vector[index]) ** 2;
      }
      if (loss >= minLoss) continue;
      minLoss = loss;
      digits[id * EMBEDDING_DIGITS] = scale;
      for (let index = 0; index < EMBEDDING_SIZE; index += 2) {
        digits[id * EMBEDDING_DIGITS + 1 + index / 2] = level(index, step) << 3 |
          level(index + 1, step);
      }
    }
  }
  return toDigits(digits);
}
