import { findPartitionIndex } from "../binary-search.ts";

/** `discardBefore` always keeps this many replacements, for citations that come after their text. */
const MIN_RETAINED_COUNT = 4096;

interface Replacement {
  start: number;
  end: number;
  targetStart: number;
  targetEnd: number;
}

/** Maps offsets between a source text and a target made from it by replacements. */
export class OffsetMap {
  #replacements: Replacement[] = [];

  /** Records that the source from `start` to `end` became `length` code units. In source order. */
  replace(start: number, end: number, length: number): void {
    const last = this.#replacements.at(-1);
    const targetStart = last ? last.targetEnd + start - last.end : start;
    this.#replacements.push({ start, end, targetStart, targetEnd: targetStart + length });
  }

  /** An offset inside a replaced span maps to the end of its replacement. */
  toTarget(offset: number): number {
    const last = this.#findLastBefore("start", offset);
    return last ? last.targetEnd + Math.max(0, offset - last.end) : offset;
  }

  /** Where the character at `offset` in the target comes from. */
  toSourceStart(offset: number): number {
    const last = this.#findLastBefore("targetStart", offset + 1);
    if (!last) return offset;
    return offset < last.targetEnd ? last.start : last.end + offset - last.targetEnd;
  }

  /** Where the source of the character before `offset` in the target ends. */
  toSourceEnd(offset: number): number {
    const last = this.#findLastBefore("targetStart", offset);
    return last ? last.end + Math.max(0, offset - last.targetEnd) : offset;
  }

  /** Frees memory. Source offsets before `offset` may map wrongly afterwards. */
  discardBefore(offset: number): void {
    const replacements = this.#replacements;
    if (
      replacements.length < 2 * MIN_RETAINED_COUNT ||
      replacements[replacements.length >> 1].end >= offset
    ) return;
    this.#replacements = replacements.slice(replacements.length >> 1);
  }

  #findLastBefore(key: "start" | "targetStart", offset: number): Replacement | undefined {
    const replacements = this.#replacements;
    if (replacements.length === 0) return undefined;
    return replacements[findPartitionIndex(replacements, (item) => item[key] < offset) - 1];
  }
}
