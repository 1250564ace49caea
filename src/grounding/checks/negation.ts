import {
  type Alignment,
  computeSimilarity,
  countMatchingNeighbours,
  getLinkedToken,
  type Link,
} from "./alignment.ts";
import type { Token } from "../language/sentence.ts";

/** The minimum similarity of a direct negation conflict, regardless of more distant tokens. */
const MIN_DIRECT_SIMILARITY = 0.6;

/** Returns the source token whose polarity differs from that of claim token `index`, if any. */
export function findNegationConflict(
  alignment: Alignment,
  index: number,
  link: Link,
): Link | undefined {
  if (hasNegationMismatch(alignment, index, link)) {
    return alignment.tokens.length === 1 || isRecordField(link) ||
        isInsertedNegation(alignment, index, link)
      ? raiseSimilarity(link)
      : link;
  }
  const other = findObjectNegationConflict(alignment, index, link);
  return other && raiseSimilarity(other);
}

function raiseSimilarity(link: Link): Link {
  return { ...link, similarity: Math.max(link.similarity, MIN_DIRECT_SIMILARITY) };
}

/** Whether the link is to a field such as `"WiFi": false`, which is a complete statement. */
function isRecordField({ candidate, position }: Link): boolean {
  return candidate.text.endsWith(";") && candidate.text[candidate.tokens[position].end] === ";";
}

function hasNegationMismatch({ tokens, links }: Alignment, index: number, link: Link): boolean {
  const claimToken = tokens[index], sourceToken = getLinkedToken(link);
  if (!claimToken.negation === !sourceToken.negation) return false;
  if (isRecordField(link)) {
    if (claimToken.negation) return true;
    // Answers list such fields under one "not": "no A, B and C", "A and B are not offered".
    const isInNegatedList = tokens.some(({ negation, contrastIndex, functionWord }, other) =>
      negation === 1 && contrastIndex === claimToken.contrastIndex &&
      (other < index
        ? claimToken.functionWord !== "is"
        : functionWord === "is" || functionWord === "are")
    );
    return !isInNegatedList && !(claimToken.name && tokens[index - 1]?.name);
  }
  // A question asserts nothing, so a negated claim cannot conflict with it.
  if (claimToken.negation && link.candidate.text.endsWith("?")) return false;
  // A claim that contains the term with both polarities states a contrast.
  const isOppositePolarity = (token: Token) =>
    token.term === claimToken.term && !token.negation !== !claimToken.negation;
  if (tokens.some(isOppositePolarity)) return false;
  const [negated, position, affirmed, affirmedPosition] = claimToken.negation
    ? [tokens, index, link.candidate.tokens, link.position]
    : [link.candidate.tokens, link.position, tokens, index];
  // The negation may attach to a nearby token: "no dogs are allowed", "dogs are not allowed".
  for (
    let neighbourIndex = Math.max(0, affirmedPosition - 4);
    neighbourIndex < Math.min(affirmed.length, affirmedPosition + 5);
    neighbourIndex++
  ) {
    if (
      affirmed[neighbourIndex].negation &&
      affirmed[neighbourIndex].clause === affirmed[affirmedPosition].clause
    ) return false;
  }
  let head = position;
  while (head > 0 && position - head < 3 && negated[head].negation !== 1) head--;
  if (head === position) return true;
  // After the negated word, only its object is in scope ("does not offer refunds"), and only if the
  // other text has no equivalent antonym ("refuses refunds").
  const { opposite } = negated[head].term.entry;
  return position - head === 1 && negated[position].functionWord === "" &&
    negated[head].term.entry.weight < 0.5 &&
    !(claimToken.negation && links[head]) &&
    !affirmed.slice(Math.max(0, affirmedPosition - 3), affirmedPosition + 3).some(({ term }) =>
      opposite.includes(term.entry)
    );
}

/**
 * Detects "covers water damage" against "covers defects" and "does not cover water damage": the
 * verb's best link agrees, but the occurrence that precedes the claim's object does not.
 */
function findObjectNegationConflict(
  alignment: Alignment,
  index: number,
  link: Link,
): Link | undefined {
  const object = alignment.links[index + 1];
  if (!object || link.candidate.positions[index + 1]) return undefined;
  const { candidate } = object;
  const position = object.position - 1;
  if (!candidate.positions[index]?.includes(position)) return undefined;
  const other = {
    candidate,
    position,
    similarity: computeSimilarity(alignment, index, candidate, position),
  };
  return other.similarity > 0.4 && hasNegationMismatch(alignment, index, other) ? other : undefined;
}

/** Whether both immediate neighbours of the negated token match. */
function isInsertedNegation(
  alignment: Alignment,
  index: number,
  { candidate, position, similarity }: Link,
): boolean {
  return similarity > 0.35 && countMatchingNeighbours(alignment, index, candidate, position) === 2;
}
