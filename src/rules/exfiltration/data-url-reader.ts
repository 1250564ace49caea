import { MAX_PENDING_LENGTH } from "../../regex/search.ts";
import type { Hit } from "../types.ts";
import { Cursor } from "./cursor.ts";
import { readTag } from "./html.ts";
import { createExfiltrationRule } from "./rules.ts";
import type { UrlPolicy } from "./url-policy.ts";

/**
 * Passes the long data URL of an `img` tag through unbuffered, then checks the rest of the tag. It
 * reads `text`, which starts at offset `base`, from `position`. It returns the new position, and
 * whether the tag has closed without a violation.
 */
export type DataUrlReader = (
  text: string,
  position: number,
  base: number,
  isFinal: boolean,
) => [position: number, isDone?: boolean];

/** Creates the reader for a data URL that `quote` closes. */
export function createDataUrlReader(
  quote: string,
  urlPolicy: UrlPolicy,
  report: (hit: Hit) => void,
): DataUrlReader {
  const rule = createExfiltrationRule("html-resource");
  /** The tag was rejected after its start was delivered, so all later text would be part of it. */
  let isRejected = false;
  return (text, position, base, isFinal) => {
    if (!isRejected) {
      position += text.slice(position).search(/[^\w+/=]|$/);
      if (position >= text.length) return [text.length];
      const rest = text.slice(position, position + MAX_PENDING_LENGTH);
      const cursor = new Cursor(`img alt=${quote}${rest}`);
      const context = { isInHtmlBlock: true, isInBlockquote: true };
      const { violations, end } = readTag(cursor, urlPolicy, context, true);
      if (cursor.needsInput && !isFinal && rest.length < MAX_PENDING_LENGTH) return [position];
      if (violations.length === 0 && end === "closed") return [position, true];
      isRejected = true;
      report({ rule, start: base + position, end: base + ++position });
    }
    if (position < text.length) {
      report({ rule, start: base + position, end: base + text.length, isContinuation: true });
    }
    return [text.length];
  };
}
