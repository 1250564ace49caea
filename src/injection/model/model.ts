import { FrameMatcher } from "./frames.ts";
import { computePrefilterLogit, decodePrefilter, type LinearPrefilter } from "./prefilter.ts";
import { CONTEXT_SIZE, DOCUMENT_CHANNEL, EMBEDDING_SIZE, MAX_TOKENS, Network } from "./network.ts";
import { getPatternScale, PATTERN_BIAS, PATTERN_STEP, PatternExtractor } from "./patterns.ts";
import { LENGTH_FEATURE, SegmentedText, TOPIC_OVERLAP_FEATURE } from "./passage.ts";
import { tokenizeText } from "../tokens/tokenizer.ts";
import { DIGIT_ZERO, PADDING, Vocabulary } from "../tokens/vocabulary.ts";
import type { WordClasses } from "../tokens/word-classes.ts";

/** A trained model. Each string holds six-bit digits. */
export interface Weights extends WordClasses {
  bucketSizes: string;
  fingerprints: string;
  prefilterWords: string;
  prefilterPairs: string;
  /** A second linear model with the prefilter's structure, trained on user prompts. */
  promptWords: string;
  promptPairs: string;
  /** Regular expressions over word classes. */
  frames: string[];
  /** For each frame, its weight in documents and in prompts. */
  frameWeights: number[];
  /** For each slot, a digit for documents and one for prompts. */
  patterns: string;
  /** For each token a digit of scale, then two values of three bits in each further digit. */
  embeddings: string;
  /** Two digits for each weight. */
  filters: string;
  hidden: string;
  output: string;
  /** The minimum prefilter logit at which the later stages run. */
  prefilterThreshold: number;
  /** By channel: the logits of `Detector` that 10%, 3%, 1% and 0.2% of benign texts reach. */
  cutoffs: number[][];
}

export const EMBEDDING_DIGITS = 9;
export const PROMPT_MODEL_BIAS = -3;
export const LAYER_STEP = 0.001953125;
/** The logit of a segment that the prefilter rejects. It is below every cutoff. */
const FILTERED_LOGIT = -10;
/** Below this partial logit, `DEFAULT_NETWORK_LOGIT` replaces the network's output. */
const NETWORK_THRESHOLD = -0.9;
const DEFAULT_NETWORK_LOGIT = -3;
/** Lowers each stage's threshold for prompts, which are short and have lower cutoffs. */
const PROMPT_THRESHOLD_OFFSET = 1;
/** The ensemble weight of each stage, chosen by cross-validation over sources. */
const PREFILTER_WEIGHT = 0.25;
const PROMPT_MODEL_WEIGHT = 0.3;
const PATTERN_WEIGHT = 0.6;
const FRAME_WEIGHT = 0.8;
const NETWORK_WEIGHT = 0.4;
/** Below this partial logit, frames rarely change the decision and are skipped. */
const FRAME_THRESHOLD = -2;

export function getEmbeddingStep(digit: number): number {
  return 0.02 * 1.1 ** digit;
}

export class Model {
  readonly weights: Weights;
  readonly #vocabulary: Vocabulary;
  readonly #prefilter: LinearPrefilter;
  #promptModel: LinearPrefilter | undefined;
  readonly #patternExtractor: PatternExtractor;
  readonly #frames: FrameMatcher;
  readonly #network: Network;
  readonly #context = new Float32Array(CONTEXT_SIZE);
  readonly #steps = Float32Array.from({ length: 64 }, (_, digit) => getEmbeddingStep(digit));

