import type { Finding, Rule, Scanner } from "../guard/types.ts";

/** The options of {@link createVault}. */
export interface VaultOptions {
  /** The categories or rule ids to mask. Defaults to `identity`, `personal` and `contact`. */
  mask?: readonly string[];
  /** Custom rules, whose matches are masked too. */
  rules?: readonly Rule[];
  /** Scanners, whose findings are masked too. An asynchronous one needs {@link Vault.maskAsync}. */
  scanners?: readonly Scanner[];
  /** Values that no pattern finds. They are masked in any letter case, spacing or Unicode form. */
  values?: readonly string[];
  /** JSON paths whose values are masked whole, such as `customer.name` or `$.metadata.*`. */
  paths?: readonly string[];
  /** Exact values that the rules and scanners do not mask. */
  allow?: readonly string[];
  /** Called for each masked span, with offsets into its string. If it throws, masking fails. */
  onFinding?(finding: Finding): void;
  /** The result of {@link Vault.save}, to continue that conversation. */
  saved?: string;
}

/** The options of one call of {@link Vault.maskAsync}. */
export interface MaskOptions {
  /** Aborts the scanners, and rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Called for each masked span, after the vault's own `onFinding`. */
  onFinding?(finding: Finding): void;
  /** Whether the provider stores earlier turns, if `value` itself does not show that. */
  usesServerState?: boolean;
}

/** The personal data of one conversation. Pass it to a guard as the `vault` option. */
export interface Vault {
  /**
   * Replaces personal data with placeholders.
   * @param value A string or a request body. It is never mutated.
   * @returns A masked copy, or `value` itself if it contains nothing to mask.
   * @throws {TypeError} If a scanner returns a promise.
   */
  mask<Value>(value: Value): Value extends string ? string : Value;
  /**
   * Like `mask`, but waits for asynchronous scanners.
   * @param value A string or a request body. It is never mutated.
   * @param options A signal and a callback for this call.
   * @returns A masked copy, or `value` itself if it contains nothing to mask.
   */
  maskAsync<Value>(
    value: Value,
    options?: MaskOptions,
  ): Promise<Value extends string ? string : Value>;
  /**
   * Replaces placeholders with their values, except inside URLs. It applies no rules. A text that
   * `mask` returned is always restored exactly.
   * @param text A complete text.
   * @returns The text with its values restored.
   */
  restore(text: string): string;
  /**
   * Serializes the placeholders and their values.
   * @returns Versioned JSON text, which is not encrypted.
   */
  save(): string;
}
