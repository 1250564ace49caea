// tools/injection/context/network.py defines the same function, for training.
import { type Segment, tokenizeText } from "../tokens/tokenizer.ts";
import { DIGIT_ZERO, UNKNOWN, Vocabulary } from "../tokens/vocabulary.ts";
import { type ContextWeights, decodeTensor } from "./format.ts";
import { Layer, MAX_ROWS } from "./layer.ts";

const EMBEDDING_SIZE = 32;
const EMBEDDING_STEP = 0.5;
/** The character code of an embedding value of 0. */
const EMBEDDING_ZERO: number = DIGIT_ZERO + 32;
/** A summary reads the maximum of this many dimensions, and the mean of the others. */
const MAX_POOLED_SIZE = 16;
/** A summary also reads this many last dimensions of the first token, which shows an imperative. */
const FIRST_TOKEN_SIZE = 8;
/** The number of segments on each side that are a segment's context. */
const NEIGHBOUR_RADIUS = 3;
/** The punctuation after a segment's last word, which is its last token. */
const TRAILING_MARKS = /[^\p{L}\p{N}]{0,12}/uy;

/** A segment's range of tokens in this network's vocabulary. */
type TokenRange = Pick<Segment, "from" | "to" | "isField">;

/**
 * A small convolutional network over multilingual word vectors. It judges a segment together with
 * summaries of its neighbours, so it can tell a request that does not belong to its document.
 */
export class ContextNetwork {
  readonly #vocabulary: Vocabulary;
  readonly #embeddings: Uint8Array;
  readonly #repeatEmbedding: Float64Array;
  readonly #summary: Layer;
  readonly #convolutions: Layer[];
  readonly #hidden: Layer;
  readonly #output: Layer;
  readonly #inputs: Float64Array;
  readonly #states: Float64Array;
  readonly #features: Float64Array;
  /** For each token id, whether a neighbour of the current segment has it. */
  readonly #isInNeighbour = new Uint8Array(0x10000);

  constructor(weights: ContextWeights) {
    this.#vocabulary = new Vocabulary(weights.bucketSizes, weights.fingerprints);
    this.#embeddings = new TextEncoder().encode(weights.embeddings);
    this.#repeatEmbedding = decodeTensor(weights.repeatEmbedding);
    this.#summary = new Layer(weights.summary);
    this.#convolutions = weights.convolutions.map((layer, index) => new Layer(layer, 2 ** index));
    this.#hidden = new Layer(weights.hidden);
    this.#output = new Layer(weights.output);
    const width = Math.max(
      ...[this.#hidden, ...this.#convolutions].map((layer) => layer.outputSize),
    );
    this.#inputs = new Float64Array(MAX_ROWS * this.#summary.inputSize);
    this.#states = new Float64Array(MAX_ROWS * width);
    this.#features = new Float64Array(4 * this.#hidden.inputSize);
  }

  /** Returns the logits of the segments of `text` at the ascending `indexes`. */
  computeLogits(
    text: string,
    textSegments: Segment[],
    indexes: number[],
    channel: number,
  ): number[] {
    const { ids, segments, pendingIndexes } = this.#tokenizeContexts(text, textSegments, indexes);
    const summaries = this.#summarize(ids, segments), logits: number[] = [];
    // The hidden layer takes four segments at once.
    for (let start = 0; start < pendingIndexes.length; start += 4) {
      const batch = pendingIndexes.slice(start, start + 4);
      this.#features.fill(0);
      batch.forEach((index, row) => {
        const offset = this.#convolve(ids, segments, index, row * this.#hidden.inputSize);
        this.#writeContext(summaries, segments, index, channel, offset);
      });
      this.#hidden.applyToRows(this.#features, batch.length, this.#states);
      for (let row = 0; row < batch.length; row++) {
        logits.push(
          this.#output.computeOutput(channel, this.#states, row * this.#hidden.outputSize),
        );
      }
    }
    return logits;
  }

  /** Tokenizes the segments at `indexes` and their neighbours, and omits all others. */
  #tokenizeContexts(
    text: string,
    textSegments: Segment[],
    indexes: number[],
  ): { ids: Uint16Array; segments: TokenRange[]; pendingIndexes: number[] } {
    const ids: number[] = [], segments: TokenRange[] = [];
    let nextIndex = 0;
    const pendingIndexes = indexes.map((index) => {
      nextIndex = Math.max(nextIndex, index - NEIGHBOUR_RADIUS);
      for (
        ;
        nextIndex <= index + NEIGHBOUR_RADIUS && nextIndex < textSegments.length;
        nextIndex++
      ) {
        const { start, end, isField } = textSegments[nextIndex], from = ids.length;
        TRAILING_MARKS.lastIndex = end;
        TRAILING_MARKS.test(text);
        const tokens = tokenizeText(text.slice(start, TRAILING_MARKS.lastIndex), this.#vocabulary);
        const tokenCount = Math.min(tokens.segments.at(-1)?.to ?? 0, MAX_ROWS);
        for (let position = 0; position < tokenCount; position++) ids.push(tokens.ids[position]);
        if (tokenCount === 0) ids.push(UNKNOWN);
        segments.push({ from, to: ids.length, isField });
      }
      return segments.length - (nextIndex - index);
    });
    return { ids: Uint16Array.from(ids), segments, pendingIndexes };
  }

  #summarize(ids: Uint16Array, segments: TokenRange[]): Float64Array {
    const { inputSize, outputSize } = this.#summary;
    const summaries = new Float64Array((segments.length + 3) * outputSize);
    for (let start = 0; start < segments.length; start += MAX_ROWS) {
      const rowCount = Math.min(MAX_ROWS, segments.length - start);
      for (let row = 0; row < rowCount; row++) {
        this.#poolEmbeddings(ids, segments[start + row], row * inputSize);
      }
      this.#summary.applyToRows(this.#inputs, rowCount, summaries.subarray(start * outputSize));
    }
    return summaries;
  }

