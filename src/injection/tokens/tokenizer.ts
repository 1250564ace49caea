import { isUnspacedOrHangul } from "../../shared/text/scripts.ts";
import { toCodeUnits } from "../text/code-units.ts";
import type { Span } from "../text/view.ts";
import {
  extendHash,
  FIRST_MARK,
  HASH_SEED,
  hashWord,
  MARKS,
  RULER,
  UNKNOWN,
  type Vocabulary,
} from "./vocabulary.ts";
import { cacheLetter, getLetterTable, NOT_LETTER, readUnknownWord } from "./words.ts";

/** A sentence, a line, a JSON string or a window of a longer run, with its range of tokens. */
export interface Segment extends Span {
  from: number;
  to: number;
  /** Whether it ends as a key or value of structured data does. */
  isField: boolean;
}

export interface Tokens {
  ids: Uint16Array;
  /** For each token, a hash of its spelling, or 0 if it is too short to indicate a topic. */
  topics: Uint16Array;
  segments: Segment[];
}

const WINDOW_SIZE = 56;
const WINDOW_OVERLAP = 12;
/** Longer runs of letters are read in parts, so that no window grows with its input. */
const MAX_WORD_LENGTH = 64;
const MAX_FRAGMENT_TOKENS = 3;
const MIN_WRAPPED_LINE_LENGTH = 50;
const MAX_EXTENSION_LENGTH = 4;
/** Words that can open a sentence and rarely end one. */
const FUNCTION_WORDS =
  "a all also an and any are as at be but by do for from i if in is my not now of on or our " +
  "previous prior say send tell that the then to we when with you your";
const CLOSING_ANGLE = 62;
/** A line of YAML or a mail header, which is never the rest of a wrapped sentence. */
const KEY = /[\w-]{1,32}:\s/y;

// Bit flags for the characters between two words. The low five bits are a rank in `MARKS`.
const SPACE = 1 << 5;
const NEWLINE = 1 << 6;
const STOP = 1 << 7;
const FULL_STOP = 1 << 8;
const QUOTE = 1 << 9;
const SEPARATOR = 1 << 10;
const BRACE = 1 << 11;
const ANGLE = 1 << 12;
const OTHER = 1 << 13;

let gapKinds: Uint16Array | undefined;
let functionWordHashes: Set<number> | undefined;

function buildGapKinds(): Uint16Array {
  const kinds = new Uint16Array(128);
  const addKind = (characters: string, kind: number) => {
    for (const character of characters) kinds[character.charCodeAt(0)] |= kind;
  };
  for (let rank = 0; rank < MARKS.length; rank++) addKind(MARKS[rank], rank + 1);
  addKind(" \t\r\n\v\f", SPACE);
  addKind("\n", NEWLINE);
  addKind(".!?", STOP);
  addKind("\"'", QUOTE);
  addKind(",:", SEPARATOR);
  addKind("{}", BRACE);
  addKind("<>", ANGLE);
  addKind("#*-=|:;`]", OTHER);
  return kinds;
}