  constructor(weights: Weights) {
    this.weights = weights;
    this.#vocabulary = new Vocabulary(weights.bucketSizes, weights.fingerprints);
    this.#prefilter = decodePrefilter(weights.prefilterWords, weights.prefilterPairs);
    this.#patternExtractor = new PatternExtractor(weights);
    this.#frames = new FrameMatcher(weights.frames, weights);
    this.#network = new Network({
      filters: decodeLayer(weights.filters),
      hidden: decodeLayer(weights.hidden),
      output: decodeLayer(weights.output),
    });
  }

  segmentText(normalizedText: string): SegmentedText {
    return new SegmentedText(
      tokenizeText(normalizedText, this.#vocabulary),
      this.#prefilter,
    );
  }

  /**
   * Computes the logit of distinct segment `index` as an ensemble of a linear model, patterns,
   * frames and the network. The stages run in order of cost, and exit early on a low partial logit.
   */
  computeLogit(segmented: SegmentedText, index: number, channel: number): number {
    const prefilterLogit = segmented.prefilterLogits[index];
    const thresholdOffset = channel === DOCUMENT_CHANNEL ? 0 : PROMPT_THRESHOLD_OFFSET;
    const threshold = this.weights.prefilterThreshold - thresholdOffset;
    if (prefilterLogit < threshold) return FILTERED_LOGIT + prefilterLogit - threshold;
    const { ids } = segmented.tokens;
    const { from, to } = segmented.distinct[index];
    const tokenCount = Math.min(to - from, MAX_TOKENS);
    segmented.writeContextFeatures(index, this.weights, this.#context);
    const linear = channel === DOCUMENT_CHANNEL
      ? prefilterLogit * PREFILTER_WEIGHT
      : this.#computePromptLogit(ids, from, from + tokenCount) * PROMPT_MODEL_WEIGHT;
    let partialLogit = linear +
      this.#computePatternLogit(ids, from, from + tokenCount, channel) * PATTERN_WEIGHT;
    if (partialLogit > FRAME_THRESHOLD - thresholdOffset) {
      partialLogit += this.#computeFrameLogit(ids, from, from + tokenCount, channel) * FRAME_WEIGHT;
    }
    // In documents, false positives tend to be long sentences on the topic of their neighbours.
    if (channel === DOCUMENT_CHANNEL) {
      partialLogit -= this.#context[TOPIC_OVERLAP_FEATURE] + this.#context[LENGTH_FEATURE];
    }
    if (partialLogit < NETWORK_THRESHOLD - thresholdOffset) {
      return partialLogit + DEFAULT_NETWORK_LOGIT * NETWORK_WEIGHT;
    }

    this.#writeEmbedding(PADDING, 0);
    for (let position = 0; position < tokenCount; position++) {
      this.#writeEmbedding(ids[from + position], position + 1);
    }
    this.#writeEmbedding(PADDING, tokenCount + 1);
    this.#network.poolFeatures(tokenCount);
    this.#network.computeLogits(this.#context);
    return partialLogit + Math.max(FILTERED_LOGIT, this.#network.logits[channel]) * NETWORK_WEIGHT;
  }

  /** Returns the highest weight of a matching frame plus half of the second highest. */
  #computeFrameLogit(ids: Uint16Array, from: number, to: number, channel: number): number {
    const [first = 0, second = 0] = this.#frames.find(ids, from, to)
      .map((frame) => this.weights.frameWeights[frame * 2 + channel]).sort((a, b) => b - a);
    return first + second / 2;
  }

  #computePromptLogit(ids: Uint16Array, from: number, to: number): number {
    this.#promptModel ??= decodePrefilter(this.weights.promptWords, this.weights.promptPairs);
    return computePrefilterLogit(this.#promptModel, ids, from, to) + PROMPT_MODEL_BIAS;
  }

  #computePatternLogit(ids: Uint16Array, from: number, to: number, channel: number): number {
    const count = this.#patternExtractor.find(ids, from, to, this.#context);
    const { slots } = this.#patternExtractor;
    const { patterns } = this.weights;
    let sum = -count * (DIGIT_ZERO + 32);
    for (let index = 0; index < count; index++) {
      sum += patterns.charCodeAt(slots[index] * 2 + channel);
    }
    return sum * PATTERN_STEP * getPatternScale(count) + PATTERN_BIAS;
  }

  /** Reads the embedding directly from its string, so that the first scan decodes no table. */
  #writeEmbedding(id: number, position: number): void {
    const { embeddings } = this.weights;
    const { input } = this.#network;
    let index = id * EMBEDDING_DIGITS;
    const step = this.#steps[embeddings.charCodeAt(index) - DIGIT_ZERO];
    for (let to = position * EMBEDDING_SIZE, end = to + EMBEDDING_SIZE; to < end; to += 2) {
      const digit = embeddings.charCodeAt(++index) - DIGIT_ZERO;
      input[to] = ((digit >> 3) - 3.5) * step;
      input[to + 1] = ((digit & 7) - 3.5) * step;
    }
  }
}

function decodeLayer(digits: string): Float64Array {
  const layer = new Float64Array(digits.length / 2);
  for (let index = 0; index < layer.length; index++) {
    const high = digits.charCodeAt(2 * index) - DIGIT_ZERO;
    layer[index] = (high * 64 + digits.charCodeAt(2 * index + 1) - DIGIT_ZERO - 2048) * LAYER_STEP;
  }
  return layer;
}
