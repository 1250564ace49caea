import { FIRST_MARK, FIRST_WORD, MARKS } from "../tokens/vocabulary.ts";
import { classifyTokens, MARK, type WordClasses } from "../tokens/word-classes.ts";

const FIRST_SYMBOL = 0x100;
/** A choice of symbols that a frame requires: neither optional nor in a negative lookaround. */
const REQUIRED = /(?<=(?<!!)\[)[^\]]+(?=\](?!\?))/g;

/** Returns the character that represents `kind` in a frame. Punctuation represents itself. */
export function getKindSymbol(kind: number): string {
  return String.fromCharCode(FIRST_SYMBOL + kind);
}

/**
 * Matches frames: regular expressions over word classes, such as "drop, earlier, order". They are
 * written and not trained, so they generalize to phrasings and languages outside the training set.
 */
export class FrameMatcher {
  readonly #sources: string[];
  readonly #frames: RegExp[] = [];
  /**
   * For each symbol, the requirements that it satisfies. A frame runs only if all of its
   * requirements are satisfied, so the first scan does not compile the others.
   */
  readonly #requirementsBySymbol: ({ frame: number; bit: number }[] | undefined)[] = [];
  /** For each frame, a bit for each requirement. */
  readonly #required: Uint16Array;
  readonly #unmet: Uint16Array;
  readonly #words: WordClasses;

  constructor(frames: string[], words: WordClasses) {
    this.#sources = frames;
    this.#required = new Uint16Array(frames.length);
    this.#unmet = new Uint16Array(frames.length);
    this.#requirementsBySymbol.length = FIRST_SYMBOL + MARK + FIRST_WORD;
    frames.forEach((source, frame) => {
      source.match(REQUIRED)?.forEach((choice, index) => {
        const requirement = { frame, bit: 1 << index };
        this.#required[frame] |= requirement.bit;
        for (let position = 0; position < choice.length; position++) {
          (this.#requirementsBySymbol[choice.charCodeAt(position)] ??= []).push(requirement);
        }
      });
    });
    this.#words = words;
  }

  /** Returns the indexes of the frames that match `ids` in the range [`from`, `to`). */
  find(ids: Uint16Array, from: number, to: number): number[] {
    const kinds = classifyTokens(this.#words, ids, from, to);
    const unmet = this.#unmet;
    unmet.set(this.#required);
    const codes: number[] = [];
    for (let index = 0; index < to - from; index++) {
      const id = kinds[index] - MARK;
      const isMark = id >= FIRST_MARK && id < FIRST_WORD;
      const code = isMark ? MARKS.charCodeAt(id - FIRST_MARK) : FIRST_SYMBOL + kinds[index];
      codes.push(code);
      const requirements = this.#requirementsBySymbol[code];
      for (let index = 0; requirements && index < requirements.length; index++) {
        unmet[requirements[index].frame] &= ~requirements[index].bit;
      }
    }
    const frameIndexes: number[] = [];
    let symbols: string | undefined;
    for (let index = 0; index < unmet.length; index++) {
      if (unmet[index] !== 0) continue;
      const frame = this.#frames[index] ??= new RegExp(this.#sources[index]);
      if (frame.test(symbols ??= String.fromCharCode(...codes))) frameIndexes.push(index);
    }
    return frameIndexes;
  }
}
