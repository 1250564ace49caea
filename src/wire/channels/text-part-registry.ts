import type { GuardSession } from "../../guard/session.ts";
import type { Protocols } from "../protocols.ts";
import { ChannelBuffer, type ChannelConfig } from "./channel-buffer.ts";
import { IdleTimeouts, LONG_TIMEOUT, SHORT_TIMEOUT } from "./idle-timeouts.ts";
import { blockOnEdit, DUPLICATE_TEXT_CONFIG } from "./scan-configs.ts";
import { MAX_PARTS, type TextPart } from "./text-part.ts";
import { TextRetention } from "./text-retention.ts";

/** Pending text up to this length reveals no value, so an idle channel commits it immediately. */
const MAX_PENDING_LENGTH_ON_IDLE = 4;
/** After a provider error, longer pending text is discarded, since it may be most of a secret. */
const MAX_PENDING_LENGTH_ON_ERROR = 7;

/** The facts about a reply that are not known when its registry is created. */
export interface ReplyStatus {
  /** Whether later events repeat earlier text. */
  readonly repeatsText: boolean;
  /** Whether the model was stopped before it had finished. */
  readonly isCutOff: boolean;
}

/** Opens and closes the named text parts of one reply. */
export class TextPartRegistry {
  /** Whether any buffer is blocked. */
  isBlocked = false;
  readonly #session: GuardSession;
  readonly #protocols: Protocols;
  readonly #status: ReplyStatus;
  readonly #partsByName = new Map<string, TextPart>();
  /** The buffers that have received text since they last finished. */
  readonly #activeBuffers = new Set<ChannelBuffer>();
  readonly #idleTimeouts: IdleTimeouts;
  readonly #retention = new TextRetention();
  /** The last closed text block, which the next text block continues. */
  #joinablePart: TextPart | undefined;
  /** The last buffer of reasoning, whose pending text the answer may continue. */
  #reasoningBuffer: ChannelBuffer | undefined;
  #lastPushedBuffer: ChannelBuffer | undefined;
  /** The open buffers of duplicate text, which are closed after an event that closes any part. */
  readonly #duplicateBuffers = new Set<ChannelBuffer>();
  #mustCloseDuplicates = false;

  constructor(session: GuardSession, protocols: Protocols, status: ReplyStatus) {
    this.#session = session;
    this.#protocols = protocols;
    this.#status = status;
    this.#idleTimeouts = new IdleTimeouts(session, (buffer) => this.#closeIdleChannel(buffer));
  }

  get isAwaitingScanner(): boolean {
    return this.#someActiveBuffer((buffer) => buffer.isAwaitingScanner);
  }

