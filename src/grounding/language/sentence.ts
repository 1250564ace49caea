import type { Quantity } from "../quantities/types.ts";
import type { Term } from "./vocabulary.ts";

/** A content word or a quantity. Function words appear only in `functionWord`. */
export interface Token {
  readonly term: Term;
  /** Offsets into the sentence's folded text. */
  readonly start: number;
  readonly end: number;
  readonly quantity: Quantity | undefined;
  /** Whether it is spelled like a name or an identifier. */
  readonly name: boolean;
  /** The number of preceding punctuation marks and conjunctions. */
  readonly clause: number;
  /** The number of preceding contrast boundaries ("but", "while", ";"). Each ends a negation. */
  readonly contrastIndex: number;
  /** The preceding function word, ignoring articles: "by" in "bought by the bank". */
  readonly functionWord: string;
  /** 0 outside a negation, 1 for the word that is negated, 2 for the rest of its clause. */
  negation: 0 | 1 | 2;
}

/** A tokenized sentence. */
export interface Sentence {
  readonly text: string;
  readonly tokens: Token[];
  /** Present if `text` is a word-by-word translation. */
  readonly translation?: Translation;
}

/** The text from which a sentence was translated. */
export interface Translation {
  readonly original: string;
  /** For each translated word or phrase in order, its offset and its range in `original`. */
  readonly spans: { translatedStart: number; start: number; end: number }[];
}

/** Phrases that negate a whole statement: "it is false that …", "… is a myth". */
const DENIAL =
  /\b(?:(?:false|untrue|myth|misconception|incorrect|not (?:true|the case|correct)|no (?:evidence|proof)|den(?:y|ies|ied)|(?:falsely|wrongly) \w+) that\b|^(?:myth|false):|((?:is|was) (?:false|untrue|a myth|incorrect|not true)\W{0,3}$))/i;

/** Returns the untranslated text from token `first` to `last`, truncated to 80 code units. */
export function sliceTokens(
  { text, translation }: Sentence,
  first: Token,
  last: Token = first,
): string {
  if (!translation) return text.slice(first.start, Math.min(last.end, first.start + 80));
  const { original, spans } = translation;
  const mapOffset = (offset: number, isEnd: boolean) => {
    let index = -1;
    for (let step = 2 ** Math.floor(Math.log2(spans.length)); step >= 1; step /= 2) {
      if (spans[index + step]?.translatedStart <= offset - +isEnd) index += step;
    }
    if (index < 0) return offset;
    // The text between two spans, such as a currency sign, is not translated.
    const nextStart = spans[index + 1]?.start ?? original.length;
    const gapOffset = nextStart - (spans[index + 1]?.translatedStart ?? text.length) + offset;
    return gapOffset >= spans[index].end ? gapOffset : spans[index][isEnd ? "end" : "start"];
  };
  return original.slice(mapOffset(first.start, false), mapOffset(last.end, true)).slice(0, 80);
}

/** Inverts the polarity of the tokens in the scope of a `DENIAL` phrase. */
export function applyDenial({ text, tokens }: Sentence): void {
  const denial = DENIAL.exec(text);
  if (!denial) return;
  const [from, to] = denial[1] ? [0, denial.index] : [denial.index + denial[0].length, Infinity];
  const denied = tokens.filter(({ start }) => start >= from && start < to);
  const isDoubleNegation = denied.some(({ negation }) => negation === 1);
  for (const token of denied) token.negation = isDoubleNegation ? 0 : 1;
}
