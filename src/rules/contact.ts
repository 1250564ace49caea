import { DIGIT, DIGIT_SEPARATOR, normalizeAlphanumeric } from "./identity/digits.ts";
import { createRuleFactory, regex, WORD_END, WORD_START } from "./rule-factory.ts";
import type { PatternRule } from "./types.ts";

/** Creates the rules for email addresses, phone numbers and IP addresses. */
export function createContactRules(): PatternRule[] {
  const createRule = createRuleFactory("contact", "low");
  // Latin, Greek and Cyrillic. With scripts without spaces, adjacent words would match too.
  const letter = "A-Za-zÀ-ÖØ-öø-ԯ";
  const localPart = `[\\w${letter}%+-]`;
  const separator = `[.${DIGIT_SEPARATOR.slice(1)}`;
  const extension = /( ?(x|ext\.? ?)\d{1,5})?/;
  const isPhoneNumber = (number: string) =>
    normalizeAlphanumeric(number.split("x")[0]).length < 16 &&
    !/^\+?\d+\.\d+$|^\d\d\W\d\d\W\d{4}\b/.test(number);
  return [
    createRule(
      "Email",
      regex()`${WORD_START}${localPart}+([.']${localPart}+)*@([${letter}\d-]+\.)+[${letter}]{2,}(?![${letter}\d])`,
      {
        validate: (address) => !/^git@|\.(png|jpe?g|gif|svg|webp|[jt]s)$/i.test(address),
      },
    ),
    // With a country code, in the North American form, or with a trunk prefix and groups.
    createRule(
      "Phone number",
      regex()`(?<![A-Za-z\d.-])(
    [+＋](?!0)${DIGIT}{1,3}(${separator}?\(\d{1,4}\))?(${separator}?${DIGIT}){7,12}
    |(1${separator})?(\([1-9]\d\d\) ?|[1-9]\d\d${separator})\d{3}${separator}\d{4}
    |(\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}${separator})(\d{3,4}${separator}?\d{3,4}|\d\d(${separator}\d\d){3})
    )${extension}${WORD_END}`,
      { validate: isPhoneNumber },
    ),
    createRule(
      "Phone number",
      regex()`[+(]?${DIGIT}(\)?(${separator}| ?/ ?)?\(?${DIGIT}){6,14}${extension}${WORD_END}`,
      {
        after: regex(
          "i",
        )`(phone|${WORD_START}(t[eé]l([eé]fono?)?|mobile?|cell|fax|(call|text|reach) (me|us)|my number|ll[aá]ma[a-z]+|handy|ruf|erreichen mich|erreichbar|joindre|appelez-moi|m[oó]vil|celular|portable|whatsapp)|电话|手机|電話)
    ([ _]?num[bm]er)?( ist?| a[tlu]| on| unter| est?| lautet)?( el| le)?[\s.:：="'*|]*`,
        validate: isPhoneNumber,
      },
    ),
    // The match includes a preceding version keyword or a fifth part, so `validate` rejects it.
    createRule(
      "IP address",
      regex("i")`(?<![A-Za-z\d.-])((version|release|build|section|upgraded? to)[ :="']+)?
    \d{1,3}(\.\d{1,3}){3,4}${WORD_END}`,
      {
        validate: (address) =>
          /^(?!0\.|127\.|255\.|.*\.0\.0$)((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.?\b){4}$/
            .test(address),
      },
    ),
    // Only global, unique local and link-local addresses, which excludes `Face::add`.
    createRule(
      "IP address",
      regex("i")`${WORD_START}([23][\da-f]|f[cde])[\da-f]{2}(::?[\da-f]{1,4}){1,7}${WORD_END}`,
      {
        validate: (address) => /\d/.test(address) && /::|(\w+:){7}/.test(address),
      },
    ),
  ];
}
