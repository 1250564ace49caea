import type { GuardSession } from "../../guard/session.ts";
import { BLOCKED_MARKER } from "../../guard/scan-stage.ts";
import { type ScanConfig, TextGuard } from "../../guard/text-guard.ts";
import { BoundedTextBuffer } from "./bounded-text-buffer.ts";

/** The length of text retained for copies, in formats that repeat text and in the others. */
export const MAX_RETAINED_LENGTH = 16_777_216;
const DEFAULT_RETAINED_LENGTH = 16_384;
const MAX_SEGMENTS = 4096;

/** How to scan a streamed text. */
export interface ChannelConfig extends ScanConfig {
  /** No format says when the text ends, so it is closed after a timeout. */
  closesWhenIdle?: boolean;
  /** A delta of at least this length may be a complete value, so it is also scanned on its own. */
  minStandaloneLength?: number;
  /** No format can show the marker of a block, so it is appended to the text. */
  showsBlockMarker?: boolean;
}

/** The text between two calls of `close`, scanned by its own guard. */
interface GuardedSegment {
  guard: TextGuard;
  inputStart: number;
  outputStart: number;
}

/**
 * Buffers one streamed text of a reply. Events push deltas and consume the guarded output in the
 * same order. Text pushed after `close` is scanned with the preceding output as context, so the
 * remainder of a value split at that boundary is still detected.
 */
export class ChannelBuffer {
  readonly scanConfig: ChannelConfig;
  readonly input: BoundedTextBuffer;
  readonly output: BoundedTextBuffer;
  /** The input before this offset has been consumed. */
  consumedOffset = 0;
  /** Whether a finding has changed the text. */
  isEdited = false;
  /** The input offset at which the text is blocked. */
  blockedOffset: number = Infinity;
  /** Whether the buffer has ever been marked idle. */
  hasBeenIdle = false;
  /** The value of `pendingLength` when the buffer was last closed. */
  pendingLengthAtClose = 0;
  /** Whether the last segment ended inside a likely secret, which the output therefore lacks. */
  #hasWithheldSecret = false;
  #wasLastDeltaStandalone = false;
  readonly #session: GuardSession;
  readonly #onBlock: () => void;
  /** The edited segments and the last one. Between them, the output equals the input. */
  readonly #segments: GuardedSegment[] = [];
  #guard: TextGuard | undefined;
  #isOpen = false;
  #wasClosedInCode = false;
  /** Operations for the next segment, deferred while an async scanner processes the current one. */
  #deferredOperations: (() => void)[] = [];
  #unconsumedOutput = "";

  constructor(
    session: GuardSession,
    scanConfig: ChannelConfig,
    retainsFullText: boolean,
    onBlock: () => void,
  ) {
    this.#session = session;
    this.#onBlock = onBlock;
    this.scanConfig = scanConfig;
    const limit = retainsFullText ? MAX_RETAINED_LENGTH : DEFAULT_RETAINED_LENGTH;
    this.input = new BoundedTextBuffer(limit);
    this.output = new BoundedTextBuffer(limit);
  }

  /** The number of code units that cannot be committed until more text arrives. */
  get pendingLength(): number {
    return this.#isOpen ? this.#guard!.heldLength : 0;
  }

  get holdsLikelySecret(): boolean {
    return this.#isOpen && this.#guard!.holdsLikelySecret;
  }

