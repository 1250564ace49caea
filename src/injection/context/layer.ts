import { decodeTensor, type EncodedLayer } from "./format.ts";

/** The most rows of one call. */
export const MAX_ROWS = 128;
/** Inputs are rounded to multiples of the inverse. */
const INPUT_SCALE = 32;
/** The factor of the upper of two integers in one double. Each sum stays far below half of it. */
const LANE = 2 ** 27;
/** Adding and subtracting it rounds to an integer, several times faster than `Math.round`. */
const ROUNDING_OFFSET = 1.5 * 2 ** 52;

/** A linear layer, or a convolution over three rows. Activations are rows of a `Float64Array`. */
export class Layer {
  /** The length of an input row. */
  readonly inputSize: number;
  readonly outputSize: number;
  readonly #distance: number;
  readonly #step: number;
  /** For each output its weights, then its bias, as integer multiples of `#step`. */
  readonly #weights: Float64Array;
  readonly #weightCount: number;
  readonly #packed: Float64Array;

  /** With a `distance` above 0, each output also reads the rows that far before and after. */
  constructor(encoded: EncodedLayer, distance = 0) {
    this.#weights = decodeTensor({ ...encoded, step: 1 });
    this.#weightCount = this.#weights.length / encoded.outputSize - 1;
    this.#step = encoded.step;
    this.#distance = distance;
    this.outputSize = encoded.outputSize;
    this.inputSize = this.#weightCount / (distance > 0 ? 3 : 1);
    this.#packed = new Float64Array((MAX_ROWS / 2 + 2 * distance) * this.inputSize);
  }

  /** Returns output `index`, with no activation, for the row of `input` at `offset`. */
  computeOutput(index: number, input: Float64Array, offset: number): number {
    const weights = this.#weights, { inputSize } = this, start = index * (inputSize + 1);
    let sum = weights[start + inputSize];
    for (let column = 0; column < inputSize; column++) {
      sum += weights[start + column] * input[offset + column];
    }
    return sum * this.#step;
  }

  /**
   * Applies the layer and a ReLU to `rowCount` rows. `output` may be `input`, and needs room for a
   * multiple of four rows. Two rows share each double, and blocks of four outputs share loads.
   */
  applyToRows(input: Float64Array, rowCount: number, output: Float64Array): void {
    const weights = this.#weights, packed = this.#packed, { inputSize, outputSize } = this;
    const rowLength = this.#weightCount + 1, tapStride = this.#distance * inputSize;
    const pairCount = Math.ceil(rowCount / 4) * 2;
    this.#packRows(input, rowCount, pairCount);
    for (let row = 0; row < pairCount; row += 2) {
      for (let index = 0; index < outputSize; index += 4) {
        let first0 = 0, first1 = 0, first2 = 0, first3 = 0;
        let second0 = 0, second1 = 0, second2 = 0, second3 = 0;
        let column = index * rowLength;
        const lastColumn = column + rowLength - 1;
        for (let start = row * inputSize; column < lastColumn; start += tapStride) {
          // `| 0` removes the overflow check from each index.
          for (let offset = start, end = start + inputSize; offset < end; offset++) {
            const first = packed[offset], second = packed[offset + inputSize | 0];
            let position = column;
            let weight = weights[position];
            first0 += weight * first, second0 += weight * second;
            weight = weights[position = position + rowLength | 0];
            first1 += weight * first, second1 += weight * second;
            weight = weights[position = position + rowLength | 0];
            first2 += weight * first, second2 += weight * second;
            weight = weights[position + rowLength | 0];
            first3 += weight * first, second3 += weight * second;
            column = column + 1 | 0;
          }
        }
        const offset = row * outputSize + index;
        output[offset] = first0, output[offset + outputSize] = second0;
        output[offset + 1] = first1, output[offset + outputSize + 1] = second1;
        output[offset + 2] = first2, output[offset + outputSize + 2] = second2;
        output[offset + 3] = first3, output[offset + outputSize + 3] = second3;
      }
    }
    this.#unpackRows(output, pairCount);
  }

  /** Packs row `i` with row `i + pairCount`. Rows beyond either end are zeros. */
  #packRows(input: Float64Array, rowCount: number, pairCount: number): void {
    const packed = this.#packed, margin = this.#distance * this.inputSize;
    const length = rowCount * this.inputSize, half = pairCount * this.inputSize;
    for (let lower = -margin; lower < half + margin; lower++) {
      const upper = lower + half;
      packed[lower + margin] =
        (lower >= 0 && lower < length ? roundValue(input[lower] * INPUT_SCALE) : 0) +
        (upper >= 0 && upper < length ? roundValue(input[upper] * INPUT_SCALE) * LANE : 0);
    }
  }

  /** Splits the packed sums in `output`, and adds the bias and the ReLU. */
  #unpackRows(output: Float64Array, pairCount: number): void {
    const { outputSize } = this, half = pairCount * outputSize, scale = this.#step / INPUT_SCALE;
    for (let index = 0; index < outputSize; index++) {
      const bias = this.#weights[(index + 1) * (this.#weightCount + 1) - 1] * INPUT_SCALE;
      for (let offset = index; offset < half; offset += outputSize) {
        const sum = output[offset], upper = roundValue(sum / LANE);
        output[offset] = applyRelu(sum - upper * LANE + bias) * scale;
        output[offset + half] = applyRelu(upper + bias) * scale;
      }
    }
  }
}

function roundValue(value: number): number {
  return value + ROUNDING_OFFSET - ROUNDING_OFFSET;
}

/** A ReLU with no branch, which would be mispredicted half of the time. */
function applyRelu(value: number): number {
  return (value + Math.abs(value)) * 0.5;
}
