import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import {
  BUCKET_BITS,
  DIGIT_ZERO,
  extendHash,
  FIRST_WORD,
  getSlot,
  HASH_SEED,
  Vocabulary,
} from "../../../src/injection/tokens/vocabulary.ts";
import { readLexicon } from "./lexicon.ts";

export const VECTOR_FILE = new URL("word-vectors.tsv.gz", import.meta.url);
/** The dimensions of a distilled vector. Each is stored as one hexadecimal digit. */
export const VECTOR_SIZE = 96;

export function hashWord(word: string): number {
  let hash = HASH_SEED;
  for (let index = 0; index < word.length; index++) hash = extendHash(hash, word.charCodeAt(index));
  return hash;
}

export function getWordSlot(word: string): number {
  return getSlot(hashWord(word));
}

export function toDigits(values: ArrayLike<number>): string {
  return Array.from(values, (value) => String.fromCharCode(DIGIT_ZERO + value)).join("");
}

export interface WordVectors {
  bucketSizes: string;
  fingerprints: string;
  vocabulary: Vocabulary;
  /** The number of token ids. */
  size: number;
  /** A row of unit length for each word's id; zeros for the other ids. */
  vectors: Float32Array;
}

export function readVectors(): WordVectors {
  const bySlot = new Map(
    gunzipSync(readFileSync(VECTOR_FILE)).toString().trimEnd().split("\n")
      .map((line) => line.split("\t"))
      .map(([word, digits]) => [getWordSlot(word), digits]),
  );
  // A listed word without a distilled vector uses that of the first word of its class.
  for (const { words } of readLexicon()) {
    const slots = words.map(getWordSlot);
    const fallbackVector = bySlot.get(slots.find((slot) => bySlot.has(slot))!)!;
    for (const slot of slots) if (!bySlot.has(slot)) bySlot.set(slot, fallbackVector);
  }
  const rows = Array.from(bySlot, ([slot, digits]) => ({ slot, digits }))
    .sort((a, b) => a.slot - b.slot);
  const size = FIRST_WORD + rows.length;
  const vectors = new Float32Array(size * VECTOR_SIZE);
  const sizes = new Uint8Array(1 << BUCKET_BITS);
  rows.forEach(({ slot, digits }, index) => {
    sizes[slot >> 12]++;
    const row = [...digits].map((digit) => parseInt(digit, 16) - 7.5);
    const norm = Math.hypot(...row);
    vectors.set(row.map((value) => value / norm), (FIRST_WORD + index) * VECTOR_SIZE);
  });
  const bucketSizes = toDigits(sizes);
  const fingerprints = toDigits(rows.flatMap(({ slot }) => [slot >> 6 & 63, slot & 63]));
  const vocabulary = new Vocabulary(bucketSizes, fingerprints);
  return { bucketSizes, fingerprints, vocabulary, size, vectors };
}
