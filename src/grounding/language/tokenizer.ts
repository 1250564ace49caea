import {
  isUnspacedScript,
  KANA_TO_HAN,
  KHMER,
  MYANMAR,
  THAI_AND_LAO,
} from "../../shared/text/scripts.ts";
import { isDigit, isLatin, NON_ASCII, toAsciiBytes } from "./characters.ts";
import { foldSpelling } from "./fold.ts";
import { translateSentence } from "../locales/translate.ts";
import type { Locale } from "../locales/types.ts";
import { matchAt, matchesAt } from "../quantities/numbers.ts";
import { getQuantityKey, joinRange, readCode, readQuantities } from "../quantities/quantities.ts";
import type { Quantity } from "../quantities/types.ts";
import { stemWord } from "./stem.ts";
import type { Term, Vocabulary } from "./vocabulary.ts";
import { applyDenial, type Sentence, type Token } from "./sentence.ts";
import { findPlainWord, readCachedWord } from "./word-cache.ts";
import { type LexiconEntry, readWord, type Word } from "./words.ts";

const DOTTED_ACRONYM = /(?:[A-Za-z]\.){2,4}/y;
const NON_NEGATING_PHRASE =
  /(?:not (?:only|just|to mention)|no (?:matter|doubt|wonder)|no\.? ?\d|nothing but|(?<=with or )without|(?<=whether or )not)/iy;
/** The rest of a list that one negation covers: "does not offer tea, iced coffee, or juice". */
const NEGATED_LIST = /(?:, (?:[\w-]{1,30} ){0,2}[\w-]{1,30}){1,8},? n?or /iy;
const UNSPACED_NEGATOR = /ません|なかった|ない|ไม่|[不没未無无非]/y;
const UNIT_AFTER_ARTICLE =
  / (?:minute|hour|day|week|month|year|decade|third|quarter|fifth|tenth)\b/iy;
/** "Python 3.10" is not "Python 3.1". */
const MINOR_VERSION = /\d\d?\.[1-9]0(?![\w%]|\.\d| ?[ap]\.?m\b)/y;
const HAN_NUMERALS = "〇一二三四五六七八九十百千";

let lettersPattern: RegExp | undefined;

/** Returns a sticky pattern for a run of letters that ends before a script without spaces. */
function getLettersPattern(): RegExp {
  return lettersPattern ??= new RegExp(
    `[\\p{L}\\p{M}\\d](?:(?![${THAI_AND_LAO}${MYANMAR}${KHMER}${KANA_TO_HAN}])[\\p{L}\\p{M}\\d])*`,
    "uy",
  );
}

/** Splits a sentence into tokens, annotated with clause and negation. */
export function tokenizeSentence(
  original: string,
  vocabulary: Vocabulary,
  locale?: Locale,
): Sentence {
  const folded = foldSpelling(original);
  if (!locale) return new Tokenizer(folded, vocabulary).readSentence();
  const { text, translation } = translateSentence(folded, locale);
  return { ...new Tokenizer(text, vocabulary).readSentence(), translation };
}

class Tokenizer {
  readonly #text: string;
  readonly #vocabulary: Vocabulary;
  readonly #tokens: Token[] = [];
  /** Capitals indicate names only in text that also has lower-case letters. */
  readonly #hasLowerCase: boolean;
  #clause = 0;
  #contrastIndex = 0;
  #functionWord = "";
  #negation: Token["negation"] = 0;
  #mayDeny = false;
  #negatedListEnd = 0;

  constructor(text: string, vocabulary: Vocabulary) {
    this.#text = text;
    this.#vocabulary = vocabulary;
    this.#hasLowerCase = /(?:^|\s)\p{Ll}|\p{Ll}:/u.test(text);
  }

