export const EMBEDDING_SIZE = 16;
export const FILTER_COUNT = 64;
export const CONTEXT_SIZE = 9;
export const HIDDEN_SIZE = 32;
/** Each filter reads three tokens. */
export const KERNEL_SIZE = 48;
const ROW_SIZE = 49;
/** The hidden layer's input size: max-pooled filters, the mean embedding and the context. */
export const FEATURE_COUNT = 89;
/** An upper bound on the token count of a segment. */
export const MAX_TOKENS = 128;

export const DOCUMENT_CHANNEL = 0;
export const PROMPT_CHANNEL = 1;

/** Three matrices, with a bias at the end of each row. */
export interface Layers {
  filters: Float64Array;
  hidden: Float64Array;
  output: Float64Array;
}

/**
 * A convolution over one segment's embeddings, max-pooled, then one hidden layer and a logit for
 * each channel. The activations are public because training differentiates through them.
 */
export class Network {
  readonly layers: Layers;
  /** The caller writes one embedding per token here, between two padding embeddings. */
  readonly input: Float64Array = new Float64Array((MAX_TOKENS + 2) * EMBEDDING_SIZE);
  readonly features: Float64Array = new Float64Array(FEATURE_COUNT);
  /** For each filter, the token position of its maximum activation. */
  readonly maxPositions: Uint8Array = new Uint8Array(FILTER_COUNT);
  readonly hidden: Float64Array = new Float64Array(HIDDEN_SIZE);
  readonly logits: Float64Array = new Float64Array(2);

  constructor(layers: Layers) {
    this.layers = layers;
  }

  poolFeatures(tokenCount: number): void {
    const { input, features } = this;
    const { filters } = this.layers;
    features.fill(0, 0, FILTER_COUNT);
    // Unrolled over four filters and two tokens, to share loads among eight independent sums.
    for (let filter = 0; filter < FILTER_COUNT; filter += 4) {
      const row = filter * ROW_SIZE;
      for (let token = 0; token < tokenCount; token += 2) {
        let a = filters[row + KERNEL_SIZE], b = filters[row + ROW_SIZE + KERNEL_SIZE];
        let c = filters[row + 2 * ROW_SIZE + KERNEL_SIZE],
          d = filters[row + 3 * ROW_SIZE + KERNEL_SIZE];
        let e = a, f = b, g = c, h = d;
        for (
          let index = token * EMBEDDING_SIZE, to = row, end = row + KERNEL_SIZE;
          to < end;
          index++, to++
        ) {
          const first = input[index], second = input[index + EMBEDDING_SIZE | 0];
          const p = filters[to], q = filters[to + ROW_SIZE | 0];
          const r = filters[to + 2 * ROW_SIZE | 0], s = filters[to + 3 * ROW_SIZE | 0];
          a += first * p, b += first * q, c += first * r, d += first * s;
          e += second * p, f += second * q, g += second * r, h += second * s;
        }
        this.#updateMaxima(filter, token, a, b, c, d);
        if (token + 1 < tokenCount) this.#updateMaxima(filter, token + 1, e, f, g, h);
      }
    }
    for (let column = 0; column < EMBEDDING_SIZE; column++) {
      let sum = 0;
      for (let token = 1; token <= tokenCount; token++) {
        sum += input[token * EMBEDDING_SIZE + column];
      }
      features[FILTER_COUNT + column] = sum / tokenCount;
    }
  }

  #updateMaxima(filter: number, token: number, a: number, b: number, c: number, d: number): void {
    const { features, maxPositions } = this;
    if (a > features[filter]) features[filter] = a, maxPositions[filter] = token;
    if (b > features[filter + 1]) features[filter + 1] = b, maxPositions[filter + 1] = token;
    if (c > features[filter + 2]) features[filter + 2] = c, maxPositions[filter + 2] = token;
    if (d > features[filter + 3]) features[filter + 3] = d, maxPositions[filter + 3] = token;
  }

  /** Fills `logits` from the pooled features and `context`. */
  computeLogits(context: Float32Array): void {
    this.features.set(context, FILTER_COUNT + EMBEDDING_SIZE);
    applyDenseLayer(this.layers.hidden, this.features, this.hidden, 0);
    applyDenseLayer(this.layers.output, this.hidden, this.logits, -Infinity);
  }
}

function applyDenseLayer(
  matrix: Float64Array,
  from: Float64Array,
  to: Float64Array,
  minOutput: number,
): void {
  const width = from.length;
  for (let row = 0, base = 0; row < to.length; row++, base += width + 1) {
    let sum = matrix[base + width];
    for (let index = 0; index < width; index++) sum += matrix[base + index] * from[index];
    to[row] = sum > minOutput ? sum : minOutput;
  }
}
