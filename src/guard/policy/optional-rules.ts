// Built-in rules that are imports, so that a bundle has only those that it uses.
import { createLabelledIdRules } from "../../rules/identity/labelled-ids.ts";
import { createPersonalRules } from "../../rules/personal.ts";
import { createEncodedKeyRules } from "../../rules/secrets/encoded-keys.ts";
import type { PatternRule } from "../../rules/types.ts";
import type { Rule } from "../types.ts";

let personalDataRules: Rule[] | undefined, encodedKeyRules: Rule[] | undefined;

/**
 * Returns the rules for labelled personal data: bank, health and licence numbers, card security
 * codes, stated names and dates of birth. `createVault` always uses them.
 *
 * @returns Rules for the `rules` option.
 */
export function getPersonalDataRules(): readonly Rule[] {
  return personalDataRules ??= [...createLabelledIdRules(), ...createPersonalRules()].map(toRule);
}

/**
 * Returns the rules for keys that are written with Markdown escapes, entities or percent-encoding,
 * or in hex or base64.
 *
 * @returns Rules for the `rules` option.
 */
export function getEncodedKeyRules(): readonly Rule[] {
  return encodedKeyRules ??= createEncodedKeyRules().map(toRule);
}

function toRule(rule: PatternRule): Rule {
  return { id: rule.id, pattern: rule.pattern, compiled: { ...rule, isBuiltIn: true } };
}
