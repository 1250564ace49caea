import { createRuleFactory, regex, WORD_START } from "../rule-factory.ts";
import type { PatternRule } from "../types.ts";
import { getKeyFormats } from "./key-formats.ts";
import { createKeyFormatRules } from "./keys.ts";
import { countRandomCharacters, isTokenPrefix } from "./value-heuristics.ts";

/** The prefixes to find in base64. Each adds DFA states, so only the most used are listed. */
const BASE64_PREFIXES =
  "sk-ant- sk-proj- sk-or- ghp_ gho_ ghs_ github_pat_ glpat- AKIA ASIA AIza xoxb- xoxp- sk_live_ sk_test_ npm_ hf_ gsk_";
/** Only this many leading characters of a candidate are decoded. */
const MAX_DECODED_LENGTH = 2048;

/**
 * Creates the rules for keys that are escaped or encoded. The automaton finds candidates, which are
 * decoded and checked against the key formats.
 */
export function createEncodedKeyRules(): PatternRule[] {
  const [example, ...keys] = createKeyFormatRules();
  const containsKey = (text: string) =>
    countRandomCharacters(text) >= 12 && !example.pattern.test(text) &&
    keys.some(({ pattern, validate }) => validate!(pattern.exec(text)?.[0] ?? ""));
  const createRule = (
    pattern: RegExp,
    decode: (text: string) => string,
    after?: RegExp,
    isKey = containsKey,
  ) =>
    createRuleFactory("secret", "critical")("Encoded key", pattern, {
      after,
      isSpeculative: true,
      validate: (text) => text.length > 16 && isKey(decode(text.slice(0, MAX_DECODED_LENGTH))),
    });
  const hex = "[\\da-fA-F]", hexByte = `(2[b-fB-F]|[3-7]${hex})`;
  const escape = regex()`(%|\\x|\\u00)${hexByte}|&(#\w{2,6}|lowbar|hyphen|period);|\\[_.-]`;
  // The start of each key up to its first escape. A lower-case word needs its separator, so that
  // ordinary words are not held back.
  const stems = getKeyFormats().flatMap(([, source]) => {
    const [, stem, separator] = /^(?:\(\?<.*?\))?((?:[A-Za-z\d]|\[\w+\]){2,})?(_|-|\\\.)?/.exec(
      source,
    )!;
    return !stem
      ? []
      : separator
      ? `${stem}(${separator}[\\w.-]*)?`
      : /^[A-Z]/.test(stem)
      ? `${stem}[\\w-]*`
      : [];
  });
  const unit = regex()`${escape}|[*\x60]+[_.-]*[A-Za-z\d]`;

  // A group of four base64 digits whose first byte can occur in a key.
  const digit = "[\\w+/-]", groups = `([L-Za-e]${digit}{3})+${digit}{0,3}=*`;
  const decodeBase64 = (text: string) =>
    atob(/[A-Za-z\d]*/.exec(text)![0].replace(/^((?:....)*).$/, "$1"));
  /** By the number of digits that complete its last group: each prefix, in all three alignments. */
  const signatures: string[][] = [[], [], [], []], alignedSignatures: string[] = [];
  for (const prefix of BASE64_PREFIXES.split(" ")) {
    for (const shift of [0, 1, 2]) {
      const end = (shift + prefix.length) * 4 / 3 | 0;
      const signature = btoa(" ".repeat(shift) + prefix).slice(shift && shift + 1, end);
      signatures[-end & 3].push(signature);
      if (!shift) alignedSignatures.push(`${signature}${digit}{${-end & 3}}`);
    }
  }
  return [
    createRule(
      regex()`(${WORD_START}(${
        [...new Set(stems)].join("|")
      })${unit}|(%|\\x|\\u00)[4-7]${hex}|&#(1?\d\d|x[4-7]${hex});)
    ([\w-]|\.\w|${unit})*`,
      decodeEscapes,
    ),
    createRule(
      regex()`[4-7]${hex}(${hexByte}{7,}|([ :]${hexByte}){7,})`,
      (text) => decodeEscapes(text.replace(/\W?(..)/g, "%$1")),
      /(?<![A-Za-z\d])|0[xa]|2[02]/,
    ),
    createRule(regex()`${WORD_START}(${alignedSignatures.join("|")})${groups}`, decodeBase64),
    // Inside a longer run, the prefix is a label, so that no ordinary word is held back for it.
    ...signatures.flatMap((list, digitCount) =>
      list.length === 0 ? [] : createRule(
        regex()`${digit}{${`${digitCount}`}}${groups}`,
        (text) => decodeBase64(text.slice(digitCount)),
        new RegExp(list.join("|")),
        (body) => /^[\w-]{12}/.test(body) && isRandomBody(/[\w-]*/.exec(body)![0]),
      )
    ),
  ];
}

function isRandomBody(body: string): boolean {
  return countRandomCharacters(body) >= 12 && isTokenPrefix(body);
}

/** Removes Markdown escapes and emphasis, and decodes entities and numeric escapes. */
function decodeEscapes(text: string): string {
  return text.replace(
    /(?:%|\\x|\\u00)(..)|&#(\w+);|&(.)\w+;|[\\*`]/g,
    (_, hex?: string, code?: string, initial?: string) =>
      initial
        ? "_-."["lhp".indexOf(initial)]
        : hex || code
        ? String.fromCharCode(Number(hex ? `0x${hex}` : `0${code}`))
        : "",
  );
}
