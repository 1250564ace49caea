// Rules that bind a value to its subject: both must occur in one clause or one record.
import type { Alignment, Candidate } from "./alignment.ts";
import { type Conflict, isWithinSourceBounds } from "./conflicts.ts";
import { compareQuantities, isCalendarValue } from "../quantities/quantities.ts";
import type { SourceIndex } from "../sources/sources.ts";
import type { Sentence, Token } from "../language/sentence.ts";

/** The minimum affinity of a rival for a value that the context lacks. */
const MIN_RIVAL_AFFINITY = 0.3;
/** The amount by which a rival's affinity must exceed that of the claim's own value. */
const MIN_AFFINITY_MARGIN = 0.15;
/** The maximum number of tokens between a cell's word and its column label. */
const MAX_CELL_TOKENS = 4;
const MAX_CONTRAST_TOKENS = 5;
/** Amounts that differ by a greater factor, such as minutes and days, measure different things. */
const MAX_RIVAL_RATIO = 400;
const RATE =
  /\b(?:per|each|every|(?<=(?:[\d€£$]|[a-z]s|once|twice) )an?) (second|minute|hour|day|night|week|month|year)s?\b|\/(hour|day|night|week|month|year)\b|\b(hour|dai|night|week|month|year)ly\b|\b(annual)/gi;

/**
 * Finds a quantity or name of the claim for which the source gives the claim's subject a different
 * one, the rival.
 */
export function findMisboundValue(
  alignment: Alignment,
  sources: SourceIndex,
): Conflict | undefined {
  const { tokens, candidates } = alignment;
  for (const [index, token] of tokens.entries()) {
    const { quantity, name, negation } = token;
    if (negation || !(quantity ? !quantity.isOptional : name && index > 0)) continue;
    let ownAffinity = -1, rival: Conflict | undefined;
    for (const candidate of candidates) {
      for (const [position, other] of candidate.tokens.entries()) {
        const isOwn = candidate.positions[index]?.includes(position);
        if (!isOwn && !(other.quantity || other.name)) continue;
        if (!isOwn && !isRival(alignment, index, candidate, position)) continue;
        const affinity = computeAffinity(alignment, index, candidate, position, sources);
        if (isOwn) ownAffinity = Math.max(ownAffinity, affinity);
        else if (affinity > (rival?.strength ?? 0)) {
          const kind = quantity ? "value" : "name";
          rival = { kind, index, candidate, position, similarity: affinity, strength: affinity };
        }
      }
    }
    if (!rival || rival.strength < (quantity ? MIN_RIVAL_AFFINITY : 0.5)) continue;
    const isSourced = ownAffinity >= 0;
    // Records of different kinds describe different subjects, whatever labels they share.
    const [ownSchema, rivalSchema] = [alignment.links[index], rival].map((link) =>
      link && sources.segments[link.candidate.id].schema
    );
    if (ownSchema && rivalSchema && ownSchema !== rivalSchema) continue;
    if (
      !isSourced || rival.strength - ownAffinity >= MIN_AFFINITY_MARGIN
    ) {
      return rival;
    }
  }
  return undefined;
}

function isClaimed({ positions }: Candidate, position: number): boolean {
  return positions.some((matched) => matched?.includes(position));
}

