import { parsePattern, type SyntaxNode } from "../../regex/parser.ts";
import type { PatternRule } from "../../rules/types.ts";
import type { Rule } from "../types.ts";
import { toPatternRule } from "./custom-rules.ts";
import { validateRule } from "./validate-options.ts";

/** An escape, a character class, a group opener with its `?` and name, a group closer or a `|`. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((\?(?:<([^=!>]+)>)?)?|[)|]/gs;

/**
 * Creates a rule whose finding is one capture group of its pattern, such as the value after a label.
 *
 * @param rule The rule. Its `validate` receives the text of the group.
 * @param group The number or name of a top-level group. What follows it must have a fixed length.
 * @returns A rule for the `rules` option.
 * @throws {TypeError} If `rule` or `group` is invalid.
 */
export function createGroupRule(rule: Rule, group: number | string): Rule {
  validateRule(rule, 0);
  return { ...rule, compiled: splitAtGroup(toPatternRule(rule), group) };
}

/**
 * Splits `pattern` at its capture `group`. The part before the group becomes a label, and the part
 * after it is trimmed from each match, so no backtracking engine has to locate the group.
 */
function splitAtGroup(
  { id, pattern, validate }: PatternRule,
  group: number | string,
): Pick<PatternRule, "after" | "pattern" | "validate" | "locateSpans"> {
  const { source, flags } = pattern, name = `The rule "${id}"`;
  let depth = 0, groupCount = 0, start = -1, end = 0, hasAlternation = false;
  for (const { 0: token, 1: marker, 2: groupName, index } of source.matchAll(TOKEN)) {
    if (token[0] === "(") {
      const isTarget = (!marker || groupName) && [++groupCount, groupName].includes(group);
      if (depth++ === 0 && isTarget) start = index;
    } else if (token === ")" && --depth === 0 && start >= 0) end ||= index + 1;
    hasAlternation ||= token === "|" && depth === 0;
  }
  const suffix = source.slice(end);
  const suffixLength = !end || hasAlternation || /^[*+?{]/.test(suffix)
    ? NaN
    : computeFixedLength(parsePattern(new RegExp(suffix, flags), name).syntax);
  if (isNaN(suffixLength)) {
    throw new TypeError(
      `${name} needs as its "group" a top-level capture group that is not repeated or optional, ` +
        "and is followed by a fixed number of characters.",
    );
  }
  const trimSuffix = (match: string) =>
    (pattern.unicode ? [...match] : match.split("")).slice(0, -suffixLength || undefined).join("");
  return {
    after: new RegExp(source.slice(0, start), flags),
    pattern: new RegExp(source.slice(start), flags),
    validate: (match) => trimSuffix(match) !== "" && (!validate || validate(trimSuffix(match))),
    locateSpans: (match) => [[0, trimSuffix(match).length]],
  };
}

/** Returns the number of characters that `syntax` matches, or `NaN` if it varies. */
function computeFixedLength(syntax: SyntaxNode): number {
  if ("items" in syntax) {
    const lengths = syntax.items.map(computeFixedLength);
    return syntax.kind === "choice"
      ? lengths.reduce((a, b) => a === b ? a : NaN)
      : lengths.reduce((a, b) => a + b, 0);
  }
  if (syntax.kind === "repeat") {
    return syntax.min === syntax.max ? syntax.min * computeFixedLength(syntax.item) : NaN;
  }
  return syntax.kind === "text" ? syntax.text.length : Number(syntax.kind === "character");
}
