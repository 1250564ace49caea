import {
  getEncodedKeyRules,
  getPersonalDataRules,
  scanText,
  type TextGuardOptions,
} from "@weir/guard";
import { expect } from "vitest";

export const ALL_RULES: TextGuardOptions = {
  rules: [...getPersonalDataRules(), ...getEncodedKeyRules()],
};

/** Makes every pattern rule redact, so that each matched span is visible in the output. */
export const EDIT_ALL: TextGuardOptions = {
  ...ALL_RULES,
  enforcementMode: "redact",
  actions: { contact: "redact" },
};

/** Expects exactly the parts of `marked` between « and » to be redacted, idempotently. */
export function expectRedacted(marked: string, rule: string, options = EDIT_ALL): void {
  const expected = marked.replace(/«[^»]*»/g, `[REDACTED:${rule}]`);
  expect(scanText(marked.replace(/[«»]/g, ""), options).text, marked).toBe(expected);
  expectUnchanged(expected, options);
}

export function expectUnchanged(text: string, options = EDIT_ALL): void {
  expect(scanText(text, options).text).toBe(text);
}
