import type { Network } from "../../src/grounding/model/network.ts";
import { createRandom } from "../../test/support/random.ts";

/** A labelled answer, which is supported only if each of its claims is. */
export interface TrainingExample {
  /** The inputs of the claims that no rule decides. */
  inputs: number[][];
  /** For each of those claims, the multiplier of `lengthBias`. */
  lengthFactors: number[];
  supported: boolean;
  weight: number;
}

const HIDDEN_SIZE = 10;
const STEP_COUNT = 3000;
const BATCH_SIZE = 128;
const WEIGHT_DECAY = 1e-3;
/** The inverse temperature of the soft minimum over an answer's claims. */
const SHARPNESS = 3;

/**
 * Trains the network with Adam on the log loss of each answer's lowest-scoring claim. The weights
 * of the first `monotonicInputCount` inputs and of all hidden units stay non-negative.
 */
export function trainNetwork(examples: TrainingExample[], monotonicInputCount: number): Network {
  const random = createRandom(1);
  const width = examples[0].inputs[0].length + 1;
  const output = HIDDEN_SIZE * width, bias = output + HIDDEN_SIZE, lengthBiasIndex = bias + 1;
  const values = Float64Array.from(
    { length: lengthBiasIndex + 1 },
    (_, index) => index < output ? random.next() * 0.3 - 0.1 : 0.3,
  );
  const [gradient, momentum, variance, average] = [0, 0, 0, 0].map(() =>
    new Float64Array(values.length)
  );
  let sum = 0;
  const cumulative = examples.map(({ weight }) => sum += weight);
  const sampleExample = () => {
    const point = random.next() * sum;
    let [low, high] = [0, examples.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cumulative[middle] < point) low = middle + 1;
      else high = middle;
    }
    return examples[low];
  };

  const accumulateGradient = ({ inputs, lengthFactors, supported }: TrainingExample) => {
    const passes = inputs.map((input, claim) => {
      const hidden: number[] = [];
      let logit = values[bias] + values[lengthBiasIndex] * lengthFactors[claim];
      for (let unit = 0; unit < HIDDEN_SIZE; unit++) {
        let activation = values[unit * width + width - 1];
        for (let index = 0; index < width - 1; index++) {
          activation += values[unit * width + index] * input[index];
        }
        logit += values[output + unit] * (hidden[unit] = Math.tanh(activation));
      }
      return { input, hidden, odds: logit, share: Math.exp(-SHARPNESS * logit) };
    });
    const softminTotal = passes.reduce(
      (total, { share: softminWeight }) => total + softminWeight,
      0,
    );
    const minLogit = Math.min(...passes.map(({ odds: logit }) => logit));
    const error = (1 / (1 + Math.exp(-minLogit)) - +supported) / BATCH_SIZE;
    gradient[bias] += error;

    for (const [claim, { input, hidden, share: softminWeight }] of passes.entries()) {
      const claimGradient = error * softminWeight / softminTotal;
      gradient[lengthBiasIndex] += claimGradient * lengthFactors[claim];
      for (let unit = 0; unit < HIDDEN_SIZE; unit++) {
        gradient[output + unit] += claimGradient * hidden[unit];
        const derivative = claimGradient * values[output + unit] * (1 - hidden[unit] ** 2);
        for (let index = 0; index < width - 1; index++) {
          gradient[unit * width + index] += derivative * input[index];
        }
        gradient[unit * width + width - 1] += derivative;
      }
    }
  };

  for (let step = 1; step <= STEP_COUNT; step++) {
    gradient.fill(0);
    for (let sampleIndex = 0; sampleIndex < BATCH_SIZE; sampleIndex++) {
      accumulateGradient(sampleExample());
    }
    const learningRate = 0.02 * (1.05 - step / STEP_COUNT);
    for (let index = 0; index < values.length; index++) {
      const isBias = index < output ? index % width === width - 1 : index >= bias;
      const derivative = gradient[index] + (isBias ? 0 : WEIGHT_DECAY * values[index]);
      momentum[index] += 0.1 * (derivative - momentum[index]);
      variance[index] += Math.max(0.005, 1 / step) * (derivative * derivative - variance[index]);
      values[index] -= learningRate * momentum[index] / (Math.sqrt(variance[index]) + 1e-8);
      if (index < output ? index % width < monotonicInputCount : index !== bias) {
        values[index] = Math.max(0, values[index]);
      }
      if (step > STEP_COUNT * 0.8) average[index] += values[index] / (STEP_COUNT * 0.2);
    }
  }
  const rounded = Array.from(average, (value) => Number(value.toFixed(3)));
  return {
    hidden: Array.from(
      { length: HIDDEN_SIZE },
      (_, unit) => rounded.slice(unit * width, (unit + 1) * width),
    ),
    output: rounded.slice(output, lengthBiasIndex),
    lengthBias: rounded[lengthBiasIndex],
  };
}
