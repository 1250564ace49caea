import { BLOCKED_MARKER } from "../../guard/scan-stage.ts";
import type { GuardSession } from "../../guard/session.ts";
import { visitStrings } from "../../shared/json/values.ts";
import type { TrackedToolCall } from "../channels/tool-call.ts";
import type { Outcome } from "../format.ts";
import {
  type BufferedEvent,
  createBufferedEvent,
  type DeltaPattern,
  type PendingFieldEdit,
} from "./buffered-event.ts";
import { dropTokenIds } from "./duplicate-text-fields.ts";
import type { EventSink } from "./event-sink.ts";

const MAX_BUFFERED_BYTES = 67_108_864;
/** How long events are buffered before keep-alives are delivered ahead of them. */
const KEEP_ALIVE_DELAY_MS = 1000;

/** Buffers events in order, and delivers each one when all of its text is committed. */
export class EventQueue<Source> {
  byteCount = 0;
  readonly #session: GuardSession;
  readonly #sink: EventSink<Source>;
  #events: BufferedEvent<Source>[] = [];
  #headIndex = 0;
  #currentEvent: BufferedEvent<Source> | undefined;
  #bufferedSinceMs = 0;
  #keepAliveTimer: ReturnType<typeof setTimeout> | undefined;
  readonly #outcome: Outcome;