  /** Whether the buffer is closed and all of its output is available. */
  get isFinished(): boolean {
    return !this.#guard ||
      (!this.#isOpen && this.#guard.isFinished && this.#deferredOperations.length === 0);
  }

  /** Increases whenever the output diverges from the input. */
  get editCount(): number {
    return this.#guard?.editCount ?? Number(this.isEdited);
  }

  get isAwaitingScanner(): boolean {
    return this.#guard?.isBusy ?? false;
  }

  retainFullText(): void {
    this.input.maxLength = this.output.maxLength = MAX_RETAINED_LENGTH;
  }

  /** Releases the text and the guards, if all output has been consumed. */
  releaseText(): void {
    if (!this.isFinished || this.consumedOffset < this.input.length) return;
    this.input.discardAllButTail();
    this.output.discardAllButTail();
    this.#segments.length = 0;
    this.#guard = undefined;
  }

  push(text: string): void {
    const start = this.input.length;
    this.input.append(text);
    if (this.#isOpen) this.#appendOutput(this.#guard!.push(text));
    else this.#runOrDefer(() => this.#pushToSegment(text, start));
  }

  /** Marks a boundary before and after each delta that may be a complete value. */
  markDeltaBoundary(deltaLength: number): void {
    const isStandalone = deltaLength >= this.scanConfig.minStandaloneLength!;
    if (isStandalone || this.#wasLastDeltaStandalone) this.markBlockBoundary();
    this.#wasLastDeltaStandalone = isStandalone;
  }

  markBlockBoundary(): void {
    if (this.#isOpen) this.#guard!.markBlockBoundary();
  }

  /** With `isCutOff`, a likely secret at the end of the text is redacted. */
  close(isCutOff = false): void {
    this.#finishSegment(isCutOff ? "endTruncated" : "end");
  }

  /** Closes the buffer, and discards pending text that could have become a match. */
  truncate(): void {
    this.#finishSegment("truncate");
  }

  /** Collects the output that async scanners have committed since the last call. */
  poll(): void {
    if (this.#guard && !this.#guard.isFinished) this.#appendOutput(this.#guard.push(""));
    while (this.#deferredOperations.length > 0 && (this.#isOpen || this.#guard!.isFinished)) {
      this.#deferredOperations.shift()!();
    }
  }

  /** Returns the output for a committed input range, or "" if it is no longer retained. */
  sliceOutput(from: number, to: number): string {
    return this.output.slice(this.toOutputOffset(from), this.toOutputOffset(to)) ?? "";
  }

  /** Maps the input `offset` to an output offset. Returns -1 if it is not committed. */
  toOutputOffset(offset: number): number {
    const segments = this.#segments;
    let index = segments.length - 1;
    for (; index > 0; index--) {
      const { inputStart, guard } = segments[index - 1];
      if (inputStart + guard.length < offset) break;
    }
    const segment = segments[index];
    if (!segment) return Math.max(0, this.output.length - this.input.length + offset);
    const segmentOffset = offset - segment.inputStart;
    if (segmentOffset <= 0) return Math.max(0, segment.outputStart + segmentOffset);
    if (segmentOffset > segment.guard.length) return -1;
    const mappedOffset = segment.guard.toOutputOffset(segmentOffset);
    return mappedOffset < 0 ? -1 : segment.outputStart + mappedOffset;
  }

  /** Returns the output from `consumedOffset` up to the committed input offset `end`. */
  consumeOutput(end: number): string {
    if (end <= this.consumedOffset) return "";
    const unconsumedOutput = this.#unconsumedOutput;
    const consumedLength = this.toOutputOffset(end) -
      (this.output.length - unconsumedOutput.length);
    this.#guard!.discardBefore(
      this.consumedOffset - this.#segments[this.#segments.length - 1].inputStart,
    );
    this.consumedOffset = end;
    this.#unconsumedOutput = consumedLength < unconsumedOutput.length
      ? unconsumedOutput.slice(consumedLength)
      : "";
    const text = unconsumedOutput.slice(0, consumedLength);
    return this.blockedOffset < end && this.scanConfig.showsBlockMarker
      ? text + BLOCKED_MARKER
      : text;
  }

  #finishSegment(method: "end" | "endTruncated" | "truncate"): void {
    const finishSegment = () => {
      if (!this.#isOpen) return;
      this.pendingLengthAtClose = this.pendingLength;
      this.#hasWithheldSecret = method === "endTruncated";
      this.#isOpen = false;
      this.#wasClosedInCode ||= this.#guard!.isInCode;
      this.#appendOutput(this.#guard![method]());
    };
    if (this.#deferredOperations.length > 0) this.#deferredOperations.push(finishSegment);
    else finishSegment();
  }

  #runOrDefer(operation: () => void): void {
    if (this.isFinished) operation();
    else this.#deferredOperations.push(operation);
  }

  #pushToSegment(text: string, inputStart: number): void {
    if (!this.#isOpen) {
      const precedingTail = this.#hasWithheldSecret
        ? this.input.slice(inputStart - this.pendingLengthAtClose, inputStart) ?? ""
        : this.output.tail;
      // A code fence in the context could be parsed as opening a block that it actually closes.
      const precedingText = inputStart > 0
        ? precedingTail.replace(/[`~]/g, "'").trimStart()
        : this.scanConfig.precedingText;
      const scanConfig: ScanConfig = {
        ...this.scanConfig,
        precedingText,
        offset: inputStart,
        isFragment: this.#wasClosedInCode,
      };
      if (this.#guard?.editCount === 0) this.#segments.pop();
      const guard = this.#guard = new TextGuard(this.#session, scanConfig);
      this.#segments.push({ guard, inputStart, outputStart: this.output.length });
      if (
        this.#segments.length > MAX_SEGMENTS && this.#segments[1].inputStart < this.consumedOffset
      ) {
        this.#segments.shift();
      }
      this.#isOpen = true;
    }
    this.#appendOutput(this.#guard!.push(text));
  }

  #appendOutput(text: string): void {
    const guard = this.#guard!;
    if (text) {
      this.#unconsumedOutput += text;
      this.output.append(text);
    }
    if (!guard.edited) return;
    this.isEdited = true;
    if (!guard.blocked) return;
    const { inputStart } = this.#segments[this.#segments.length - 1];
    this.blockedOffset = Math.min(this.blockedOffset, inputStart + guard.blockedOffset);
    this.#onBlock();
  }
}
