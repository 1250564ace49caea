import { createLabelGap, createRuleFactory, regex, WORD_END, WORD_START } from "./rule-factory.ts";
import type { PatternRule } from "./types.ts";

/** Function words that end a name written in lower case, or show that no name follows the label. */
const STOP_WORD =
  /^(an?d?|i[mnst]?|not?|on|at|the|to|for|from|but|so|my|with|of|also|already|still|missing|wrong|\w+(ed|ing)(?<=\w{7})|und|ich|nicht|falsch|aus|y|con|et|je|pas)$/;
/** Lower-case words inside a capitalised name. */
const PARTICLE = /^(v[ao]n|d[aeiou][lnrs]?|l[aeo]s?|bint?|[ae]l|zu|te[nr]|[dl]['’].+|[ae]l-.+)$/;

/** Creates the rules for names and dates of birth that follow a label. */
export function createPersonalRules(): PatternRule[] {
  const createRule = createRuleFactory("personal", "low"), caseInsensitive = regex("i");
  const letter = "[A-Za-zÀ-ÖØ-öø-ԯḀ-ỿ]", word = `${letter}+(['’-]${letter}+)*`;
  const name = regex()`([A-Z]\. ?|${word}[ \xa0])*${word}`;
  const assignment = `["*]* ?[:=|][ \\t\\xa0"'*]*`;
  const month = `(j[aäu]|f[eé]|m[aä]|a[bopuvg]|se|o[ck]|no|d[eéi](?=[cz])|en)${letter}+\\.?`;
  return [
    createRule("Stated name", name, {
      after: caseInsensitive`${WORD_START}(my (full |first |last |sur)?name( is|['’]s)
    |mein name ist|ich hei(ß|ss)e|me llamo|mi nombre (completo )?es|je m['’]appelle|mon nom est):?\s+\**`,
      locateSpans: (match) => locateName(match, true),
    }),
    // A form may give the surname first, in upper case.
    createRule("Stated name", regex()`([A-Z]{2,}, )?${name}`, {
      after: regex(
        "im",
      )`${WORD_START}((full|first|last|sur|given|family|maiden|legal|patient|customer|employee|holder|vor|nach)[ _]?name
    |(card|account|policy) ?holder|kontoinhaber|apellidos?|titular|pr[ée]nom|titulaire)${assignment}
    |^[-* ]*(name|patient|nombre|nom)\** ?:[ *]+`,
      locateSpans: (match) => locateName(match, false),
    }),
    createRule(
      "Date of birth",
      caseInsensitive`${WORD_START}(\d{1,4}[./ -] ?\d\d?[./ -] ?\d{1,4}|\d{8}
    |(\d\d?(\.|st|nd|rd|th|er)?[ /-]?(of |de )?${month}|${month} \d\d?(st|nd|rd|th)?)(,?[ /-]?(del? )?\d\d(\d\d)?)?)${WORD_END}`,
      {
        after:
          caseInsensitive`(birth([ _]?da(y|te))?|${WORD_START}(born|d\.?o\.?b|geb(oren|urts(datum|tag))?|nac([ií]ó?|id[oa]|\.)|née?)|nacimiento|naissance)${
            createLabelGap(4)
          }`,
      },
    ),
  ];
}

/** Returns the span of the name at the start of `words`, which has at most six of them. */
function locateName(words: string, allowsLowerCase: boolean): [number, number][] {
  const isLowerCase = (word: string) => word[0] === word[0].toLowerCase();
  const isCapitalised = !isLowerCase(words);
  let end = 0;
  if (!isCapitalised && !allowsLowerCase) return [];
  for (const { 0: word, index } of [...words.matchAll(/\S+/g)].slice(0, isCapitalised ? 6 : 2)) {
    if (PARTICLE.test(word) && isCapitalised && !/[A-Z]/.test(word)) continue;
    if (STOP_WORD.test(word) || /^(i|and)($|['’])/i.test(word)) break;
    if (isCapitalised && isLowerCase(word) && !PARTICLE.test(word)) break;
    end = index + word.length;
  }
  return end ? [[0, end]] : [];
}
