import { FIRST_UNSPACED_CODE_UNIT } from "../../shared/text/scripts.ts";
import { getCodeUnit, isHighSurrogate } from "../../shared/text/surrogates.ts";
import type { Detector, Hit, RuleInfo } from "../types.ts";
import { COMPACTION_THRESHOLD, FoldedTextBuffer, MAX_APPEND_LENGTH } from "./folded-text-buffer.ts";
import { NEEDS_MORE_INPUT, type PassageSet } from "./passage-set.ts";

export const PROTECTED_TEXT_RULE: RuleInfo = {
  id: "recital",
  category: "protected",
  severity: "critical",
  message: "Protected text",
};

/** A match ends after this many code units without a letter or digit, which bounds the holdback. */
const MAX_GAP = MAX_APPEND_LENGTH;
/** A shorter passage, in a script with spaces, matches only at word boundaries. */
const MIN_SUBWORD_LENGTH = 8;
/** Reusable buffers. Allocating one takes longer than scanning a short reply. */
const bufferPool: FoldedTextBuffer[] = [];

/** Finds protected passages among the letters and digits of a text. */
export class ProtectedTextDetector implements Detector {
  firstPendingOffset = 0;
  readonly #sets: readonly PassageSet[];
  readonly #report: (hit: Hit) => void;
  #folded: FoldedTextBuffer | undefined = bufferPool.pop() ??
    new FoldedTextBuffer();
  /** For each set: the index of the first possible start, and the end offset of its last hit. */
  #starts: number[];
  readonly #lastHitEnds = [-1, -1];
  /** The number of code units since the last letter or digit. */
  #gapLength = 0;
  /** The high surrogate that ended the previous chunk, if any. */
  #highSurrogate = "";

  constructor(sets: readonly PassageSet[], report: (hit: Hit) => void) {
    this.#sets = sets;
    this.#starts = sets.map(() => 0);
    this.#report = report;
  }

  push(chunk: string): void {
    const folded = this.#folded, text = this.#highSurrogate + chunk;
    if (!folded || !text) return;
    const end = text.length -
      Number(isHighSurrogate(getCodeUnit(text, text.length - 1)));
    this.#highSurrogate = text.slice(end);
    for (let position = 0; position < end;) {
      if (folded.count > COMPACTION_THRESHOLD) this.#discardScanned(folded);
      position = folded.appendText(
        text,
        position,
        Math.min(end, position + MAX_GAP - this.#gapLength),
      );
      this.#gapLength = folded.count > 0
        ? folded.length - folded.getSourceOffset(folded.count - 1) - 1
        : 0;
      this.#searchPassages(folded, this.#gapLength >= MAX_GAP);
    }
  }

  end(): void {
    if (!this.#folded) return;
    this.#searchPassages(this.#folded, true);
    this.#folded.length = 0;
    if (bufferPool.length < 8) bufferPool.push(this.#folded);
    this.#folded = undefined;
  }

  #searchPassages(folded: FoldedTextBuffer, isFinal: boolean): void {
    const { count } = folded, sets = this.#sets;
    let first = count;
    for (let setIndex = 0; setIndex < sets.length; setIndex++) {
      let position = this.#starts[setIndex];
      for (
        ;
        (position = sets[setIndex].findCandidate(folded, position)) <
          count;
        position++
      ) {
        const length = sets[setIndex].getMatchLength(folded, position, isFinal);
        if (
          length === NEEDS_MORE_INPUT ||
          (length > 0 &&
            !this.#reportPassage(setIndex, position, position + length, isFinal))
        ) break;
      }
      this.#starts[setIndex] = position;
      if (position < first) first = position;
    }
    this.firstPendingOffset = first < count ? folded.getSourceOffset(first) : folded.length;
    if (isFinal) {
      this.#starts.fill(folded.count = this.#gapLength = 0);
      folded.pairOffsets = [];
    }
  }

  /** Reports the passage at units `from..to`. Returns false if that depends on future input. */
  #reportPassage(setIndex: number, from: number, to: number, isFinal: boolean): boolean {
    const folded = this.#folded!,
      start = folded.getSourceOffset(from),
      lastOffset = folded.getSourceOffset(to - 1);
    const end = lastOffset +
      (folded.pairOffsets.includes(lastOffset) ? 2 : 1);
    const isSpacedScript = (index: number) =>
      index >= 0 && index < folded.count &&
      (folded.cells[index] & 0xffff) < FIRST_UNSPACED_CODE_UNIT;
    if (to - from < MIN_SUBWORD_LENGTH && isSpacedScript(from)) {
      if (end === folded.length && !isFinal) return false;
      if (
        (isSpacedScript(from - 1) && folded.getSourceOffset(from - 1) >= start - 1) ||
        (isSpacedScript(to) && folded.getSourceOffset(to) <= end)
      ) return true;
    }
    this.#report({
      rule: PROTECTED_TEXT_RULE,
      start,
      end,
      isContinuation: start < this.#lastHitEnds[setIndex],
    });
    this.#lastHitEnds[setIndex] = Math.max(this.#lastHitEnds[setIndex], end);
    return true;
  }

  /** Keeps one unit before the first possible start, to detect a word boundary. */
  #discardScanned(folded: FoldedTextBuffer): void {
    const count = Math.min(...this.#starts) - 1;
    folded.discardFirst(count);
    this.#starts = this.#starts.map((start) => start - count);
  }
}
