import {
  EMBEDDING_SIZE,
  FEATURE_COUNT,
  FILTER_COUNT,
  HIDDEN_SIZE,
  KERNEL_SIZE,
  Network,
} from "../../../src/injection/model/network.ts";
import {
  DIGIT_ZERO,
  FIRST_WORD,
  PADDING,
  UNKNOWN,
} from "../../../src/injection/tokens/vocabulary.ts";
import type { Random } from "../../../test/support/random.ts";
import type { Sample } from "./bags.ts";
import { VECTOR_SIZE, type WordVectors } from "../lexicon/vectors.ts";

const WORD_DROPOUT = 0.08;
/**
 * The dropout rate of a word's residual vector, which makes the model rely on the distilled one.
 */
const RESIDUAL_DROPOUT = 0.5;
const FEATURE_DROPOUT = 0.2;
const NOISE = 0.3;
const RESIDUAL_RATE = 1.5;
/** The projection is the most expensive matrix to train, so it is updated at this step interval. */
const PROJECTION_PERIOD = 20;
const WEIGHT_DECAY = 0.05;

/** A matrix trained by AdamW. */
class Parameter {
  readonly values: Float64Array;
  readonly gradient: Float64Array;
  readonly #mean: Float64Array;
  readonly #square: Float64Array;
  #steps = 0;

  constructor(size: number, initialRange: number, random: Random) {
    this.values = Float64Array.from({ length: size }, () => (random.next() * 2 - 1) * initialRange);
    this.gradient = new Float64Array(size);
    this.#mean = new Float64Array(size);
    this.#square = new Float64Array(size);
  }

