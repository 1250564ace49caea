// Rules for claims that assert more than their source despite a high term overlap.
import type { Alignment } from "./alignment.ts";
import type { SourceIndex } from "../sources/sources.ts";
import { type Sentence, sliceTokens, type Token } from "../language/sentence.ts";

const WEAK_QUANTIFIER =
  /\b(some|many|most|several|few|may|might|can|sometimes|often|usually|rarely) $/i;
const ADDRESS = /[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{0,99}\w|(?<=:\/\/)[^\s<>"')\]]{0,500}\w/g;
const HEDGE = /^(?:may|might|allegedly|reportedly|possibly)$/;
const UNCERTAIN =
  /\b(?:may|might|can|could|should|would|if|some|sometimes|likely|(?:possib|potential|alleg|report|accus|suspect|risk|allow|permit|able)\w*)\b/i;
/** Subjects after which "may" expresses permission and not uncertainty. */
const PERMISSION_SUBJECT = /\b(?:you|we|(?:customer|user|guest|member|employee|student)s?) $/i;

/** Returns an email address or URL of the claim that no candidate contains. */
export function findUnsourcedAddress(
  text: string,
  { candidates }: Alignment,
): string | undefined {
  if (!text.includes("@") && !text.includes("://")) return undefined;
  const evidence = candidates.map(({ text }) => text.toLowerCase()).join(" ");
  return text.match(ADDRESS)?.find((address) =>
    !evidence.includes(address.toLowerCase().replace(/^www\./, ""))
  );
}

/** Returns the hedged phrase that a near-verbatim claim strengthens: "causes" for "may cause". */
export function findDroppedHedge(
  text: string,
  { tokens, candidates }: Alignment,
): string | undefined {
  const [best, second] = candidates;
  if (!best || best.coverage < 0.95 || second?.coverage >= 0.95) return undefined;
  for (let index = 0; index < tokens.length; index++) {
    const positions = best.positions[index];
    const before = positions?.length === 1 ? best.tokens[positions[0] - 1] : undefined;
    if (!before?.term.entry.hedge || !HEDGE.test(sliceTokens(best, before))) continue;
    const isHedgeOmitted = index === 0
      ? positions![0] === 1
      : best.positions[index - 1]?.includes(positions![0] - 2);
    if (
      isHedgeOmitted && !UNCERTAIN.test(text) &&
      !PERMISSION_SUBJECT.test(best.text.slice(0, before.start))
    ) {
      return sliceTokens(best, before, best.tokens[positions![0]]);
    }
  }
  return undefined;
}

/** Returns a reason if the claim has "all" or "always" where the source has "some" or "may". */
export function explainOverstatement(
  claim: Sentence,
  { tokens, candidates: [best] }: Alignment,
): string | undefined {
  for (const [index, token] of tokens.entries()) {
    if (!token.term.entry.absolute || token.negation || best.positions[index]) continue;
    const word = sliceTokens(claim, token);
    if (!/^(?:all|every|always)$/i.test(word)) continue;
    for (const position of best.positions[index + 1] ?? []) {
      const { start } = best.tokens[position];
      const weakQuantifier = WEAK_QUANTIFIER.exec(best.text.slice(Math.max(0, start - 12), start));
      if (weakQuantifier) return `the source says "${weakQuantifier[1]}", not "${word}"`;
    }
  }
  return undefined;
}

/** Returns two names that a short claim relates but that the source relates only to other names. */
export function findUnrelatedNames(
  { tokens, links, candidates }: Alignment,
  { segments }: SourceIndex,
): [Token, Token] | undefined {
  const last = tokens.length - 1;
  if (last > 6 || tokens[0].clause !== tokens[last].clause) return undefined;
  const nameIndexes = [...tokens.keys()].filter((index) => tokens[index].name && links[index]);
  const [a, b] = [nameIndexes[0], nameIndexes[nameIndexes.length - 1]];
  if (
    nameIndexes.length < 2 || b - a < nameIndexes.length ||
    candidates.some(({ positions }) => positions[a] && positions[b])
  ) return undefined;
  const areUnrelated = [a, b].every((index) => {
    const { id, text, tokens: sourceTokens, positions } = links[index]!.candidate;
    return segments[id].kind === "sentence" &&
      !/\b(?:it|its|he|she|they|his|her|their|we|our)\b/i.test(text) &&
      sourceTokens.some(({ name }, position) =>
        name && !positions.some((matched) => matched?.includes(position))
      );
  });
  return areUnrelated ? [tokens[a], tokens[b]] : undefined;
}
