import { WeirError } from "../../shared/errors.ts";
import type { JsonObject } from "../../shared/json/values.ts";
import { StandaloneStringGuard } from "../channels/standalone-string-guard.ts";
import { MAX_PARTS } from "../channels/text-part.ts";
import type { WireFormat } from "../format.ts";
import type { WireSession } from "../options.ts";
import { createUnknownFormatError, findEventFormat, type Protocols } from "../protocols.ts";
import { createBufferedEvent, type DeltaPattern } from "./buffered-event.ts";
import { EventFieldVisitor } from "./event-field-visitor.ts";
import { EventQueue } from "./event-queue.ts";
import type { EventSink } from "./event-sink.ts";
import { TextFieldRecorder } from "./text-field-recorder.ts";
import { ReplyState } from "./reply-state.ts";

/** What the framing knows about an event besides its value. */
export interface EventMetadata {
  name?: string;
  /** Whether the frame must be rewritten even if its value is unchanged. */
  isModified?: boolean;
  blocksReply?: boolean;
}

/** Guards the parsed events of one stream. `Source` is an event's original representation. */
export class EventGuard<Source> {
  readonly stringGuard: StandaloneStringGuard;
  /** Undefined until an event selects it. */
  format: WireFormat | undefined;
  readonly #session: WireSession;
  readonly #protocols: Protocols;
  readonly #queue: EventQueue<Source>;
  /** The reply of events that have no reply id. A block in it ends the stream. */
  #mainReply: ReplyState;
  readonly #repliesById = new Map<unknown, ReplyState>();
  /** The replies that are incomplete or have buffered events. */
  readonly #activeReplies = new Set<ReplyState>();
  #getReplyId: ((event: JsonObject) => unknown) | undefined;
  #isBody = false;
  #sequenceNumber = 0;

  constructor(session: WireSession, protocols: Protocols, sink: EventSink<Source>) {
    this.#session = session;
    this.#protocols = protocols;
    this.stringGuard = new StandaloneStringGuard(session, protocols.conventions.keys);
    this.#queue = new EventQueue(session, sink);
    this.#mainReply = this.#createReply();
  }

  /** Whether the stream is blocked, so that no more input is needed. */
  get isHalted(): boolean {
    return this.#mainReply.isHalted;
  }

