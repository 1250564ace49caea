import type { Entry } from "../formats/entry.ts";

/** A tool call in the server's record, with its decision and result. */
export interface RecordedCall {
  entry: Entry;
  /** The index of `entry` in `ToolCallIndex.entries`. */
  entryIndex: number;
  /** The sequence number that parallel calls share. */
  batch: number;
  approvalId?: string;
  decision?: Entry;
  result?: Entry;
  /** The interim results, which leave the call pending. */
  updates: Entry[];
  /** The client's copies of `decision` and `result`, or the new ones that it submits. */
  clientDecision?: Entry;
  clientResult?: Entry;
  /** How many of `updates` the client has repeated. */
  matchedUpdateCount: number;
}

/** The entries of the server's record, with its tool calls indexed for lookup. */
export interface ToolCallIndex {
  /** Consecutive text between calls is merged into one entry, across parts and messages. */
  entries: Entry[];
  /** Calls by `getCallKey`, in order. Some providers reuse an id in a later turn. */
  callsByKey: Map<string, RecordedCall[]>;
  /** The latest call with each id, and with each approval id. */
  callsById: Map<string | undefined, RecordedCall>;
  callsByApprovalId: Map<string | undefined, RecordedCall>;
  /** Every result and decision with its call, in order. */
  responses: [response: Entry, call: RecordedCall][];
  /** The calls that were approved since the last user message. */
  approvedCalls: RecordedCall[];
}

/** The key that associates a result with its call: the id, or else the name. */
export function getCallKey({ id, name, format }: Entry): string {
  return id && !format?.matchesByName ? id : `\0${name}`;
}

/** Whether `a` and `b` have the same id and name, where both have one. */
export function hasCompatibleIdentity(a: Entry, b: Entry): boolean {
  return (!a.id || !b.id || a.id === b.id) && (!a.name || !b.name || a.name === b.name);
}

/** Stores `call` as the latest for `key`, together with the other calls of its batch. */
export function setLatestCall(
  latestCalls: Map<string, RecordedCall[]>,
  key: string,
  call: RecordedCall,
): void {
  const batchCalls = latestCalls.get(key);
  if (batchCalls?.[0].batch === call.batch) batchCalls.push(call);
  else latestCalls.set(key, [call]);
}

export function buildToolCallIndex(sourceEntries: Entry[]): ToolCallIndex {
  const entries: Entry[] = [];
  const callsByKey: ToolCallIndex["callsByKey"] = new Map();
  const callsById: ToolCallIndex["callsById"] = new Map();
  const callsByApprovalId: ToolCallIndex["callsByApprovalId"] = new Map();
  const responses: ToolCallIndex["responses"] = [];
  let approvedCalls: RecordedCall[] = [];
  const latestCalls = new Map<string, RecordedCall[]>();
  let textRuns: { text?: Entry; reasoning?: Entry } = {};
  let batch = 0;

  function registerCall(entry: Entry): RecordedCall {
    const call: RecordedCall = {
      entry,
      entryIndex: entries.length,
      batch,
      updates: [],
      matchedUpdateCount: 0,
    };
    const key = getCallKey(entry);
    const previousCalls = callsByKey.get(key);
    if (previousCalls) previousCalls.push(call);
    else callsByKey.set(key, [call]);
    setLatestCall(latestCalls, key, call);
    if (entry.id) callsById.set(entry.id, call);
    return call;
  }

  /** Represents a call that precedes `sourceEntries`. No client may respond to it. */
  const registerPlaceholderCall = (response: Entry) =>
    registerCall({ ...response, messageIndex: -1, isRemote: true });

  for (const entry of sourceEntries) {
    const { kind, value } = entry;
    if (kind === "text" || kind === "reasoning") {
      if (!value) continue;
      const textRun = textRuns[kind];
      if (textRun && typeof value === "string") {
        textRun.value += value;
        continue;
      }
      textRuns[kind] = entry;
    } else if (kind === "call" || kind === "user") {
      textRuns = {};
      if (kind === "call") registerCall(entry);
      else {
        approvedCalls = [];
        batch++;
      }
    } else if (kind === "result") {
      const isPendingMatch = (call: RecordedCall) =>
        !call.result && hasCompatibleIdentity(call.entry, entry);
      const call = latestCalls.get(getCallKey(entry))?.find(isPendingMatch) ??
        registerPlaceholderCall(entry);
      if (entry.isInterim) call.updates.push(entry);
      else call.result = entry;
      responses.push([entry, call]);
      batch++;
    } else if (kind === "approval-request" || kind === "decision") {
      const call = (entry.id ? callsById.get(entry.id) : callsByApprovalId.get(entry.approvalId)) ??
        registerPlaceholderCall(entry);
      callsByApprovalId.set(call.approvalId = entry.approvalId, call);
      if (kind === "decision") responses.push([call.decision = entry, call]);
      if (value) approvedCalls.push(call);
    }
    entries.push(entry);
  }
  return { entries, callsByKey, callsById, callsByApprovalId, responses, approvedCalls };
}
