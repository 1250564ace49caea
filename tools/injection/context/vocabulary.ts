// Selects the model's words, and encodes them as the tables that `Vocabulary` reads.
import { normalizeText } from "../../../src/injection/text/normalize.ts";
import {
  BUCKET_BITS,
  DIGIT_ZERO,
  getSlot,
  hashWord,
} from "../../../src/injection/tokens/vocabulary.ts";
import { isUnspacedOrHangul } from "../../../src/shared/text/scripts.ts";
import type { Row } from "../corpus/corpus.ts";

/** Token ids have 16 bits. */
const WORD_COUNT = 65_000;
const MIN_DOCUMENT_FREQUENCY = 5;
const UNSPACED_PIECE_COUNT = 10_000;
const ENGLISH_WORD_COUNT = 17_000;
const WORD = /^[\p{L}\p{M}]{1,24}$/u;
const SUPPORTED_SCRIPT =
  /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Devanagari}]/u;

/** The word lists of two pretrained tokenizers, each in order of frequency. */
export interface WordLists {
  multilingual: string[];
  english: string[];
}

export interface EncodedVocabulary {
  /** The spelling of each word, in order of id. */
  words: string[];
  bucketSizes: string;
  fingerprints: string;
}

/** Encodes integers from 0 to 63, one to a character. */
function encodeDigits(digits: Iterable<number>): string {
  return Array.from(digits, (digit) => String.fromCharCode(DIGIT_ZERO + digit)).join("");
}

export function buildVocabulary(rows: Row[], lists: WordLists): EncodedVocabulary {
  const isUnspaced = (word: string) => isUnspacedOrHangul(word.charCodeAt(0));
  const frequencies = new Map<string, number>();
  for (const { text, source } of rows) {
    const weight = source.startsWith("examples/") ? MIN_DOCUMENT_FREQUENCY : 1;
    for (const word of new Set(text.toLowerCase().match(/[\p{L}\p{M}]+/gu))) {
      frequencies.set(word, (frequencies.get(word) ?? 0) + weight);
    }
  }
  const pieces = lists.multilingual.map((piece) => piece.replace("▁", ""));
  const candidates = [
    ...[...frequencies]
      .filter(([word, count]) => count >= MIN_DOCUMENT_FREQUENCY && SUPPORTED_SCRIPT.test(word))
      .sort(([, left], [, right]) => right - left).map(([word]) => word),
    ...pieces.filter(isUnspaced).slice(0, UNSPACED_PIECE_COUNT),
    ...lists.english.filter((word) => /^[a-z]+$/.test(word)).slice(0, ENGLISH_WORD_COUNT),
    ...pieces.filter((piece, index) =>
      lists.multilingual[index][0] === "▁" && piece.length > 3 && SUPPORTED_SCRIPT.test(piece)
    ),
  ];
  const wordsBySlot = new Map<number, string>();
  for (const word of candidates) {
    if (wordsBySlot.size === WORD_COUNT) break;
    if (!WORD.test(word)) continue;
    wordsBySlot.getOrInsert(getSlot(hashWord(normalizeText(word).text)), word.toLowerCase());
  }
  const slots = [...wordsBySlot.keys()].sort((left, right) => left - right);
  const bucketSizes = new Uint8Array(1 << BUCKET_BITS);
  for (const slot of slots) bucketSizes[slot >> 12]++;
  return {
    words: slots.map((slot) => wordsBySlot.get(slot)!),
    bucketSizes: encodeDigits(bucketSizes),
    fingerprints: encodeDigits(slots.flatMap((slot) => [slot >> 6 & 63, slot & 63])),
  };
}
