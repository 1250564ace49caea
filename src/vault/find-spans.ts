// Finds the personal data in one text with rules.
import { resolvePolicy } from "../guard/policy/cache.ts";
import { scanWholeText } from "../guard/scan-text.ts";
import type { Finding, Rule, TextGuardOptions } from "../guard/types.ts";
import { getPatternRules } from "../rules/catalogue.ts";
import type { VaultOptions } from "./types.ts";

/** A span of text to mask, and what found it. */
export type Span =
  & Pick<Finding, "start" | "end" | "rule">
  & Partial<Pick<Finding, "category" | "severity">>;

const PERSONAL_CATEGORIES = ["identity", "personal", "contact"];

/** Creates the function that returns the matches of the rules in `text`, which is stored at `key`. */
export function createRuleMatcher(
  { mask = PERSONAL_CATEGORIES, rules = [], allow }: VaultOptions,
  builtInRules: readonly Rule[],
): (text: string, key: string) => Span[] {
  const categories = ["secret", "exfiltration", "hidden-text", ...PERSONAL_CATEGORIES];
  const options: TextGuardOptions = {
    enforcementMode: "observe",
    rules: [...rules, ...builtInRules],
    allow: allow?.slice(),
    actions: Object.fromEntries([
      ...categories.map((name) => [name, "off"]),
      ...[...mask, ...rules.map((rule) => rule?.id)].map((name) => [name, "redact"]),
    ]),
  };
  const policy = resolvePolicy(options);
  return (text, key) => {
    // Some rules require a label.
    const label = key && `${key.slice(-64)}: `, { length } = label;
    if (policy.isMatchFree(label + text)) return [];
    return scanWholeText(label + text, options, true).findings
      // Suppressing rules also produce findings, but their matches are harmless.
      .filter(({ rule, start }) => start >= length && !isSuppressingRule(rule))
      .map((finding) => ({ ...finding, start: finding.start - length, end: finding.end - length }));
  };
}

function isSuppressingRule(id: string): boolean {
  return getPatternRules().some((rule) => rule.suppressesNestedMatches && rule.id === id);
}
