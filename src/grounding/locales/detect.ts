import { foldSpelling } from "../language/fold.ts";
import { readWord } from "../language/words.ts";
import { getDictionary, toDictionaryKey } from "./dictionary.ts";
import { LOCALES } from "./locales.ts";
import type { Locale } from "./types.ts";

/** Frequent English words that are no words in the other European languages. */
export const ENGLISH_MARKER: RegExp = /\b(?:the|and|with|you|your|that|this|from|it|be)\b/gi;
/** The number of leading code units that identify the language of a text. */
const SAMPLE_LENGTH = 400;
/** The share of a marker-free sentence's words that a locale must know. */
const MIN_KNOWN_SHARE = 0.85;

/**
 * Returns the locale of `text`, or `undefined` for English and for unknown languages. `fallback`
 * is the locale of the surrounding text, and applies unless `text` has evidence against it.
 */
export function detectLocale(
  text: string,
  fallback?: Locale,
  isTable = false,
): Locale | undefined {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const englishCount = sample.match(ENGLISH_MARKER)?.length ?? 0;
  if (englishCount > (fallback ? 0 : 1) || (englishCount && !/[^\0-\x7f]/.test(sample))) {
    return undefined;
  }
  const words = sample.normalize().match(/\p{L}+/gu) ?? [];
  const markerCounts = LOCALES.map(({ markers }) => {
    // A capital within the text makes a marker part of a name: "Los Angeles".
    const markerSet = new Set(markers.split(" "));
    return words.filter((word, index) => markerSet.has(index ? word : word.toLowerCase())).length;
  });
  const maxCount = Math.max(...markerCounts);
  if (maxCount > 1) return LOCALES[markerCounts.indexOf(maxCount)];
  if (fallback) return fallback;
  const keys = words.map((word) => toDictionaryKey(foldSpelling(word)));
  const isEnglish = (key: string) => {
    const { role, entry, numeric } = readWord(key);
    return role !== "content" || numeric || entry.id >= 0;
  };
  let best: Locale | undefined, bestCount = 0;
  for (const [index, locale] of LOCALES.entries()) {
    const { byForm, byStem, numbers } = getDictionary(locale);
    const known = keys.filter((key) =>
      byForm.has(key) || numbers.has(key) || byStem.has(key.replace(locale.suffix, ""))
    );
    const foreign = new Set(known.filter((key) => key.length > 1 && !isEnglish(key)));
    const isMatch = isTable
      ? [...foreign].filter((key) => key.length > 4 && byForm.has(key)).length > 1
      : foreign.size > 0 &&
        known.length >= keys.length * (markerCounts[index] ? 0.4 : MIN_KNOWN_SHARE) &&
        keys.filter(isEnglish).length < known.length;
    if (isMatch && known.length > bestCount) [best, bestCount] = [locale, known.length];
  }
  return best;
}
