import { isObject } from "../../shared/json/values.ts";
import type { WireOptions, WireSession } from "../options.ts";
import { MAX_PARTS } from "./text-part.ts";
import { TrackedToolCall } from "./tool-call.ts";

/** Whether `verdict`, a result of `onToolCall`, allows the call. */
export function allowsToolCall(verdict: unknown): boolean {
  return verdict === true || verdict === "allow" || (isObject(verdict) && verdict.allowed === true);
}

/** Tracks the tool calls of one reply and their `onToolCall` verdicts. */
export class ToolCallTracker {
  /** Whether any call has been removed from the reply. */
  hasDroppedCalls = false;
  /** Whether the events of a call are buffered until the call is complete. */
  readonly buffersWholeCalls: boolean;
  readonly #session: WireSession;
  readonly #callsByName = new Map<string, TrackedToolCall>();
  readonly #pendingCalls = new Set<TrackedToolCall>();
  /** Complete calls for which no verdict has been requested. */
  readonly #callsAwaitingReview = new Set<TrackedToolCall>();
  /** The sorted indexes of dropped calls, by scope. */
  readonly #droppedIndexesByScope = new Map<string, number[]>();

  constructor(session: WireSession) {
    const { onToolCall, streamToolCalls } = session.options;
    this.#session = session;
    this.buffersWholeCalls = !session.policy.isObserveMode &&
      (!streamToolCalls || onToolCall !== undefined);
  }

  get hasPendingCalls(): boolean {
    return this.#pendingCalls.size > 0;
  }

  /** Whether an incomplete call is buffered. */
  get isBufferingOpenCall(): boolean {
    return this.buffersWholeCalls && this.#pendingCalls.values().some((call) => !call.isClosed);
  }

  get isAwaitingVerdict(): boolean {
    return this.#pendingCalls.values().some((call) => call.verdict === "requested");
  }

  /** Whether indexes may need renumbering, because a call was dropped or may be denied. */
  get mayRenumber(): boolean {
    return this.hasDroppedCalls ||
      (this.hasPendingCalls && this.#session.options.onToolCall !== undefined);
  }

  getCall(name: string): TrackedToolCall | undefined {
    return this.#callsByName.get(name);
  }

  addCall(name: string): TrackedToolCall {
    const call = new TrackedToolCall();
    this.#callsByName.set(name, call);
    this.#pendingCalls.add(call);
    if (this.#callsByName.size > MAX_PARTS) {
      this.#callsByName.delete(this.#callsByName.keys().next().value!);
    }
    if (this.#pendingCalls.size > MAX_PARTS) {
      throw new RangeError(`Too many open tool calls: the limit is ${MAX_PARTS}.`);
    }
    return call;
  }

  /** Input that ends inside a likely secret is incomplete JSON, so it counts as cut off. */
  close(call: TrackedToolCall): void {
    call.isClosed = true;
    if (call.verdict === "unrequested") this.#callsAwaitingReview.add(call);
    for (const buffer of call.inputBuffers.values()) buffer.close(buffer.holdsLikelySecret);
  }

  closeAll(): void {
    for (const call of this.#pendingCalls) this.close(call);
  }

  /** Discards the verdict on a complete `call` that has received more input. */
  reopen(call: TrackedToolCall): void {
    if (!call.isClosed || call.verdict === "dropped") return;
    call.isClosed = false;
    call.verdict = "unrequested";
    this.#pendingCalls.add(call);
    this.#callsAwaitingReview.delete(call);
  }

  /** Drops every undelivered call. Called when the reply is blocked. */
  dropUndeliveredCalls(): void {
    for (const call of this.#callsByName.values()) {
      const isUndelivered = !call.hasDeliveredEvents ||
        (this.buffersWholeCalls && this.#pendingCalls.has(call));
      if (isUndelivered && call.verdict !== "dropped") this.#setVerdict(call, "dropped");
    }
  }

  /** Requests a verdict for each complete call whose input is fully scanned. */
  requestVerdicts(): void {
    for (const call of this.#callsAwaitingReview) {
      if (!call.inputBuffers.values().every((buffer) => buffer.isFinished)) continue;
      this.#callsAwaitingReview.delete(call);
      const { onToolCall } = this.#session.options;
      if (!onToolCall || call.isServerExecuted) this.#setVerdict(call, "allowed");
      else this.#invokeOnToolCall(call, onToolCall);
    }
  }

  /** Counts the dropped calls in `scope` with an index below `index`. */
  countDroppedBefore(index: number, scope: string): number {
    const droppedIndexes = this.#droppedIndexesByScope.get(scope) ?? [];
    let count = droppedIndexes.length;
    while (droppedIndexes[count - 1] >= index) count--;
    return count;
  }

  areAllDropped(scope: string): boolean {
    return this.#droppedIndexesByScope.has(scope) &&
      this.#callsByName.values()
        .every((call) =>
          call.scope !== scope || call.isServerExecuted || call.verdict === "dropped"
        );
  }

  #invokeOnToolCall(
    call: TrackedToolCall,
    onToolCall: NonNullable<WireOptions["onToolCall"]>,
  ): void {
    const toolCall = call.toToolCall();
    call.verdict = "requested";
    const applyVerdict = (verdict: unknown, message = "onToolCall did not allow a tool call") => {
      const isStale = call.verdict !== "requested" ||
        call.toToolCall().arguments !== toolCall.arguments;
      if (isStale) return;
      const isAllowed = allowsToolCall(verdict);
      const { isObserveMode } = this.#session.policy;
      this.#setVerdict(call, isAllowed || isObserveMode ? "allowed" : "dropped");
      if (isAllowed) return;
      if (isObject(verdict) && typeof verdict.reason === "string") message += `: ${verdict.reason}`;
      const rule = { rule: "tool-call-denied", category: "tool-call", severity: "high" } as const;
      const span = { start: 0, end: toolCall.arguments.length };
      this.#session.reportFinding(
        { ...rule, action: isObserveMode ? "report" : "redact", ...span, message },
        "tool-call",
      );
    };
    const denyOnFailure = () => applyVerdict(false, "onToolCall failed, so a tool call was denied");
    let verdict: unknown;
    try {
      verdict = onToolCall({ ...toolCall });
    } catch {
      return denyOnFailure();
    }
    if (!isObject(verdict) || !("then" in verdict)) return applyVerdict(verdict);
    Promise.resolve(verdict).then(
      (resolvedVerdict) => this.#session.resume(() => applyVerdict(resolvedVerdict)),
      () => this.#session.resume(denyOnFailure),
    );
  }

  #setVerdict(call: TrackedToolCall, verdict: "allowed" | "dropped"): void {
    call.verdict = verdict;
    this.#pendingCalls.delete(call);
    this.#callsAwaitingReview.delete(call);
    if (verdict === "allowed") return;
    this.hasDroppedCalls = true;
    const { index, scope } = call, droppedIndexes = this.#droppedIndexesByScope.get(scope) ?? [];
    if (index >= 0 && !call.hasDeliveredEvents) {
      droppedIndexes.splice(this.countDroppedBefore(index, scope), 0, index);
    }
    this.#droppedIndexesByScope.set(scope, droppedIndexes);
  }
}
