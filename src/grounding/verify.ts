import { checkClaims } from "./checks/check-claim.ts";
import { ClaimReader } from "./claims/claims.ts";
import { createLimiter, verifyWithModel } from "./nli.ts";
import { DEFAULT_CONCURRENCY, validateVerificationOptions } from "./options.ts";
import { getSourceIndex } from "./sources/sources.ts";
import type { VerificationOptions, VerificationReport } from "./types.ts";

const DEFAULT_MIN_SUPPORT_RATIO = 0.85;
const USAGE = 'verifyAgainstContext(answer, { context: ["…"] })';

/**
 * Gives each claim of an answer a verdict, its evidence and a reason.
 *
 * @param answer The model's answer, as plain text or Markdown.
 * @param options The context and the settings. Pass the same `context` array to reuse its index.
 * @returns The verdict on each claim, and whether the answer is `ok`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { verifyAgainstContext } from "@weir/guard";
 *
 * const context = ["We accept returns within 30 days."];
 * const report = await verifyAgainstContext("We accept returns within 90 days.", { context });
 * assert.equal(report.ok, false);
 * assert.equal(report.facts[0].reason, "the source says 30 days");
 * ```
 */
export async function verifyAgainstContext(
  answer: string,
  options: VerificationOptions,
): Promise<VerificationReport> {
  if (typeof answer !== "string") {
    throw new TypeError(`Invalid "answer": expected a string, as in ${USAGE}.`);
  }
  validateVerificationOptions(options);
  const { nli, concurrency = DEFAULT_CONCURRENCY, minSupportRatio = DEFAULT_MIN_SUPPORT_RATIO } =
    options;
  const claims = new ClaimReader(options.unknownAnswer).read(answer);
  const sources = getSourceIndex(options.context);
  const results = checkClaims(claims, sources, claims.length);
  const runLimited = createLimiter(concurrency);
  const facts = nli
    ? await Promise.all(
      results.map((claim) => runLimited(() => verifyWithModel(nli, claim, sources))),
    )
    : results.map(({ fact }) => fact);

  const unsupported = facts.filter(({ supported }) => !supported);
  const supportRatio = facts.length ? (facts.length - unsupported.length) / facts.length : 1;
  const areFailuresTolerated = unsupported.every((fact) =>
    options.tolerateUnverified && fact.verdict === "unverified"
  );
  return {
    ok: areFailuresTolerated && supportRatio >= minSupportRatio,
    facts,
    unsupported,
    supportRatio,
  };
}
