import type { Entry } from "../formats/entry.ts";
import { createRejection, type Rejection } from "../rejection.ts";
import type { ValidateContinuationOptions } from "../types.ts";
import { isJsonEqual } from "../values.ts";
import {
  getCallKey,
  hasCompatibleIdentity,
  type RecordedCall,
  type ToolCallIndex,
} from "./tool-call-index.ts";

/** The recorded calls that a client's `result` could belong to. */
export function findCandidateCalls(
  result: Entry,
  matchedCalls: Map<string, RecordedCall[]>,
  callIndex: ToolCallIndex,
): RecordedCall[] {
  const key = getCallKey(result);
  const recordedCalls = callIndex.callsByKey.get(key) ?? [];
  // The compared suffix may start with results whose calls precede it, and whose key is reused.
  const earlierCount = recordedCalls.findIndex(({ entry }) => entry.messageIndex >= 0);
  const calls = matchedCalls.get(key) ??
    [...recordedCalls.slice(0, earlierCount), ...recordedCalls.slice(-1)];
  return calls.filter((call) => hasCompatibleIdentity(call.entry, result));
}

export function isSameResult(
  result: Entry,
  other: Entry | undefined,
): boolean {
  return other?.isError === result.isError && isJsonEqual(other.value, result.value);
}

/** Whether the client may submit `result` for a pending `call`. */
export function canClientSubmitResult(
  call: RecordedCall,
  result: Entry,
  options: ValidateContinuationOptions,
): boolean {
  const { isRemote, format } = call.entry;
  if (isRemote || format !== result.format) return false;
  const approved = (call.decision ?? call.clientDecision)?.value;
  return isClientTool(call, options) && (!call.approvalId || approved === true);
}

function isClientTool(
  { entry }: RecordedCall,
  { clientTools }: ValidateContinuationOptions,
): boolean {
  return clientTools === "*" || !!clientTools?.includes(entry.name!);
}

/**
 * Whether `call` has no response and awaits the user's decision. The AI SDK, whose calls have a
 * `toolCallId`, records each approval request. In other formats, that is the only reason for a call
 * of the server's tool to be pending.
 */
export function awaitsDecision(call: RecordedCall, options: ValidateContinuationOptions): boolean {
  const { isRemote, part } = call.entry;
  if (call.result || call.decision || call.clientResult || call.updates.length) return false;
  return !!call.approvalId ||
    !(isRemote || part.toolCallId || isClientTool(call, options));
}

/** `id` comes from the client, so it is truncated and escaped: reasons are often logged. */
export function createApprovalRejection(id: unknown): Rejection {
  return createRejection(
    "forged-approval",
    `decision on ${
      JSON.stringify(`${id ?? ""}`.slice(0, 100))
    } matches no pending call, or is a duplicate`,
  );
}

/** Adds `approvedToolCallIds` and `rejectedToolCallIds` to the `decisions` from the messages. */
export function addListedDecisions(
  decisions: Map<RecordedCall, boolean>,
  callIndex: ToolCallIndex,
  options: ValidateContinuationOptions,
): void {
  for (const approved of [true, false]) {
    const ids = (approved ? options.approvedToolCallIds : options.rejectedToolCallIds) ?? [];
    for (const id of ids) {
      const call = callIndex.callsById.get(id);
      // A client that runs a tool itself sends the approval and the result together.
      const hasClientResult = call?.clientResult && !(approved && options.clientTools);
      if (
        !call || call.result || call.decision || hasClientResult ||
        decisions.get(call) === !approved
      ) {
        throw createApprovalRejection(id);
      }
      decisions.set(call, approved);
    }
  }
}
