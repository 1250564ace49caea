import { createRestorerFactory } from "./restore.ts";
import { type DetectorFactory, RESTORER } from "../guard/detectors/factory.ts";
import { EXPECTED_RULES } from "../guard/policy/validate-options.ts";
import type { Rule } from "../guard/types.ts";
import { getRequestSchema } from "../providers/request-schema.ts";
import {
  isFunction,
  isStringArray,
  type OptionSchema,
  validateOptions,
} from "../shared/options.ts";
import { IS_KEY, type PathMatcher } from "./map-texts.ts";
import { maskRequest } from "./mask.ts";
import { createPlaceholderMap, type PlaceholderMap } from "./placeholder-map.ts";
import type { MaskOptions, VaultOptions } from "./types.ts";
import { createRuleMatcher, type Span } from "./find-spans.ts";

/** A `name` of one word is far more often that of a tool or a product than that of a person. */
const IDENTIFIER = /^[\w.-]+$/;

/** The options that `guardFetch` accepts for the vault of each request. */
export const CORE_OPTIONS: OptionSchema = {
  mask: [isStringArray, "an array of categories or rule ids"],
  values: [isStringArray, "an array of strings"],
  allow: [isStringArray, "an array of strings"],
  rules: [Array.isArray, EXPECTED_RULES],
  onFinding: [isFunction, "a function"],
};

/** What `guardFetch` needs of a vault. The other methods stay out of its bundle. */
export interface VaultCore {
  /** Masks `value`, and the spans that scanners found in it. Only a `Vault` returns a promise. */
  maskAsync(value: unknown, call: MaskOptions, spansByText?: Map<string, Span[]>): unknown;
  [RESTORER](onIrreversible: () => void): DetectorFactory;
}

/** Creates the vault of one request. Throws a `TypeError` if `options` is invalid. */
export function createRequestVault(options: VaultOptions): VaultCore {
  validateOptions(options, CORE_OPTIONS);
  return createVaultCore(options, createPlaceholderMap({}, options.values), [], () => false);
}

export function createVaultCore(
  options: VaultOptions,
  placeholders: PlaceholderMap,
  builtInRules: readonly Rule[],
  isSelected: PathMatcher,
): VaultCore {
  const { onFinding } = options, { 0: values, 6: randomizeNumbering } = placeholders;
  const matchRules = createRuleMatcher(options, builtInRules);

  function maskValue(
    value: unknown,
    call: MaskOptions,
    spansByText?: Map<string, Span[]>,
  ): unknown {
    const spansByField = new Map<string, Span[]>();

    function findSpans(text: string, flags: number, key: string, path: string): Span[] {
      if (!(flags & IS_KEY) && isSelected(path) && text) {
        return [{ start: 0, end: text.length, rule: "field" }];
      }
      if (isIdentifier(text, key)) key = "";
      const field = `${key}: ${text}`;
      const spans = spansByField.get(field) ??
        matchRules(text, key).concat(spansByText?.get(text) ?? []);
      spansByField.set(field, spans);
      return spans;
    }

    // The provider's stored turns have unknown placeholders, with which new ones must not collide.
    if (!values.size && (call.usesServerState || getRequestSchema().usesServerState(value))) {
      randomizeNumbering();
    }
    const [masked, findings] = maskRequest(value, placeholders, findSpans, isSelected);
    for (const finding of findings) {
      onFinding?.(finding);
      call.onFinding?.(finding);
    }
    return masked;
  }

  return {
    maskAsync: maskValue,
    [RESTORER]: (onIrreversible) => createRestorerFactory(placeholders, onIrreversible),
  };
}

export function isIdentifier(text: string, key: string): boolean {
  return key === "name" && IDENTIFIER.test(text);
}