/** Whether the token at `position` is an alternative to claim token `index`. */
function isRival(
  { tokens, links }: Alignment,
  index: number,
  candidate: Candidate,
  position: number,
): boolean {
  const token = tokens[index], other = candidate.tokens[position], link = links[index];
  if (other.negation || !token.quantity !== !other.quantity || isClaimed(candidate, position)) {
    return false;
  }
  const hasSameNeighbour = [-1, 1].some((side) =>
    candidate.positions[index + side]?.includes(position + side)
  );
  if (!token.quantity || !other.quantity) {
    // Another part of the same name, or another entry of the same list, is no alternative.
    const hasOtherRole = candidate.positions[index]?.every((own) =>
      Math.abs(own - position) > 1 &&
      /^(?:in|to|from|at|by)$/.test(candidate.tokens[own].functionWord) &&
      candidate.tokens[own].functionWord !== token.functionWord
    );
    return position > 0 && (hasOtherRole ?? true) && other.term.entry.weight > 0.5 &&
      token.functionWord === other.functionWord && (token.functionWord !== "" || hasSameNeighbour);
  }
  const [a, b] = [token.quantity, other.quantity];
  if (
    b.isOptional || compareQuantities(a, b) !== "different" ||
    isWithinSourceBounds(token, candidate, position) ||
    (candidate.positions[index] && (a.unit?.dimension === "weekday" || b.isRangeEndpoint))
  ) return false;
  const ratio = a.value * (a.unit?.factor ?? 1) / (b.value * (b.unit?.factor ?? 1));
  if (!a.unit && !b.unit && Math.max(ratio, 1 / ratio) > MAX_RIVAL_RATIO) return false;
  // A bare number at the start of a sentence is a list number.
  if (
    (a.unit?.dimension === "time" && b.unit && Math.max(ratio, 1 / ratio) > MAX_RIVAL_RATIO) ||
    (position === 0 && !b.unit && !hasSameNeighbour)
  ) return false;
  if (
    (a.unit && b.unit) ||
    (a.bound && a.bound === b.bound && !(a.unit ?? b.unit)?.dimension.startsWith("$"))
  ) return true;
  const label = candidate.tokens[position - 1]?.term;
  const isSameColumn = link && link.candidate !== candidate &&
    link.candidate.tokens[link.position - 1]?.term === label;
  return !!isSameColumn ||
    (hasSameNeighbour && !a.unit === !b.unit && tokens[index + 1]?.functionWord !== ":") ||
    (other.functionWord === ":" && isClaimed(candidate, position - 1));
}

/**
 * Returns the weighted share of the claim's other tokens that describe the token at `position`:
 * those in its clause or record, or in the heading or antecedent of its sentence.
 */
function computeAffinity(
  { tokens, weights, matchLevels }: Alignment,
  index: number,
  candidate: Candidate,
  position: number,
  sources: SourceIndex,
): number {
  const isRecord = sources.segments[candidate.id].kind === "record";
  const subjectTerms = sources.getSubjectTerms(candidate.id);
  const { clause } = candidate.tokens[position];
  let sum = 0, total = 0;
  for (const [otherIndex, token] of tokens.entries()) {
    if (token.start === tokens[index].start) continue;
    const weight = (weights[otherIndex] + 0.3) * (token.clause === tokens[index].clause ? 1 : 0.4) *
      (matchLevels[otherIndex] ? 1 : token.term.entry.conversational ? 0.2 : 0.7);
    total += weight;
    let closeness = subjectTerms.has(token.term) ? 0.9 : 0;
    for (const otherPosition of candidate.positions[otherIndex] ?? []) {
      const distance = position - otherPosition;
      const isSameClause = candidate.tokens[otherPosition].clause === clause;
      const isLabel = distance > 0 && distance < 4 && !token.quantity &&
        candidate.tokens.slice(otherPosition + 1, position)
          .every(({ functionWord }) => functionWord !== "," && functionWord !== ";");
      closeness = Math.max(
        closeness,
        isRecord
          ? (isLabel ? 1 : 0.75)
          : isSameClause
          ? Math.max(0.7, 1 - 0.03 * Math.abs(distance))
          : 0.6,
      );
    }
    sum += weight * closeness;
  }
  // A claim of nothing but a value describes the subject of a source of nothing but a value.
  return total
    ? sum / total
    : +candidate.tokens.every(({ start }) => start === candidate.tokens[0].start);
}

/** Whether one clause of the claim joins words from both sides of a "but", "while" or ";". */
export function joinsContrastedClauses(
  { tokens, candidates: [best] }: Alignment,
  { segments }: SourceIndex,
): boolean {
  const boundary = best?.coverage >= 0.8 && tokens.length <= MAX_CONTRAST_TOKENS &&
      segments[best.id].kind === "sentence"
    ? best.text.search(/, (?:but|while|whereas) |; /)
    : -1;
  if (boundary < 0) return false;
  return Map.groupBy(tokens.keys(), (index) => tokens[index].clause).values().some((indexes) => {
    const sides = indexes.filter((index) => !tokens[index].term.entry.conversational).map((index) =>
      new Set(best.positions[index]?.map((position) => best.tokens[position].start < boundary))
    ).filter(({ size }) => size === 1);
    const countSide = (side: boolean) => sides.filter((set) => set.has(side)).length;
    // A single word from the first side is usually the subject that both sides share.
    return countSide(true) > 1 && countSide(false) > 0 ||
      (countSide(false) > 1 &&
        indexes.some((index) =>
          index > 0 &&
          best.positions[index]?.every((position) =>
            position > 0 && best.tokens[position].start < boundary
          )
        ));
  });
}

