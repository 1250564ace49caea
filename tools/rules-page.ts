// Writes the tables of docs/rules.md from the rules themselves: `node tools/rules-page.ts`.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { createBuiltInDetectors } from "../src/guard/detectors/built-in.ts";
import { resolvePolicy } from "../src/guard/policy/cache.ts";
import { toPatternRule } from "../src/guard/policy/custom-rules.ts";
import { getEncodedKeyRules, getPersonalDataRules } from "../src/guard/policy/optional-rules.ts";
import { getPatternRules } from "../src/rules/catalogue.ts";
import type { RuleInfo } from "../src/rules/types.ts";

export const PAGE_PATH: string = fileURLToPath(new URL("../docs/rules.md", import.meta.url));

/** Every built-in rule, once. */
export function getBuiltInRules(): RuleInfo[] {
  const rules = [
    ...getPatternRules(),
    ...[...getPersonalDataRules(), ...getEncodedKeyRules()].map(toPatternRule),
    ...createBuiltInDetectors({}).rules,
  ];
  return rules.filter((rule, index) => rules.findIndex(({ id }) => id === rule.id) === index);
}

function formatTable(rules: RuleInfo[]): string {
  const rows = rules.map((rule) => {
    const action = resolvePolicy({}).resolveAction(rule);
    const actionLabel = action === "redact" && rule.omitsMarker ? "remove" : action;
    return [`\`${rule.id}\``, rule.message, rule.severity, actionLabel];
  });
  const header = ["Rule", "Finds", "Severity", "Default"];
  // Padded as the formatter would.
  const widths = header.map((_, index) =>
    Math.max(...[header, ...rows].map((row) => row[index].length))
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, index) => cell.padEnd(widths[index])).join(" | ")} |`).join(
      "\n",
    );
}

/** Returns `page` with the table after each `<!-- rules: CATEGORY [SEVERITY…] -->` regenerated. */
export function regenerateTables(page: string): string {
  return page.replace(/<!-- rules: (.+) -->\n(?:\n(?:\|.*\n)+)?/g, (_, selector: string) => {
    const [category, ...severities] = selector.split(" ");
    const rules = getBuiltInRules().filter((rule) =>
      rule.category === category &&
      (severities.length === 0 || severities.includes(rule.severity))
    );
    return `<!-- rules: ${selector} -->\n\n${formatTable(rules)}\n`;
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(PAGE_PATH, regenerateTables(readFileSync(PAGE_PATH, "utf8")));
}
