// Recognizes claims that may follow from the source although they differ from its words.
import type { Alignment } from "./alignment.ts";
import type { Conflict } from "./conflicts.ts";
import { isCalendarValue } from "../quantities/quantities.ts";
import type { Sentence } from "../language/sentence.ts";

/** Wording that introduces a computed or compared value. */
const DERIVED_VALUE =
  /\b(?:total|together|altogether|combined|sum|difference|would|so|remaining|both|times|cheaper|costlier|save|(?<!no )(?:more|less)(?! than \W?\d))\b|'d\b/i;
/** Wording that denies something without a negator. */
const IMPLICIT_NEGATION =
  /\b(?:out of|off|free|optional|avoid|declin\w+|prohibit\w+|exclud\w+|0)\b/i;
/** The maximum number of source amounts that are combined in pairs. */
const MAX_OPERANDS = 24;
const MONTHS_PER_YEAR = 12;

/**
 * Whether the claim can be true despite `conflict`, by arithmetic, as an example or by implication.
 * Such a claim is unverified and not contradicted, so it does not stop a stream.
 */
export function mayBeInferred(claim: Sentence, alignment: Alignment, conflict: Conflict): boolean {
  const { tokens, matchLevels } = alignment, { kind, index, candidate, position } = conflict;
  const isNegative = tokens.some(({ negation, term }) => negation || term.entry.prohibitive);
  if (kind === "negation") {
    if (!isNegative) {
      return IMPLICIT_NEGATION.test(claim.text.replace(/\bfree\b/i, "")) ||
        /\bha(?:ve|s) to\b/.test(claim.text);
    }
    const isSourceAffirmative = !candidate.tokens[position].negation;
    // "Is not deleted for 90 days" and "cannot cancel with us" negate only their adjunct.
    const hasAdjunct = tokens.some(({ quantity, negation }) => quantity && negation === 2) ||
      / (?:with|by|from) us\b/.test(claim.text);
    const [implicit] = IMPLICIT_NEGATION.exec(candidate.text) ?? [];
    return isSourceAffirmative && (hasAdjunct || (!!implicit && !claim.text.includes(implicit)));
  }
  if (kind === "opposite") {
    return /\bthan\b/.test(candidate.text) && tokens.some(({ quantity }) => quantity?.bound);
  }
  if (kind === "roles") return false;
  // What a claim denies of one value can be true of another.
  if (isNegative && !candidate.tokens.some(({ negation }) => negation)) return true;
  const { quantity, functionWord } = tokens[index];
  if (!quantity) return /\b(?:upgrade|downgrade|than|instead)\b/i.test(claim.text);
  if (matchLevels[index] || isCalendarValue(quantity)) return false;
  const unsourcedCount =
    tokens.filter((token, other) =>
      token.quantity && !token.quantity.isOptional && !token.quantity.isRangeEndpoint &&
      !matchLevels[other]
    ).length;
  const isExample = unsourcedCount > 1 ||
    (index === 0 && /^(?:for|with|on|at)$/.test(functionWord));
  return isExample || DERIVED_VALUE.test(claim.text) || isComputable(alignment, conflict);
}

/** Whether the claim's amount is the rival's complement, yearly total, or sum with another amount. */
function isComputable(
  { tokens, candidates }: Alignment,
  { index, candidate, position }: Conflict,
): boolean {
  const { value, unit } = tokens[index].quantity!, rival = candidate.tokens[position].quantity!;
  if (unit?.dimension === "percent") return value + rival.value === 100;
  if (unit?.dimension[0] !== "$") return false;
  const results = [rival.value * MONTHS_PER_YEAR];
  const count = candidate.tokens.slice(Math.max(0, position - 2), position).find((token) =>
    token.quantity && !token.quantity.unit
  );
  if (count) results.push(rival.value * count.quantity!.value);
  for (
    const { quantity } of candidates.flatMap((other) => other.tokens).filter((token) =>
      token.quantity?.unit === rival.unit
    ).slice(0, MAX_OPERANDS)
  ) {
    if (quantity !== rival) results.push(rival.value + quantity!.value);
  }
  return results.some((result) => Math.abs(result - value) < 0.005);
}