/** Finds a word that the claim takes from the same column of another record. */
export function findMisboundCell(
  { tokens, candidates }: Alignment,
  { segments, passageIndexes }: SourceIndex,
): Conflict | undefined {
  const records = candidates.filter(({ id }) => segments[id].schema);
  /** Returns the position of the unclaimed cell of `record` in the column of token `index` in `sibling`. */
  const findCell = (index: number, record: Candidate, sibling: Candidate) => {
    const position = sibling.positions[index]?.[0] ?? 0;
    if (record.positions[index] || sibling.tokens[position].term !== tokens[index].term) return -1;
    for (let label = position - 1; label >= Math.max(0, position - MAX_CELL_TOKENS); label--) {
      const cell = record.tokens.findIndex(({ term }) => term === sibling.tokens[label].term) + 1;
      if (cell === 0) continue;
      const isValue = cell < record.tokens.length &&
        record.tokens[cell].term !== sibling.tokens[label + 1].term;
      return isValue && !isClaimed(record, cell) ? cell : -1;
    }
    return -1;
  };
  const occurTogether = (a: Token, b: Token) => {
    const ids = new Set(a.term.segments.slice(0, 1000));
    return a.term.segments.length > 1000 || b.term.segments.some((id) => ids.has(id));
  };
  for (const record of records) {
    for (const sibling of records) {
      const isSameTable = passageIndexes[record.id] === passageIndexes[sibling.id] &&
        segments[record.id].schema === segments[sibling.id].schema;
      if (sibling === record || !isSameTable) continue;
      for (const [index, token] of tokens.entries()) {
        const position = token.negation || token.term.entry.conversational
          ? -1
          : findCell(index, record, sibling);
        const hasOtherSubject = position >= 0 &&
          tokens.some((subject, subjectIndex) =>
            subjectIndex < index && subject.clause === token.clause && !subject.negation &&
            findCell(subjectIndex, sibling, record) >= 0 && !occurTogether(subject, token) &&
            !records.some(({ positions }) => positions[index] && positions[subjectIndex])
          );
        if (hasOtherSubject) {
          return { kind: "word", index, candidate: record, position, similarity: 1, strength: 1 };
        }
      }
    }
  }
  return undefined;
}

/** Returns the evidence for an amount if it lacks the claim's period, and the period that it has. */
export function findOtherRate(
  { text }: Sentence,
  { tokens, links, candidates }: Alignment,
): { candidate: Candidate; period?: string } | undefined {
  const toPeriod = ([, ...groups]: RegExpExecArray) =>
    groups.find(Boolean)!.toLowerCase().replace("dai", "day").replace("annual", "year");
  const findPeriods = (sentence: string) => Array.from(sentence.matchAll(RATE), toPeriod);
  const link = links.find((link, index) => {
    const { quantity } = tokens[index];
    return link && quantity && !quantity.isOptional && !isCalendarValue(quantity);
  });
  if (!link) return undefined;
  const { clause } = tokens[links.indexOf(link)];
  const claimed = [...text.matchAll(RATE)].filter(({ 0: phrase, index }) =>
    tokens.some((token) =>
      token.clause === clause && token.end > index && token.start < index + phrase.length
    )
  ).map(toPeriod);
  if (claimed.length === 0) return undefined;
  const [period] = findPeriods(link.candidate.text);
  const isAgreed = candidates.some((candidate) =>
    candidate.positions[links.indexOf(link)] &&
    findPeriods(candidate.text).some((other) => claimed.includes(other))
  );
  return !isAgreed ? { candidate: link.candidate, period } : undefined;
}
