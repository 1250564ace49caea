import { OffsetMap } from "../shared/text/offset-map.ts";
import { getCodeUnit, sliceText } from "../shared/text/surrogates.ts";

/** Buffers input text and moves it to the output, unchanged or with spans replaced. */
export class RewriteBuffer {
  /** Maps input offsets to output offsets. */
  readonly offsets: OffsetMap = new OffsetMap();
  /** The number of code units appended so far. */
  inputLength = 0;
  /** The input before this offset has been moved to the output or replaced. */
  releasedOffset = 0;
  #bufferedText = "";
  #output = "";

  appendText(text: string): void {
    this.inputLength += text.length;
    this.#bufferedText += text;
  }

  /** Returns the buffered code unit at input `offset`, or 0 if there is none. */
  getCodeUnitAt(offset: number): number {
    return offset < this.releasedOffset || offset >= this.inputLength
      ? 0
      : getCodeUnit(this.#bufferedText, offset - this.releasedOffset);
  }

  /** Moves the input before `offset` to the output unchanged. */
  releaseBefore(offset: number): void {
    const count = offset - this.releasedOffset, text = this.#bufferedText;
    if (count <= 0) return;
    const releasesAll = offset >= this.inputLength;
    this.#output += releasesAll ? text : sliceText(text, 0, count);
    this.#bufferedText = releasesAll ? "" : sliceText(text, count);
    this.releasedOffset = offset;
  }

  /** Replaces the unreleased part of `start..end` with `text`. Returns false if there is none. */
  replaceSpan(start: number, end: number, text: string): boolean {
    if (end <= this.releasedOffset) return false;
    this.releaseBefore(start);
    this.offsets.replace(this.releasedOffset, end, text.length);
    this.#bufferedText = this.#bufferedText.slice(end - this.releasedOffset);
    this.releasedOffset = end;
    this.#output += text;
    return true;
  }

  /** Drops the buffered text, and maps every later input offset to the end of the output. */
  discardRemainder(): void {
    this.offsets.replace(this.releasedOffset, Infinity, 0);
    this.#bufferedText = "";
  }

  /** Returns the output produced since the previous call. */
  takeOutput(): string {
    const output = this.#output;
    this.#output = "";
    return output;
  }
}
