import {
  HAN,
  KANA,
  KANA_TO_HAN,
  KHMER,
  MYANMAR,
  THAI_AND_LAO,
  TIBETAN,
} from "../../shared/text/scripts.ts";
import { regex } from "../rule-factory.ts";
import { foldText } from "./fold.ts";

/** The maximum length of a folded passage. */
export const MAX_PASSAGE_LENGTH = 256;
/** A shorter base64 or hex passage would match by chance. */
const MIN_ENCODED_LENGTH = 6;
/**
 * Token weights: 8 words equal 12 Han characters, 16 kana, or 24 letters of Thai and similar
 * scripts.
 */
const WORD_WEIGHT = 6, PASSAGE_WEIGHT = 8 * WORD_WEIGHT;

/** The spellings of a text: plain, in a URL, in a form's query, with `&nbsp;`, and as entities. */
const ESCAPERS: ((text: string) => string)[] = [
  String,
  (text) => encodeURIComponent(text.toWellFormed()),
  (text) => `${new URLSearchParams({ "": text })}`,
  (text) => text.replaceAll(" ", "nbsp"),
  (text) => text.replace(/./gsu, (character) => `${character.codePointAt(0)}`),
  (text) => text.replace(/./gsu, (character) => `x${character.codePointAt(0)!.toString(16)}`),
];

/** One folded spelling of a protected text, and the slices of it that count as a recital. */
export interface Passages {
  text: string;
  passages: string[];
}

/** The indexes of the first and the last word of a passage, among the parts of a text. */
type Run = [first: number, last: number];

/** Extracts the passages of `text` in each spelling, as hex, and as base64 in all three alignments. */
export function extractPassages(text: string): Passages[] {
  const spellings = new Map<string, Passages>(), encoder = new TextEncoder();
  for (const caseVariant of new Set([text, text.toLowerCase(), text.toUpperCase()])) {
    const [parts, runs] = tokenizeText(caseVariant);
    const addSpelling = (encodePart: (part: string, index: number) => string) => {
      let spelling = "";
      const isPlain = encodePart === String;
      const ends = parts.map((part, index) =>
        (spelling += foldText(encodePart(part, index))).length
      );
      if (spellings.has(spelling)) return;
      // A symbol such as ™ folds to letters, so a plain passage includes the preceding separator.
      const passages = runs.map(([first, last]) =>
        spelling.slice(ends[first - (isPlain ? 2 : 1)], ends[last]).slice(0, MAX_PASSAGE_LENGTH)
      ).filter(({ length }) => length >= (isPlain ? 1 : MIN_ENCODED_LENGTH));
      spellings.set(spelling, { text: spelling, passages });
    };
    const byteLengths = parts.map((part) => encoder.encode(part).length);
    /** Adds the text as `digits`, which have `width` digits for 3 bytes and start with padding. */
    const addDigits = (digits: string, width: number, byteOffset = 0) => {
      let end = 0;
      // A digit that also depends on the byte before or after a word is not part of that word.
      addSpelling((_, index) => {
        byteOffset += byteLengths[index];
        return digits.slice(end, end = (byteOffset * width + (index % 2 ? 0 : 2)) / 3 | 0);
      });
    };
    const hex = encoder.encode(caseVariant).toHex();
    if (caseVariant === text) {
      ESCAPERS.forEach(addSpelling);
      addDigits(hex.replace(/../g, "x$&"), 9);
      addDigits(hex.replace(/../g, "0x$&"), 12);
    }
    addDigits(hex, 6);
    for (const padding of ["", " ", "  "]) {
      addDigits(encoder.encode(padding + caseVariant).toBase64(), 4, padding.length);
    }
  }
  return [...spellings.values()];
}

/** A token is one character of a script without spaces, or a word of up to 32 characters. */
function createTokenPattern(): RegExp {
  const southeastAsian = THAI_AND_LAO + TIBETAN + MYANMAR + KHMER;
  return regex("gu")`(?:([${HAN}])|([${KANA}])|([${southeastAsian}]))\p{M}{0,4}
    |[\p{L}\p{N}](?:['’._-]?(?![${southeastAsian}${KANA_TO_HAN}])[\p{L}\p{N}\p{M}\p{Cf}]){0,31}`;
}

/**
 * Splits `text` into parts, which alternate between a separator and a word. Also returns each minimal
 * run of words that reaches `PASSAGE_WEIGHT`, or the whole text if none does.
 */
function tokenizeText(text: string): [parts: string[], runs: Run[]] {
  const parts: string[] = [], weights: number[] = [], runs: Run[] = [];
  let offset = 0, first = 1, weight = 0;
  for (
    const { 0: word, 1: han, 2: kana, 3: thai, index } of text.matchAll(
      createTokenPattern(),
    )
  ) {
    const separator = text.slice(offset, index);
    if (!foldText(separator + word)) continue;
    offset = index + word.length;
    const last = parts.push(separator, word) - 1;
    weight += weights[last] = han ? 4 : kana ? 3 : thai ? 2 : WORD_WEIGHT;
    for (; weight >= PASSAGE_WEIGHT; first += 2) {
      runs.push([first, last]);
      weight -= weights[first];
    }
  }
  runs.push([runs.pop()?.[0] ?? 1, parts.length - 1]);
  return [parts, runs];
}
