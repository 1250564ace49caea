import type { JsonObject } from "../../shared/json/values.ts";
import type { ChannelBuffer } from "../channels/channel-buffer.ts";
import type { TextPart } from "../channels/text-part.ts";
import type { BufferedEvent, DeltaPattern, PendingFieldEdit } from "./buffered-event.ts";
import { createCopyEdit, createDeltaEdit } from "./field-edits.ts";
import type { ReplyState } from "./reply-state.ts";
import { type TextDelta, UnclaimedFieldScanner } from "./unclaimed-field-scanner.ts";

/** Pushes the text fields of one event to their channel buffers, and records their pending edits. */
export class TextFieldRecorder {
  readonly event: BufferedEvent<unknown>;
  readonly reply: ReplyState;
  readonly unclaimedFields: UnclaimedFieldScanner;
  readonly deltas: TextDelta[] = [];
  /** Whether the event has done nothing but append text. */
  isTextOnly = true;

  constructor(event: BufferedEvent<unknown>, reply: ReplyState) {
    this.event = event;
    this.reply = reply;
    this.unclaimedFields = new UnclaimedFieldScanner(event, reply, this.deltas);
  }

  /** Records the string `parent[key]` as the next delta of `buffer`. */
  recordDelta(
    parent: JsonObject,
    key: string,
    buffer: ChannelBuffer,
    kind: PendingFieldEdit["kind"] = "delta",
  ): void {
    const text = parent[key] as string;
    this.unclaimedFields.claimField(parent, key);
    this.reply.textParts.push(buffer, text);
    const delta: TextDelta = { buffer, text, fields: [[parent, key]] };
    this.deltas.push(delta);
    this.event.edits.push(createDeltaEdit(delta, kind));
  }

  /**
   * Records `parent[key]` as a copy of `part` from its start, and returns false if it is not one.
   * `json` is the serialized field, if the field is not a string.
   */
  recordCopy(parent: JsonObject, key: string, part: TextPart, json?: string): boolean {
    const { buffer, start } = part;
    const text = json ?? parent[key] as string;
    this.isTextOnly = false;
    buffer.retainFullText();
    const knownText = buffer.input.slice(
      start,
      Math.min(part.end ?? Infinity, start + text.length),
    );
    if (knownText === undefined) return false;
    const extendsPart = part.end === undefined && text.length > knownText.length &&
      text.startsWith(knownText);
    if (extendsPart) this.reply.textParts.push(buffer, text.slice(knownText.length));
    else if (knownText !== text) return false;
    this.unclaimedFields.claimField(parent, key);
    this.event.edits.push(createCopyEdit(parent, key, part, text, Boolean(json), extendsPart));
    return true;
  }

  /** Returns the pattern of the event if it has only appended one delta. */
  createDeltaPattern(): DeltaPattern | undefined {
    const { reply, event: { calls, isModified }, deltas: [delta, secondDelta] } = this;
    if (!delta || secondDelta || !this.isTextOnly || isModified || calls?.[1]) return undefined;
    const { keys } = reply.conventions;
    const isVariable: DeltaPattern["isVariable"] = (key, value) => {
      if (typeof value === "number" ? keys.counter.test(key) : keys.padding.test(key)) return true;
      if (!reply.isGeneric || reply.streamIds.isStreamKey(key, value)) return false;
      return typeof value === "number" || /(?:id|_at|time\w*)$/i.test(key);
    };
    const { buffer, text } = delta, textKeys = delta.fields.map(([, key]) => key);
    return { reply, buffer, call: calls?.[0].call, text, textKeys, isVariable };
  }
}
