import type { RuleInfo } from "../types.ts";

const RULE_IDS = [
  "markdown-image",
  "html-resource",
  "css-url",
  "html-script",
  "script-url",
  "form-action",
  "link",
] as const;

export type RuleId = typeof RULE_IDS[number];

/** The rule that a construct violates, and the URL that causes it. */
export type Violation = readonly [rule: RuleId, url?: string];

export function createExfiltrationRule(id: RuleId): RuleInfo {
  const message = `Unsafe markup: ${id}`;
  return { id, category: "exfiltration", severity: "high", message };
}

export function createExfiltrationRules(): RuleInfo[] {
  return RULE_IDS.map(createExfiltrationRule);
}
