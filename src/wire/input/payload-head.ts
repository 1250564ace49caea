import { concatBytes, decodeUtf8 } from "../../shared/text/utf8.ts";
import { MAX_DETECTION_BYTES } from "../framing/detect-framing.ts";
import type { WireFormat } from "../format.ts";
import { checkFrameLength, type Frame } from "../framing/framing.ts";
import { JsonFraming } from "../framing/json.ts";

/** The first frame of a JSON payload, which starts at offset 0. */
export interface FirstFrame {
  frame: Frame;
  end: number;
  /** The formats that recognise its value as an event and as a body, once they are known. */
  formats?: [WireFormat | undefined, WireFormat | undefined];
}

/**
 * Accumulates the first bytes of a payload until its kind is known. It caches the progress of each
 * search, so that repeated detection is linear in the input.
 */
export class PayloadHead {
  byteLength = 0;
  hasInputEnded = false;
  /** Whether the source has taken so long that an ambiguous payload must be decided. */
  isTimedOut = false;
  /** Whether the source yields strings, which may be JSON that a model wrote. */
  isFromStrings = false;
  /** Whether it starts like the JSON of a known format, once that has been checked. */
  startsLikeFormat: boolean | undefined;
  /** The bytes that have been searched for the end of the first frame, and the remaining bytes. */
  #searchedChunks: Uint8Array[] = [];
  #newChunks: Uint8Array[] = [];
  #searchedLength = 0;
  #jsonFraming: JsonFraming | undefined;
  #firstFrame: FirstFrame | undefined;

  /** The framing, once `findFirstFrame` has been called. */
  get jsonKind(): "array" | "objects" | undefined {
    return this.#jsonFraming && (this.#jsonFraming.isArray ? "array" : "objects");
  }

  append(bytes: Uint8Array): void {
    // Copied, since a source may reuse its buffer.
    this.#newChunks.push(new Uint8Array(bytes));
    this.byteLength += bytes.length;
  }

  /** Returns the first bytes as text. */
  decodePrefix(): string {
    const [first] = this.#searchedChunks;
    const bytes = first?.length >= MAX_DETECTION_BYTES ? first : this.toBytes();
    return decodeUtf8(bytes.subarray(0, MAX_DETECTION_BYTES));
  }

  toBytes(): Uint8Array {
    if (this.#searchedChunks.length > 0) {
      return concatBytes([...this.#searchedChunks, ...this.#newChunks]);
    }
    this.#newChunks = [concatBytes(this.#newChunks)];
    return this.#newChunks[0];
  }

  /** Returns the first JSON frame, or undefined while it is incomplete. */
  findFirstFrame(isArray: boolean): FirstFrame | undefined {
    if (this.#firstFrame || this.#newChunks.length === 0) return this.#firstFrame;
    const framing = this.#jsonFraming ??= new JsonFraming(isArray);
    const bytes = concatBytes(this.#newChunks), end = framing.findFrameEnd(bytes, 0);
    this.#searchedLength += end < 0 ? bytes.length : end;
    checkFrameLength(this.#searchedLength);
    this.#searchedChunks.push(end < 0 ? bytes : bytes.subarray(0, end));
    this.#newChunks = end < 0 || end === bytes.length ? [] : [bytes.subarray(end)];
    if (end < 0) return undefined;
    const frameBytes = concatBytes(this.#searchedChunks);
    this.#searchedChunks = [frameBytes];
    return this.#firstFrame = { frame: framing.parseFrame(frameBytes), end: frameBytes.length };
  }

  /** Returns the first non-whitespace byte of the latest chunk after the first frame. */
  findByteAfterFrame(): number | undefined {
    return this.#newChunks.at(-1)?.find((byte) => byte > 32);
  }
}
