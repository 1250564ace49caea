import type { PatternRule, Severity } from "./types.ts";

/** Prevents a match from starting inside a word. Not `\b`, because Markdown wraps words in `_`. */
export const WORD_START = "(?<![A-Za-z\\d])";
/** Prevents a match from ending inside a word. */
export const WORD_END = "(?![A-Za-z\\d])";
/**
 * The same, unless a URL or a key that needs no word boundary could start there. An Azure secret
 * starts with a digit, so a lookahead of one character cannot detect it, and its prefix is consumed.
 */
export const VALUE_END = "([78]Q~|(?![A-Za-z\\d])|(?=[fghmrswx]))";

/** Returns a pattern for the text between a label and its value, of up to `maxWordCount` words. */
export function createLabelGap(maxWordCount: number): string {
  // Excludes `]`, so that the rule id in a redaction marker does not count as a label.
  const separator = "[^a-zà-ÿ\\d\\]]";
  // Not `{0,5}`: in this form the last label subsumes earlier ones, which saves DFA states.
  return `((${separator}+[a-zà-ÿ]+)?){${maxWordCount}}${separator}*`;
}

/** Creates a rule whose message is `name` and whose id is `name` in kebab case. */
export type RuleFactory = (
  name: string,
  pattern: RegExp,
  overrides?: Partial<PatternRule>,
) => PatternRule;

export function createRuleFactory(category: string, severity: Severity): RuleFactory {
  return (name, pattern, overrides) => {
    const id = name.toLowerCase().replace(/\W/g, "-");
    return { id, category, severity, message: name, pattern, ...overrides };
  };
}

/** A template tag that joins expressions, or their sources, into one with the given flags. */
export function regex(
  flags = "",
): (text: TemplateStringsArray, ...parts: (RegExp | string)[]) => RegExp {
  return (text, ...parts) => {
    const sources = parts.map((part) => part instanceof RegExp ? `(${part.source})` : part);
    // Line breaks and the indentation after them are ignored.
    return new RegExp(String.raw(text, ...sources).replace(/\n */g, ""), flags);
  };
}
