import type { TextGuardOptions } from "../types.ts";
import { Policy } from "./policy.ts";
import { areSettingsEqual } from "./cache-key.ts";
import { validateGuardOptions } from "./validate-options.ts";

const MAX_CACHED_POLICIES = 32;
/** Most recently used first. */
const cachedPolicies: Policy[] = [];

/** Validates `options` and returns their policy. Options with equal contents share one policy. */
export function resolvePolicy(options: TextGuardOptions): Policy {
  validateGuardOptions(options);
  const index = cachedPolicies.findIndex(({ settings }) => areSettingsEqual(settings, options));
  const policy = index < 0 ? new Policy(options) : cachedPolicies[index];
  if (options.actions) policy.validateActions(options);
  if (index !== 0) {
    cachedPolicies.splice(index < 0 ? MAX_CACHED_POLICIES : index, 1);
    cachedPolicies.unshift(policy);
  }
  return policy;
}
