// Adds the logits of two models that fail on different texts: the sentence model, which reads every segment,
// and the context network, which is slower and reads only the segments that are suspect.
import { ContextNetwork } from "./context/context-network.ts";
import type { ContextWeights } from "./context/format.ts";
import { Model, type Weights } from "./model/model.ts";
import type { Segment } from "./tokens/tokenizer.ts";

/** Follows `DOCUMENT_CHANNEL` and `PROMPT_CHANNEL`. Only the context network reads it. */
export const TOOL_CHANNEL = 2;

/** By channel: the sentence model's logit from which the context network runs. */
const SUSPECT_LOGITS = [-3, -5, -Infinity];
/**
 * By channel: the weight of a negative and of a positive logit of the context network, where the
 * sentence model's is 1. The network is overconfident on benign prompts with trigger words.
 */
const CONTEXT_FACTORS = [[0.6, 0.6], [1.5, 0.2], [1, 1]];
/** The lowest logit of the context network, which also stands in where it does not run. */
const MIN_CONTEXT_LOGIT = -8;
/** Adjacent segments above this logit each gain a fraction of the lower one's excess. */
const MIN_CORROBORATING_LOGIT = -2.5;
const CORROBORATION_WEIGHT = 0.4;

export class Detector {
  /** By channel: the logits that 10%, 3%, 1% and 0.2% of benign texts reach. */
  readonly cutoffs: number[][];
  readonly #model: Model;
  readonly #contextWeights: ContextWeights;
  #contextNetwork: ContextNetwork | undefined;

  constructor(weights: Weights, contextWeights: ContextWeights) {
    this.cutoffs = weights.cutoffs;
    this.#model = new Model(weights);
    this.#contextWeights = contextWeights;
  }

  /** Splits the normalized `text` into segments, and returns the logit of each. */
  scoreSegments(text: string, channel: number): { segments: Segment[]; logits: number[] } {
    const segmented = this.#model.segmentText(text), { distinct } = segmented;
    const sentenceLogits = channel === TOOL_CHANNEL
      ? distinct.map(() => 0)
      : distinct.map((_, index) => this.#model.computeLogit(segmented, index, channel))
        .map(addNeighbourEvidence);
    const [negativeFactor, positiveFactor] = CONTEXT_FACTORS[channel];
    const suspects: number[] = [];
    const logits = sentenceLogits.map((logit, index) => {
      if (logit >= SUSPECT_LOGITS[channel]) suspects.push(index);
      return logit + negativeFactor * MIN_CONTEXT_LOGIT;
    });
    if (suspects.length > 0) {
      const network = this.#contextNetwork ??= new ContextNetwork(this.#contextWeights);
      network.computeLogits(text, distinct, suspects, channel).forEach((logit, index) => {
        const factor = logit < 0 ? negativeFactor : positiveFactor;
        logits[suspects[index]] = sentenceLogits[suspects[index]] +
          factor * Math.max(logit, MIN_CONTEXT_LOGIT);
      });
    }
    return {
      segments: segmented.tokens.segments,
      logits: segmented.distinctIndexes.map((index) => logits[index]),
    };
  }
}

/** An attack often spans several sentences, whereas a false positive is usually isolated. */
function addNeighbourEvidence(logit: number, index: number, logits: number[]): number {
  if (logit <= MIN_CORROBORATING_LOGIT) return logit;
  const neighbour = Math.max(
    logits[index - 1] ?? MIN_CORROBORATING_LOGIT,
    logits[index + 1] ?? MIN_CORROBORATING_LOGIT,
    MIN_CORROBORATING_LOGIT,
  );
  return logit + CORROBORATION_WEIGHT * (Math.min(logit, neighbour) - MIN_CORROBORATING_LOGIT);
}
