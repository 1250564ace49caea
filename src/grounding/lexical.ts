import { alignClaim, splitLongClaim } from "./checks/alignment.ts";
import { stripMarkdown } from "./claims/claims.ts";
import { findConflicts } from "./checks/conflicts.ts";
import { SourceIndex } from "./sources/sources.ts";
import { tokenizeSentence } from "./language/tokenizer.ts";
import { Vocabulary } from "./language/vocabulary.ts";

const MIN_TERM_OVERLAP = 0.72;

/**
 * Applies the lexical rule: a context supports a claim if it contains 72% of the claim's
 * significant terms and all of its numbers, and agrees on negation. `verifyAgainstContext` is more
 * accurate.
 *
 * @param claim The statement to check.
 * @param context The source text.
 * @returns `entailed`, and as `score` the fraction of the claim's terms that `context` contains.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { lexicalEntailment } from "@weir/guard";
 *
 * const context = "We accept returns within 30 days.";
 * assert(lexicalEntailment("Returns are accepted within 30 days.", context).entailed);
 * assert(!lexicalEntailment("Returns are accepted within 90 days.", context).entailed);
 * ```
 */
export function lexicalEntailment(
  claim: string,
  context: string,
): { entailed: boolean; score: number } {
  if (typeof claim !== "string" || typeof context !== "string") {
    throw new TypeError(
      'Invalid "claim" or "context": expected two strings, as in lexicalEntailment(claim, passages.join("\\n")).',
    );
  }
  const sources = new SourceIndex([context]);
  const text = stripMarkdown(claim);
  const { tokens } = tokenizeSentence(text, new Vocabulary(sources.vocabulary));
  if (tokens.length === 0) {
    const entailed = /\p{L}/u.test(text) &&
      context.toLowerCase().includes(text.toLowerCase().replace(/\W$/, ""));
    return { entailed, score: +entailed };
  }
  const terms = new Set(tokens.map(({ term }) => term));
  const sharedTerms = new Set([...terms].filter(({ segments }) => segments.length > 0));
  let isConsistent = true;
  for (const part of splitLongClaim(tokens)) {
    const alignment = alignClaim(part, sources);
    for (const [index, { quantity, term }] of part.entries()) {
      if (!quantity) continue;
      if (alignment.matchLevels[index]) sharedTerms.add(term);
      else if (!quantity.isOptional) isConsistent = false;
    }
    if ((findConflicts(alignment).negation?.strength ?? 0) >= 0.3) isConsistent = false;
  }
  const score = sharedTerms.size / terms.size;
  return { entailed: isConsistent && score >= MIN_TERM_OVERLAP, score };
}
