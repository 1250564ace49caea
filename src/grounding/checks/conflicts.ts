import {
  type Alignment,
  type Candidate,
  computeSimilarity,
  countMatchingNeighbours,
  getLinkedToken,
  type Link,
} from "./alignment.ts";
import { findNegationConflict } from "./negation.ts";
import { compareQuantities } from "../quantities/quantities.ts";
import { findRoleSwap } from "./roles.ts";
import type { Token } from "../language/sentence.ts";

/** The kinds of disagreement between a claim and a source. */
export type ConflictKind =
  | "value"
  | "ambiguous"
  | "negation"
  | "opposite"
  | "roles"
  | "name"
  | "word";

/** A source token that disagrees with claim token `index`. */
export interface Conflict extends Link {
  readonly kind: ConflictKind;
  readonly index: number;
  /**
   * From 0 to 1: the conflicting token's similarity, discounted by that of the claim token's link.
   */
  readonly strength: number;
}

/** The strongest conflict of each kind. */
export type Conflicts = Partial<Record<ConflictKind, Conflict>>;

const MAX_CONFLICT_CANDIDATES = 3;

export function findConflicts(alignment: Alignment): Conflicts {
  const conflicts: Conflicts = {};
  const recordConflict = (kind: ConflictKind, index: number, link: Link, strength: number) => {
    if (strength > (conflicts[kind]?.strength ?? 0)) {
      conflicts[kind] = {
        candidate: link.candidate,
        position: link.position,
        similarity: link.similarity,
        kind,
        index,
        strength,
      };
    }
  };
  const { tokens, links, candidates } = alignment;
  const topCandidates = candidates.slice(0, MAX_CONFLICT_CANDIDATES);
  const linkedTokens = new Set(
    links.map((link) => link && link.similarity > 0.3 && getLinkedToken(link)),
  );

  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index], link = links[index];
    const negation = link && findNegationConflict(alignment, index, link);
    if (negation) recordConflict("negation", index, negation, negation.similarity);
    const isFromOtherEntity = link && (token.quantity || token.name) &&
      describesOtherEntity(alignment, link.candidate);
    if (link && link.similarity > 0.9 && !isFromOtherEntity) continue;
    for (const candidate of topCandidates) {
      if (
        !token.quantity && token.term.entry.opposite.length === 0 &&
        !(index > 0 && candidate.positions[index - 1]) && !candidate.positions[index + 1]
      ) continue;
      for (const position of findSubstitutionPositions(token, index, candidate)) {
        const kind = classifySubstitution(alignment, index, candidate, position);
        if (!kind) continue;
        const sourceToken = candidate.tokens[position];
        // "Not 90 days" agrees with "30 days", and "not open" with "closed".
        if (
          (kind === "value" || kind === "opposite") && !sourceToken.negation !== !token.negation
        ) {
          continue;
        }
        const similarity = computeSimilarity(alignment, index, candidate, position);
        let strength = similarity * (linkedTokens.has(sourceToken) && !link ? 0.6 : 1) *
          (token.quantity?.isOptional || sourceToken.quantity?.isOptional ? 0.75 : 1);
        const isClaimedEntity = isFromOtherEntity && !candidate.positions[index] &&
          coversSuperset(candidate, link.candidate, index);
        if (link && !isClaimedEntity) {
          strength *= Math.min(1, (similarity - link.similarity) / 0.25);
        }
        if (kind === "name" && !link && hasSameNamePrefix(alignment, index, candidate, position)) {
          strength = Math.max(strength, candidate.coverage + 0.2);
        }
        recordConflict(kind, index, { candidate, position, similarity }, Math.min(1, strength));
      }
    }
  }
  const swapIndex = findRoleSwap(alignment);
  if (swapIndex >= 0) {
    const hasNearbyName = tokens.some((token, index) =>
      token.name && Math.abs(index - swapIndex) <= 2
    );
    recordConflict(
      "roles",
      swapIndex,
      links[swapIndex]!,
      candidates[0].coverage * (hasNearbyName || tokens.length < 6 ? 1 : 0.8),
    );
  }
  return conflicts;
}

/**
 * Finds the positions that may hold a substitute for claim token `index`: those adjacent to a
 * matched neighbour, and those of any quantity or antonym.
 */
function findSubstitutionPositions(
  { quantity, term }: Token,
  index: number,
  { tokens, positions }: Candidate,
): number[] {
  const matches: number[] = [];
  const { opposite } = term.entry;
  for (let position = 0; (quantity || opposite.length) && position < tokens.length; position++) {
    if (quantity ? tokens[position].quantity : opposite.includes(tokens[position].term.entry)) {
      matches.push(position);
    }
  }
  if (index > 0) {
    positions[index - 1]?.forEach((position) =>
      position + 1 < tokens.length && matches.push(position + 1)
    );
  }
  positions[index + 1]?.forEach((position) => position > 0 && matches.push(position - 1));
  return matches;
}

