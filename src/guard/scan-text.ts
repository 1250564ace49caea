import { BLOCKED_MARKER } from "./scan-stage.ts";
import { GuardSession } from "./session.ts";
import { TextGuard } from "./text-guard.ts";
import type { DynamicFinding, TextGuardOptions } from "./types.ts";

/** The result of {@link scanText}. */
export interface ScanResult {
  /** The guarded text, which is safe to deliver. */
  text: string;
  /** The findings in text order, up to the first block. */
  findings: DynamicFinding[];
  /** Whether the text was blocked, in which case it ends in `[BLOCKED]`. */
  blocked: boolean;
}

/**
 * Guards a complete text. Every stream guard produces the same result for the same text.
 *
 * @param text The text to scan.
 * @param options The rules and actions to apply. Scanners must be synchronous.
 * @returns The guarded text, the findings, and whether the text was blocked.
 * @throws {TypeError} If an argument is invalid, or a scanner returns a promise.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { scanText } from "@weir/guard";
 *
 * const { text } = scanText("Pay with 4111 1111 1111 1111 today.");
 * assert.equal(text, "Pay with [REDACTED:payment-card] today.");
 * ```
 */
export function scanText(text: string, options: TextGuardOptions = {}): ScanResult {
  if (typeof text !== "string") {
    throw new TypeError('scanText takes a string, as in scanText("Hello").');
  }
  return scanWholeText(text, options, false);
}

/** Like {@link scanText}. With `keepsAllFindings`, for a caller that edits by them, none is omitted. */
export function scanWholeText(
  text: string,
  options: TextGuardOptions,
  keepsAllFindings: boolean,
): ScanResult {
  const session = new GuardSession(options);
  options.signal?.throwIfAborted();
  if (keepsAllFindings) session.remainingFindingCount = Infinity;
  const findings: DynamicFinding[] = session.findings = [];
  try {
    const guard = new TextGuard(session, { channel: "text" });
    const output = guard.push(text) + guard.end();
    if (!guard.isFinished) {
      throw new TypeError("scanText cannot wait for an async scanner. Use guardEvents([text]).");
    }
    return {
      text: guard.blocked ? output + BLOCKED_MARKER : output,
      findings,
      blocked: guard.blocked,
    };
  } finally {
    session.close();
  }
}
