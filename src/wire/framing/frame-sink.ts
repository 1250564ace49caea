import type { JsonObject } from "../../shared/json/values.ts";
import { concatBytes } from "../../shared/text/utf8.ts";
import type { EventSink } from "../events/event-sink.ts";
import type { WireFormat } from "../format.ts";
import type { Framing } from "./framing.ts";

/** The byte range of a frame within a chunk. */
export interface FrameRange {
  bytes: Uint8Array;
  start: number;
  end: number;
  /** The replacement for the frame's metadata, if the guard edited it. */
  frameMetadata: string | undefined;
  isBuffered: boolean;
}

export function createFrameRange(bytes: Uint8Array, start: number, end: number): FrameRange {
  return { bytes, start, end, frameMetadata: undefined, isBuffered: false };
}

/** Converts delivered events to bytes. Unmodified frames are not copied. */
export class FrameSink implements EventSink<FrameRange> {
  readonly #framing: Framing;
  readonly #emit: (bytes: Uint8Array) => void;
  /** Adjacent unmodified frames of one chunk. */
  #unmodifiedRange: FrameRange | undefined;
  #outputChunks: Uint8Array[] = [];
  #lastByte: number | undefined;
  /** Frames buffered since the last flush. */
  #retainedFrames: FrameRange[] = [];

  constructor(framing: Framing, emit: (bytes: Uint8Array) => void) {
    this.#framing = framing;
    this.#emit = emit;
  }

  writeOriginal(source: FrameRange): void {
    const range = this.#unmodifiedRange;
    if (range?.bytes === source.bytes && range.end === source.start) range.end = source.end;
    else {
      this.#flushUnmodifiedRange();
      this.#unmodifiedRange = source;
    }
    source.isBuffered = false;
  }

  writeModified(source: FrameRange, value: JsonObject | undefined): void {
    source.isBuffered = false;
    this.#appendOutput(
      this.#framing.rewriteFrame(getFrameBytes(source), value, source.frameMetadata),
    );
  }

  writeEnding(events: JsonObject[], format: WireFormat): void {
    this.#flushUnmodifiedRange();
    this.#appendOutput(this.#framing.serializeEvents(events, format, this.#lastByte, true));
  }

  parseEvent(source: FrameRange): JsonObject {
    return this.#framing.parseFrame(getFrameBytes(source)).value as JsonObject;
  }

  retain(source: FrameRange): void {
    source.isBuffered = true;
    this.#retainedFrames.push(source);
  }

  /** Emits the bytes delivered since the last call. */
  flush(): void {
    this.#flushUnmodifiedRange();
    if (this.#retainedFrames.length > 0) this.#copyRetained();
    const chunks = this.#outputChunks;
    if (chunks.length === 0) return;
    this.#outputChunks = [];
    // Each chunk costs the reader more than concatenating a few events does.
    if (chunks.length > 3) this.#emit(concatBytes(chunks));
    else for (const chunk of chunks) this.#emit(chunk);
  }

  /** A source may reuse its buffer, and a reader may transfer the one that it was given. */
  #copyRetained(): void {
    for (const source of this.#retainedFrames) {
      if (!source.isBuffered) continue;
      source.bytes = new Uint8Array(getFrameBytes(source));
      source.start = 0;
      source.end = source.bytes.length;
    }
    this.#retainedFrames = [];
  }

  #appendOutput(bytes: Uint8Array): void {
    this.#flushUnmodifiedRange();
    if (bytes.length === 0) return;
    this.#outputChunks.push(bytes);
    this.#lastByte = bytes[bytes.length - 1];
  }

  #flushUnmodifiedRange(): void {
    const range = this.#unmodifiedRange;
    if (!range) return;
    this.#unmodifiedRange = undefined;
    this.#appendOutput(getFrameBytes(range));
  }
}

function getFrameBytes({ bytes, start: from, end: to }: FrameRange): Uint8Array {
  return from === 0 && to === bytes.length ? bytes : bytes.subarray(from, to);
}