  /** Whether text that a format has declared is still pending. */
  get hasPendingText(): boolean {
    return this.#someActiveBuffer((buffer) =>
      buffer.pendingLength > 0 && !buffer.scanConfig.closesWhenIdle
    );
  }

  /** Whether a timeout of any buffer other than `buffer` is counting events. */
  hasOtherIdleChannels(buffer: ChannelBuffer): boolean {
    return this.#idleTimeouts.size > Number(this.#idleTimeouts.has(buffer));
  }

  /** Stores the end of the latest text for the request that continues it with `token`. */
  saveCheckpoint(token: string): void {
    const tail = this.#lastPushedBuffer?.input.tail ?? this.#protocols.precedingText;
    if (tail) this.#protocols.saveCheckpoint?.(token, tail);
  }

  getPart(name: string): TextPart | undefined {
    return this.#partsByName.get(name);
  }

  getDeliveredText(name: string): string {
    const part = this.#partsByName.get(name);
    if (!part) return "";
    const { buffer, start, end = Infinity } = part, { consumedOffset } = buffer;
    return buffer.sliceOutput(Math.min(start, consumedOffset), Math.min(end, consumedOffset));
  }

  /** Returns the part `name`, which is created with `scanConfig` if it does not exist. */
  openPart(name: string, scanConfig: ChannelConfig): TextPart {
    let part = this.#partsByName.get(name);
    if (part) return part;
    const previous = this.#joinablePart;
    if (previous && scanConfig.channel === "text") {
      previous.buffer.markBlockBoundary();
      part = { buffer: previous.buffer, start: previous.end = previous.buffer.input.length };
      this.#joinablePart = undefined;
    } else {
      if (!scanConfig.skipsScanners) this.closeJoinablePart();
      const retainsFullText = scanConfig.channel === "tool-call" ||
        (this.#status.repeatsText && !scanConfig.skipsScanners);
      const onBlock = () => this.isBlocked = true;
      const config = this.#addReplyContext(scanConfig);
      const buffer = new ChannelBuffer(this.#session, config, retainsFullText, onBlock);
      if (config.channel === "reasoning") this.#reasoningBuffer = buffer;
      part = { buffer, start: 0 };
    }
    this.#partsByName.set(name, part);
    if (this.#partsByName.size > MAX_PARTS) this.#evictOldestPart();
    this.#retention.addPart(part);
    return part;
  }

  /** Pushes `text` to `buffer`. With `isBatch`, it consists of several short deltas. */
  push(buffer: ChannelBuffer, text: string, isBatch = false): void {
    const { scanConfig } = buffer;
    this.#activeBuffers.add(this.#lastPushedBuffer = buffer);
    if (scanConfig === DUPLICATE_TEXT_CONFIG) this.#duplicateBuffers.add(buffer);
    if (scanConfig.closesWhenIdle) buffer.markDeltaBoundary(isBatch ? 0 : text.length);
    if (this.#idleTimeouts.size > 0) this.#idleTimeouts.cancel(buffer);
    buffer.push(text);
    if (scanConfig.closesWhenIdle && buffer.toOutputOffset(buffer.input.length) < 0) {
      // A short tail of a single delta is usually the end of a complete value.
      const hasEnded = text.length === buffer.input.length && /[^\d_-]{4}$/.test(text) &&
        buffer.pendingLength <= MAX_PENDING_LENGTH_ON_IDLE;
      this.#idleTimeouts.start(buffer, hasEnded ? SHORT_TIMEOUT : LONG_TIMEOUT);
    }
  }

  /** Closes and forgets the part `name`, whose text another part also contains. */
  discardPart(name: string): void {
    this.#partsByName.get(name)?.buffer.close();
    this.#partsByName.delete(name);
  }

  /** Closes the last text block. Called when other content starts, so no text can be joined to it. */
  closeJoinablePart(): void {
    if (this.#joinablePart) this.#closeBuffer(this.#joinablePart.buffer);
  }

  close(part: TextPart | undefined, isJoinable: boolean): void {
    this.#mustCloseDuplicates = true;
    if (!part || part.end !== undefined || part === this.#joinablePart) return;
    if (!isJoinable || part.buffer.scanConfig.channel !== "text") {
      return this.#closeBuffer(part.buffer);
    }
    this.closeJoinablePart();
    this.#joinablePart = part;
  }

  /**
   * Closes `part` after an idle timeout, or immediately if little text is pending. A part that was
   * idle before is treated as interleaved.
   */
  markIdle(part: TextPart | undefined): void {
    if (!part || part.buffer.isFinished || this.#idleTimeouts.has(part.buffer)) return;
    const { buffer } = part, isInterleaved = buffer.hasBeenIdle;
    buffer.hasBeenIdle = true;
    const maxPendingLength = isInterleaved ? 0 : MAX_PENDING_LENGTH_ON_IDLE;
    if (buffer.pendingLength <= maxPendingLength) this.close(part, false);
    else this.#idleTimeouts.start(buffer, isInterleaved ? LONG_TIMEOUT : SHORT_TIMEOUT);
  }

  /** Must be called after each event. */
  finishEvent(): void {
    if (this.#idleTimeouts.size > 0) this.#idleTimeouts.countEvent();
    if (!this.#mustCloseDuplicates) return;
    this.#mustCloseDuplicates = false;
    for (const buffer of this.#duplicateBuffers) this.#closeBuffer(buffer);
    this.#duplicateBuffers.clear();
  }

  closeAll(isAfterError: boolean): void {
    this.dispose();
    for (const buffer of this.#activeBuffers) {
      if (isAfterError && buffer.pendingLength > MAX_PENDING_LENGTH_ON_ERROR) buffer.truncate();
      else this.#closeBuffer(buffer);
    }
  }

  /** Closes the idle and joinable parts, and discards the pending text of all others. */
  truncateAll(): void {
    this.#idleTimeouts.expireAll();
    this.closeJoinablePart();
    for (const buffer of this.#activeBuffers) buffer.truncate();
  }

  poll(): void {
    for (const buffer of this.#activeBuffers) {
      buffer.poll();
      if (buffer.isFinished) this.#activeBuffers.delete(buffer);
    }
  }

  dispose(): void {
    this.#idleTimeouts.cancelAll();
  }

  #closeIdleChannel(buffer: ChannelBuffer): void {
    this.#mustCloseDuplicates = true;
    this.#closeBuffer(buffer, true);
  }

  /** Only an answer that the model has finished may end inside a likely secret. */
  #closeBuffer(buffer: ChannelBuffer, isTimedOut = false): void {
    const { channel, closesWhenIdle } = buffer.scanConfig;
    // In a stream of unknown shape, a later text may be the continuation of this one.
    const mayContinue = closesWhenIdle && channel === "text" && buffer !== this.#lastPushedBuffer;
    const isCutOff = buffer.holdsLikelySecret &&
      (isTimedOut || mayContinue || channel === "reasoning" || this.#status.isCutOff);
    this.#idleTimeouts.cancel(buffer);
    buffer.close(isCutOff);
    if (buffer.isFinished) this.#activeBuffers.delete(buffer);
  }

  /** Adds what the request and the earlier parts imply for a new answer or reasoning. */
  #addReplyContext(config: ChannelConfig): ChannelConfig {
    if (config.channel !== "text" && config.channel !== "reasoning") return config;
    const { isStructuredOutput, precedingText } = this.#protocols;
    // A code fence in the context could be parsed as opening a block that it actually closes.
    config = {
      ...config,
      precedingText: this.#lastPushedBuffer ? undefined : precedingText?.replace(/[`~]/g, "'"),
    };
    if (config.channel === "reasoning") return config;
    if (isStructuredOutput) config.adjustAction = blockOnEdit;
    const reasoning = this.#reasoningBuffer;
    const pendingLength = reasoning && (reasoning.pendingLength || reasoning.pendingLengthAtClose);
    if (pendingLength) config.precedingText = reasoning.input.tail.slice(-pendingLength);
    this.#reasoningBuffer = undefined;
    return config;
  }

  #evictOldestPart(): void {
    const [[name, part]] = this.#partsByName;
    this.#partsByName.delete(name);
    this.close(part, false);
  }

  #someActiveBuffer(predicate: (buffer: ChannelBuffer) => boolean): boolean {
    for (const buffer of this.#activeBuffers) if (predicate(buffer)) return true;
    return false;
  }
}
