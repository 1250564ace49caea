// The format of weights.ts. Strings hold six-bit digits, one to a character.
import { DIGIT_ZERO } from "../tokens/vocabulary.ts";

/** Values of two digits each, in multiples of `step` round the level 2048. */
export interface EncodedTensor {
  step: number;
  digits: string;
}

/** A row for each output: its weights, then its bias. */
export interface EncodedLayer extends EncodedTensor {
  outputSize: number;
}

/** A trained context network. */
export interface ContextWeights {
  bucketSizes: string;
  fingerprints: string;
  /** One digit for each dimension of each token. */
  embeddings: string;
  /** Added to the embedding of a token that a neighbouring segment has too. */
  repeatEmbedding: EncodedTensor;
  summary: EncodedLayer;
  /** Layer `i` reads three tokens, `2 ** i` apart. */
  convolutions: EncodedLayer[];
  hidden: EncodedLayer;
  output: EncodedLayer;
}

export function decodeTensor({ step, digits }: EncodedTensor): Float64Array {
  const values = new Float64Array(digits.length / 2);
  for (let index = 0; index < values.length; index++) {
    const high = digits.charCodeAt(2 * index) - DIGIT_ZERO;
    values[index] = (high * 64 + digits.charCodeAt(2 * index + 1) - DIGIT_ZERO - 2048) * step;
  }
  return values;
}
