// Replaces a sentence's words by English words or by stems, so that one tokenizer and one set of
// rules serve all locales.
import type { Translation } from "../language/sentence.ts";
import { type Dictionary, getDictionary, toDictionaryKey } from "./dictionary.ts";
import type { Locale } from "./types.ts";

/** Addresses, which stay as they are, then dates, times, numbers and words. */
const LEXEME =
  /(?<address>[\w.+-]{1,64}@\S+|https?:\S+)|(?<date>\d\d?[./]\d\d?[./]\d{4})|(?<time>\d\d? ?h ?\d\d\b|(?<=\b(?:a|de|avant|apres) )\d\d?h\b)|(?<number>\d+(?:[.,]\d+)*(?![\p{L}\d])(?:\.(?= \p{L}))?)|[\p{L}\d]+/gu;
const MAX_PHRASE_WORDS = 4;
const MIN_COMPOUND_PART = 4;
const MAX_COMPOUND_LENGTH = 40;

/** Translates the folded `original` word by word. */
export function translateSentence(
  original: string,
  locale: Locale,
): { text: string; translation: Translation } {
  const dictionary = getDictionary(locale);
  const lexemes = [...original.matchAll(LEXEME)];
  const keys = lexemes.map(([lexeme]) => toDictionaryKey(lexeme));
  const getEnd = (index: number) => lexemes[index].index + lexemes[index][0].length;
  const isJoinedToPrevious = (index: number) =>
    index > 0 && index < lexemes.length &&
    /^[ '-]$/.test(original.slice(getEnd(index - 1), lexemes[index].index));
  /** Returns the value of the longest phrase at `index` that `lookUp` knows, and its word count. */
  const findPhrase = <Value>(index: number, lookUp: (key: string) => Value | undefined) => {
    let found: [Value, number] | undefined;
    for (
      let count = 1, key = keys[index];
      count <= MAX_PHRASE_WORDS;
      key += `_${keys[index + count++]}`
    ) {
      const value = lookUp(key);
      if (value !== undefined) found = [value, count];
      if (!isJoinedToPrevious(index + count)) break;
    }
    return found;
  };
  const readNumberWords = (index: number): [string, number] | undefined => {
    let total = 0, group = 0, count = 0;
    while (count === 0 || (isJoinedToPrevious(index + count) && count < 12)) {
      const skipCount =
        +(count > 0 && keys[index + count] === locale.numberConjunction && group % 100 >= 20);
      const found = findPhrase(
        index + count + skipCount,
        (key) => parseNumberWord(key, locale, dictionary),
      );
      if (!found) break;
      const [value, wordCount] = found;
      if (value === 1000) [total, group] = [total + (group || 1) * value, 0];
      else if (value === 100 && group < 10) group = (group || 1) * value;
      else if (count === 0 || (group % 10 === 0 && value < (group || 1000))) group += value;
      else break;
      count += skipCount + wordCount;
    }
    return count ? [String(total + group), count] : undefined;
  };

  const spans: Translation["spans"] = [];
  let text = "", offset = 0;
  for (let index = 0; index < lexemes.length;) {
    const { 0: lexeme, index: start } = lexemes[index];
    const { address, date, time, number } = lexemes[index].groups!;
    const phrase = findPhrase(index, (key) => dictionary.byForm.get(key));
    let [replacement, count] = phrase ?? readNumberWords(index) ?? [lexeme, 1];
    if (date) replacement = date.replaceAll("/", ".");
    else if (time) replacement = time.replace(/ ?h ?(\d*)/, (_, minutes) => `:${minutes || "00"}`);
    else if (number) replacement = normalizeNumber(number);
    else if (!phrase && !address && !/\d/.test(replacement)) {
      const isName = lexeme[0] !== keys[index][0] && (!locale.capitalizesNouns ||
        (index > 1 && isJoinedToPrevious(index) && /^\p{Lu}/u.test(lexemes[index - 1][0])));
      replacement = translateWord(keys[index], locale, dictionary);
      if (isName) replacement = replacement[0].toUpperCase() + replacement.slice(1);
    }
    text += original.slice(offset, start).replace("'", " ");
    offset = getEnd(index + count - 1);
    spans.push({ translatedStart: text.length, start, end: offset });
    text += replacement;
    index += count;
  }
  return { text: text + original.slice(offset), translation: { original, spans } };
}

/** Converts "1.250,50" to "1250.50", and drops the dot of an ordinal. */
function normalizeNumber(number: string): string {
  return /^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$|^\d+,\d+$/.test(number)
    ? number.replaceAll(".", "").replace(",", ".")
    : number.replace(/\.$/, "");
}

/** Parses a number word, or a compound such as "vierundzwanzig" or "zweihundert". */
function parseNumberWord(
  key: string | undefined,
  locale: Locale,
  { numbers, byForm }: Dictionary,
): number | undefined {
  if (!key) return undefined;
  if (numbers.has(key) || !locale.joinsCompounds) return numbers.get(key);
  for (let split = 3; split < Math.min(key.length, 10); split++) {
    const last = numbers.get(key.slice(split)) ?? 0;
    if (last < 20) continue;
    const head = key.slice(0, split).replace(locale.numberConjunction, "");
    const first = byForm.get(head) === "a" ? 1 : numbers.get(head);
    if (first) return last < 100 ? first + last : first * last;
  }
  return undefined;
}

/** Returns the English word for `key`, the parts of a compound, or else the stem. */
function translateWord(key: string, locale: Locale, { byStem }: Dictionary): string {
  const toStem = (word: string) => word.replace(locale.suffix, "");
  const stem = toStem(key);
  if (byStem.has(stem)) return byStem.get(stem)!;
  if (!locale.joinsCompounds || key.length > MAX_COMPOUND_LENGTH) return stem;
  for (let split = MIN_COMPOUND_PART; split <= key.length - MIN_COMPOUND_PART; split++) {
    const head = toStem(key.slice(0, split)), tail = byStem.get(toStem(key.slice(split)));
    if (tail) return `${byStem.get(head) ?? head} ${tail}`;
  }
  return stem;
}
