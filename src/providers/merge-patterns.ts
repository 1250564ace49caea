import type { ProviderPatterns } from "./provider.ts";
import { PROVIDERS } from "./registry.ts";

const mergedPatterns: ProviderPatterns = {};

/**
 * Returns the union of every provider's pattern `name`, between `prefix` and `suffix`. The result is
 * cached by `name`.
 */
export function getMergedPattern(name: keyof ProviderPatterns, prefix = "^", suffix = "$"): RegExp {
  return mergedPatterns[name] ??= new RegExp(
    `${prefix}(?:${
      PROVIDERS.flatMap((provider) => provider[name]?.source ?? []).join("|")
    })${suffix}`,
  );
}
