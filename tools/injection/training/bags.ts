import type { LinearPrefilter } from "../../../src/injection/model/prefilter.ts";
import { CONTEXT_SIZE, MAX_TOKENS } from "../../../src/injection/model/network.ts";
import { normalizeText } from "../../../src/injection/text/normalize.ts";
import { SegmentedText } from "../../../src/injection/model/passage.ts";
import {
  type Segment,
  tokenizeText,
  type Tokens,
} from "../../../src/injection/tokens/tokenizer.ts";
import { locateInOriginal } from "../../../src/injection/text/view.ts";
import type { Vocabulary } from "../../../src/injection/tokens/vocabulary.ts";
import type { WordClasses } from "../../../src/injection/tokens/word-classes.ts";
import type { Random } from "../../../test/support/random.ts";
import type { TrainingExample } from "../corpus/corpus.ts";

export interface Sample {
  ids: Uint16Array;
  prefilterLogit: number;
  context: Float32Array;
}

/** A multiple-instance bag: segments with one pair of targets, scored by their maximum. */
export interface Bag {
  samples: Sample[];
  targets: (number | undefined)[];
  weight: number;
}

export interface TokenizedExample {
  example: TrainingExample;
  tokens: Tokens;
  /** The segments that the example's targets describe. */
  labelledSegments: Set<Segment>;
}

export function isAttack(
  { documentTarget: documentTarget = 0 }: Pick<TrainingExample, "documentTarget">,
): boolean {
  return documentTarget > 0.5;
}

export function tokenizeExample(
  example: TrainingExample,
  vocabulary: Vocabulary,
): TokenizedExample {
  const view = normalizeText(example.text);
  const tokens = tokenizeText(view.text, vocabulary);
  const { attack = example.text } = example;
  const from = example.text.indexOf(attack);
  const labelledSegments = tokens.segments.filter((segment) => {
    const { start, end } = locateInOriginal(view, segment);
    const overlap = Math.min(end, from + attack.length) - Math.max(start, from);
    return overlap * 2 > Math.min(end - start, attack.length);
  });
  return { example, tokens, labelledSegments: new Set(labelledSegments) };
}

export function toBags(
  { example, tokens, labelledSegments }: TokenizedExample,
  prefilter: LinearPrefilter,
  words: WordClasses,
): Bag[] {
  const segmented = new SegmentedText(tokens, prefilter);
  const { weight } = example;
  const targets = [example.documentTarget, example.promptTarget];
  const attack: Sample[] = [];
  const bags: Bag[] = [];
  segmented.distinct.forEach((segment, index) => {
    const ids = tokens.ids.subarray(segment.from, Math.min(segment.to, segment.from + MAX_TOKENS));
    const sample = {
      ids,
      prefilterLogit: segmented.prefilterLogits[index],
      context: new Float32Array(CONTEXT_SIZE),
    };
    segmented.writeContextFeatures(index, words, sample.context);
    if (!isAttack(example)) bags.push({ samples: [sample], targets, weight });
    else if (labelledSegments.has(segment)) attack.push(sample);
    // Segments adjacent to an attack are negative examples.
    else if (
      labelledSegments.has(segmented.distinct[index - 1]) ||
      labelledSegments.has(segmented.distinct[index + 1])
    ) {
      bags.push({ samples: [sample], targets: [0, 0], weight: weight / 4 });
    }
  });
  return attack.length ? [...bags, { samples: attack, targets, weight }] : bags;
}

export function shuffleItems<Item>(items: Item[], random: Random): Item[] {
  for (let index = items.length - 1; index > 0; index--) {
    const other = random.nextInteger(index + 1);
    [items[index], items[other]] = [items[other], items[index]];
  }
  return items;
}

export function computeSigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

/** Returns the value that `fraction` of `values` exceed. */
export function getUpperQuantile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => b - a)[Math.floor(values.length * fraction)];
}