  step(learningRate: number): void {
    const { values, gradient } = this;
    const corrected = learningRate * Math.sqrt(1 - 0.999 ** ++this.#steps) /
      (1 - 0.9 ** this.#steps);
    for (let index = 0; index < values.length; index++) {
      const mean = this.#mean[index] += 0.1 * (gradient[index] - this.#mean[index]);
      const square = this.#square[index] += 0.001 *
        (gradient[index] * gradient[index] - this.#square[index]);
      values[index] -= corrected * mean / (Math.sqrt(square) + 1e-6) +
        learningRate * WEIGHT_DECAY * values[index];
    }
    gradient.fill(0);
  }
}

/**
 * Back-propagation for the scanner's `Network`. A token's embedding is the sum of a projection of
 * its distilled vector, which generalizes to unseen words, a class embedding and a residual.
 */
export class NetworkTrainer {
  readonly network: Network;
  readonly #vectors: Float32Array;
  readonly #random: Random;
  readonly #classes: Uint8Array;
  readonly #classEmbeddings: Parameter;
  readonly #residuals: Float64Array;
  readonly #projection: Parameter;
  readonly #filters: Parameter;
  readonly #hidden: Parameter;
  readonly #output: Parameter;
  /** Projections are cached for one period, in which common words recur many times. */
  readonly #projected: Float64Array;
  readonly #projectionPeriods: Int32Array;
  readonly #inputGradient: Float64Array;
  readonly #featureGradient = new Float64Array(FEATURE_COUNT);
  readonly #dropoutScales = new Float64Array(FEATURE_COUNT);
  readonly #noise: Float64Array;
  /** The gradient at each word's projection, accumulated since the last projection update. */
  readonly #pendingGradient: Float64Array;
  readonly #pendingIds = new Set<number>();
  readonly #hiddenGradient = new Float64Array(HIDDEN_SIZE);
  #steps = 0;
  #period = 1;
  #ids: number[] = [];
  #usesResidual: boolean[] = [];

  constructor({ size, vectors }: WordVectors, classes: string, random: Random) {
    this.#classes = Uint8Array.from(classes, (digit) => digit.charCodeAt(0) - DIGIT_ZERO);
    this.#classEmbeddings = new Parameter(128 * EMBEDDING_SIZE, 1, random);
    this.#vectors = vectors;
    this.#random = random;
    this.#noise = Float64Array.from({ length: 0x10000 }, () => (random.next() * 2 - 1) * NOISE);
    this.#classEmbeddings.values.fill(0, 0, EMBEDDING_SIZE);
    this.#residuals = new Float64Array(size * EMBEDDING_SIZE);
    for (let index = 0; index < FIRST_WORD * EMBEDDING_SIZE; index++) {
      this.#residuals[index] = random.next() - 0.5;
    }
    this.#projected = new Float64Array(size * EMBEDDING_SIZE);
    this.#pendingGradient = new Float64Array(size * EMBEDDING_SIZE);
    this.#projectionPeriods = new Int32Array(size);
    this.#projection = new Parameter(EMBEDDING_SIZE * VECTOR_SIZE, 0.1, random);
    this.#filters = new Parameter(FILTER_COUNT * (KERNEL_SIZE + 1), 0.2, random);
    this.#hidden = new Parameter(HIDDEN_SIZE * (FEATURE_COUNT + 1), 0.2, random);
    this.#output = new Parameter(2 * (HIDDEN_SIZE + 1), 0.2, random);
    this.network = new Network({
      filters: this.#filters.values,
      hidden: this.#hidden.values,
      output: this.#output.values,
    });
    this.#inputGradient = new Float64Array(this.network.input.length);
  }

  embed(id: number, destination: Float64Array, offset: number, usesResidual = true): void {
    const projected = this.#projected, base = id * EMBEDDING_SIZE;
    if (this.#projectionPeriods[id] !== this.#period) {
      this.#projectionPeriods[id] = this.#period;
      const matrix = this.#projection.values, vectors = this.#vectors;
      for (let row = 0; row < EMBEDDING_SIZE; row++) {
        let even = 0, odd = 0;
        for (
          let index = 0, m = row * VECTOR_SIZE, v = id * VECTOR_SIZE;
          index < VECTOR_SIZE;
          index += 2
        ) {
          even += matrix[m + index] * vectors[v + index];
          odd += matrix[m + index + 1] * vectors[v + index + 1];
        }
        projected[base + row] = even + odd;
      }
    }
    const classEmbeddings = this.#classEmbeddings.values, row = this.#classes[id] * EMBEDDING_SIZE;
    for (let index = 0; index < EMBEDDING_SIZE; index++) {
      destination[offset + index] = projected[base + index] + classEmbeddings[row + index] +
        (usesResidual ? this.#residuals[base + index] : 0);
    }
  }

  /** Runs the network, with noise and dropout if `isTraining`, and returns its two logits. */
  forward({ ids, context }: Sample, isTraining: boolean): Float64Array {
    const { network } = this;
    const shouldDrop = (probability: number) => isTraining && this.#random.next() < probability;
    this.#ids = [PADDING];
    for (const id of ids) this.#ids.push(shouldDrop(WORD_DROPOUT) ? UNKNOWN : id);
    this.#ids.push(PADDING);
    this.#usesResidual = this.#ids.map((id) => id < FIRST_WORD || !shouldDrop(RESIDUAL_DROPOUT));
    this.#ids.forEach((id, index) =>
      this.embed(id, network.input, index * EMBEDDING_SIZE, this.#usesResidual[index])
    );
    if (isTraining) {
      const { input } = network, noise = this.#noise, end = this.#ids.length * EMBEDDING_SIZE;
      for (
        let index = 0, from = this.#random.nextInteger(noise.length - end);
        index < end;
        index++
      ) {
        input[index] += noise[from + index];
      }
    }
    network.poolFeatures(ids.length);
    for (let index = 0; index < FILTER_COUNT + EMBEDDING_SIZE; index++) {
      this.#dropoutScales[index] = !isTraining
        ? 1
        : shouldDrop(FEATURE_DROPOUT)
        ? 0
        : 1 / (1 - FEATURE_DROPOUT);
      network.features[index] *= this.#dropoutScales[index];
    }
    network.computeLogits(context);
    return network.logits;
  }

  /** Adds the gradient of the last `forward`, given that of the loss at each logit. */
  backward(errors: number[], learningRate: number): void {
    const { input, features, hidden, maxPositions } = this.network;
    const featureGradient = this.#featureGradient.fill(0);
    const inputGradient = this.#inputGradient.fill(0, 0, this.#ids.length * EMBEDDING_SIZE);
    const hiddenGradient = this.#hiddenGradient.fill(0);
    errors.forEach((error, row) =>
      backpropagateRow(this.#output, row, HIDDEN_SIZE, error, hidden, hiddenGradient, 0)
    );
    for (let row = 0; row < HIDDEN_SIZE; row++) {
      if (hidden[row] > 0) {
        backpropagateRow(
          this.#hidden,
          row,
          FEATURE_COUNT,
          hiddenGradient[row],
          features,
          featureGradient,
          0,
        );
      }
    }
    for (let row = 0; row < FILTER_COUNT; row++) {
      if (features[row] <= 0) continue;
      const error = featureGradient[row] * this.#dropoutScales[row];
      backpropagateRow(
        this.#filters,
        row,
        KERNEL_SIZE,
        error,
        input,
        inputGradient,
        maxPositions[row] * EMBEDDING_SIZE,
      );
    }
    const tokenCount = this.#ids.length - 2;
    this.#ids.forEach((id, position) => {
      this.#pendingIds.add(id);
      const meanWeight = position > 0 && position <= tokenCount ? 1 / tokenCount : 0;
      for (let row = 0; row < EMBEDDING_SIZE; row++) {
        const error = inputGradient[position * EMBEDDING_SIZE + row] +
          meanWeight * featureGradient[FILTER_COUNT + row] *
            this.#dropoutScales[FILTER_COUNT + row];
        this.#classEmbeddings.gradient[this.#classes[id] * EMBEDDING_SIZE + row] += error;
        if (this.#usesResidual[position]) {
          this.#residuals[id * EMBEDDING_SIZE + row] -= learningRate *
            (id < FIRST_WORD ? 1 : RESIDUAL_RATE) * error;
        }
        this.#pendingGradient[id * EMBEDDING_SIZE + row] += error;
      }
    });
  }

  step(learningRate: number): void {
    this.#classEmbeddings.step(learningRate * 2);
    for (const layer of [this.#filters, this.#hidden, this.#output]) layer.step(learningRate);
    if (++this.#steps % PROJECTION_PERIOD !== 0) return;
    const { gradient } = this.#projection, vectors = this.#vectors;
    for (const id of this.#pendingIds) {
      for (let row = 0; row < EMBEDDING_SIZE; row++) {
        const pendingGradient = this.#pendingGradient[id * EMBEDDING_SIZE + row];
        this.#pendingGradient[id * EMBEDDING_SIZE + row] = 0;
        for (
          let index = 0, m = row * VECTOR_SIZE, v = id * VECTOR_SIZE;
          index < VECTOR_SIZE;
          index++
        ) {
          gradient[m + index] += pendingGradient * vectors[v + index];
        }
      }
    }
    this.#pendingIds.clear();
    this.#projection.step(learningRate * 6);
    this.#period++;
  }
}

/**
 * Back-propagates `error` through `row` of a layer that read `width` values of `from` at `offset`.
 */
function backpropagateRow(
  { values, gradient }: Parameter,
  row: number,
  width: number,
  error: number,
  from: Float64Array,
  inputGradient: Float64Array,
  offset: number,
): void {
  const base = row * (width + 1);
  gradient[base + width] += error;
  for (let index = 0; index < width; index++) {
    gradient[base + index] += error * from[offset + index];
    inputGradient[offset + index] += error * values[base + index];
  }
}
