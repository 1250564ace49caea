import { expect, test } from "vitest";
import { decodeTensor } from "../../src/injection/context/format.ts";
import { Layer, MAX_ROWS } from "../../src/injection/context/layer.ts";
import { CONTEXT_WEIGHTS } from "../../src/injection/context/weights.ts";
import { createRandom } from "../support/random.ts";

test("a packed convolution equals the plain sum, for any number of rows", () => {
  const random = createRandom(1), [encoded] = CONTEXT_WEIGHTS.convolutions, distance = 2;
  const layer = new Layer(encoded, distance), weights = decodeTensor(encoded);
  const { inputSize, outputSize } = layer, rowLength = 3 * inputSize + 1;
  for (const rowCount of [1, 2, 3, 4, 5, 7, 30, MAX_ROWS]) {
    const length = rowCount * inputSize;
    const input = Float64Array.from({ length }, () => (random.nextInteger(640) - 320) / 32);
    const output = new Float64Array(MAX_ROWS * outputSize);
    layer.applyToRows(input, rowCount, output);
    const errors = output.subarray(0, rowCount * outputSize).map((actual, offset) => {
      const row = Math.floor(offset / outputSize), start = offset % outputSize * rowLength;
      let sum = weights[start + rowLength - 1];
      for (let column = 0; column < 3 * inputSize; column++) {
        const source = row + (Math.floor(column / inputSize) - 1) * distance;
        sum += weights[start + column] * (input[source * inputSize + column % inputSize] ?? 0);
      }
      return Math.abs(actual - Math.max(0, sum));
    });
    expect(Math.max(...errors)).toBeLessThan(1e-9);
  }
});
