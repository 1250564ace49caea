import { decodeUtf8 } from "../../shared/text/utf8.ts";
import { hasValidChecksum, PRELUDE_BYTES } from "./aws-event-stream.ts";

export type FramingKind = "sse" | "objects" | "array" | "lines" | "aws" | "text";

/** Input that is still ambiguous after this many bytes is treated as text. */
export const MAX_DETECTION_BYTES = 4096;

const SSE_FIELDS = ["data:", "event:", "id:", "retry:"];

/**
 * Detects the framing of a stream from `head`. Returns undefined if more bytes are needed, which is
 * never the case if `isFinal`.
 */
export function detectFraming(head: Uint8Array, isFinal: boolean): FramingKind | undefined {
  const fallbackKind = isFinal || head.length >= MAX_DETECTION_BYTES ? "text" : undefined;
  // An event-stream frame starts with its length, whose top byte is 0 or 1 within the size limit.
  if (head[0] <= 1) {
    if (head.length < PRELUDE_BYTES) return fallbackKind;
    return hasValidChecksum(head, 0, PRELUDE_BYTES) ? "aws" : "text";
  }
  if (head[0] === 0xef && head.length < 3) return fallbackKind;
  // In a JSON text sequence, each value follows a record separator.
  const text = decodeUtf8(head.subarray(Number(head[0] === 0x1e), MAX_DETECTION_BYTES));
  if (/^\s*(?:\[\s*)?(?:\{\s*)?$/.test(text)) return fallbackKind;
  const json = /^\s*(\[\s*)?\{\s*["}]/.exec(text);
  if (json) return json[1] ? "array" : "objects";
  if (/^\w:["[{].*["\]}]\r?\n/.test(text)) return "lines";
  if (/^(?:\d|\w:(?:["[{].*)?|f)$/.test(text)) return fallbackKind;

  // Prose may begin with "data:" or ":)", so only JSON, a comment or a second event proves SSE.
  const lines = text.split(/\r\n|\n|\r/);
  let hasData = false, hasEvent = false, hasComment = false;
  for (const [index, line] of lines.entries()) {
    const isLastLine = index === lines.length - 1;
    if (line.startsWith("data:")) {
      if (hasEvent || /^data:\s*(?:\{\s*["}]|\[\s*\{\s*"|\[DONE]|"\w+"\s*:)/.test(line)) {
        return "sse";
      }
      hasData = true;
    } else if (line[0] === ":") hasComment ||= !/^:(?:[^\w\s]|\w+:)/.test(line);
    else if (line === "" && !isLastLine) {
      if (hasComment) return "sse";
      hasEvent = hasData;
    } else if (
      !SSE_FIELDS.some((name) => line.startsWith(name) || isLastLine && name.startsWith(line))
    ) {
      return "text";
    }
  }
  return fallbackKind && (hasEvent || (hasComment && head.length >= MAX_DETECTION_BYTES))
    ? "sse"
    : fallbackKind;
}