  /** Whether every event, or the blocked ending, has been delivered. */
  get isDrained(): boolean {
    return this.#mainReply.isStopped ||
      (this.#queue.byteCount === 0 && !this.isHalted && !this.isAwaitingAsyncResult);
  }

  get isAwaitingAsyncResult(): boolean {
    return this.#activeReplies.values().some((reply) => reply.isAwaitingAsyncResult);
  }

  get bufferedByteCount(): number {
    return this.#queue.byteCount;
  }

  /** Whether a format other than the generic one is selected. */
  get hasKnownFormat(): boolean {
    return this.format !== undefined && this.format !== this.#protocols.genericFormat;
  }

  /** Makes the next event a complete, non-streamed response in `format`. */
  expectBody(format: WireFormat): void {
    this.format = format;
    this.#isBody = true;
  }

  /**
   * Guards the event `value`, which it may mutate and which must have passed `checkDepth`. Returns
   * a pattern if the event only appended text.
   */
  push(
    value: JsonObject,
    source: Source,
    byteLength: number,
    metadata: EventMetadata,
  ): DeltaPattern | undefined {
    if (!this.hasKnownFormat) this.#selectFormat(value);
    const replyId = this.format?.hasIndependentEvents ? value : this.#getReplyId?.(value);
    const reply = this.#resolveReply(replyId), { conventions, toolCalls } = reply;
    if (reply.isHalted) return undefined;
    const event = createBufferedEvent(reply, source, byteLength, ++this.#sequenceNumber);
    const recorder = new TextFieldRecorder(event, reply);
    const visitor = new EventFieldVisitor(recorder, this.#session, metadata.name ?? "");
    reply.recordEvent(event.value = value);
    if (conventions.isError(value)) visitor.error();
    else if (conventions.isKeepAlive(value)) visitor.keepAlive();
    reply.reader?.read(value, visitor);
    const hasText = recorder.deltas.length > 0;
    visitor.scanUnclaimedFields(value);
    event.isModified ||= metadata.isModified ?? false;
    event.blocksReply = (event.blocksReply || !!metadata.blocksReply) && !!reply.reader;

    const { endState } = visitor;
    if (endState || reply.isBody) reply.isComplete = true;
    else if (hasText) reply.isComplete = false;
    const hasEnded = reply.isBody || endState === "complete" || endState === "error";
    if (hasEnded) reply.closeAll(endState === "error");
    const pattern = endState ? undefined : recorder.createDeltaPattern();
    // An event with nothing but the arguments of a dropped call is dropped whole.
    if (pattern?.call) event.calls![0].remove = undefined;
    this.#queue.enqueue(event);
    reply.textParts.finishEvent();
    if (event.blocksReply) this.#haltReply(reply);
    this.#advance(reply);
    if (hasEnded) this.#retireReply(replyId, reply);
    return toolCalls.mayRenumber ? undefined : pattern;
  }

  /**
   * Enqueues an event that matches `pattern`. Its `text` has already been pushed to
   * `pattern.buffer`, and ends at offset `end`.
   */
  enqueueScannedDelta(
    pattern: DeltaPattern,
    text: string,
    end: number,
    source: Source,
    byteLength: number,
  ): void {
    this.#queue.enqueueUnparsed(pattern, text, end, source, byteLength, ++this.#sequenceNumber);
    if (pattern.call) pattern.call.lastSequenceNumber = this.#sequenceNumber;
  }

  /** Scans `text` and enqueues its event, which matches `pattern`. */
  pushMatchedDelta(pattern: DeltaPattern, text: string, source: Source, byteLength: number): void {
    pattern.reply.textParts.push(pattern.buffer, text);
    this.enqueueScannedDelta(pattern, text, pattern.buffer.input.length, source, byteLength);
    this.flushMatchedDeltas(pattern);
  }

  /** Delivers the events that are ready. Must be called after `enqueueScannedDelta`. */
  flushMatchedDeltas({ reply }: DeltaPattern): void {
    reply.textParts.finishEvent();
    if (reply.textParts.isBlocked || reply.toolCalls.hasPendingCalls) this.#advance(reply);
    else if (this.#queue.byteCount > 0) this.#queue.drain();
  }

  /** Enqueues a frame without an event. The `kind` "end" terminates the stream. */
  pushEmptyFrame(
    source: Source,
    byteLength: number,
    kind: "empty" | "keep-alive" | "end",
    isModified = false,
  ): void {
    const event = createBufferedEvent(this.#mainReply, source, byteLength, ++this.#sequenceNumber);
    event.isKeepAlive = kind === "keep-alive";
    event.isModified = isModified;
    this.#queue.enqueue(event);
    if (kind === "end") return this.end(true);
    this.#queue.drain();
  }

  /**
   * Ends the stream. Many servers and SDKs omit the end marker, so its absence is an error only if
   * text or a tool call is still buffered.
   */
  end(hasEndMarker?: boolean): void {
    for (const reply of this.#activeReplies) {
      const isEndMarkerMissing = reply.format?.marksEnd && !hasEndMarker && !reply.isComplete &&
        !reply.isHalted;
      if (
        isEndMarkerMissing &&
        (reply.textParts.hasPendingText || reply.toolCalls.isBufferingOpenCall)
      ) {
        throw this.createTruncationError();
      }
      reply.isComplete = true;
      reply.closeAll(false);
      this.#advance(reply);
    }
  }

  /** Creates the error for a source that ended before the protocol's end marker. */
  createTruncationError(): WeirError {
    const subject = this.format ? `The "${this.format.name}" stream` : "The stream";
    return new WeirError(
      "truncated-stream",
      `${subject} is truncated. Buffered text was discarded.`,
    );
  }

  /** Resumes after an async scanner, a tool call verdict or a timer. */
  poll(): void {
    for (const reply of this.#activeReplies) {
      reply.textParts.poll();
      reply.textParts.finishEvent();
      this.#advance(reply);
    }
  }

  dispose(): void {
    for (const reply of this.#activeReplies) reply.textParts.dispose();
    this.#queue.dispose();
  }

  /** A stream may start with events of the application's own, so a later event can still select. */
  #selectFormat(event: JsonObject): void {
    const protocols = this.#protocols, { conventions } = protocols;
    const format = findEventFormat(protocols, event);
    this.#getReplyId = format?.createRouter?.();
    if (format) this.format = format;
    else if (conventions.isError(event) || conventions.isKeepAlive(event)) return;
    else if (protocols.isFormatExplicit) throw createUnknownFormatError(protocols);
    else this.format = protocols.genericFormat;
  }

  #createReply(): ReplyState {
    const reply = new ReplyState(this.#session, this.#protocols, this.stringGuard);
    this.#activeReplies.add(reply);
    return reply;
  }

  #resolveReply(replyId: unknown): ReplyState {
    let reply = replyId === undefined ? this.#mainReply : this.#repliesById.get(replyId);
    if (!reply) {
      this.#repliesById.set(replyId, reply = this.#createReply());
      if (this.#repliesById.size > MAX_PARTS) {
        throw new RangeError(`Too many open replies: the limit is ${MAX_PARTS}.`);
      }
    }
    const { format } = this;
    if (reply.format !== format) {
      reply.format = format;
      reply.reader = format!.open();
      reply.isBody = this.#isBody || !!format!.hasIndependentEvents;
      reply.isGeneric = !this.hasKnownFormat;
    }
    return reply;
  }

  /** On a shared connection, the next event with the same id starts a new reply. */
  #retireReply(replyId: unknown, reply: ReplyState): void {
    if (replyId !== undefined) this.#repliesById.delete(replyId);
    else if (this.#getReplyId && !reply.isHalted) this.#mainReply = this.#createReply();
    else return;
    for (const reply of this.#activeReplies) {
      const isFinished = reply.isComplete && reply.bufferedEventCount === 0;
      if (isFinished && reply !== this.#mainReply) this.#activeReplies.delete(reply);
    }
  }

  #haltReply(reply: ReplyState): void {
    this.#session.isBlocked = true;
    reply.halt();
    if (reply !== this.#mainReply) return;
    // No more input is read, so the other replies must release the events before the ending.
    for (const other of this.#activeReplies) if (!other.isHalted) other.halt();
  }

  #advance(reply: ReplyState): void {
    if (!reply.isHalted && reply.textParts.isBlocked) this.#haltReply(reply);
    if (!reply.isHalted) reply.toolCalls.requestVerdicts();
    this.#queue.drain();
  }
}
