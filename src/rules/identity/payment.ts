import { createRuleFactory, regex, VALUE_END, WORD_END, WORD_START } from "../rule-factory.ts";
import type { PatternRule } from "../types.ts";
import {
  computeRemainder,
  DIGIT,
  DIGIT_SEPARATOR,
  DIGITS_END,
  isTestNumber,
  normalizeAlphanumeric,
  passesLuhn,
} from "./digits.ts";

/** The countries of the IBAN registry, grouped and prefixed by IBAN length. */
const IBAN_LENGTHS =
  "15NO 16BE 18DKFIFKFOGLNLSD 19MKSI 20ATBAEEKZLTLUMNXK 21CHHRLILV 22BGBHCRDEGBGEIEMERSVA " +
  "23AEGIILIQOMSOTL 24ADCZESMDPKROSASESKTNVG 25LYPTST 26ISTR 27BIDJFRGRITMCMRSM " +
  "28ALAZBYCYDOGTHNHULBNIPLSV 29BREGPSQAUA 30JOKWMUYE 31MTSC 32LC 33RU";

/** The prefixes that card networks issue, by the length of the number. */
const ISSUER_PREFIXES: Record<number, RegExp> = {
  13: /^4/,
  14: /^3(0[0-59]|[689])/,
  15: /^(3[47]|1220|1354)/,
  16: /^(4|5[0-8]|6[02-57]|220[0-4]|22[2-9]|2[3-6]|27[01]|2720|3[05689]|8[12]|9792)/,
  19: /^(4|50|6011|6[2357]|35|220)/,
};

/** Creates the rules for payment cards and bank accounts. */
export function createPaymentRules(): PatternRule[] {
  const createRule = createRuleFactory("identity", "high");
  const separator = regex()`${DIGIT_SEPARATOR}{1,3}|[.\t]|%20| ?\r?\n`;
  const ssn = /\d{3}-\d\d-\d{4}/, card = /\d{4}(\d{9,15}|([ -]\d{4,6}){2,3})/;
  const ibans = IBAN_LENGTHS.split(" ").map((group) => {
    const countries = group.match(/[A-Z]{2}/g)!.join("|");
    return `(${countries})${DIGIT}{2}(${DIGIT_SEPARATOR}{0,2}[a-z\\d０-９]){${
      parseInt(group) - 4
    }}`;
  });
  return [
    createRule("Reference number", regex()`\d{13,19}${WORD_END}`, {
      after: regex("i")`(order|invoice|tracking|ticket|serial|ean|imei)([ #-]+|( ?#|"): ?"?)
    |(order|invoice|tracking|ticket|serial|transaction|reference|confirmation|booking)
    [ _-]?(number|no\.?|id)( is)?[ :=#"'*]*|imei: |ord-|/status/`,
      validate: isCardNumber,
      severity: "low",
      suppressesNestedMatches: true,
    }),
    // The match includes adjacent groups, such as a year or a security code. It also includes a
    // decimal fraction, which disqualifies the number, as does a preceding decimal point.
    createRule(
      "Payment card",
      regex("u")`\p{Nd}{4}(\p{Nd}{9,15}(\.\d{1,20}${DIGITS_END})?
    |(${separator}\p{Nd}{4,8}){2,23}(${separator}\p{Nd}{1,3})?)([78]?Q~|(?![a-e\p{Nd}]))`,
      {
        after: regex("u")`(?<![A-Za-z\p{Nd}.])|(?<=[A-Za-z])\.|\.\.`,
        locateSpans: locateCards,
        // One random number in 25 has an issuer's prefix and a Luhn sum.
        isHarmlessInCode: (card, hasLabel) => isTestNumber(card) || (!hasLabel && !/\D/.test(card)),
      },
    ),
    // A card that is glued to an SSN, so that neither has a boundary, with any number before them.
    createRule(
      "Payment card",
      regex()`${WORD_START}(${ssn}[.-]|\d{13,19}\.)?
    (${ssn}[.-]?${card}|${card}[.-]?${ssn})([78]?Q~|(?!\d))`,
      {
        validate: (match) =>
          match.split(/\d{3}-\d\d-\d{4}|\./).some((part) => locateCards(part)[0]),
      },
    ),
    createRule("IBAN", regex("i")`${WORD_START}(${ibans.join("|")})${VALUE_END}`, {
      validate: isIban,
      isHarmlessInCode: isTestNumber,
    }),
  ];
}

function isCardNumber(digits: string): boolean {
  // Four numbers with the same leading digits are a table row.
  return ISSUER_PREFIXES[digits.length]?.test(digits) && passesLuhn(digits) &&
    !/^(..)(..)\1(?!\2)..\1..\1/.test(digits);
}

/**
 * Finds the cards in a run of digit groups. After two consecutive misses, a card must end the run,
 * and the rest of a long run is a table. A card has at most one line break.
 */
function locateCards(match: string): [number, number][] {
  const text = match.replaceAll("%20", "   "), groups = /[^\s\u2010-\u2015\u2212\uff0d.-]+/g;
  const spans: [number, number][] = [], maxMissCount = text.length < 48 ? 4 : 2;
  for (let from = 0, missCount = 0; missCount < maxMissCount && !/^\d+\.\d+$/.test(text);) {
    groups.lastIndex = from;
    let digits = "", start = -1, end = 0;
    for (let group; digits.length < 19 && (group = groups.exec(text));) {
      const { lastIndex } = groups;
      if (start < 0) [start, from] = [group.index, lastIndex];
      if (
        isCardNumber(digits += normalizeAlphanumeric(group[0])) &&
        (missCount < 2 || lastIndex > text.length - 5) &&
        !/\n.*\r?\n/.test(text.slice(start, lastIndex))
      ) from = end = lastIndex;
    }
    if (end) spans.push([start, end]);
    missCount = end ? 0 : missCount + 1;
  }
  return spans;
}

function isIban(value: string): boolean {
  const iban = normalizeAlphanumeric(value);
  // In lower case and with hyphens, it is part of a UUID.
  return !/[a-z].*-/.test(value) &&
    computeRemainder(iban.slice(4) + iban.slice(0, 4), 97) === 1;
}
