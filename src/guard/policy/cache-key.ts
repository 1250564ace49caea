import type { Rule, TextGuardOptions } from "../types.ts";
import { findUnknownKey } from "./validate-options.ts";

/** The options that a policy is compiled from. */
export type PolicySettings = Pick<
  TextGuardOptions,
  "enforcementMode" | "actions" | "rules" | "allow" | "protect" | "allowedImages" | "allowedLinks"
>;

const LIST_KEYS = ["allow", "protect", "allowedImages", "allowedLinks"] as const;

/** Copies the settings in `options`, so that a later mutation cannot affect a cached policy. */
export function copySettings(options: PolicySettings): PolicySettings {
  const settings: PolicySettings = {
    enforcementMode: options.enforcementMode,
    actions: { ...options.actions },
    rules: options.rules?.map(({ id, pattern, compiled, category, severity, validate }) => ({
      id,
      pattern,
      compiled,
      category,
      severity,
      validate,
    })),
  };
  for (const key of LIST_KEYS) settings[key] = options[key]?.slice();
  return settings;
}

/** Whether the `cached` settings and the caller's `options` compile to the same policy. */
export function areSettingsEqual(cached: PolicySettings, options: PolicySettings): boolean {
  return cached.enforcementMode === options.enforcementMode &&
    `${Object.entries(cached.actions!)}` === `${Object.entries(options.actions ?? {})}` &&
    LIST_KEYS.every((key) => areListsEqual(cached[key], options[key], Object.is)) &&
    areListsEqual(cached.rules, options.rules, areRulesEqual);
}

function areListsEqual<Item>(
  a: readonly Item[] | undefined,
  b: readonly Item[] | undefined,
  areEqual: (a: Item, b: Item) => boolean,
): boolean {
  return a && b
    ? a.length === b.length && a.every((item, index) => areEqual(item, b[index]))
    : a === b;
}

/** `b` has not been validated yet. */
function areRulesEqual(a: Rule, b: Rule): boolean {
  return b && a.id === b.id && a.category === b.category && a.severity === b.severity &&
    a.validate === b.validate && a.compiled === b.compiled && !findUnknownKey(b) &&
    (a.pattern === b.pattern || (b.pattern instanceof RegExp && `${a.pattern}` === `${b.pattern}`));
}