  constructor(session: GuardSession, sink: EventSink<Source>) {
    this.#session = session;
    this.#sink = sink;
    this.#outcome = {
      blocked: false,
      followsEdit: false,
      edited: (part) =>
        part === undefined
          ? session.isEdited
          : this.#currentEvent!.reply.textParts.getPart(part)?.buffer.isEdited ?? false,
      lostAllCalls: (scope = "") => this.#currentEvent!.reply.toolCalls.areAllDropped(scope),
      set: (parent, key, value) => {
        if (parent[key] === value) return;
        if (value === undefined) delete parent[key];
        else parent[key] = value;
        this.#currentEvent!.isModified = true;
      },
    };
  }

  enqueue(event: BufferedEvent<Source>): void {
    if (this.byteCount === 0) this.#bufferedSinceMs = Date.now();
    this.#events.push(event);
    this.#sink.retain?.(event.source);
    event.reply.bufferedEventCount++;
    if (this.byteCount > MAX_BUFFERED_BYTES) {
      throw new RangeError(
        `Buffered events exceed the limit of ${MAX_BUFFERED_BYTES >> 20} MiB.`,
      );
    }
    this.byteCount += event.byteLength;
    if (event.isKeepAlive && this.byteCount > event.byteLength) this.#scheduleKeepAlives();
  }

  /** Enqueues an event that matches `pattern`. It is parsed only if `text` must be edited. */
  enqueueUnparsed(
    pattern: DeltaPattern,
    text: string,
    end: number,
    source: Source,
    byteLength: number,
    sequenceNumber: number,
  ): void {
    const { reply, buffer, call, textKeys } = pattern;
    let guardedText: string | undefined;
    if (
      this.byteCount === 0 && !call && buffer.blockedOffset === Infinity &&
      buffer.toOutputOffset(end) >= 0
    ) {
      guardedText = buffer.consumeOutput(end);
      if (guardedText === text) return this.#sink.writeOriginal(source);
    }
    const event = createBufferedEvent(reply, source, byteLength, sequenceNumber);
    const apply: PendingFieldEdit["apply"] = ({ set }) => {
      guardedText ??= buffer.consumeOutput(end);
      if (guardedText === text) return;
      const root = { value: event.value = this.#sink.parseEvent(source) };
      visitStrings(root, "value", (parent, key, fieldText) => {
        if (fieldText === text && textKeys.includes(key)) set(parent, key, guardedText);
      });
    };
    event.edits.push({ buffer, end, kind: "delta", apply });
    if (call) event.calls = [{ call, remove: undefined }];
    this.enqueue(event);
  }

  drain(): void {
    const events = this.#events;
    const initialHeadIndex = this.#headIndex;
    while (this.#headIndex < events.length) {
      const event = events[this.#headIndex], { reply } = event;
      if (!reply.isStopped && !this.#isReady(event)) break;
      this.#headIndex++;
      this.byteCount -= event.byteLength;
      reply.bufferedEventCount--;
      if (!reply.isStopped) this.#deliver(event);
    }
    if (this.#headIndex === initialHeadIndex) return;
    if (this.#headIndex === events.length) {
      this.#events = [];
      this.#headIndex = 0;
      if (this.#keepAliveTimer !== undefined) this.dispose();
      return;
    }
    this.#bufferedSinceMs = Date.now();
    if (this.#headIndex > 64 && this.#headIndex * 2 > events.length) {
      this.#events = events.slice(this.#headIndex);
      this.#headIndex = 0;
    }
  }

  dispose(): void {
    clearTimeout(this.#keepAliveTimer);
    this.#keepAliveTimer = undefined;
  }

  #isReady(event: BufferedEvent<Source>): boolean {
    if (event.calls && event.reply.toolCalls.buffersWholeCalls) {
      for (const { call } of event.calls) if (!this.#canResolveCall(call)) return false;
    }
    return areEditsCommitted(event);
  }

  /**
   * The first event of a call is delivered only when no event up to its last one can block, since a
   * block would leave a partial call.
   */
  #canResolveCall(call: TrackedToolCall): boolean {
    if (call.verdict !== "allowed" || call.hasDeliveredEvents) {
      return call.verdict === "allowed" || call.verdict === "dropped";
    }
    for (
      let index = this.#headIndex;
      this.#events[index]?.sequenceNumber <= call.lastSequenceNumber;
      index++
    ) {
      if (!areEditsCommitted(this.#events[index])) return false;
    }
    return true;
  }

  #deliver(event: BufferedEvent<Source>): void {
    const outcome = this.#outcome;
    if (event.reply !== this.#currentEvent?.reply) {
      if (this.#currentEvent) this.#currentEvent.reply.followsEdit = outcome.followsEdit;
      outcome.followsEdit = event.reply.followsEdit;
    }
    this.#currentEvent = event;
    const { isEdited, isIrreversible } = this.#session;
    outcome.followsEdit ||= isIrreversible || (isEdited && !!event.hasChangedField);
    let blockedEdit: PendingFieldEdit | undefined;
    for (const edit of event.edits) {
      edit.apply(outcome, blockedEdit !== undefined);
      if (edit.kind !== "reference" && edit.buffer.blockedOffset < edit.end) blockedEdit ??= edit;
    }
    let shouldDeliver = true;
    for (const { call, remove } of event.calls ?? []) {
      if (call.verdict !== "dropped") call.hasDeliveredEvents = true;
      else if (!remove) shouldDeliver = false;
      else {
        remove();
        event.isModified = true;
      }
    }
    const blocked = outcome.blocked = event.blocksReply || blockedEdit !== undefined;
    if (
      event.amendments &&
      (event.isModified || isEdited || isIrreversible || event.reply.toolCalls.hasDroppedCalls)
    ) {
      for (const amend of event.amendments) amend(outcome);
    }
    outcome.followsEdit ||= !shouldDeliver || (event.isModified && isEdited);
    if (event.isModified && event.edits.length > 0) {
      dropTokenIds(event.value, event.reply.conventions.keys);
    }
    if (blocked) {
      return this.#deliverBlockedEnding(event, shouldDeliver && blockedEdit?.kind === "delta");
    }
    if (shouldDeliver) this.#writeEvent(event);
  }

  #writeEvent({ reply, source, value, isModified }: BufferedEvent<Source>): void {
    if (value) reply.reader?.delivered?.(value);
    if (isModified) this.#sink.writeModified(source, value);
    else this.#sink.writeOriginal(source);
  }

  #deliverBlockedEnding(event: BufferedEvent<Source>, deliversCleanPrefix: boolean): void {
    const { reply } = event, { format, reader, isBody } = reply;
    reply.isStopped = true;
    const value = event.value ??= this.#sink.parseEvent(event.source);
    event.isModified = true;
    if (isBody) reader!.blockedBody?.(value, BLOCKED_MARKER);
    if (isBody || deliversCleanPrefix) this.#writeEvent(event);
    if (isBody) return;
    const sent = (name: string) => reply.textParts.getDeliveredText(name);
    const ending = reader!.blocked({ marker: BLOCKED_MARKER, cause: value, sent });
    this.#sink.writeEnding(ending, format!, event.source);
  }

  #scheduleKeepAlives(): void {
    const delayMs = Math.max(0, this.#bufferedSinceMs + KEEP_ALIVE_DELAY_MS - Date.now());
    this.#keepAliveTimer ??= setTimeout(
      () => this.#session.resume(() => this.#sendKeepAlives()),
      delayMs,
    );
  }

  #sendKeepAlives(): void {
    this.#keepAliveTimer = undefined;
    if (Date.now() < this.#bufferedSinceMs + KEEP_ALIVE_DELAY_MS) return this.#scheduleKeepAlives();
    this.#events = this.#events.slice(this.#headIndex).filter((event) => {
      if (!event.isKeepAlive || event.blocksReply || event.edits.length > 0) return true;
      this.byteCount -= event.byteLength;
      event.reply.bufferedEventCount--;
      this.#writeEvent(event);
    });
    this.#headIndex = 0;
  }
}

function areEditsCommitted({ edits }: BufferedEvent<unknown>): boolean {
  for (const { buffer, end } of edits) if (buffer.toOutputOffset(end) < 0) return false;
  return true;
}
