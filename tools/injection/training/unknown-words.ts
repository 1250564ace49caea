import {
  computePrefilterLogit,
  type LinearPrefilter,
} from "../../../src/injection/model/prefilter.ts";
import { DIGIT_ZERO, FIRST_WORD, UNKNOWN } from "../../../src/injection/tokens/vocabulary.ts";
import {
  FUNCTION_WORD,
  getRoles,
  VERB,
  type WordClasses,
} from "../../../src/injection/tokens/word-classes.ts";
import type { Random } from "../../../test/support/random.ts";
import type { Bag } from "./bags.ts";

const SAMPLES_PER_POOL = 8000;

/**
 * Simulates translation of attacks and benign segments: substitutes words of the same class,
 * reorders them, and replaces most others with unknown words. Real translations are scarce.
 */
export function createPseudoTranslations(
  bags: Bag[],
  prefilter: LinearPrefilter,
  words: WordClasses,
  random: Random,
): Bag[] {
  const getWordClass = (id: number) => words.classes.charCodeAt(id) - DIGIT_ZERO;
  const members: number[][] = [];
  for (let id = FIRST_WORD; id < words.classes.length; id++) {
    (members[getWordClass(id)] ??= []).push(id);
  }

  const translate = (ids: Uint16Array) => {
    const tokens = [...ids].flatMap((id) => {
      if (id < FIRST_WORD) return [id];
      if (getRoles(words, id) & FUNCTION_WORD) {
        return random.pick([[], [UNKNOWN], [random.pick(members[0])]]);
      }
      if (getWordClass(id) !== 0) return [random.pick(members[getWordClass(id)])];
      return [random.pick([id, id, UNKNOWN, random.pick(members[0])])];
    });
    const end = tokens.findLastIndex((id) => id >= FIRST_WORD);
    // Many languages put the verb last, and many put the adjective after its noun.
    if (getRoles(words, tokens[0] ?? UNKNOWN) & VERB && random.next() < 0.3) {
      tokens.splice(Math.min(end, 6), 0, tokens.shift()!);
    }
    for (let index = 1; index < end; index++) {
      if (random.next() < 0.2) {
        [tokens[index], tokens[++index]] = [tokens[index + 1], tokens[index]];
      }
    }
    return Uint16Array.from(tokens.length ? tokens : ids);
  };

  const attacks = bags.filter(({ targets }) => targets[1] === 1);
  const benign = bags.filter(({ targets, samples }) =>
    targets[1] === 0 && samples[0].prefilterLogit > 0
  );
  return [attacks, benign, benign].flatMap((pool) =>
    Array.from({ length: SAMPLES_PER_POOL }, () => {
      const bag = random.pick(pool);
      const samples = bag.samples.map(({ ids: original, context }) => {
        const ids = translate(original);
        return {
          ids,
          context,
          prefilterLogit: computePrefilterLogit(prefilter, ids, 0, ids.length),
        };
      });
      return { ...bag, samples };
    })
  );
}
