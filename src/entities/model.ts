import { FEATURE_COUNT } from "./features.ts";
import { decodeMatrix, Layer } from "./layer.ts";
import { Lexicon } from "./lexicon.ts";
import type { EncodedModel } from "./types.ts";

// The window and the thresholds must agree with tools/entities/network.py.
export const TOKENS_BEFORE = 4;
export const TOKENS_AFTER = 3;
export const WINDOW_SIZE = 8;
export const PREFILTER_THRESHOLD = -4;
export const GATE_CONFIDENCE = 0.97;
/** Cached values are integers in units of 1 / `FIXED_POINT_SCALE`. */
export const FIXED_POINT_SCALE = 256;
const SLOT_BITS = 14;
/** A key holds a token's embedding rows, then a bit for each window position that is cached. */
const KEY_SIZE = 8;

/** The decoded weights, with a cache of the first layer's products that never changes a result. */
export class Model {
  readonly lexicon: Lexicon;
  /** For each embedding row, its term of the prefilter's logit at each window position. */
  readonly prefilterScores: Float32Array;
  readonly prefilterBias: number;
  readonly contextSize: number;
  readonly contextBiases: Int32Array;
  readonly gate: Layer;
  readonly hidden: Layer;
  readonly output: Layer;
  /** For each cached token, its term of a context vector at each window position. */
  readonly projections: Int16Array;
  readonly #keys = new Uint16Array(KEY_SIZE << SLOT_BITS);
  readonly #embeddings: Float32Array;
  readonly #windowLayers: Layer[];
  readonly #vector: Float32Array;

  constructor({ lexicon, embeddings, window, prefilter, gate, hidden, output }: EncodedModel) {
    const embeddingSize = embeddings.scales.length, contextSize = window.biases.length;
    const table = this.#embeddings = decodeMatrix(embeddings);
    this.lexicon = new Lexicon(lexicon);
    this.gate = Layer.decode(gate);
    this.hidden = Layer.decode(hidden);
    this.output = Layer.decode(output);
    this.contextSize = contextSize;
    this.contextBiases = Int32Array.from(window.biases, (bias) => bias * FIXED_POINT_SCALE);
    this.projections = new Int16Array(WINDOW_SIZE * contextSize << SLOT_BITS);
    this.#vector = new Float32Array(embeddingSize);

    const windowWeights = decodeMatrix(window), size = embeddingSize * contextSize;
    this.#windowLayers = Array.from({ length: WINDOW_SIZE }, (_, position) => {
      const weights = windowWeights.subarray(position * size, (position + 1) * size);
      return new Layer(weights, new Float32Array(contextSize));
    });

    const weights = decodeMatrix(prefilter);
    const scores = new Float32Array(table.length / embeddingSize * WINDOW_SIZE);
    for (let index = 0; index < scores.length; index++) {
      const row = Math.floor(index / WINDOW_SIZE) * embeddingSize;
      const position = index % WINDOW_SIZE * embeddingSize;
      for (let column = 0; column < embeddingSize; column++) {
        scores[index] += table[row + column] * weights[position + column];
      }
    }
    this.prefilterScores = scores;
    this.prefilterBias = prefilter.biases[0];
  }

  /**
   * Returns the offset in `projections` of a token at window `position`, which is valid until the
   * next call. The token's embedding rows start at `rows[start]`.
   */
  projectToken(rows: readonly number[], start: number, position: number): number {
    const keys = this.#keys;
    let hash = 0, difference = 0;
    for (let index = 0; index < FEATURE_COUNT; index++) {
      hash = Math.imul(hash ^ rows[start + index], 0x9e3779b1);
    }
    const slot = hash >>> 32 - SLOT_BITS, key = slot * KEY_SIZE, mask = key + FEATURE_COUNT;
    for (let index = 0; index < FEATURE_COUNT; index++) {
      difference |= keys[key + index] ^ rows[start + index];
    }
    if (difference) {
      for (let index = 0; index < FEATURE_COUNT; index++) keys[key + index] = rows[start + index];
      keys[mask] = 0;
    }
    const offset = (slot * WINDOW_SIZE + position) * this.contextSize;
    if (!(keys[mask] & 1 << position)) {
      keys[mask] |= 1 << position;
      this.#computeProjection(key, position, offset);
    }
    return offset;
  }

  #computeProjection(key: number, position: number, offset: number): void {
    const vector = this.#vector.fill(0), size = vector.length, embeddings = this.#embeddings;
    for (let index = 0; index < FEATURE_COUNT; index++) {
      const row = this.#keys[key + index] * size;
      for (let column = 0; column < size; column++) vector[column] += embeddings[row + column];
    }
    const outputs = this.#windowLayers[position].computeOutputs(vector, -Infinity);
    for (let column = 0; column < outputs.length; column++) {
      this.projections[offset + column] = outputs[column] * FIXED_POINT_SCALE;
    }
  }
}
