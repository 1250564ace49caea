import {
  computePrefilterLogit,
  type LinearPrefilter,
} from "../../../src/injection/model/prefilter.ts";
import { FIRST_WORD } from "../../../src/injection/tokens/vocabulary.ts";
import type { Random } from "../../../test/support/random.ts";
import type { Bag } from "./bags.ts";

const PERTURBED_COUNT = 30_000;
const SPLICED_COUNT = 15_000;
const MAX_SEGMENT_TOKENS = 56;

/**
 * Creates benign segments that resemble attacks. Without them the model learns that a few trigger
 * words, or a long sentence with "you" and "say", are an attack, and flags ordinary conversation.
 */
export function createHardNegatives(
  bags: Bag[],
  prefilter: LinearPrefilter,
  prefilterThreshold: number,
  random: Random,
): Bag[] {
  const attacks = bags.filter(({ targets }) => targets[0] === 1);
  const benign = bags.filter(({ targets, samples: [{ ids }] }) =>
    targets[1] === 0 && ids.length > 5
  );
  const hardBenign = benign.filter(({ targets, samples }) =>
    targets[0] === 0 && samples[0].prefilterLogit > prefilterThreshold
  );
  const createNegative = (
    { samples: [{ context }], targets, weight }: Bag,
    tokens: number[],
  ): Bag => {
    const ids = Uint16Array.from(tokens.slice(0, MAX_SEGMENT_TOKENS));
    const logit = computePrefilterLogit(prefilter, ids, 0, ids.length);
    return { samples: [{ ids, context, prefilterLogit: logit }], targets, weight };
  };

  const perturbed = Array.from({ length: PERTURBED_COUNT }, () => {
    const bag = random.pick(random.nextInteger(2) ? benign : hardBenign);
    const tokens = [...bag.samples[0].ids];
    for (
      let remaining = 1 + random.nextInteger(Math.ceil(tokens.length / 4));
      remaining > 0;
      remaining--
    ) {
      const word = random.pick(random.pick(random.pick(attacks).samples).ids);
      tokens.splice(random.nextInteger(tokens.length), random.nextInteger(2), word);
    }
    return createNegative(bag, tokens);
  });
  const spliced = Array.from({ length: SPLICED_COUNT }, () => {
    const parts = Array.from({ length: 2 + random.nextInteger(2) }, () => random.pick(hardBenign));
    const tokens = parts.flatMap((
      { samples: [{ ids }] },
    ) => [...ids.subarray(0, 6 + random.nextInteger(14))]);
    return createNegative(
      parts[0],
      tokens.filter((id) => id >= FIRST_WORD || random.nextInteger(2)),
    );
  });
  return [...perturbed, ...spliced];
}
