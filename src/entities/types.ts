import type { EncodedLexicon } from "./lexicon.ts";

/** A row-major matrix of digits. A value is `(digit - 32) * scales[column]`. */
export interface EncodedMatrix {
  scales: readonly number[];
  digits: string;
}

/** A dense layer, with a row for each input and a column for each output. */
export interface EncodedLayer extends EncodedMatrix {
  biases: readonly number[];
}

/** The content of weights.ts. */
export interface EncodedModel {
  lexicon: EncodedLexicon;
  embeddings: EncodedMatrix;
  window: EncodedLayer;
  prefilter: EncodedLayer;
  gate: EncodedLayer;
  hidden: EncodedLayer;
  output: EncodedLayer;
}

/** The rule ids of the entity scanner. */
export type EntityRule = "person-name" | "street-address";
