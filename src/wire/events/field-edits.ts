// Creates the edits that rewrite an event's fields from a channel buffer's output.
import { type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import type { SpanKeys } from "../format.ts";
import type { PendingFieldEdit } from "./buffered-event.ts";
import type { TextDelta } from "./unclaimed-field-scanner.ts";
import type { TextPart } from "../channels/text-part.ts";
import type { BoundedTextBuffer } from "../channels/bounded-text-buffer.ts";

/** Creates the edit for the delta that was just pushed to `buffer`. */
export function createDeltaEdit(
  { buffer, text, fields }: TextDelta,
  kind: PendingFieldEdit["kind"],
): PendingFieldEdit {
  const end = buffer.input.length;
  const apply: PendingFieldEdit["apply"] = ({ set }, followsBlock) => {
    const guardedText = buffer.consumeOutput(end);
    buffer.isEdited ||= followsBlock;
    for (const [parent, key] of fields) {
      // Of two scans of one field, the first that edits it wins.
      if (parent[key] === text) set(parent, key, followsBlock ? "" : guardedText);
    }
  };
  return { buffer, end, kind, apply };
}

/**
 * Creates the edit for a field that repeats `text` from the start of a part. With `isJson`, the
 * field contains the parsed value of `text`. `extendsPart` is true if it added text to the part.
 */
export function createCopyEdit(
  parent: JsonObject,
  key: string,
  { buffer, start }: TextPart,
  text: string,
  isJson: boolean,
  extendsPart: boolean,
): PendingFieldEdit {
  const end = start + text.length;
  const apply: PendingFieldEdit["apply"] = ({ set }, followsBlock) => {
    buffer.consumeOutput(end);
    const guardedText = buffer.sliceOutput(start, end);
    if (guardedText === text && !followsBlock) return;
    if (isJson) set(parent, key, tryParseJson(guardedText) ?? {});
    else set(parent, key, followsBlock && extendsPart ? "" : guardedText);
  };
  return { buffer, end, kind: "copy", apply };
}

/**
 * Creates the edit that remaps a citation's offsets to the output. The second result is true if the
 * edit also rewrites the quoted text, which may contain a partial value that a separate scan would
 * miss.
 */
export function createCitationEdit(
  parent: JsonObject,
  keys: SpanKeys,
  { buffer, start: partStart, end: partEnd = buffer.input.length }: TextPart,
): [PendingFieldEdit, boolean] {
  const { input, output } = buffer;
  /** Converts `offset` to the citation's unit: UTF-8 bytes or UTF-16 code units. */
  const toCitationUnits = (text: BoundedTextBuffer, offset: number) =>
    keys.bytes ? text.findPosition(offset, Infinity)[1] : offset;
  const readOffset = (key = "") => {
    const offset = parent[key];
    if (typeof offset !== "number" || !(offset > 0)) return partStart;
    return keys.bytes
      ? input.findPosition(partEnd, toCitationUnits(input, partStart) + offset)[0]
      : partStart + offset;
  };
  const start = readOffset(keys.start), end = readOffset(keys.end);
  const quote = parent[keys.text ?? ""];
  let quoteOffset = -1, quoteEnd = 0;
  if (typeof quote === "string" && quote) {
    const isQuoteAtStart = input.slice(start, start + quote.length) === quote;
    quoteOffset = isQuoteAtStart
      ? start - partStart
      : input.slice(partStart, partEnd)?.indexOf(quote) ?? -1;
    if (quoteOffset >= 0) quoteEnd = partStart + quoteOffset + quote.length;
  }
  const requiredOffset = Math.min(Math.max(start, end, quoteEnd), partEnd);

  const apply: PendingFieldEdit["apply"] = ({ set }) => {
    const toOutputOffset = (offset: number) =>
      buffer.toOutputOffset(Math.min(offset, requiredOffset));
    const getOffsetShift = (offset: number) =>
      toCitationUnits(output, toOutputOffset(offset)) -
      toCitationUnits(input, Math.min(offset, requiredOffset));
    for (const [key, offset] of [[keys.start, start], [keys.end!, end]] as const) {
      if (offset > partStart) {
        set(
          parent,
          key,
          parent[key] as number + getOffsetShift(offset) - getOffsetShift(partStart),
        );
      }
    }
    if (quoteEnd) {
      set(
        parent,
        keys.text!,
        output.slice(toOutputOffset(partStart + quoteOffset), toOutputOffset(quoteEnd)) ?? "",
      );
    }
  };
  return [{ buffer, end: requiredOffset, kind: "reference", apply }, quoteEnd > 0];
}
