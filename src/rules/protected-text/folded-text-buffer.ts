import { getCodeUnit } from "../../shared/text/surrogates.ts";
import { HASH_MULTIPLIER } from "./bloom-filter.ts";
import { foldCharacter, getFoldTable, MAX_FOLDED_LENGTH } from "./fold.ts";

/** The maximum number of code units in one call of `appendText`. */
export const MAX_APPEND_LENGTH = 240;
/** Old units must be discarded once `count` exceeds this. */
export const COMPACTION_THRESHOLD = 2048;
const CAPACITY = COMPACTION_THRESHOLD +
  (MAX_APPEND_LENGTH + 2) * MAX_FOLDED_LENGTH;

/** The recent letters and digits of a text, folded. */
export class FoldedTextBuffer {
  /** Low 16 bits: a folded unit. High 16 bits: the source offset of its character, modulo 2^16. */
  readonly cells: Int32Array = new Int32Array(CAPACITY);
  /** The hash of the prefix before each unit, from which the hash of any range is computed. */
  readonly hashes: Int32Array = new Int32Array(CAPACITY);
  count = 0;
  /** The number of source code units read so far. */
  length = 0;
  /** The offsets of the characters that are surrogate pairs. */
  pairOffsets: number[] = [];

  /** The offset of a unit's character, which must be among the last 65,536 code units. */
  getSourceOffset(index: number): number {
    return this.length - (this.length - (this.cells[index] >>> 16) & 0xffff);
  }

  /** Appends `text` from `position` to `to`. Returns `to`, or the end of a pair that spans it. */
  appendText(text: string, textIndex: number, to: number): number {
    const table = getFoldTable(),
      { cells, hashes } = this,
      base = this.length - textIndex;
    let { count } = this;
    for (; textIndex < to; textIndex++) {
      const unit = table[getCodeUnit(text, textIndex)], offset = base + textIndex << 16;
      cells[count] = unit | offset;
      if (unit >= 0) {
        // A character that folds to nothing is overwritten by the next one.
        count += unit + 0xffff >> 16;
        continue;
      }
      const codePoint = text.codePointAt(textIndex)!, folded = foldCharacter(codePoint);
      for (let index = 0; index < folded.length; index++) {
        cells[count++] = folded.charCodeAt(index) | offset;
      }
      if (codePoint > 0xffff) {
        if (folded) this.pairOffsets.push(base + textIndex);
        textIndex++;
      }
    }
    for (let index = this.count, hash = hashes[index]; index < count; index++) {
      hashes[index + 1] = hash = Math.imul(hash + (cells[index] & 0xffff), HASH_MULTIPLIER);
    }
    this.count = count;
    this.length = base + textIndex;
    return textIndex;
  }

  /** Discards the first `count` units. */
  discardFirst(count: number): void {
    this.cells.copyWithin(0, count, this.count);
    this.hashes.copyWithin(0, count, this.count + 1);
    this.count -= count;
    this.pairOffsets = this.pairOffsets.slice(-this.count - 1);
  }
}
