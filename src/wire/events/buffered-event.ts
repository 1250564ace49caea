import type { JsonObject } from "../../shared/json/values.ts";
import type { TrackedToolCall } from "../channels/tool-call.ts";
import type { Outcome } from "../format.ts";
import type { ReplyState } from "./reply-state.ts";
import type { ChannelBuffer } from "../channels/channel-buffer.ts";

/** An edit to an event that can be applied once `buffer` is committed up to offset `end`. */
export interface PendingFieldEdit {
  buffer: ChannelBuffer;
  end: number;
  /** A block may truncate a delta. A copy is withheld, since it would contradict the ending. */
  kind: "delta" | "copy" | "reference";
  /**
   * Writes the guarded text into the event. `followsBlock` is true if an earlier edit was blocked.
   */
  apply(outcome: Outcome, followsBlock: boolean): void;
}

/** An event that is buffered until its text is committed. */
export interface BufferedEvent<Source> {
  reply: ReplyState;
  source: Source;
  /** The approximate size of `source`. */
  byteLength: number;
  sequenceNumber: number;
  /** Undefined for a frame without an event, and for a fast-path event that needs no edit. */
  value: JsonObject | undefined;
  edits: PendingFieldEdit[];
  calls: { call: TrackedToolCall; remove: (() => void) | undefined }[] | undefined;
  amendments: ((outcome: Outcome) => void)[] | undefined;
  /** Whether `value` differs from `source`. */
  isModified: boolean;
  /** Whether a string outside the declared text fields was changed. */
  hasChangedField?: boolean;
  /** Whether a standalone string in the event blocks the reply. */
  blocksReply: boolean;
  isKeepAlive: boolean;
}

export function createBufferedEvent<Source>(
  reply: ReplyState,
  source: Source,
  byteLength: number,
  sequenceNumber: number,
): BufferedEvent<Source> {
  return {
    reply,
    source,
    byteLength,
    sequenceNumber,
    value: undefined,
    edits: [],
    calls: undefined,
    amendments: undefined,
    isModified: false,
    blocksReply: false,
    isKeepAlive: false,
  };
}

/** Describes an event that only appended text, so that similar events can skip parsing. */
export interface DeltaPattern {
  reply: ReplyState;
  buffer: ChannelBuffer;
  call: TrackedToolCall | undefined;
  text: string;
  /** The key of each field that contains `text`. */
  textKeys: string[];
  /** Whether similar events may have another string or number than `value` under `key`. */
  isVariable(key: string, value: string | number): boolean;
}
