import { countRandomCharacters, isTokenPrefix } from "../../rules/secrets/value-heuristics.ts";
import type { PatternRule } from "../../rules/types.ts";
import { removeInvisible } from "../../shared/text/invisible.ts";
import { isFunction } from "../../shared/options.ts";
import type { Rule } from "../types.ts";

/** The id and category of the internal rule that matches redaction and block markers. */
export const MARKER_RULE_ID = "[marker]";

/** Converts a caller's rule to the internal form, and applies its defaults. */
export function toPatternRule(rule: Rule): PatternRule {
  const { id, pattern, category, severity } = rule;
  const validate = rule.validate && ((value: string) => runValidator(rule, value));
  const unescapedSource = pattern.source.replace(
    /\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2}))/gi,
    (_, codePoint, codeUnit, byte) =>
      String.fromCodePoint(parseInt(codePoint ?? codeUnit ?? byte, 16)),
  );
  return {
    id,
    pattern,
    category: category ?? "custom",
    severity: severity ?? "high",
    message: `A match of the rule "${id}"`,
    validate,
    isLikelySecret: category === "secret"
      ? (value) => countRandomCharacters(value) >= 12 && isTokenPrefix(value)
      : undefined,
    // A pattern that contains an invisible character is meant to match it.
    matchesInvisible: removeInvisible(unescapedSource) !== unescapedSource ||
      /\\p\{(?:\w+=)?(?:Cf?|Format|DI|Default_|Bidi_C|Join_C|VS|Variation_)\b/.test(pattern.source),
    ...rule.compiled,
  };
}

function runValidator({ id, validate }: Rule, value: string): boolean {
  let result: unknown;
  try {
    result = validate!(value);
  } catch {
    // Fail closed, and discard the error because its message may contain `value`.
    return true;
  }
  if (!isFunction((result as PromiseLike<unknown>)?.then)) return Boolean(result);
  Promise.resolve(result).catch(() => {});
  throw new TypeError(`The rule "${id}" needs a synchronous function as its "validate".`);
}

/** Creates the rule that prevents a caller's broad pattern from matching inside a marker. */
export function createMarkerRule(isKnownId: (id: string) => boolean): PatternRule {
  return {
    id: MARKER_RULE_ID,
    category: MARKER_RULE_ID,
    severity: "low",
    message: "",
    suppressesNestedMatches: true,
    pattern: /\[(?:BLOCKED|REDACTED:[^\s[\]]{1,64})\]/,
    validate: (marker) => !marker.includes(":") || isKnownId(marker.slice("[REDACTED:".length, -1)),
  };
}
