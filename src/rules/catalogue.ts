import { createContactRules } from "./contact.ts";
import { createHiddenTextRules } from "./hidden-text.ts";
import { createNationalIdRules } from "./identity/national-ids.ts";
import { createPaymentRules } from "./identity/payment.ts";
import { createKeyRules } from "./secrets/keys.ts";
import { createLabelledRules } from "./secrets/labelled.ts";
import type { PatternRule } from "./types.ts";

let catalogue: PatternRule[] | undefined;

/**
 * Returns every default pattern rule. If two match the same span, the earlier one is reported.
 * Several rules share an id if they detect the same kind of value in different ways.
 */
export function getPatternRules(): readonly PatternRule[] {
  return catalogue ??= [
    ...createKeyRules(),
    ...createLabelledRules(),
    ...createPaymentRules(),
    ...createNationalIdRules(),
    ...createHiddenTextRules(),
    ...createContactRules(),
  ];
}
