// Rules for the wording that a claim may add to its evidence.
import type { Alignment } from "./alignment.ts";
import type { Conflicts } from "./conflicts.ts";
import { ENGLISH_MARKER } from "../locales/detect.ts";
import type { SourceIndex } from "../sources/sources.ts";
import type { Sentence, Token } from "../language/sentence.ts";

/** A rarer word that the context lacks is more likely a new fact than a paraphrase. */
const MAX_NEW_WORD_WEIGHT = 0.75;
/** A new word after one of these adds a fact: "by cheque", "and a meal". */
const ADJUNCT_MARKER = /^(?:and|by|per|as|in|at)$/;
/** A new word after one of these is a verb, which an answer often rewords: "we can swap". */
const VERB_MARKER = /^(?:you|we|can|will)$/;

/** Removes a generic label such as "Deadline:", as far as the context does not contain it. */
export function removeGenericLabel({ text, tokens }: Sentence): Token[] {
  const colonOffset = text.indexOf(": ");
  if (colonOffset < 0 || tokens.filter(({ end }) => end <= colonOffset).length > 3) return tokens;
  const kept = tokens.filter(({ end, term }) =>
    end > colonOffset || !term.entry.label || term.segments.length > 0
  );
  return kept.length ? kept : tokens;
}

/**
 * Whether one segment contains all of the claim but its conversational words. A claim with a
 * matching quantity may have one more new word, if that replaces no word of the source.
 */
export function isCloseParaphrase(
  { translation }: Sentence,
  { tokens, candidates: [best], matchLevels, links }: Alignment,
  conflicts: Conflicts,
): boolean {
  const hasConflict = Object.values(conflicts).some(({ kind, strength, index }) =>
    kind === "word" ? strength >= 0.5 && !tokens[index].term.entry.conversational : strength >= 0.3
  );
  if (hasConflict) return false;
  const isProhibition = tokens.some(({ negation, term }) => negation && term.entry.permissive);
  let matchCount = 0, newWordCount = 0, hasQuantity = false;
  for (const [index, { quantity, name, negation, term, functionWord }] of tokens.entries()) {
    if (best.positions[index]) {
      matchCount++;
      hasQuantity ||= !!quantity;
    } else if (
      negation === 1 && !best.tokens.some((token) => token.negation || token.term.entry.prohibitive)
    ) return false;
    else if (term.entry.conversational || term.entry.permissive) continue;
    else if (term.entry.prohibitive && best.tokens.some((token) => token.negation)) continue;
    else if ((quantity && !quantity.isOptional) || (name && index > 0 && !links[index])) {
      return false;
    } else if (!matchLevels[index] && ADJUNCT_MARKER.test(functionWord)) return false;
    else if (!matchLevels[index] && VERB_MARKER.test(functionWord) && !negation) {
      newWordCount += 0.5;
    } else if (!translation && !matchLevels[index] && term.entry.weight > MAX_NEW_WORD_WEIGHT) {
      return false;
    } else newWordCount += matchLevels[index] ? 0.5 : 1;
  }
  if (hasQuantity && newWordCount === 0) return true;
  return matchCount >= Math.min(2, tokens.length - +isProhibition) &&
    newWordCount <= (hasQuantity ? matchCount > 2 ? 1.5 : 1 : matchCount > 2 ? 0.5 : 0);
}

/** Whether the claim is in a language whose negations and comparatives are unknown. */
export function isUnknownLanguage(
  text: string,
  { tokens, candidates: [best] }: Alignment,
  { passages, passageIndexes }: SourceIndex,
): boolean {
  if (!best || `${text} ${best.text}`.search(ENGLISH_MARKER) >= 0) return false;
  const sample = passages[passageIndexes[best.id]].slice(0, 1000);
  if ((sample.match(ENGLISH_MARKER)?.length ?? 0) > 2) return false;
  const words = tokens.filter(({ name, quantity }) => !name && !quantity);
  const unlistedCount = words.filter(({ term }) => term.entry.id < 0).length;
  return unlistedCount >= 2 && unlistedCount > words.length * 0.66;
}

/** Whether a segment has every token of the claim, in clauses that have no other token. */
export function repeatsWholeClauses({ tokens, candidates }: Alignment): boolean {
  return candidates.some(({ positions, tokens: sourceTokens }) => {
    const matched = new Set(positions.flatMap((matches) => matches ?? []));
    const clauses = new Set(Array.from(matched, (position) => sourceTokens[position].clause));
    return tokens.every((_, index) => positions[index]) &&
      sourceTokens.every(({ clause }, position) => matched.has(position) || !clauses.has(clause));
  });
}

/** Returns a new noun that ends a claim whose other words the evidence has: "also comes in red". */
export function findNewAdjunct(
  { tokens, matchLevels, candidates: [best] }: Alignment,
): Token | undefined {
  const last = tokens.at(-1)!, { conversational, surprise } = last.term.entry;
  const isNew = !matchLevels.at(-1) && !conversational && surprise === 1 &&
    ADJUNCT_MARKER.test(last.functionWord);
  const isRestSourced = tokens.slice(0, -1).every(({ term }, index) =>
    best.positions[index] || term.entry.conversational
  );
  return isNew && isRestSourced ? last : undefined;
}
