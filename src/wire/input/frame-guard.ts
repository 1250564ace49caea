import { type ChunkProcessor, MAX_BACKLOG } from "../../guard/chunk-processor.ts";
import { checkDepth, isObject } from "../../shared/json/values.ts";
import { concatBytes } from "../../shared/text/utf8.ts";
import { EventGuard } from "../events/event-guard.ts";
import { TemplateMatcher } from "../fast-path/template-matcher.ts";
import type { WireFormat } from "../format.ts";
import { createFrameRange, type FrameRange, FrameSink } from "../framing/frame-sink.ts";
import {
  checkFrameLength,
  createMalformedEventError,
  type Frame,
  type Framing,
  hasDuplicateKeys,
} from "../framing/framing.ts";
import type { WireSession } from "../options.ts";
import type { Protocols } from "../protocols.ts";
import type { FirstFrame } from "./payload-head.ts";

/** Splits bytes into frames, and guards the event in each frame. */
export class FrameGuard implements ChunkProcessor {
  readonly #framing: Framing;
  readonly #protocols: Protocols;
  readonly #sink: FrameSink;
  readonly #eventGuard: EventGuard<FrameRange>;
  readonly #templateMatcher: TemplateMatcher;
  #hasInputEnded = false;
  /** The chunks of an incomplete frame. */
  #partialChunks: Uint8Array[] = [];
  #partialLength = 0;

  constructor(
    session: WireSession,
    framing: Framing,
    protocols: Protocols,
    emit: (bytes: Uint8Array) => void,
  ) {
    this.#framing = framing;
    this.#protocols = protocols;
    this.#sink = new FrameSink(framing, emit);
    this.#eventGuard = new EventGuard(session, protocols, this.#sink);
    this.#templateMatcher = new TemplateMatcher(
      framing,
      this.#eventGuard,
    );
  }

  get isHalted(): boolean {
    return this.#eventGuard.isHalted;
  }

  get isFinished(): boolean {
    return (this.#hasInputEnded || this.isHalted) && this.#eventGuard.isDrained;
  }

  get isSaturated(): boolean {
    return this.#eventGuard.bufferedByteCount > 16 * MAX_BACKLOG &&
      this.#eventGuard.isAwaitingAsyncResult;
  }

  push(bytes: Uint8Array): void {
    try {
      this.#readFrames(bytes, 0);
    } finally {
      this.#sink.flush();
    }
  }

  /**
   * Like `push`, for the first `bytes` if their first frame is already parsed. With `bodyFormat`,
   * that frame is a complete response.
   */
  pushHead(bytes: Uint8Array, { frame, end }: FirstFrame, bodyFormat?: WireFormat): void {
    const source = createFrameRange(bytes, 0, end);
    try {
      if (bodyFormat) this.#eventGuard.expectBody(bodyFormat);
      this.#guardFrame(bytes.subarray(0, end), true, source, frame);
      this.#readFrames(bytes, end);
    } finally {
      this.#sink.flush();
    }
  }

  end(): void {
    try {
      if (this.#partialLength > 0) this.#guardFrame(concatBytes(this.#partialChunks), false);
      this.#eventGuard.end();
      this.#hasInputEnded = true;
    } finally {
      this.#sink.flush();
    }
  }

  poll(): void {
    this.#eventGuard.poll();
    this.#sink.flush();
  }

  dispose(): void {
    this.#eventGuard.dispose();
  }

  #readFrames(bytes: Uint8Array, offset: number): void {
    while (offset < bytes.length && !this.#eventGuard.isHalted) {
      offset = this.#readFrame(bytes, offset);
    }
  }

  /** Reads from offset `from`, and returns the offset of the next frame. */
  #readFrame(bytes: Uint8Array, from: number): number {
    const isAtFrameStart = this.#partialLength === 0;
    const matchedEnd = isAtFrameStart
      ? this.#templateMatcher.pushMatchingFrames(bytes, from)
      : from;
    if (matchedEnd > from) return matchedEnd;
    const end = this.#framing.findFrameEnd(bytes, from);
    const length = this.#partialLength + (end < 0 ? bytes.length : end) - from;
    checkFrameLength(length);
    if (end < 0) {
      // Copied, since a source may reuse its buffer.
      this.#partialChunks.push(new Uint8Array(bytes.subarray(from)));
      this.#partialLength = length;
      return bytes.length;
    }
    let frame = from === 0 && end === bytes.length ? bytes : bytes.subarray(from, end);
    if (!isAtFrameStart) {
      frame = concatBytes([...this.#partialChunks, frame]);
      this.#partialChunks = [];
      this.#partialLength = 0;
      const unmatchedBytes = frame.subarray(this.#templateMatcher.pushMatchingFrames(frame, 0));
      if (unmatchedBytes.length > 0) this.#guardFrame(unmatchedBytes, true);
    } else this.#guardFrame(frame, true, createFrameRange(bytes, from, end));
    return end;
  }

  #guardFrame(
    bytes: Uint8Array,
    isComplete: boolean,
    source: FrameRange = createFrameRange(bytes, 0, bytes.length),
    frame: Frame = this.#framing.parseFrame(bytes),
  ): void {
    const eventGuard = this.#eventGuard, byteLength = bytes.length;
    const isMetadataModified = frame.frameMetadata
      ? this.#guardMetadata(frame.frameMetadata, source)
      : false;
    if (!("value" in frame)) {
      if (frame.isDone) this.#templateMatcher.updateTemplate(bytes, undefined);
      const kind = frame.isDone
        ? "end"
        : byteLength > 2 && "frameMetadata" in frame
        ? "keep-alive"
        : "empty";
      return eventGuard.pushEmptyFrame(source, byteLength, kind, isMetadataModified);
    }
    const { value, json, name, wrapping } = frame;
    // Data that starts like an object is malformed, except in a stream of plain text.
    const isMalformed = !isObject(value) ||
      (wrapping === "text" && /^\s*\{/.test(`${value.data}`) &&
        (eventGuard.hasKnownFormat || (!isComplete && /^\s*\{\s*"/.test(`${value.data}`))));
    if (isMalformed) {
      if (!isComplete) throw eventGuard.createTruncationError();
      throw createMalformedEventError("its data is not a JSON object");
    }
    const metadata = { name, isModified: isMetadataModified, blocksReply: false };
    const keyCount = checkDepth(value);
    if (json && hasDuplicateKeys(json, keyCount)) {
      // Clients disagree about which value counts, so the shadowed one is scanned and then dropped.
      metadata.isModified = true;
      metadata.blocksReply = eventGuard.stringGuard.guardJson(json, "other")?.blocked ?? false;
    }
    const pattern = eventGuard.push(value, source, byteLength, metadata);
    // Any event other than a ping may close the template's buffer.
    if (!this.#protocols.conventions.isPing(value)) {
      this.#templateMatcher.updateTemplate(bytes, pattern);
    }
  }

  #guardMetadata(frameMetadata: string, source: FrameRange): boolean {
    const { stringGuard } = this.#eventGuard;
    const hasOnlyProtocolFields =
      /^(?:(?:event|id|retry): ?\S*\n?)+$/.test(frameMetadata.slice(0, 256)) &&
      frameMetadata.length <= 256;
    const guarded = hasOnlyProtocolFields
      ? stringGuard.guardProtocolValue(frameMetadata)
      : stringGuard.guardField("", "other", frameMetadata, "other");
    source.frameMetadata = guarded?.text;
    return guarded !== undefined;
  }
}
