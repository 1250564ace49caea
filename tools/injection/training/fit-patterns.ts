import {
  getPatternScale,
  PATTERN_BIAS,
  PATTERN_BITS,
  PATTERN_STEP,
  PatternExtractor,
} from "../../../src/injection/model/patterns.ts";
import type { WordClasses } from "../../../src/injection/tokens/word-classes.ts";
import type { Random } from "../../../test/support/random.ts";
import { type Bag, computeSigmoid, shuffleItems } from "./bags.ts";
import { toDigits } from "../lexicon/vectors.ts";

const EPOCHS = 3;
const LEARNING_RATE = 0.025;
/** The fraction of a segment's patterns that each step drops. */
const DROPOUT_RATE = 0.3;
/** False positives must be rare, so benign segments have a higher weight. */
const BENIGN_WEIGHT = 3;

/** Logistic regression with dropout, one for each channel, on the best segment of each bag. */
export function fitPatterns(bags: Bag[], classes: WordClasses, random: Random): string {
  const extractor = new PatternExtractor(classes);
  const rows = bags.map(({ samples, targets, weight }) => ({
    targets,
    weight,
    samples: samples.map(({ ids, context }) =>
      extractor.slots.slice(0, extractor.find(ids, 0, ids.length, context))
    ),
  }));
  const weights = new Float32Array(2 << PATTERN_BITS);
  const sumWeights = (slots: Uint16Array, count: number, channel: number) => {
    let sum = 0;
    for (let index = 0; index < count; index++) sum += weights[slots[index] * 2 + channel];
    return sum;
  };
  const selectBestSample = (samples: Uint16Array[], channel: number) => {
    const logits = samples.map((slots) =>
      sumWeights(slots, slots.length, channel) * getPatternScale(slots.length)
    );
    return samples[logits.indexOf(Math.max(...logits))];
  };
  const dropoutMask = Uint8Array.from(
    { length: 0x10000 },
    () => random.next() < DROPOUT_RATE ? 0 : 1,
  );
  const keptSlots = extractor.slots;
  let steps = 0;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { samples, targets, weight } of shuffleItems(rows, random)) {
      const learningRate = LEARNING_RATE * (1 - steps++ / (EPOCHS * rows.length));
      targets.forEach((target, channel) => {
        if (target === undefined) return;
        const slots = samples.length === 1 ? samples[0] : selectBestSample(samples, channel);
        let count = 0;
        for (
          let index = 0, maskOffset = random.nextInteger(dropoutMask.length);
          index < slots.length;
          index++
        ) {
          keptSlots[count] = slots[index];
          count += dropoutMask[maskOffset + index & 0xffff];
        }
        const scale = getPatternScale(slots.length) / (1 - DROPOUT_RATE);
        const error = target -
          computeSigmoid(sumWeights(keptSlots, count, channel) * scale + PATTERN_BIAS);
        const step = error * weight * (target < 0.5 ? BENIGN_WEIGHT : 1) * learningRate * scale;
        for (let index = 0; index < count; index++) {
          weights[keptSlots[index] * 2 + channel] += step;
        }
      });
    }
  }
  return toDigits(
    weights.map((value) => Math.max(0, Math.min(63, Math.round(value / PATTERN_STEP) + 32))),
  );
}
