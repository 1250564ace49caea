import type { JsonObject } from "../../shared/json/values.ts";
import type { StandaloneStringGuard } from "../channels/standalone-string-guard.ts";
import { StreamIdTracker } from "../channels/stream-id-tracker.ts";
import { type ReplyStatus, TextPartRegistry } from "../channels/text-part-registry.ts";
import { ToolCallTracker } from "../channels/tool-call-tracker.ts";
import type { Conventions } from "../conventions.ts";
import type { FormatReader, WireFormat } from "../format.ts";
import type { WireSession } from "../options.ts";
import type { Protocols } from "../protocols.ts";

/** A stop reason may be followed by events that only report usage. */
const RECENT_EVENT_COUNT = 3;

/** The state that all events of one reply share. */
export class ReplyState implements ReplyStatus {
  readonly textParts: TextPartRegistry;
  readonly toolCalls: ToolCallTracker;
  readonly streamIds: StreamIdTracker;
  readonly stringGuard: StandaloneStringGuard;
  readonly conventions: Conventions;
  /** Undefined until an event selects them. */
  format: WireFormat | undefined;
  reader: FormatReader | undefined;
  /** Whether the only event is a complete, non-streamed response. */
  isBody = false;
  /** Whether no format recognises its events. */
  isGeneric = false;
  /** Whether the protocol has signalled the end of the reply. */
  isComplete = false;
  /** Whether the reply is blocked, so that no more of its events are read. */
  isHalted = false;
  /** Whether the blocked ending has been delivered. */
  isStopped = false;
  /** The value of `Outcome.followsEdit` while events of another reply are delivered. */
  followsEdit = false;
  /** The number of its events in the queue. */
  bufferedEventCount = 0;
  readonly #recentEvents: JsonObject[] = [];

  constructor(session: WireSession, protocols: Protocols, stringGuard: StandaloneStringGuard) {
    this.conventions = protocols.conventions;
    this.stringGuard = stringGuard;
    this.textParts = new TextPartRegistry(session, protocols, this);
    this.toolCalls = new ToolCallTracker(session);
    this.streamIds = new StreamIdTracker(this.conventions.keys.streamId);
  }

  get repeatsText(): boolean {
    return this.format?.repeats ?? false;
  }

  get isCutOff(): boolean {
    return this.#recentEvents.some(this.conventions.isCutOff);
  }

  get isAwaitingAsyncResult(): boolean {
    return this.textParts.isAwaitingScanner || this.toolCalls.isAwaitingVerdict;
  }

  recordEvent(event: JsonObject): void {
    if (this.#recentEvents.push(event) > RECENT_EVENT_COUNT) this.#recentEvents.shift();
  }

  closeAll(isAfterError: boolean): void {
    this.textParts.closeAll(isAfterError);
    this.toolCalls.closeAll();
  }

  halt(): void {
    this.isHalted = true;
    this.textParts.truncateAll();
    this.toolCalls.dropUndeliveredCalls();
  }
}
