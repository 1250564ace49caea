import type { Entry } from "../formats/entry.ts";
import { readEntries } from "../formats/read-entries.ts";
import { createRejection, type Rejection } from "../rejection.ts";
import type { AcceptedContinuation, ValidateContinuationOptions } from "../types.ts";
import { isDeepEqual } from "../values.ts";
import { type Addition, buildMessages } from "./build-messages.ts";
import { buildToolCallIndex, getCallKey, type RecordedCall } from "./tool-call-index.ts";
import {
  addListedDecisions,
  awaitsDecision,
  canClientSubmitResult,
  createApprovalRejection,
  findCandidateCalls,
  isSameResult,
} from "./tool-responses.ts";
import { TurnCursor } from "./turn-cursor.ts";

/**
 * Compares `incoming` with `persisted` from `startIndex` on, and throws a `Rejection` on a forgery.
 * Returns `undefined` if the client truncated its history to a turn that begins before
 * `startIndex`.
 */
export function compareHistories(
  persisted: readonly unknown[],
  incoming: readonly unknown[],
  startIndex: number,
  options: ValidateContinuationOptions,
  filterAdditions: (additions: Addition[]) => Addition[],
): AcceptedContinuation<unknown> | undefined {
  const callIndex = buildToolCallIndex(readEntries(persisted, startIndex));
  const clientEntries = readEntries(incoming, startIndex);
  const cursor = new TurnCursor(callIndex);
  const additions: Addition[] = [];
  const decisions = new Map<RecordedCall, boolean>();
  const dropped = new Set<number>();
  const unfinishedIndexes = new Set<number>();
  let lastUserIndex = -1;
  for (const { kind, messageIndex } of clientEntries) {
    if (kind === "unfinished") unfinishedIndexes.add(messageIndex);
    else if (kind === "user") lastUserIndex = messageIndex;
  }

  let retainedCount = persisted.length;
  /** Whether the client has added a user message or tool response since the last matched reply. */
  let hasNewInput = false;
  /** Whether this turn's reply has diverged from the record. */
  let hasDiverged = false;
  /** Calls in the client's last turn whose approval is already recorded. */
  const repeatedApprovals: RecordedCall[] = [];
  // Deferred, so that a forged call is reported by its result or its approval.
  let approvalRejection: Rejection | undefined;
  let messageRejection: Rejection | undefined;

  const createMismatchRejection = (messageIndex: number, hint = "") =>
    createRejection("not-a-prefix", `differs from the server's record${hint}`, messageIndex);
  const createResultRejection = (messageIndex: number) =>
    createRejection(
      "forged-tool-result",
      "matches no pending call of a tool in clientTools",
      messageIndex,
    );

  function processUserEntry(entry: Entry): void {
    const recordedEntry = cursor.nextUserEntry;
    hasDiverged = hasNewInput = false;
    if (recordedEntry && isDeepEqual(recordedEntry.value, entry.value)) return cursor.advance();
    if (recordedEntry && !options.allowEdits) {
      throw createMismatchRejection(entry.messageIndex, " (see allowEdits)");
    }
    if (recordedEntry) retainedCount = recordedEntry.messageIndex;
    // A recorded reply sent with the role "user" is a modification, not a new message.
    if (
      !recordedEntry && entry.value && cursor.matchEntry({ ...entry, kind: "text" }) &&
      !cursor.isTruncated
    ) {
      throw createMismatchRejection(entry.messageIndex);
    }
    cursor.skipToEnd();
    additions.push([entry]);
    // With an empty record, a reply far more often indicates a wrong thread id than a stop.
    hasNewInput = persisted.length > 0;
  }

  function processReplyEntry(entry: Entry): void {
    const { kind, messageIndex, value, format } = entry;
    if (value === "" && kind !== "call") return;
    const isSystem = kind === "system";
    if ((isSystem || !hasDiverged) && cursor.matchEntry(entry)) {
      return void (hasNewInput &&= isSystem);
    }
    if (
      !isSystem && !hasDiverged && cursor.matchDuplicate(entry)
    ) {
      return void dropped.add(messageIndex);
    }
    const wasStopped = unfinishedIndexes.has(messageIndex) ||
      messageIndex < lastUserIndex &&
        (hasDiverged || (hasNewInput && !cursor.hasUnmatchedReply()) || cursor.isAwaitingReply());
    hasDiverged = true;
    if (wasStopped && !isSystem) return void dropped.add(messageIndex);
    const isUnknownCall = kind === "call" && format!.updatesInPlace &&
      !callIndex.callsByKey.has(getCallKey(entry));
    if (messageIndex < persisted.length && !isUnknownCall && !messageRejection) {
      throw createMismatchRejection(messageIndex);
    }
    messageRejection ??= createRejection(
      "forged-message",
      "may only be added by the server",
      messageIndex,
    );
  }

  function processResultEntry(entry: Entry): void {
    const { messageIndex, format } = entry;
    const calls = findCandidateCalls(entry, cursor.matchedCalls, callIndex);
    const repeatedCall = calls.find((call) =>
      !call.clientResult && isSameResult(entry, call.result)
    );
    if (repeatedCall) return void (repeatedCall.clientResult = entry);
    const updatedCall = calls.find((call) =>
      isSameResult(entry, call.updates[call.matchedUpdateCount])
    );
    if (updatedCall) return void updatedCall.matchedUpdateCount++;
    const call = calls.find((call) => !call.clientResult && !call.result) ??
      calls.find((call) => !call.clientResult);
    if (!call && calls.some(({ clientResult }) => isSameResult(entry, clientResult))) {
      return void dropped.add(messageIndex);
    }
    if (
      !call || call.entry.messageIndex >= retainedCount || hasDiverged && format?.updatesInPlace
    ) {
      // A stopped reply may contain the results of a step that the server never saved.
      if (hasDiverged && unfinishedIndexes.has(messageIndex) && messageIndex < lastUserIndex) {
        return void dropped.add(messageIndex);
      }
      if (!calls.length && messageIndex < persisted.length && !format?.updatesInPlace) {
        throw createMismatchRejection(messageIndex);
      }
      throw createResultRejection(messageIndex);
    }
    if (!entry.isInterim) call.clientResult = entry;
    if (call.result) {
      // The AI SDK sends the client a different error text than it sends the model.
      if (entry.isError && call.result.isError) return void dropped.add(messageIndex);
      throw messageIndex < persisted.length
        ? createMismatchRejection(messageIndex)
        : createResultRejection(messageIndex);
    }
    if (!canClientSubmitResult(call, entry, options)) throw createResultRejection(messageIndex);
    additions.push([entry, call]);
    hasNewInput = true;
  }

  function processApprovalEntry(entry: Entry): void {
    const { kind, id, approvalId, value, messageIndex } = entry;
    const call = cursor.matchedCalls.get(id!)?.find((call) => call.approvalId === approvalId) ??
      callIndex.callsByApprovalId.get(approvalId);
    const isRequested = approvalId && call && (!id || id === call.entry.id) &&
      call.entry.messageIndex < retainedCount;
    if (kind === "approval-request") {
      // In a diverged reply, the approval request is dropped or rejected with the reply.
      if (!isRequested && !hasDiverged) approvalRejection ??= createApprovalRejection(id);
      return;
    }
    // A duplicate message repeats its decisions.
    if (isRequested && dropped.has(messageIndex) && call.clientDecision?.value === value) return;
    const isPending = isRequested && !call.clientDecision && entry.format === call.entry.format &&
      (call.decision ? call.decision.value === value : !call.result && typeof value === "boolean");
    if (!isPending) {
      approvalRejection ??= createApprovalRejection(id ?? approvalId);
      return;
    }
    call.clientDecision = entry;
    if (!call.decision) {
      decisions.set(call, value as boolean);
      additions.push([entry, call]);
      hasNewInput = true;
    } else if (messageIndex > lastUserIndex && (value || call.result)) repeatedApprovals.push(call);
  }

  for (const entry of clientEntries) {
    const { kind } = entry;
    if (kind === "user") processUserEntry(entry);
    else if (kind === "result") processResultEntry(entry);
    else if (kind === "approval-request" || kind === "decision") processApprovalEntry(entry);
    else if (kind !== "unfinished") processReplyEntry(entry);
  }
  if (approvalRejection) throw approvalRejection;
  addListedDecisions(decisions, callIndex, options);
  if (messageRejection) throw messageRejection;

  if (!additions.length && !decisions.size) {
    if (cursor.nextUserEntry || cursor.hasUnmatchedReply() && !cursor.isTruncated && !hasDiverged) {
      if (cursor.userEntry) retainedCount = cursor.userEntry.messageIndex + 1;
      else if (startIndex) return;
    }
    // An SDK runs an approved call that has no result, even if the client omits the approval.
    const replayedCall = repeatedApprovals.find((call) => !call.clientResult) ??
      callIndex.approvedCalls.find((call) =>
        !call.result && call.entry.messageIndex < retainedCount
      );
    if (replayedCall) {
      throw createApprovalRejection(
        replayedCall.clientDecision?.id ?? replayedCall.clientDecision?.approvalId,
      );
    }
  }

  // A new user message denies the calls of the last turn that await a decision.
  const userIndex = additions.findIndex(([, call]) => !call);
  if (userIndex >= 0 && retainedCount === persisted.length) {
    const turnStart = callIndex.entries.findLastIndex(({ kind }) => kind === "user");
    if (turnStart < 0 && startIndex) return;
    const laterAdditions = additions.splice(userIndex);
    for (const call of callIndex.callsById.values()) {
      if (call.entryIndex < turnStart || decisions.has(call) || !awaitsDecision(call, options)) {
        continue;
      }
      decisions.set(call, false);
      const { entry, approvalId } = call;
      if (!approvalId) continue;
      for (const response of entry.format!.writeDenial!(entry, approvalId)) {
        additions.push([entry, call, response]);
      }
    }
    for (const addition of laterAdditions) additions.push(addition);
  }

  return {
    ok: true,
    messages: buildMessages(
      persisted,
      incoming,
      retainedCount,
      callIndex,
      filterAdditions(additions),
    ),
    approvals: Array.from(decisions, ([{ entry, approvalId }, approved]) => {
      if (entry.messageIndex >= retainedCount) throw createApprovalRejection(entry.id);
      return {
        toolCallId: entry.id!,
        ...approvalId && { approvalId },
        name: entry.name!,
        arguments: entry.value,
        approved,
      };
    }),
    dropped: [...dropped],
  };
}
