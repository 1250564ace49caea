import type { Cursor } from "./cursor.ts";
import { RASTER_DATA_URL } from "./url-policy.ts";

/** The longest label that CommonMark looks up. */
export const MAX_LABEL_LENGTH = 1000;

/** Whitespace with at most one line break, which blockquote markers may follow. */
const LINK_WHITESPACE = /[^\S\r\n]*((\r\n?|\n)([^\S\r\n]|>)*)?/y;
const TITLE = /("[^"\n]{0,500}"?|'[^'\n]{0,500}'?)?[ \t]*/y;

/**
 * Reads from an opening bracket to the matching one. Returns false if the paragraph ends first, and
 * `undefined` if nested code, HTML or a link makes the matching bracket ambiguous.
 */
export function readLabel(cursor: Cursor): string | false | undefined {
  const start = cursor.position;
  for (let depth = 1; cursor.position - start < MAX_LABEL_LENGTH;) {
    cursor.consumeMatch(/[^[\]\\`<\n]{0,1000}/y);
    const character = cursor.peek(), before = cursor.text[cursor.position - 1];
    if (!character) return false;
    cursor.position++;
    if (character === "\n") {
      cursor.consumeMatch(/[ \t\r]*/y);
      if (cursor.peek() === "\n") return false;
    } else if (character === "[" && before !== "!") depth++;
    else if (character !== "]") return undefined;
    else if (--depth === 0) {
      return cursor.text.slice(start, cursor.position - 1);
    } else if (/[(:]/.test(cursor.peek())) return undefined;
  }
}

/** Reads the raw URL of a link, an image or (if not `isInline`) a definition. */
export function readDestination(cursor: Cursor, isInline: boolean): string {
  cursor.consumeMatch(LINK_WHITESPACE);
  const start = cursor.position;
  // A data URL can be megabytes long, and only its media type matters.
  const dataUrlPrefix = cursor.consumeMatch(/(data:[\w/+-]{0,20}[;,]?)?/iy);
  if (RASTER_DATA_URL.test(dataUrlPrefix)) return dataUrlPrefix;
  cursor.position = start;
  if (cursor.consumeCharacter("<")) {
    const url = cursor.consumeMatch(/([^<>\n\\]|\\.?)*/y);
    // It may also be parsed as a tag, and a marker that replaces it would form another URL.
    return cursor.consumeCharacter(">") && !/[\s"']|\][(:]/.test(url) ? url : `${url}<`;
  }
  for (let depth = 0;; cursor.position++) {
    cursor.consumeMatch(/[^ \t\r\n()\\\]]*/y);
    const character = cursor.peek();
    if (character === "(") depth++;
    else if (character === "\\" || character === "]") {
      cursor.position++;
      const next = cursor.peek();
      // Another link starts here. The appended `<` makes the policy reject this URL.
      if (character === "]" && /[(:]/.test(next)) {
        return `${cursor.text.slice(start, cursor.position)}<`;
      }
      if (character === "]" || !/[()\\]/.test(next)) cursor.position--;
    } else if (character !== ")" || (isInline && depth-- === 0)) {
      return cursor.text.slice(start, cursor.position);
    }
  }
}

/** Reads a title and the closing parenthesis, if they follow. */
export function readLinkEnd(cursor: Cursor): void {
  const start = cursor.position;
  cursor.consumeMatch(/[^\s()[\]]*[ \t]*/y);
  cursor.consumeMatch(TITLE);
  if (!cursor.consumeCharacter(")")) cursor.position = start;
}

/** Returns the same key for labels that any renderer considers equal. */
export function normalizeLabel(label: string): string {
  return label.toLowerCase().toUpperCase().replace(/[\s>\\\0\ufffd]/g, "");
}

/**
 * Returns the label of the definition whose `]:` follows `before`. Returns false if there is no
 * definition, and `undefined` if the label is too long to determine.
 */
export function findDefinitionLabel(
  before: string,
  isFragment: boolean,
): string | false | undefined {
  const end = before.length, limit = end - MAX_LABEL_LENGTH;
  let openIndex = end;
  do {
    if (--openIndex < limit) return undefined;
    if (openIndex < 0) return false;
  } while (
    !"[]".includes(before[openIndex]) ||
    before[openIndex - 1] === "\\"
  );
  if (before[openIndex] === "]") return false;
  let start = openIndex - 1;
  while (start >= limit && /[ \t\ufeff>*+\d.)-]/.test(before.charAt(start))) {
    start--;
  }
  // A task list checkbox or a footnote label can also precede a definition.
  const startsLine = start < 0 || start < limit ||
    /[\r\n]/.test(before[start]) ||
    /\[[ x]\]$|\]:$/i.test(before.slice(Math.max(0, start - 2), start + 1)) ||
    (isFragment && before[start] === '"');
  return startsLine && before.slice(openIndex + 1, end);
}

/** Reads a bare URL, and returns the longest part that any renderer would link. */
export function readBareUrl(cursor: Cursor): string {
  const scheme = cursor.consumeMatch(/([a-z]+:)?\/{0,9}/iy);
  const host = cursor.consumeMatch(/[^\s/?#<>"'`()[\]|*\\]{0,300}/y);
  // Base64 and comments have double slashes too.
  if (scheme === "//" && !/\.[^.]|^localhost|^$/i.test(host)) return "";
  const end = cursor.position;
  // To some renderers, what follows a quote or a bracket is still part of the host.
  const hostSuffix = cursor.consumeMatch(/[^\s/?#<]{0,300}/y);
  cursor.position = end;
  if (/@|[.。．｡][\p{L}\d]|%2e|.{300}/iu.test(hostSuffix)) {
    return `${scheme}${host}${hostSuffix}<`;
  }
  const path = hostSuffix
    ? ""
    : cursor.consumeMatch(/([=/]\w{1,6}:\/\/|[^\s<>"'`()[\]|*:]|:(?!\/\/)){0,2048}/y);
  if (cursor.text.length - cursor.position < 3) {
    cursor.needsInput ||= cursor.peek() === ":";
  }
  const url = scheme + host + path;
  let length = url.length;
  while (length > 1 && ".,;:!?_~".includes(url[length - 1])) length--;
  return url.slice(0, cursor.position = length);
}

/** Consumes the text that would turn the construct's marker into a link, image or definition. */
export function readAdjacentSyntax(cursor: Cursor, before: string, inHost: boolean): void {
  if (inHost) {
    // The marker would lie inside the host of an allowed URL, and what follows could end that host.
    const end = cursor.position;
    if (!/@|[.。．｡][\p{L}\d]/u.test(cursor.consumeMatch(/[^\s<]{0,300}/y))) {
      cursor.position = end;
    }
  }
  // If the last line of the construct could start a fence, the caller needs to see that fence.
  if (/[\r\n][ \t>`~]*$/.test(cursor.text.slice(0, cursor.position))) {
    cursor.consumeMatch(/[ \t>`~]*/y);
  }
  const isAfterExclamation = cursor.text[0] !== "]" && before.endsWith("!");
  do cursor.consumeMatch(/(:|\([^\s()[\]<>"'`]*\)?)*/y); while (
    isAfterExclamation && cursor.consumeCharacter("[")
  );
}
