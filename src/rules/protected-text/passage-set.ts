import { getCodeUnit } from "../../shared/text/surrogates.ts";
import {
  addHash,
  createHashTable,
  getSlot,
  HASH_MULTIPLIER,
  mayContainHash,
} from "./bloom-filter.ts";
import type { FoldedTextBuffer } from "./folded-text-buffer.ts";
import type { Passages } from "./passages.ts";

/** Nearly all passages have at least this many units, so their keys are rare in other text. */
const LONG_PASSAGE_LENGTH = 16;
/** Returned by {@link PassageSet.getMatchLength} if more text could produce or extend a match. */
export const NEEDS_MORE_INPUT = -1;

/** Separates long from short passages, so that one short text does not slow the whole search. */
export function createPassageSets(passageLists: Passages[]): PassageSet[] {
  const passages = passageLists.flatMap((list) => list.passages);
  return Array.from(
    Map.groupBy(passages, ({ length }) => length < LONG_PASSAGE_LENGTH).values(),
    (group) => new PassageSet(group),
  );
}

/** Finds passages in folded text. Hashes only exclude positions: a match is compared in full. */
export class PassageSet {
  readonly #passages: string[];
  /** Passages are indexed by this many leading units, at most the length of the shortest. */
  readonly #keyLength: number;
  readonly #powers = [1];
  /** Bloom filters of the keys of passages, and of the prefixes of those keys. */
  readonly #keyFilter: Int32Array;
  readonly #prefixFilter: Int32Array;
  /** Hash chains by key. A link is the index of a passage plus 1, or 0 at the end of a chain. */
  readonly #chainHeads: Int32Array;
  readonly #links: Int32Array;
  readonly #sortedChains = new Map<number, string[]>();

  constructor(passages: string[]) {
    const { length } = this.#passages = passages;
    this.#keyLength = LONG_PASSAGE_LENGTH;
    for (const passage of passages) this.#keyLength = Math.min(this.#keyLength, passage.length);
    this.#keyFilter = createHashTable(length);
    this.#prefixFilter = createHashTable(length * 3);
    this.#chainHeads = createHashTable(length);
    this.#links = new Int32Array(length);
    for (let index = 0; index < LONG_PASSAGE_LENGTH; index++) {
      this.#powers.push(Math.imul(this.#powers[index], HASH_MULTIPLIER));
    }
    passages.forEach((passage, link) => {
      let hash = 0;
      for (let index = 0; index < this.#keyLength; index++) {
        hash = Math.imul(hash + getCodeUnit(passage, index), HASH_MULTIPLIER);
        addHash(this.#prefixFilter, hash);
      }
      addHash(this.#keyFilter, hash);
      const slot = getSlot(hash, this.#chainHeads);
      this.#links[link] = this.#chainHeads[slot];
      this.#chainHeads[slot] = link + 1;
    });
  }

  /** Returns the first index from `position` on where a passage may start, or `count`. */
  findCandidate(
    { hashes, count }: FoldedTextBuffer,
    position: number,
  ): number {
    const keyLength = this.#keyLength, keyFilter = this.#keyFilter;
    for (; position + keyLength <= count; position++) {
      if (mayContainHash(keyFilter, this.#hashRange(hashes, position, keyLength))) return position;
    }
    while (
      position < count &&
      !mayContainHash(this.#prefixFilter, this.#hashRange(hashes, position, count - position))
    ) position++;
    return position;
  }

  /** Returns the length of the longest passage that starts at `position`, or 0. */
  getMatchLength(
    { cells, hashes, count: end }: FoldedTextBuffer,
    position: number,
    isFinal: boolean,
  ): number {
    if (end - position < this.#keyLength) return isFinal ? 0 : NEEDS_MORE_INPUT;
    const hash = this.#hashRange(hashes, position, this.#keyLength);
    let longest = 0;
    const passages = this.#getSortedChain(getSlot(hash, this.#chainHeads));
    for (let depth = 0, low = 0, high = passages.length; low < high; depth++) {
      if (passages[low].length === depth) {
        longest = depth;
        if (++low === high) break;
      }
      if (position + depth === end) return isFinal ? longest : NEEDS_MORE_INPUT;
      const unit = cells[position + depth] & 0xffff;
      low = findLowerBound(passages, low, high, depth, unit);
      high = findLowerBound(passages, low, high, depth, unit + 1);
    }
    return longest;
  }

  #hashRange(hashes: Int32Array, position: number, length: number): number {
    return hashes[position + length] -
        Math.imul(hashes[position], this.#powers[length]) | 0;
  }

  /** Sorts a chain on first use, so that lookups in a repetitive text use binary search. */
  #getSortedChain(slot: number): string[] {
    let passages = this.#sortedChains.get(slot);
    if (passages) return passages;
    passages = [];
    for (let link = this.#chainHeads[slot]; link; link = this.#links[link - 1]) {
      passages.push(this.#passages[link - 1]);
    }
    this.#sortedChains.set(slot, passages = [...new Set(passages)].sort());
    return passages;
  }
}

/** Returns the first index in `low..high` whose passage has at least `unit` at `depth`. */
function findLowerBound(
  passages: string[],
  low: number,
  high: number,
  depth: number,
  unit: number,
): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (getCodeUnit(passages[middle], depth) < unit) low = middle + 1;
    else high = middle;
  }
  return low;
}
