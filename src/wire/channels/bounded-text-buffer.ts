import { findPartitionIndex } from "../../shared/binary-search.ts";

/** The number of trailing code units that are always retained. */
const TAIL_LENGTH = 256;
/** The distance between cached mappings from UTF-16 offsets to UTF-8 offsets. */
const CHECKPOINT_INTERVAL_BYTES = 1024;

/**
 * An append-only text, retained in full up to `maxLength` and beyond that only its tail. The cost
 * of `slice` is proportional to the length of its result.
 */
export class BoundedTextBuffer {
  length = 0;
  maxLength: number;
  #chunks: [start: number, text: string][] = [[0, ""]];
  /** Joined in batches, since repeated concatenation would retain a rope node for each chunk. */
  #unjoinedChunks: string[] = [];
  readonly #checkpoints: [units: number, bytes: number][] = [[0, 0]];

  constructor(maxLength: number) {
    this.maxLength = maxLength;
  }

  append(text: string): void {
    this.length += text.length;
    if (this.#unjoinedChunks.push(text) === 512 || text.length > this.maxLength) this.#joinChunks();
  }

  get tail(): string {
    return this.slice(Math.max(0, this.length - TAIL_LENGTH))!;
  }

  /** Returns undefined if the text at offset `from` has been discarded. */
  slice(from = 0, to: number = this.length): string | undefined {
    this.#joinChunks();
    const chunks = this.#chunks;
    if (from < chunks[0][0]) return undefined;
    let text = "";
    for (
      let index = findPartitionIndex(chunks, ([start]) => start <= from) - 1;
      chunks[index]?.[0] < to;
      index++
    ) {
      const [start, chunk] = chunks[index];
      text += chunk.slice(Math.max(0, from - start), to - start);
    }
    return text;
  }

  /** Returns the last position that exceeds neither `units` code units nor `bytes` UTF-8 bytes. */
  findPosition(units: number, bytes: number): [units: number, bytes: number] {
    const checkpoints = this.#checkpoints;
    let position = checkpoints[
      findPartitionIndex(checkpoints, (position) => position[0] <= units && position[1] <= bytes) -
      1
    ];
    for (;;) {
      const text =
        this.slice(position[0], Math.min(units, position[0] + CHECKPOINT_INTERVAL_BYTES)) ?? "";
      const scratchBuffer = new Uint8Array(
        Math.min(CHECKPOINT_INTERVAL_BYTES, bytes - position[1]),
      );
      const { read, written } = new TextEncoder().encodeInto(text, scratchBuffer);
      const isLastCheckpoint = position === checkpoints.at(-1);
      position = [position[0] + read, position[1] + written];
      if (written < CHECKPOINT_INTERVAL_BYTES - 3) return position;
      if (isLastCheckpoint) checkpoints.push(position);
    }
  }

  /** Discards all but the last `TAIL_LENGTH` code units. */
  discardAllButTail(): void {
    // Copied, since a slice would retain its parent string.
    const tail = [...this.tail].join("");
    this.#chunks = [[this.length - tail.length, tail]];
  }

  #joinChunks(): void {
    if (this.#unjoinedChunks.length === 0) return;
    const text = this.#unjoinedChunks.join("");
    this.#unjoinedChunks = [];
    this.#chunks.push([this.length - text.length, text]);
    if (this.length > this.maxLength) this.discardAllButTail();
  }
}
