import type { JsonObject } from "../../shared/json/values.ts";

export type EntryKind =
  | "user"
  | "system"
  | "text"
  | "reasoning"
  /** Anything else in a reply: a file, a source, the work of a tool that the provider runs. */
  | "other"
  /** Marks a reply that was interrupted. */
  | "unfinished"
  | "call"
  | "approval-request"
  | "result"
  | "decision";

/** One element of a message, in a format-independent representation. */
export interface Entry {
  kind: EntryKind;
  /** The value to compare: text, content, arguments, a result, or whether a call is approved. */
  value: unknown;
  /** The index of its message. */
  messageIndex: number;
  /** The message, item or part that it was read from. */
  part: JsonObject;
  format: HistoryFormat | undefined;
  /** The id of the call. A result without one is matched by name and order. */
  id: string | undefined;
  name: string | undefined;
  approvalId: string | undefined;
  /** On a call: the provider or the server runs it, so no client may submit its result. */
  isRemote: boolean;
  /** On a result: the tool failed or was denied. */
  isError: boolean;
  /** On a result: the tool is still running, so more results follow. */
  isInterim: boolean;
}

/** Adds an entry for the current part, and returns it so that other fields can be set. */
export type AddEntry = (
  kind: EntryKind,
  value?: unknown,
  id?: unknown,
  name?: unknown,
  approvalId?: unknown,
) => Entry;

/** Reads and writes one format's tool calls and responses (results and decisions). */
export interface HistoryFormat {
  /** Adds the entries of a part or item. If it adds none, the next format is tried. */
  read(part: JsonObject, addEntry: AddEntry): unknown;
  /** Rebuilds a client's response from its allowed fields. */
  write(response: Entry, call: Entry): JsonObject;
  /** Returns the responses that record the denial of `call`, which has an approval request. */
  writeDenial?(call: Entry, approvalId: string): JsonObject[];
  /** The role and field of the message that contains responses. Unset if each is a message. */
  container?: readonly [role: string, field: string];
  /** Whether a response replaces the part that contains its call. */
  updatesInPlace?: boolean;
  /** Whether calls are matched by name, since they may have no id. */
  matchesByName?: boolean;
}