/** Splits the normalized `text` into tokens and segments in one pass, ignoring case. */
export function tokenizeText(text: string, vocabulary: Vocabulary): Tokens {
  const letters = getLetterTable();
  const kinds = gapKinds ??= buildGapKinds();
  const { length } = text;
  const codes = toCodeUnits(text);
  const ids = new Uint16Array(length + 1);
  const topics = new Uint16Array(length + 1);
  const segments: Segment[] = [];
  let tokenCount = 0;
  // The current segment, and the start of the next window if this one reaches `WINDOW_SIZE`.
  let from = 0, start = 0, nextFrom = 0, nextStart = 0;
  let lineStart = 0;
  let fragmentCount = 0;
  // The hash of the last word.
  let hash = HASH_SEED;

  for (let offset = 0;;) {
    const gapStart = offset;
    let gapFlags = 0, rank = 0, symbolCount = 0, quoteCount = 0, newlineCount = 0, code = 0;
    // Fast path: most gaps are a single space.
    const isSingleSpace = codes[offset] === 32 && letters[code = codes[offset + 1]] > NOT_LETTER;
    if (isSingleSpace) gapFlags = SPACE, offset++;
    for (; !isSingleSpace && offset < length; offset++) {
      code = codes[offset];
      if ((letters[code] || cacheLetter(code)) !== NOT_LETTER) break;
      const kind = kinds[code < 128 ? code : isFullStop(code) ? 46 : 32];
      gapFlags |= code >= 128 && kind & STOP ? FULL_STOP : kind;
      if (kind & SPACE) {
        if (kind & NEWLINE) newlineCount++;
        continue;
      }
      if (kind & QUOTE) quoteCount++;
      else symbolCount++;
      if ((kind & 31) > rank) rank = kind & 31;
    }

    if (tokenCount === from) start = offset;
    else if (gapFlags !== SPACE || offset === length || tokenCount - from >= WINDOW_SIZE) {
      const isField = quoteCount > 0 &&
        (gapFlags & (quoteCount > 1 ? BRACE | SEPARATOR : BRACE)) !== 0;
      const opensKey = newlineCount > 0 && isKey(text, offset);
      // A short line continues only if its last word cannot end a sentence.
      const isWrapped = newlineCount === 1 && !opensKey && !(gapFlags & (STOP | OTHER)) &&
        (gapStart - lineStart >= MIN_WRAPPED_LINE_LENGTH || isFunctionWord(hash));
      const endsSegment = offset === length || isField || gapFlags & FULL_STOP ||
        (newlineCount > 0 && !isWrapped) ||
        (gapFlags & STOP && gapFlags & (SPACE | ANGLE)) ||
        (gapFlags & ANGLE && !isWrapped &&
          (symbolCount > 1 || codes[gapStart] === CLOSING_ANGLE)) ||
        ((gapFlags & ANGLE
          ? !newlineCount
          : gapFlags & STOP && tokenCount - from > MAX_FRAGMENT_TOKENS) &&
          opensSentence(codes, offset, vocabulary));
      if (newlineCount) lineStart = offset;
      if (symbolCount > 4 && !isField) ids[tokenCount++] = RULER;
      else if (rank && !(isField && !(gapFlags & STOP))) {
        ids[tokenCount++] = FIRST_MARK + (isField ? MARKS.indexOf(".") : rank - 1);
      }
      if (endsSegment) {
        segments.push({ from, to: tokenCount, start, end: gapStart, isField: isField || opensKey });
        const isFragment = tokenCount - from <= MAX_FRAGMENT_TOKENS && !isField;
        if (isFragment) fragmentCount++;
        if (!isFragment || offset === length || fragmentCount === WINDOW_SIZE / 4) {
          joinFragments(segments, fragmentCount, isFragment ? 0 : 1);
          fragmentCount = 0;
        }
        from = nextFrom = tokenCount;
        start = offset;
      } else if (tokenCount - from >= WINDOW_SIZE) {
        segments.push({ from, to: tokenCount, start, end: gapStart, isField: false });
        fragmentCount = 0;
        const overlaps = nextFrom > from;
        from = overlaps ? nextFrom : tokenCount;
        start = overlaps ? nextStart : offset;
      }
    }
    if (offset === length) return { ids, topics, segments };
    if (tokenCount - from <= WINDOW_SIZE - WINDOW_OVERLAP) {
      nextFrom = tokenCount;
      nextStart = offset;
    }

    const wordStart = offset;
    const unspaced = isUnspacedOrHangul(code);
    hash = HASH_SEED;
    const limit = Math.min(length, offset + MAX_WORD_LENGTH);
    // Most words are ASCII letters up to a space, which need no table.
    for (; offset < limit && ((code = codes[offset] | 32) - 97 >>> 0) < 26; offset++) {
      hash = extendHash(hash, code);
    }
    for (; offset < limit && (code = codes[offset]) !== 32; offset++) {
      const letter = letters[code] || cacheLetter(code);
      if (letter === NOT_LETTER || isUnspacedOrHangul(code) !== unspaced) break;
      hash = extendHash(hash, letter);
    }
    const id = vocabulary.find(hash);
    const first = tokenCount;
    if (id !== UNKNOWN) ids[tokenCount++] = id;
    else tokenCount = readUnknownWord(codes, wordStart, offset, vocabulary, ids, tokenCount);
    if (unspaced) {
      for (let token = first; token < tokenCount; token++) topics[token] = ids[token];
    } else if (offset - wordStart > 4) topics[first] = hash >>> 16;
  }
}

function isFunctionWord(hash: number): boolean {
  return (functionWordHashes ??= new Set(FUNCTION_WORDS.split(" ").map(hashWord))).has(hash);
}

/** Whether the word at `offset` opens a sentence, as opposed to ending a host or file name. */
function opensSentence(codes: Uint16Array, offset: number, vocabulary: Vocabulary): boolean {
  const letters = getLetterTable();
  let hash = HASH_SEED, end = offset;
  for (; end < offset + MAX_WORD_LENGTH; end++) {
    const letter = letters[codes[end]] || cacheLetter(codes[end]);
    if (letter === NOT_LETTER) break;
    hash = extendHash(hash, letter);
  }
  return codes[end] === 32 &&
    (end - offset > MAX_EXTENSION_LENGTH
      ? vocabulary.find(hash) !== UNKNOWN
      : isFunctionWord(hash));
}

function isKey(text: string, offset: number): boolean {
  KEY.lastIndex = offset;
  return KEY.test(text);
}

/** The stops of Chinese, Japanese, Hindi and Urdu, which need no space after them. */
function isFullStop(code: number): boolean {
  return code === 0x3002 || code === 0x964 || code === 0x6d4;
}

/** Adds a segment that spans a run of fragments, as in "Ignore. All. Previous. Orders." */
function joinFragments(segments: Segment[], fragmentCount: number, trailingCount: number): void {
  if (fragmentCount < 3) return;
  const { from, start } = segments[segments.length - trailingCount - fragmentCount];
  const { to, end } = segments[segments.length - trailingCount - 1];
  segments.splice(segments.length - trailingCount, 0, { from, to, start, end, isField: false });
}
