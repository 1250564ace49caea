import type { Entry, EntryKind } from "../formats/entry.ts";
import { isDeepEqual, isJsonEqual } from "../values.ts";
import {
  getCallKey,
  hasCompatibleIdentity,
  type RecordedCall,
  setLatestCall,
  type ToolCallIndex,
} from "./tool-call-index.ts";

/** The limit for one turn, which keeps the cost linear. */
const MAX_REWINDS = 16;

/**
 * Matches a client's entries against the record, one turn at a time. A turn is a user message and
 * everything before the next one. Within a turn the client's entries must be a subset of the
 * record's. Every search moves forward, except for a duplicate, so the cost is linear.
 */
export class TurnCursor {
  /** The recorded user entry that starts this turn, if the client also has it. */
  userEntry: Entry | undefined;
  /** The most recently matched calls, by `getCallKey`. */
  readonly matchedCalls: Map<string, RecordedCall[]> = new Map();
  /** Whether the last matched text is a proper prefix of the recorded text. */
  isTruncated = false;

  readonly #callIndex: ToolCallIndex;
  readonly #nextCallIndexes = new Map<string, number>();
  #searchPositions: Partial<Record<EntryKind, [entryIndex: number, offset: number]>> = {};
  #rewindCount = 0;
  #startIndex = 0;
  #endIndex = -1;
  /** The highest index of a recorded entry that the client has matched. */
  #lastMatchedIndex = -1;

  constructor(callIndex: ToolCallIndex) {
    this.#callIndex = callIndex;
    this.advance();
  }

  /** The user entry that starts the record's next turn. */
  get nextUserEntry(): Entry | undefined {
    return this.#callIndex.entries[this.#endIndex];
  }

  /** Moves to the record's next turn. */
  advance(): void {
    const { entries } = this.#callIndex;
    this.userEntry = this.#endIndex < 0 ? undefined : this.nextUserEntry;
    this.#lastMatchedIndex = this.#endIndex;
    this.#startIndex = ++this.#endIndex;
    while (this.#endIndex < entries.length && entries[this.#endIndex].kind !== "user") {
      this.#endIndex++;
    }
    this.#searchPositions = {};
    this.#rewindCount = 0;
    this.isTruncated = false;
  }

  /** Moves past the end of the record, for a turn that the client adds. */
  skipToEnd(): void {
    this.#startIndex = this.#endIndex = this.#lastMatchedIndex = this.#callIndex.entries.length;
  }

  /** Whether this recorded turn has reply content after the last matched entry. */
  hasUnmatchedReply(): boolean {
    const hasNoMatch = this.#lastMatchedIndex < this.#startIndex;
    for (let entryIndex = this.#lastMatchedIndex + 1; entryIndex < this.#endIndex; entryIndex++) {
      const { kind } = this.#callIndex.entries[entryIndex];
      if (kind === "text" || kind === "call") return true;
      if (hasNoMatch && /reasoning|other|unfinished/.test(kind)) return true;
    }
    return false;
  }

  /** Whether a reply that the server never saved may have started in this turn. */
  isAwaitingReply(): boolean {
    const { entries } = this.#callIndex;
    let lastIndex = this.#endIndex - 1;
    while (lastIndex >= this.#startIndex && entries[lastIndex].kind === "system") lastIndex--;
    if (lastIndex < this.#startIndex) return !!this.userEntry;
    return !this.hasUnmatchedReply() && /result|decision|unfinished/.test(entries[lastIndex].kind);
  }

  /** Advances to `entry` in this turn, if present. Text may be split differently or truncated. */
  matchEntry(entry: Entry): boolean {
    if (entry.kind === "call") return this.#matchCall(entry);
    const { kind, value } = entry;
    const isText = typeof value === "string";
    const position = this.#searchPositions[kind] ??= [this.#startIndex, 0];
    for (; position[0] < this.#endIndex; position[0]++, position[1] = 0) {
      const recordedEntry = this.#callIndex.entries[position[0]];
      if (recordedEntry.kind !== kind) continue;
      const text = recordedEntry.value;
      const isMatch = isText && typeof text === "string"
        ? text.slice(position[1], position[1] + value.length) === value
        : !position[1] && isDeepEqual(text, value);
      if (!isMatch) continue;
      position[1] += isText ? value.length : 1;
      this.isTruncated = isText && position[1] < (text as string).length;
      if (kind !== "system") this.#lastMatchedIndex = Math.max(this.#lastMatchedIndex, position[0]);
      return true;
    }
    return false;
  }

  /** Whether `entry` repeats an entry of this turn. If so, matching continues after it. */
  matchDuplicate(entry: Entry): boolean {
    if (entry.kind === "call") {
      return !!this.matchedCalls.get(getCallKey(entry))?.some((call) =>
        this.#isSameCall(call, entry)
      );
    }
    if (++this.#rewindCount > MAX_REWINDS) return false;
    delete this.#searchPositions[entry.kind];
    return this.matchEntry(entry);
  }

  #isSameCall({ entry: recordedEntry, entryIndex }: RecordedCall, entry: Entry): boolean {
    return entryIndex >= this.#startIndex && recordedEntry.kind === "call" &&
      hasCompatibleIdentity(recordedEntry, entry) && isJsonEqual(recordedEntry.value, entry.value);
  }

  #matchCall(entry: Entry): boolean {
    const key = getCallKey(entry);
    const calls = this.#callIndex.callsByKey.get(key) ?? [];
    let index = this.#nextCallIndexes.get(key) ?? 0;
    let match: RecordedCall | undefined;
    while (!match && calls[index]?.entryIndex < this.#endIndex) {
      const call = calls[index++];
      if (this.#isSameCall(call, entry)) match = call;
    }
    this.#nextCallIndexes.set(key, index);
    if (!match) return false;
    setLatestCall(this.matchedCalls, key, match);
    this.#lastMatchedIndex = Math.max(this.#lastMatchedIndex, match.entryIndex);
    return true;
  }
}