  readSentence(): Sentence {
    const text = this.#text, bytes = toAsciiBytes(text), { length } = text;
    for (let offset = 0; offset < length;) {
      const code = bytes[offset];
      if (code === 32) offset++;
      else if (isLatin(code)) offset = this.#readWord(bytes, offset);
      else if (isDigit(code)) {
        offset = this.#readVersion(offset) || this.#readQuantity(offset) ||
          this.#readCode(offset) || this.#readWord(bytes, offset);
      } else if (code !== NON_ASCII) offset = this.#readSymbol(offset, code);
      else if (isUnspacedScript(text.charCodeAt(offset))) offset = this.#readUnspaced(offset);
      else {offset = matchAt(getLettersPattern(), text, offset)
          ? this.#readWord(bytes, offset)
          : this.#readSymbol(offset, text.charCodeAt(offset));}
    }
    this.#applyTrailingNegator();
    const sentence = { text, tokens: this.#tokens };
    if (this.#mayDeny) applyDenial(sentence);
    return sentence;
  }

  #pushToken(term: Term, start: number, end: number, name: boolean, quantity?: Quantity): Token {
    const negation = this.#negation;
    const token = {
      term,
      start,
      end,
      quantity,
      name,
      clause: this.#clause,
      contrastIndex: this.#contrastIndex,
      functionWord: this.#functionWord,
      negation,
    };
    this.#tokens.push(token);
    this.#functionWord = "";
    if (negation === 1) this.#negation = 2;
    return token;
  }

  #readWord(bytes: Uint8Array, start: number): number {
    const text = this.#text;
    let end = start, code = 0, hash = 0, secondaryHash = 0, hasDigit = false;
    for (;; end++) {
      code = bytes[end];
      if (!isLatin(code)) {
        if (isDigit(code)) hasDigit = true;
        else if (code !== 39 || !isLatin(bytes[end + 1])) break;
      }
      hash = Math.imul(hash ^ code, 0x1000193);
      secondaryHash = Math.imul(secondaryHash, 65599) + code | 0;
    }
    let word;
    if (code === NON_ASCII && (end === start || !isUnspacedScript(text.charCodeAt(end)))) {
      end += matchAt(getLettersPattern(), text, end)?.[0].length ?? 0;
      word = readWord(text.slice(start, end));
    } else if (end === start + 1 && code === 46 && matchesAt(DOTTED_ACRONYM, text, start)) {
      end = DOTTED_ACRONYM.lastIndex;
      word = readWord(text.slice(start, end).replaceAll(".", ""));
    } else {
      const cachedWord = hasDigit || code === 36 ? -1 : findPlainWord(hash, secondaryHash);
      if (cachedWord >= 0) {
        const term = this.#vocabulary.internListed(cachedWord >> 1);
        this.#pushToken(
          term,
          start,
          end,
          (cachedWord & 1) === 1 && this.#isName(start, term.entry),
        );
        return end;
      }
      word = readCachedWord(text, start, end, hash, secondaryHash, this.#vocabulary.rareWords);
    }
    if (code === 36 && word.key === "usa") return end;
    const mayStartQuantity = word.numeric || (hasDigit && word.capital) ||
      (word.cue && word.role === "article" && matchesAt(UNIT_AFTER_ARTICLE, text, end));
    const quantityEnd = mayStartQuantity && this.#readQuantity(start, end);
    if (quantityEnd) return quantityEnd;
    if (word.cue && this.#applyCue(word, start, end)) return end;
    if (word.role === "content") {
      const name = hasDigit || (word.capital && this.#isName(start, word.entry));
      const token = this.#pushToken(
        this.#vocabulary.internTerm(word.key, word.entry),
        start,
        end,
        name,
      );
      if (word.negative) token.negation = token.negation === 1 ? 0 : 1;
    } else if (word.role === "function") this.#functionWord = word.lower;
    else if (word.role === "clause") this.#endClause(word.lower);
    else if (word.role === "negator") this.#applyNegator(word, start);
    return end;
  }

  /** Whether a capitalized word is a name. A common word at the start of a sentence is not. */
  #isName(start: number, entry: LexiconEntry): boolean {
    return this.#hasLowerCase && (start > 1 || entry.weight === 1);
  }

  /** Applies a cue word. Returns whether the word was consumed. */
  #applyCue({ lower, capital }: Word, start: number, end: number): boolean {
    const last = this.#tokens.length - 1;
    const previous = last >= 0 && this.#tokens[last].end === start - 1
      ? this.#tokens[last]
      : undefined;
    switch (lower) {
      case "an":
        return true;
      case "a": // "Plan A"
        if (capital && previous && this.#hasLowerCase) {
          this.#pushToken(this.#vocabulary.internTerm("a"), start, end, true);
        }
        return true;
      case "states":
      case "kingdom":
        if (previous?.term.key !== "unit") return false;
        this.#tokens[last] = {
          ...previous,
          term: this.#vocabulary.internTerm(lower === "states" ? "usa" : "uk"),
          end,
        };
        return true;
      case "free":
        if (!previous || (this.#text[start - 1] !== "-" && previous.term.key !== "gluten")) {
          return false;
        }
        previous.negation = previous.negation ? 0 : 1;
        return true;
      case "off": // "Roaming is switched off" negates "roaming".
        if (
          !/\b(?:is|are|turned|switched) $/.test(this.#text.slice(Math.max(0, start - 10), start))
        ) return false;
        this.#pushToken(this.#vocabulary.internTerm(stemWord("disabled")), start, end, false);
        return true;
      case "rather":
        if (this.#text.startsWith(" than", end)) this.#negation = 1;
        return true;
      case "fail":
      case "fails":
      case "failed":
        if (!this.#text.startsWith(" to ", end)) return false;
        this.#negation = this.#negation === 1 ? 0 : 1;
        return true;
      case "longer":
      case "currently":
        return this.#negation === 1;
      default:
        this.#mayDeny = true;
        return lower === "that";
    }
  }

  #applyNegator(word: Word, start: number): void {
    if (matchesAt(NON_NEGATING_PHRASE, this.#text, start)) return;
    this.#negation = 1;
    if (word.lower === "not") this.#mayDeny = true;
  }

  /** Applies a negator that ends its clause to the preceding token: "but dogs are not". */
  #applyTrailingNegator(): void {
    const previous = this.#tokens.at(-1);
    if (this.#negation === 1 && previous?.clause === this.#clause) previous.negation = 1;
  }

  #endClause(functionWord: string): void {
    if (functionWord === "but") this.#applyTrailingNegator();
    this.#clause++;
    if (functionWord !== "," && functionWord !== "and") this.#contrastIndex++;
    this.#functionWord = functionWord;
    // Keep a pending negation: in "not yet open" and "it is not, however, safe" the negated word is
    // still to come.
    if (this.#negation === 2 || functionWord === "but" || this.#tokens.length === 0) {
      this.#negation = 0;
    }
  }

  /** Returns the end offset of the quantity at `start`, or 0 if none reaches `minEnd`. */
  #readQuantity(start: number, minEnd = 0): number {
    const quantities = readQuantities(this.#text, start);
    if (!quantities || quantities[0].end < minEnd) return 0;
    const tokens = this.#tokens;
    // The words of a bound ("at least", "no more than") are now part of the quantity.
    while (tokens.length && tokens[tokens.length - 1].start >= quantities[0].start) tokens.pop();
    if (quantities[0].bound && /^no /i.test(this.#text.slice(quantities[0].start, start))) {
      this.#negation = 0;
    }
    const previous = tokens[tokens.length - 1];
    if (previous?.quantity) {
      joinRange(this.#text, previous.quantity, quantities[0]);
      tokens[tokens.length - 1] = {
        ...previous,
        term: this.#vocabulary.internValue(getQuantityKey(previous.quantity)),
      };
    }
    for (const quantity of quantities) {
      this.#pushToken(
        this.#vocabulary.internValue(getQuantityKey(quantity)),
        quantity.start,
        quantity.end,
        false,
        quantity,
      );
    }
    return quantities[0].end;
  }

  #readVersion(start: number): number {
    const previous = this.#tokens[this.#tokens.length - 1];
    if (previous?.end !== start - 1 || !(previous.name || previous.term.key === "version")) {
      return 0;
    }
    const version = matchAt(MINOR_VERSION, this.#text, start)?.[0];
    if (!version) return 0;
    return this.#pushToken(
      this.#vocabulary.internTerm(version),
      start,
      start + version.length,
      true,
    ).end;
  }

  #readCode(start: number): number {
    const code = readCode(this.#text, start);
    if (!code) return 0;
    this.#pushToken(this.#vocabulary.internTerm(code), start, start + code.length, true);
    return start + code.length;
  }

  /** Tokenizes scripts without spaces as overlapping character bigrams. */
  #readUnspaced(start: number): number {
    const text = this.#text;
    const quantityEnd = HAN_NUMERALS.includes(text[start]) && this.#readQuantity(start);
    if (quantityEnd) return quantityEnd;
    const negator = matchAt(UNSPACED_NEGATOR, text, start)?.[0];
    if (negator) {
      const previous = this.#tokens.at(-1);
      // Japanese negates at the end of the verb, Chinese and Thai before it.
      if (negator[0] > "\u3040" && negator[0] < "\u30a0" && previous) previous.negation = 1;
      else this.#negation = 1;
      return start + negator.length;
    }
    const next = text.charCodeAt(start + 1);
    const isBigram = isUnspacedScript(next) && !HAN_NUMERALS.includes(text[start + 1]) &&
      !matchAt(UNSPACED_NEGATOR, text, start + 1);
    if (isBigram || this.#tokens.at(-1)?.end !== start + 1) {
      const end = start + (isBigram ? 2 : 1);
      const pair = text.slice(start, end);
      // Bigrams of hiragana only are mostly grammatical particles and inflections.
      if (!/^[\u3040-\u309f]+$/.test(pair)) {
        this.#pushToken(this.#vocabulary.internTerm(pair), start, end, false);
      }
    }
    return start + 1;
  }

  #readSymbol(offset: number, code: number): number {
    if (code === 45 || code === 34 || code === 39) return offset + 1;
    const text = this.#text;
    if (code === 46 && offset + 1 === text.length) return offset + 1;
    const symbol = String.fromCharCode(code);
    const mayStartAmount = symbol === "."
      ? (offset === 0 || text[offset - 1] === " ") && isDigit(text.charCodeAt(offset + 1))
      : symbol !== "," && "$€£¥₹₽".includes(symbol);
    const quantityEnd = mayStartAmount && this.#readQuantity(offset);
    if (quantityEnd) return quantityEnd;
    if (symbol === "," || ";:()—!?|、。".includes(symbol)) {
      if (symbol !== ",") this.#negation = 0;
      else if (this.#negation === 2 && matchesAt(NEGATED_LIST, text, offset)) {
        this.#negatedListEnd = NEGATED_LIST.lastIndex;
      }
      if (offset >= this.#negatedListEnd) this.#endClause(symbol);
    }
    return offset + 1;
  }
}
