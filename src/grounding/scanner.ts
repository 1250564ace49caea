import { type OptionSchema, validateOptions } from "../shared/options.ts";
import type { Scanner, ScannerFinding } from "../guard/types.ts";
import { checkClaims } from "./checks/check-claim.ts";
import { ClaimReader } from "./claims/claims.ts";
import { createLimiter, verifyWithModel } from "./nli.ts";
import { DEFAULT_CONCURRENCY, validateVerificationOptions } from "./options.ts";
import { getSourceIndex } from "./sources/sources.ts";
import type { EvidenceOptions, VerificationFact } from "./types.ts";

/** Options of {@link groundingScanner}. */
export interface GroundingScannerOptions extends EvidenceOptions {
  /** The action for a contradicted claim. Defaults to `block`. */
  contradicted?: "block" | "redact" | "report";
  /** The action for an unverified claim. Defaults to `report`. */
  unverified?: "block" | "redact" | "report";
  /** Called with each checked claim. Its offsets are into the whole reply. */
  onFact?(fact: VerificationFact): void;
  /** The timeout for `nli` per sentence, in milliseconds. Defaults to 10,000. */
  timeoutMs?: number;
}

const SEVERITY = { block: "critical", redact: "high", report: "low" } as const;
const ACTION_SCHEMA: OptionSchema = {
  contradicted: [isAction, '"block", "redact" or "report"'],
  unverified: [isAction, '"block", "redact" or "report"'],
};

function isAction(action: string): boolean {
  return Object.hasOwn(SEVERITY, action);
}

/**
 * Creates a scanner for the stream guard that checks each sentence before it is delivered. By
 * default a contradicted claim blocks the stream, and an unverified one is reported.
 *
 * @param options The context, and the action for each verdict.
 * @returns A scanner for the guard's `scanners` option.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { groundingScanner, scanText } from "@weir/guard";
 *
 * const scanners = [groundingScanner({ context: ["Shipping is free. Returns take 30 days."] })];
 * const { text } = scanText("Shipping is free. Returns take 90 days.", { scanners });
 * assert.equal(text, "Shipping is free. [BLOCKED]");
 * ```
 */
export function groundingScanner(options: GroundingScannerOptions): Scanner {
  validateVerificationOptions(options);
  const { nli, contradicted = "block", unverified = "report" } = options;
  validateOptions({ contradicted, unverified }, ACTION_SCHEMA);
  const sources = getSourceIndex(options.context);
  const runLimited = createLimiter(options.concurrency ?? DEFAULT_CONCURRENCY);

  const createFindings = (facts: VerificationFact[], offset: number): ScannerFinding[] =>
    facts.flatMap((fact) => {
      const { verdict, start, end } = fact;
      options.onFact?.({ ...fact, start: offset + start, end: offset + end });
      // The guard handles scanner errors, and fails closed by default.
      if ("error" in fact && verdict !== "contradicted") throw fact.error;
      if (verdict === "supported") return [];
      return {
        rule: `${verdict}-claim`,
        category: "grounding",
        severity: SEVERITY[verdict === "contradicted" ? contradicted : unverified],
        start,
        end,
        // The reason quotes the claim and its source, which a finding must not.
        message: `The sources ${
          verdict === "contradicted" ? "contradict" : "do not support"
        } this claim`,
      };
    });

  return {
    id: "grounding",
    unit: "sentence",
    channels: ["text"],
    timeoutMs: options.timeoutMs,
    scan(text, context) {
      const state: { reader?: ClaimReader } = context.state;
      state.reader ??= new ClaimReader(options.unknownAnswer);
      const results = checkClaims(state.reader.read(text), sources, 1);
      if (!nli || results.length === 0) {
        return createFindings(results.map(({ fact }) => fact), context.offset);
      }
      const pendingFacts = results.map((claim) =>
        runLimited(() => {
          context.signal.throwIfAborted();
          return verifyWithModel(nli, claim, sources);
        })
      );
      return Promise.all(pendingFacts).then((facts) => createFindings(facts, context.offset));
    },
  };
}
