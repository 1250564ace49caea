import { decodeDigits } from "./digits.ts";
import type { EncodedLayer, EncodedMatrix } from "./types.ts";

export function decodeMatrix({ scales, digits }: EncodedMatrix): Float32Array {
  const source = decodeDigits(digits), values = new Float32Array(source.length);
  for (let index = 0; index < values.length; index++) {
    values[index] = (source[index] - 32) * scales[index % scales.length];
  }
  return values;
}

/** A dense layer without an activation function. */
export class Layer {
  /** A row for each input. */
  readonly weights: Float32Array;
  readonly biases: Float32Array;
  readonly #outputs: Float32Array;
  readonly #activeInputs: Int32Array;

  constructor(weights: Float32Array, biases: ArrayLike<number>) {
    this.weights = weights;
    this.biases = Float32Array.from(biases);
    this.#outputs = new Float32Array(biases.length);
    this.#activeInputs = new Int32Array(weights.length / biases.length);
  }

  static decode(encoded: EncodedLayer): Layer {
    return new Layer(decodeMatrix(encoded), encoded.biases);
  }

  /** Returns the outputs, which the next call overwrites. Inputs up to `floor` count as zero. */
  computeOutputs(inputs: Float32Array, floor: number): Float32Array {
    const { weights, biases } = this, outputs = this.#outputs, active = this.#activeInputs;
    const width = outputs.length;
    let activeCount = 0, column = 0;
    for (let row = 0; row < active.length; row++) {
      // A branch here would be mispredicted about half of the time.
      active[activeCount] = row;
      activeCount += +(inputs[row] > floor);
    }
    // Eight sums at a time stay in registers, which is several times faster than one at a time.
    for (; column + 8 <= width; column += 8) {
      let a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
      for (let index = 0; index < activeCount; index++) {
        const row = active[index], input = inputs[row], offset = row * width + column | 0;
        a += input * weights[offset];
        b += input * weights[offset + 1];
        c += input * weights[offset + 2];
        d += input * weights[offset + 3];
        e += input * weights[offset + 4];
        f += input * weights[offset + 5];
        g += input * weights[offset + 6];
        h += input * weights[offset + 7];
      }
      outputs[column] = a + biases[column];
      outputs[column + 1] = b + biases[column + 1];
      outputs[column + 2] = c + biases[column + 2];
      outputs[column + 3] = d + biases[column + 3];
      outputs[column + 4] = e + biases[column + 4];
      outputs[column + 5] = f + biases[column + 5];
      outputs[column + 6] = g + biases[column + 6];
      outputs[column + 7] = h + biases[column + 7];
    }
    for (; column < width; column++) {
      let sum = biases[column];
      for (let index = 0; index < activeCount; index++) {
        sum += inputs[active[index]] * weights[active[index] * width + column];
      }
      outputs[column] = sum;
    }
    return outputs;
  }
}
