import type { Alignment } from "./alignment.ts";

/**
 * A run of claim tokens that occurs in the same order in a candidate. Both ranges are inclusive.
 */
interface AlignedRun {
  claimStart: number;
  claimEnd: number;
  sourceStart: number;
  sourceEnd: number;
}

/** Returns the index of the token whose arguments are swapped ("Acme bought Birch"), or -1. */
export function findRoleSwap({ tokens, candidates: [best] }: Alignment): number {
  if (!best) return -1;
  const sourceTokens = best.tokens;
  const getUniquePosition = (index: number) =>
    best.positions[index]?.length === 1 ? best.positions[index]![0] : -9;
  const runs: AlignedRun[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const [position, run] = [getUniquePosition(index), runs.at(-1)];
    if (position < 0) continue;
    const hasVoiceMismatch =
      (tokens[index].functionWord === "by") !== (sourceTokens[position].functionWord === "by");
    if (run?.claimEnd === index - 1 && run.sourceEnd === position - 1) {
      // The same order in another voice: "Acme was bought by Birch".
      const { term, clause } = tokens[index - 1];
      const isDirectObject = tokens[index].functionWord === "" ||
        sourceTokens[position].functionWord === "";
      if (
        hasVoiceMismatch && isDirectObject && index - run.claimStart >= 2 &&
        !tokens[index].quantity &&
        !term.entry.symmetric && tokens[index - 2].clause === clause
      ) return index - 1;
      [run.claimEnd, run.sourceEnd] = [index, position];
    } else {runs.push({
        claimStart: index,
        claimEnd: index,
        sourceStart: position,
        sourceEnd: position,
      });}
  }
  for (let index = 1; index < runs.length; index++) {
    const [left, middle, right] = [runs[index - 1], runs[index], runs[index + 1]];
    // Two arguments with swapped prepositions: "from Oslo to Rome".
    const [a, b] = [tokens[left.claimStart].functionWord, tokens[middle.claimStart].functionWord];
    if (
      /^(?:fromto|tofrom)$/.test(a + b) && sourceTokens[left.sourceStart].functionWord === b &&
      sourceTokens[middle.sourceStart].functionWord === a
    ) return left.claimStart;
    if (!right || middle.claimStart - left.claimEnd > 2 || right.claimStart - middle.claimEnd > 2) {
      continue;
    }
    const [before, after] = [
      middle.sourceStart - right.sourceEnd,
      left.sourceStart - middle.sourceEnd,
    ];
    if (before < 1 || before > 2 || after < 1 || after > 2) continue;
    const isSameClause = tokens[left.claimEnd].clause === tokens[right.claimStart].clause &&
      sourceTokens[right.sourceEnd].clause === sourceTokens[left.sourceStart].clause;
    const { functionWord } = tokens[right.claimStart];
    const hasSamePreposition = functionWord === sourceTokens[left.sourceStart].functionWord &&
      (functionWord !== "" || !tokens[middle.claimStart].name) &&
      !/^(?:or|with|is|are|was|were|as)$/.test(functionWord);
    const isSymmetric = tokens.slice(middle.claimStart, middle.claimEnd + 1).some((
      { term, quantity },
    ) => term.entry.symmetric || quantity);
    if (isSameClause && hasSamePreposition && !isSymmetric) return middle.claimStart;
  }
  return -1;
}
