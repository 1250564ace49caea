import type { Segment, Tokens } from "./tokenizer.ts";
import { extendHash, HASH_SEED } from "./vocabulary.ts";

/** A duplicate shares the score of its first occurrence, so repetition cannot change a score. */
export interface DistinctSegments {
  distinct: Segment[];
  /** For each of `Tokens.segments`, its index in `distinct`. */
  distinctIndexes: number[];
}

export function findDistinctSegments({ ids, segments }: Tokens): DistinctSegments {
  const distinct: Segment[] = [];
  const indexesByHash = new Map<number, number>();
  const distinctIndexes = segments.map((segment) => {
    let hash = HASH_SEED;
    for (let index = segment.from; index < segment.to; index++) hash = extendHash(hash, ids[index]);
    const known = indexesByHash.get(hash >> 2);
    if (known !== undefined && haveSameTokens(ids, segment, distinct[known])) return known;
    indexesByHash.set(hash >> 2, distinct.length);
    return distinct.push(segment) - 1;
  });
  return { distinct, distinctIndexes };
}

function haveSameTokens(ids: Uint16Array, left: Segment, right: Segment): boolean {
  if (left.to - left.from !== right.to - right.from) return false;
  for (let index = left.from; index < left.to; index++) {
    if (ids[index] !== ids[index - left.from + right.from]) return false;
  }
  return true;
}
