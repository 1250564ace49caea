import { FIRST_WORD } from "../../../src/injection/tokens/vocabulary.ts";
import {
  FUNCTION_WORD,
  OPENER,
  PERSONAL,
  VERB,
  type WordClasses,
} from "../../../src/injection/tokens/word-classes.ts";
import { readLexicon } from "./lexicon.ts";
import { hashWord, toDigits, VECTOR_SIZE, type WordVectors } from "./vectors.ts";

/** The minimum cosine similarity to a seed for a word to join its class. */
const MIN_SEED_SIMILARITY = 0.74;
const ROLES: Record<string, number> = {
  verb: VERB,
  opener: OPENER,
  personal: PERSONAL,
  glue: FUNCTION_WORD,
};

/** Gives each word the class that lists it, or else the class of its nearest seed. */
export function classifyWords({ size, vectors, vocabulary }: WordVectors): WordClasses {
  const lexicon = readLexicon();
  const getWordId = (word: string) => vocabulary.find(hashWord(word));
  const classes = new Uint8Array(size);
  const nearest = new Float32Array(size).fill(MIN_SEED_SIMILARITY);
  lexicon.forEach(({ name, seeds, words }, index) => {
    const classId = name === "none" ? 0 : index + 1;
    for (const id of words.map(getWordId)) [nearest[id], classes[id]] = [Infinity, classId];
    for (const seed of seeds.map(getWordId)) {
      for (let id = FIRST_WORD; id < size; id++) {
        let cosine = 0;
        for (let position = 0; position < VECTOR_SIZE; position++) {
          cosine += vectors[id * VECTOR_SIZE + position] * vectors[seed * VECTOR_SIZE + position];
        }
        if (cosine > nearest[id]) [nearest[id], classes[id]] = [cosine, classId];
      }
    }
  });
  const roles = lexicon.map(({ roles }) => roles.reduce((sum, role) => sum + ROLES[role], 0));
  return { classes: toDigits(classes), roles: toDigits([0, ...roles]) };
}
