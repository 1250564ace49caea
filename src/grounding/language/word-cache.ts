// A word cache keyed by two independent hashes. The tokenizer computes them while it scans the
// word, so a cache hit needs neither slicing nor stemming.
import { readWord, type Word } from "./words.ts";

const PLAIN_SLOTS = 1 << 15;
const SPECIAL_SLOTS = 1 << 12;
/** V8 copies a slice below this length. A longer slice retains the whole parent string. */
const MAX_COPIED_SLICE_LENGTH = 13;
const LOW_BITS = 0x3fff;

// Both tables hold only lexicon words, so that no rare word of a user's text outlives the call.
/**
 * Two integers per slot: `secondaryHash`, then the high bits of `hash` with the packed word.
 * Objects would cause CPU cache misses.
 */
let plainTable: Int32Array | undefined;
let specialTable: (Word | undefined)[] | undefined;

/**
 * Returns `2 * id + isCapitalized` for a cached plain content word, otherwise a negative number.
 */
export function findPlainWord(hash: number, secondaryHash: number): number {
  const table = plainTable ??= new Int32Array(2 * PLAIN_SLOTS);
  const index = 2 * (mixHash(hash) & PLAIN_SLOTS - 1);
  const rest = table[index + 1] ^ hash & ~LOW_BITS;
  return table[index] === secondaryHash && rest >>> 0 <= LOW_BITS ? rest - 1 : -1;
}

/** Reads the word from `start` to `end`, caching it in `rareWords` (length: a power of two). */
export function readCachedWord(
  text: string,
  start: number,
  end: number,
  hash: number,
  secondaryHash: number,
  rareWords: (Word | undefined)[],
): Word {
  const mixed = mixHash(hash),
    slot = mixed & SPECIAL_SLOTS - 1,
    rareSlot = mixed & rareWords.length - 1;
  let word = (specialTable ??= new Array(SPECIAL_SLOTS))[slot];
  if (word !== undefined && word.hash === hash && word.secondaryHash === secondaryHash) return word;
  word = rareWords[rareSlot];
  if (word !== undefined && word.hash === hash && word.secondaryHash === secondaryHash) return word;
  word = readWord(text.slice(start, end), hash, secondaryHash);
  const { id } = word.entry, packed = 2 * id + +word.capital + 1;
  if (word.role !== "content" || word.numeric || word.cue) {
    if (end - start < MAX_COPIED_SLICE_LENGTH && !specialTable[slot]) specialTable[slot] = word;
  } else if (plainTable && id >= 0 && packed <= LOW_BITS && !word.negative) {
    const index = 2 * (mixed & PLAIN_SLOTS - 1);
    plainTable[index] = secondaryHash;
    plainTable[index + 1] = hash & ~LOW_BITS | packed;
  }
  return rareWords[rareSlot] = word;
}

function mixHash(hash: number): number {
  return hash ^ hash >>> 15;
}
