import {
  createRuleFactory,
  regex,
  type RuleFactory,
  VALUE_END,
  WORD_END,
  WORD_START,
} from "../rule-factory.ts";
import type { PatternRule } from "../types.ts";
import { getKeyFormats } from "./key-formats.ts";
import {
  countRandomCharacters,
  hasSequence,
  isIdentifier,
  isTokenPrefix,
} from "./value-heuristics.ts";

/** Creates the rule for keys that vendors publish as examples, and then one for each key format. */
export function createKeyFormatRules(): PatternRule[] {
  const createRule = createRuleFactory("secret", "critical");
  const keys = getKeyFormats().map(([name, source, alphabet, length, suffix]) => {
    const prefix = new RegExp(source);
    const start = source.startsWith("(?<") ? "" : WORD_START;
    // A key that is longer than documented is matched in full.
    const bodyCharacter = `[A-Za-z\\d${alphabet}]`;
    // A prefix that may follow anything also continues a key, so that two glued keys are one match.
    const rest = source.startsWith("(?<!\\0)") ? `(${source}|${bodyCharacter})` : bodyCharacter;
    // Each counted character multiplies the DFA states, so `validate` checks the length instead.
    const body = `[${alphabet}]{3}${rest}*${suffix && `(${suffix})?`}`;
    return createRule(name, new RegExp(`${start}(${source})${body}(?!${bodyCharacter})`), {
      isLikelySecret: (key) => prefix.test(key) && isTokenPrefix(key.replace(prefix, "")),
      isHarmlessInCode: hasSequence,
      validate(key) {
        const secret = key.replace(prefix, "");
        return secret.length >= length && !isIdentifier(secret) &&
          !new RegExp(`[^${alphabet}]`).test(secret.slice(0, Math.min(length, 16))) &&
          countRandomCharacters(secret) >= length / 2;
      },
    });
  });

  // From the docs of AWS, Stripe and jwt.io.
  const example = createRule(
    "Example key",
    regex()`${WORD_START}(A[KS]IA[A-Z\d]{9}EXAMPLE|(wJalrX|je7MtG)[\w/]{24}EXAMPLEKEY
    |sk_test_(4eC39HqL|BQokikJO)\w{16}
    |eyJ\w{33}\.eyJzdWIiOiIxMjM0NTY3ODkw\w{40,80}\.(SflKxwRJ|TJVA95Or|KMUFsIDT)[\w-]{35})${WORD_END}`,
    {
      severity: "low",
      suppressesNestedMatches: true,
    },
  );
  return [example, ...keys];
}

/** Creates the rules for secrets that have a recognisable format. */
export function createKeyRules(): PatternRule[] {
  const createRule = createRuleFactory("secret", "critical");
  return [
    ...createKeyFormatRules(),
    createRule("Mailchimp key", regex()`${WORD_START}[a-f\d]{32}-us\d\d?${VALUE_END}`, {
      validate: hasRandomBody,
    }),
    // Its first three characters could start any word, so they are not held back.
    createRule("Azure client secret", /[78]Q~[\w~.-]*[\w~-](?![\w~-])/, {
      validate: (key) => key.length > 33 && hasRandomBody(key),
      isLikelySecret: hasRandomBody,
    }),
    // Any JSON in base64 starts as a JWT does, so only a known header may be of any length.
    createRule(
      "JWT",
      regex()`(${WORD_START}eyJ(hbGci|0eXAi|raWQi|4NW|4NX|2ZXIi)[\w-]+
    |(?<![\w.-])(eyJ|eyAi|ewog)[\w-]{12,80})
    \.([\w-]*\.[\w-]+\.[\w-]+|[\w-]+)\.[\w-]+(?![\w-])`,
      {
        isLikelySecret: (token) => /\.\w{6}/.test(token),
        validate: (token) =>
          token.split(".").slice(2).some((part) => countRandomCharacters(part) >= 12),
      },
    ),
    ...createPrivateKeyRules(createRule),
  ];
}

function hasRandomBody(key: string): boolean {
  return countRandomCharacters(key) >= 16;
}

function createPrivateKeyRules(createRule: RuleFactory): PatternRule[] {
  const base64 = "[A-Za-z\\d+/=]";
  // Separators that code, quoting and listings put between lines. The `n` of `\n` may also start a
  // line.
  const lineSeparator =
    regex()`([^A-Za-z\d+/=\x80-\uffff]|[\xa0→]|([nrt]|br/?|[\d+/]+)(?!${base64}))*`;
  const lines = regex()`(${lineSeparator}${base64}{16,}(?!${base64}))+`;
  const shortLine = regex()`(\s*\n[ \t]*|\\r\\|\\)${base64}+(?![ A-Za-z\d+/=:-])`;
  const pemLabel = /[A-Z\d ]{1,20}(PRIVATE|SECRET) KEY( BLOCK)? ?-{4,5}/;
  const validate = (key: string) =>
    countRandomCharacters(key.match(/[A-Za-z\d+/]{16,}/g)!.join("")) >= 40;
  return [
    createRule(
      "Private key",
      regex()`-{4,5} ?BEGIN${pemLabel}
    (${lineSeparator}n?(Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]*)*
    ${lines}((${lineSeparator}${base64}+(?!${base64})){0,2}${lineSeparator}n?-{4} ?END${pemLabel}|${shortLine})?`,
      { validate, isLikelySecret: (key) => pemLabel.test(key) },
    ),
    createRule("PuTTY key", regex()`${base64}{16,}(?!${base64})${lines}?${shortLine}?`, {
      after: /Private-Lines: \d+(\s|\\[rn])+/,
      validate,
      isLikelySecret: isTokenPrefix,
    }),
  ];
}
