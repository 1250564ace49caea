import { RESTORER } from "../guard/detectors/factory.ts";
import { resolvePolicy } from "../guard/policy/cache.ts";
import { getPersonalDataRules } from "../guard/policy/optional-rules.ts";
import { validateGuardOptions } from "../guard/policy/validate-options.ts";
import { ScanStage } from "../guard/scan-stage.ts";
import { isString, rejectUnknownOptions, validateOptions } from "../shared/options.ts";
import { CORE_OPTIONS, createVaultCore } from "./core.ts";
import { createPathMatcher, isPathList } from "./paths.ts";
import { createPlaceholderMap } from "./placeholder-map.ts";
import { parseSavedState, serializePlaceholders } from "./saved-state.ts";
import { awaitSteps, runScanners } from "./scanners.ts";
import { createRestorerFactory } from "./restore.ts";
import type { Vault, VaultOptions } from "./types.ts";

/**
 * Creates a vault, which masks personal data in requests and restores it in replies. Use one for
 * each conversation, and never share one between users.
 *
 * @param options What to mask, and optionally a saved vault to continue from.
 * @returns The vault.
 * @throws {WeirError} With code `unreadable-state`, if `options.saved` cannot be parsed.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createVault } from "@weir/guard";
 *
 * const vault = createVault();
 * assert.equal(vault.mask("Write to kim@corp.test."), "Write to PII_EMAIL_1.");
 * assert.equal(vault.restore("Sent to PII_EMAIL_1."), "Sent to kim@corp.test.");
 * ```
 */
export function createVault(options: VaultOptions = {}): Vault {
  validateOptions(options, {
    ...CORE_OPTIONS,
    scanners: [Array.isArray, "an array of scanners"],
    paths: [isPathList, 'an array of paths, such as ["orders[*].note"]'],
    saved: [isString, "the string that vault.save() returned"],
  });
  validateGuardOptions({ scanners: options.scanners });
  const savedState = options.saved === undefined ? {} : parseSavedState(options.saved);
  const placeholders = createPlaceholderMap(savedState, options.values);
  const isSelected = createPathMatcher(options.paths);
  const core = createVaultCore(options, placeholders, getPersonalDataRules(), isSelected);
  /** The masked texts that restoring would not reproduce, such as one with a value in a URL. */
  const originalTexts = new Map<string, string>();

  function restorePlaceholders(text: string): string {
    const stage = new ScanStage(resolvePolicy({}), [createRestorerFactory(placeholders)]);
    return stage.push(text).output + stage.end().output;
  }

  function recordOriginal<Masked>(value: unknown, masked: Masked): Masked {
    if (typeof masked !== "string" || masked === value) return masked;
    if (restorePlaceholders(masked) === value) originalTexts.delete(masked);
    else originalTexts.set(masked, value as string);
    return masked;
  }

  const vault: Vault = {
    mask(value) {
      const steps = runScanners(value, options, isSelected), step = steps.next();
      if (step.done) return recordOriginal(value, core.maskAsync(value, {}, step.value)) as never;
      steps.return(undefined as never);
      throw new TypeError("mask cannot wait for an async scanner. Use maskAsync.");
    },
    async maskAsync(value, call) {
      rejectUnknownOptions(call, ["signal", "onFinding", "usesServerState"]);
      const spansByText = await awaitSteps(runScanners(value, options, isSelected), call?.signal);
      return recordOriginal(value, core.maskAsync(value, call ?? {}, spansByText)) as never;
    },
    restore(text) {
      if (typeof text !== "string") {
        throw new TypeError(
          'Invalid "text": expected a string. For a stream, pass { vault } to a guard.',
        );
      }
      return originalTexts.get(text) ?? restorePlaceholders(text);
    },
    save: () => serializePlaceholders(placeholders),
  };
  return Object.assign(vault, { [RESTORER]: core[RESTORER] });
}
