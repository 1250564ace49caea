import { MAX_RETAINED_LENGTH } from "./channel-buffer.ts";
import { MAX_PARTS, type TextPart } from "./text-part.ts";

/** Limits the text that all parts of a reply retain, by releasing the oldest parts first. */
export class TextRetention {
  /** The length of each retained part at the time when the next part was opened. */
  readonly #lengthsByPart = new Map<TextPart, number>();
  #totalLength = 0;
  #latestPart: TextPart | undefined;

  /** Registers `newPart`, and releases old parts while the total exceeds the limits. */
  addPart(newPart: TextPart): void {
    const previousPart = this.#latestPart;
    this.#latestPart = newPart;
    if (!previousPart) return;
    const previousLength = previousPart.buffer.input.length - previousPart.start;
    this.#lengthsByPart.set(previousPart, previousLength);
    this.#totalLength += previousLength;
    for (const [part, length] of this.#lengthsByPart) {
      if (this.#totalLength <= MAX_RETAINED_LENGTH && this.#lengthsByPart.size <= MAX_PARTS) break;
      if (part.end === undefined) part.buffer.releaseText();
      this.#lengthsByPart.delete(part);
      this.#totalLength -= length;
    }
  }
}
