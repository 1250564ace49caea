import { DATE_WORDS } from "../quantities/dates.ts";
import type { Locale } from "./types.ts";

/** The lookup tables of a locale. Phrases are keyed with "_" between their words. */
export interface Dictionary {
  readonly byForm: ReadonlyMap<string, string>;
  readonly byStem: ReadonlyMap<string, string>;
  readonly numbers: ReadonlyMap<string, number>;
}

let dictionaries: Map<Locale, Dictionary> | undefined;

/** Returns the tables of `locale`, which are built on first use. */
export function getDictionary(locale: Locale): Dictionary {
  let dictionary = (dictionaries ??= new Map()).get(locale);
  if (!dictionary) dictionaries.set(locale, dictionary = buildDictionary(locale));
  return dictionary;
}

/** Returns the dictionary key of `word`, whose accents are already folded. */
export function toDictionaryKey(word: string): string {
  return word.toLowerCase().replaceAll("ß", "ss");
}

function buildDictionary(locale: Locale): Dictionary {
  const parseGroups = (groups: string) =>
    groups.split(",").flatMap((group) => {
      const [english, words] = group.trim().split("=");
      return words.split(" ").map((word): [string, string] => [word, english]);
    });
  const glossary = parseGroups(locale.glossary);
  const byForm = new Map([...glossary, ...parseGroups(locale.grammar)]);
  const dateWords = DATE_WORDS.split(/\s/);
  locale.months.split(" ").forEach((month, index) => {
    // The capital distinguishes "May" from the verb.
    byForm.set(month, dateWords[index][0].toUpperCase() + dateWords[index].slice(1));
  });
  locale.weekdays.split(" ").forEach((weekday, index) => {
    const english = dateWords[dateWords.indexOf("monday") + index];
    byForm.set(weekday, english).set(`${weekday}s`, english);
  });
  return {
    byForm,
    byStem: new Map(glossary.map(([word, english]) => [word.replace(locale.suffix, ""), english])),
    numbers: new Map(parseGroups(locale.numbers).map(([word, value]) => [word, Number(value)])),
  };
}