/** Whether a candidate lacks a name or number of the claim and contains a different one. */
function describesOtherEntity(
  { tokens }: Alignment,
  { positions, tokens: sourceTokens }: Candidate,
): boolean {
  if (
    !tokens.some(({ name, quantity }, index) =>
      (name || quantity || index === 0) && !positions[index]
    )
  ) return false;
  return sourceTokens.some(({ name, quantity }, position) =>
    (name || quantity || position === 0) &&
    !positions.some((matched) => matched?.includes(position))
  );
}

/** Whether a candidate matches a strict superset of `other`'s tokens, ignoring `excludedIndex`. */
function coversSuperset(
  { positions }: Candidate,
  other: Candidate,
  excludedIndex: number,
): boolean {
  return other.positions.every((otherPositions, index) =>
    !otherPositions || index === excludedIndex || positions[index]
  ) &&
    positions.some((matched, index) => matched && !other.positions[index]);
}

/** Whether two names differ after a shared prefix: "European Council", "European Commission". */
function hasSameNamePrefix(
  { tokens, matchLevels }: Alignment,
  index: number,
  candidate: Candidate,
  position: number,
): boolean {
  const areAdjacent = (first: Token | undefined, second: Token) =>
    first?.name && first.end + 1 === second.start;
  return !matchLevels[index] && !!candidate.positions[index - 1]?.includes(position - 1) &&
    !!areAdjacent(tokens[index - 1], tokens[index]) &&
    !!areAdjacent(candidate.tokens[position - 1], candidate.tokens[position]) &&
    !candidate.positions[index + 1]?.includes(position);
}

/**
 * Returns the kind of conflict, if any, between claim token `index` and the token at `position`.
 */
function classifySubstitution(
  alignment: Alignment,
  index: number,
  candidate: Candidate,
  position: number,
): ConflictKind | undefined {
  const claimToken = alignment.tokens[index], sourceToken = candidate.tokens[position];
  if (
    !claimToken.quantity !== !sourceToken.quantity || candidate.positions[index]?.includes(position)
  ) {
    return undefined;
  }
  if (claimToken.quantity) {
    const [a, b] = [claimToken.quantity, sourceToken.quantity!];
    const agreement = compareQuantities(a, b);
    if (agreement === "ambiguous") return "ambiguous";
    if (agreement !== "different") return undefined;
    if (a.unit?.dimension === "weekday" && candidate.positions[index]) return undefined;
    if (isWithinSourceBounds(claimToken, candidate, position)) return undefined;
    const isComparable = (a.unit && b.unit) ||
      countMatchingNeighbours(alignment, index, candidate, position) >
        (a.isOptional || b.isOptional || a.unit || b.unit ? 1 : 0) ||
      (a.value > 1200 && b.value > 1200);
    return isComparable ? "value" : undefined;
  }
  if (claimToken.term.entry.opposite.includes(sourceToken.term.entry)) {
    // If the claim contains both antonyms, they do not conflict.
    const isInClaim = candidate.positions.some((positions) => positions?.includes(position));
    return isInClaim && !candidate.positions[index] ? undefined : "opposite";
  }
  const areNames = sourceToken.name && (claimToken.name || claimToken.term.entry.weight === 1);
  if (!areNames && alignment.links[index]?.candidate === candidate) return undefined;
  const matchingSideCount = countMatchingNeighbours(alignment, index, candidate, position);
  if (matchingSideCount < (areNames ? 1 : 2)) return undefined;
  // Two parts of one name: "Raymond" for "Tameka", where the source has "Tameka Raymond".
  const link = alignment.links[index];
  const isSameName = link && [-1, 1].some((side) => {
    const other = link.candidate.tokens[link.position + side];
    const matched = getLinkedToken(link);
    return other?.term === sourceToken.term &&
      (other.end + 1 === matched.start || matched.end + 1 === other.start);
  });
  if (isSameName) return undefined;
  const { tokens } = alignment;
  for (
    let neighbourIndex = Math.max(0, index - 2);
    neighbourIndex < Math.min(tokens.length, index + 3);
    neighbourIndex++
  ) {
    if (candidate.positions[neighbourIndex]?.includes(position)) return undefined;
  }
  return areNames && (matchingSideCount === 2 || (claimToken.name && !link)) ? "name" : "word";
}

/** Whether the quantity of `token` lies in the range or bound of the quantity at `position`. */
export function isWithinSourceBounds(
  token: Token,
  candidate: Candidate,
  position: number,
): boolean {
  const [a, b] = [token.quantity!, candidate.tokens[position].quantity!];
  if (b.isRangeEndpoint && !a.isRangeEndpoint && isInsideRange(token, candidate, position)) {
    return true;
  }
  if (!b.bound || a.bound || a.value === b.value) return false;
  return b.bound === "about"
    ? Math.abs(a.value / b.value - 1) < 0.1
    : (b.bound === "over") === (a.value > b.value);
}

function isInsideRange({ quantity }: Token, { tokens }: Candidate, position: number): boolean {
  return [position - 1, position + 1].some((end) => {
    const [a, b] = [tokens[position].quantity!.value, tokens[end]?.quantity?.value ?? NaN];
    return (quantity!.value - a) * (quantity!.value - b) < 0;
  });
}