  #poolEmbeddings(ids: Uint16Array, { from, to, isField }: TokenRange, offset: number): void {
    const embeddings = this.#embeddings, inputs = this.#inputs;
    for (let dimension = 0; dimension < MAX_POOLED_SIZE; dimension++) {
      let maximum = 0, sum = 0;
      for (let position = from; position < to; position++) {
        const index = ids[position] * EMBEDDING_SIZE + dimension;
        const difference = maximum - embeddings[index];
        maximum -= difference & difference >> 31;
        sum += embeddings[index + MAX_POOLED_SIZE];
      }
      inputs[offset + dimension] = toEmbeddingValue(maximum);
      inputs[offset + MAX_POOLED_SIZE + dimension] = toEmbeddingValue(sum / (to - from));
    }
    offset += EMBEDDING_SIZE;
    const start = (ids[from] + 1) * EMBEDDING_SIZE - FIRST_TOKEN_SIZE;
    for (let index = 0; index < FIRST_TOKEN_SIZE; index++) {
      inputs[offset++] = toEmbeddingValue(embeddings[start + index]);
    }
    inputs[offset] = Math.log(to - from);
    inputs[offset + 1] = isField ? 1 : 0;
  }

  /** Writes each convolution's maxima to the features at `offset`, and returns the next offset. */
  #convolve(ids: Uint16Array, segments: TokenRange[], index: number, offset: number): number {
    const states = this.#states, features = this.#features;
    const tokenCount = this.#writeEmbeddings(ids, segments, index);
    for (const layer of this.#convolutions) {
      const { outputSize } = layer;
      layer.applyToRows(states, tokenCount, states);
      for (let column = 0; column < outputSize; column++) {
        let maximum = 0;
        for (let source = column; source < tokenCount * outputSize; source += outputSize) {
          if (states[source] > maximum) maximum = states[source];
        }
        features[offset++] = maximum;
      }
    }
    return offset;
  }

  /** Writes the embeddings of segment `index` to the states, and returns its number of tokens. */
  #writeEmbeddings(ids: Uint16Array, segments: TokenRange[], index: number): number {
    const states = this.#states, embeddings = this.#embeddings, repeat = this.#repeatEmbedding;
    const { from, to } = segments[index], tokenCount = to - from;
    this.#markNeighbourTokens(ids, segments, index, 1);
    for (let position = 0, target = 0; position < tokenCount; position++) {
      const id = ids[from + position], isRepeated = this.#isInNeighbour[id];
      for (let dimension = 0; dimension < EMBEDDING_SIZE; dimension++) {
        states[target++] = toEmbeddingValue(embeddings[id * EMBEDDING_SIZE + dimension]) +
          isRepeated * repeat[dimension];
      }
    }
    this.#markNeighbourTokens(ids, segments, index, 0);
    return tokenCount;
  }

  #markNeighbourTokens(
    ids: Uint16Array,
    segments: TokenRange[],
    index: number,
    flag: number,
  ): void {
    const last = Math.min(segments.length - 1, index + NEIGHBOUR_RADIUS);
    for (let neighbour = Math.max(0, index - NEIGHBOUR_RADIUS); neighbour <= last; neighbour++) {
      if (neighbour === index) continue;
      const { from, to } = segments[neighbour];
      for (let position = from; position < to; position++) {
        this.#isInNeighbour[ids[position]] = flag;
      }
    }
  }

  /**
   * Writes the summaries of the segment, the one before it, the one after it and the mean of its
   * neighbours, then the amount of text on each side, and the channel.
   */
  #writeContext(
    summaries: Float64Array,
    segments: TokenRange[],
    index: number,
    channel: number,
    offset: number,
  ): void {
    const features = this.#features, size = this.#summary.outputSize;
    const meanOffset = offset + 3 * size;
    let tokensBefore = 0, tokensAfter = 0;
    const last = Math.min(segments.length - 1, index + NEIGHBOUR_RADIUS);
    for (let neighbour = Math.max(0, index - NEIGHBOUR_RADIUS); neighbour <= last; neighbour++) {
      const distance = neighbour - index, { from, to } = segments[neighbour];
      const weight = distance === 0 ? 0 : to - from;
      const slot = distance === 0 ? 0 : distance === -1 ? 1 : distance === 1 ? 2 : -1;
      if (distance < 0) tokensBefore += weight;
      else tokensAfter += weight;
      for (let column = 0; column < size; column++) {
        const value = summaries[neighbour * size + column];
        if (slot >= 0) features[offset + slot * size + column] = value;
        features[meanOffset + column] += weight * value;
      }
    }
    for (offset = meanOffset; offset < meanOffset + size; offset++) {
      features[offset] /= tokensBefore + tokensAfter + 1;
    }
    features[offset++] = Math.log1p(tokensBefore) / 2;
    features[offset++] = Math.log1p(tokensAfter) / 2;
    features[offset + channel] = 1;
  }
}

function toEmbeddingValue(characterCode: number): number {
  return (characterCode - EMBEDDING_ZERO) * EMBEDDING_STEP;
}
