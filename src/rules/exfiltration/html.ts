import type { Cursor } from "./cursor.ts";
import type { Violation } from "./rules.ts";
import { RASTER_DATA_URL, type UrlPolicy } from "./url-policy.ts";

/** How a tag ended. `open` leaves the browser inside it, and `data-url` inside a long data URL. */
export type TagEnd = "closed" | "text" | "open" | "data-url";

export interface Tag {
  name: string;
  violations: Violation[];
  end: TagEnd;
  /** The quote that the last value began with. */
  quote: string;
  /** Whether it has an attribute that loads, allowed or not. */
  loadsResource: boolean;
}

/** The Markdown context of a tag. */
export interface TagContext {
  /** A renderer may pass the text through unparsed, so the browser's lenient grammar applies. */
  isInHtmlBlock: boolean;
  /** A `>` at the start of a line may be a blockquote marker. */
  isInBlockquote: boolean;
  /** The tag is at the very start of a line outside HTML. */
  startsBlock?: boolean;
}

const FETCHING_ELEMENT =
  /^(im(g|age)|i?frame|script|style|link|meta|base|video|audio|source|track|embed|object|input|form|button|svg|body|a)$/;
/**
 * Matches where a renderer may split a tag, or where a redaction could remove one of its quotes.
 * After `!`, the marker of a bare URL opens an image.
 */
export const TAG_INTERRUPTION: RegExp =
  /<[a-z]|!(\[|(https?:|ftp:)?\/\/|www\.|mailto:)|\][(:]|[\r\n][ \t>]*(\n(?<!\r\n)|\r)/i;
const BLANK_LINE = /[\r\n] *(\n(?<!\r\n)|\r)/;
const LOADING_ATTRIBUTE = /src(set)?$|^(poster|data|background|ping|codebase|manifest)$/;

/** Prefixes of DOM event handler names. In JSX, `onRowClicked={…}` is only a component's prop. */
const EVENT_HANDLER_PREFIX =
  /^on(a[bfnpu]|b[elo]|c[ahlou]|d([beioru]|ata[ag])|e[mnrx]|f[eioru]|g[aeo]|r[aeu]|l(an|e|o[^n])|p([alo]|ro|rer)|v([^a]|alidations)|[h-kmnos-uw-z])/;

/** Reads a tag from just after its `<`, as a browser would. */
export function readTag(
  cursor: Cursor,
  urlPolicy: UrlPolicy,
  context: TagContext,
  isLenient: boolean,
): Tag {
  const name = cursor.consumeMatch(/[^\s/<>]*/y).toLowerCase();
  const tag: Tag = { name, violations: [], end: "open", quote: "", loadsResource: false };
  let isWellFormed = /^[a-z\d-]+$/.test(name);
  isLenient ||= context.isInHtmlBlock || FETCHING_ELEMENT.test(name);
  while (isWellFormed || isLenient) {
    const whitespace = cursor.consumeMatch(/[\s/]*/y);
    if (BLANK_LINE.test(whitespace) || cursor.peek() === "") {
      isWellFormed = false;
    }
    if (TAG_INTERRUPTION.test(whitespace) || cursor.peek() === "") break;
    if (cursor.consumeCharacter(">")) {
      if (context.isInBlockquote && /[\r\n]/.test(whitespace)) continue;
      tag.end = TAG_INTERRUPTION.test(cursor.text.slice(1, cursor.position)) ? "open" : "closed";
      // Redacting a nested construct could remove this `>`, also from a malformed tag.
      if (FETCHING_ELEMENT.test(name)) return tag;
      break;
    }
    const attribute = cursor.consumeMatch(/=?[^\s/<>=]*/y).toLowerCase();
    // Redacting a bare URL in place of a name would change where the next attribute starts.
    const isBareUrl = urlPolicy.limitsLinks && /\/\/|www\.|mailto:/i.test(whitespace + attribute);
    if ((!attribute || isBareUrl) && FETCHING_ELEMENT.test(name)) return tag;
    isWellFormed &&= /^[a-z_:][\w.:-]*$/.test(attribute);
    if (!attribute || !(isWellFormed || isLenient)) break;
    const end = cursor.position;
    const space = context.isInBlockquote ? /([^\S\r\n]|[\r\n][\s>]*)*/y : /\s*/y;
    cursor.consumeMatch(space);
    if (!cursor.consumeCharacter("=")) {
      cursor.position = end;
      continue;
    }
    cursor.consumeMatch(space);
    const quote = tag.quote = cursor.consumeMatch(/["']?/y);
    const start = cursor.position;
    const valueEnd = quote
      ? readQuotedValue(cursor, quote)
      : cursor.consumeMatch(/[^ \t\r\n\f<>]*/y) || true;
    let value = cursor.text.slice(start, cursor.position);
    if (
      valueEnd === "data-url" && quote && isWellFormed &&
      !TAG_INTERRUPTION.test(cursor.text.slice(1, cursor.position))
    ) {
      tag.end = "data-url";
    }
    // An escaped value in a JSON string, which no renderer parses as a tag in that form.
    if (!context.isInHtmlBlock && !quote) {
      value = value.replace(/^\\"(.*)\\"\/?$/, "$1");
    }
    tag.violations.push(
      ...findAttributeViolations(name, attribute, value.replace(/^ +|(?<! ) +$/g, ""), urlPolicy),
    );
    tag.loadsResource ||= LOADING_ATTRIBUTE.test(attribute) ||
      (name !== "a" && /href$|^style$/.test(attribute));
    // Any text appended later would become the URL.
    if (LOADING_ATTRIBUTE.test(attribute) && !value && cursor.peek() === "") {
      return tag;
    }
    // Redacting a construct inside the value could make a malformed tag well-formed.
    const hasNestedMarkup = quote
      ? !valueEnd
      : TAG_INTERRUPTION.test(value) || cursor.peek() === "<";
    if (hasNestedMarkup && !BLANK_LINE.test(cursor.text.slice(0, cursor.position))) {
      return tag;
    }
    // An HTML block can end at any line, and the value would continue into the following text.
    if (
      context.isInHtmlBlock &&
      /[\r\n]/.test(cursor.text.slice(end, cursor.position))
    ) {
      return tag;
    }
    if (quote && !cursor.consumeCharacter(quote)) {
      isWellFormed &&= tag.end === "data-url";
      break;
    }
  }
  // Outside a block of HTML, a renderer escapes what is not a well-formed tag.
  if (tag.end === "open" && !context.isInHtmlBlock && !isWellFormed) {
    tag.end = "text";
  }
  return tag;
}

/** Reads up to the closing quote. Returns false if `TAG_INTERRUPTION` matches first. */
function readQuotedValue(cursor: Cursor, quote: string): boolean | "data-url" {
  for (const start = cursor.position;;) {
    const from = cursor.position;
    const run = cursor.consumeMatch(
      quote === '"' ? /[^"<![\]\r\n]{0,1024}/y : /[^'<![\]\r\n]{0,1024}/y,
    );
    if (from === start && run.length === 1024 && RASTER_DATA_URL.test(run)) {
      return "data-url";
    }
    if (cursor.peek() === quote || cursor.peek() === "") return true;
    if (run) continue;
    const delimiters = cursor.consumeMatch(/[\r\n][\s>]*|<[a-z]?|!\[?|\][(:]?|\[/iy);
    if (TAG_INTERRUPTION.test(delimiters)) return false;
  }
}

function findAttributeViolations(
  element: string,
  name: string,
  value: string,
  urlPolicy: UrlPolicy,
): Violation[] {
  const isHandler = value[0] === "{" ? EVENT_HANDLER_PREFIX.test(name) : /^on[a-z]{3}/.test(name);
  if (isHandler || name === "srcdoc") return [["html-script"]];
  const isHref = /(^|:)href$/.test(name);
  const isAction = name === (element === "form" ? "action" : "formaction");
  if (isAction || (isHref && /^a(rea)?$/.test(element))) {
    const violation = urlPolicy.findLinkViolation(value, isAction || undefined);
    if (isAction && violation?.[0] === "link") return [["form-action", value]];
    return violation ? [violation] : [];
  }
  // A refresh leaves the page, a base redirects all its paths, and an animation can set any URL.
  if (
    (name === "http-equiv" &&
      !/^(content-type|x-ua-compatible)$/i.test(value)) ||
    (element === "base" && isHref) ||
    (name === "attributename" && /href|src|&/i.test(value))
  ) return [["html-resource"]];
  if (isHref || LOADING_ATTRIBUTE.test(name)) {
    if (
      (element === "img" && name === "src" && /^data:image\//i.test(value)) ||
      (element === "use" && value[0] === "#")
    ) return [];
    const candidateUrls = /set$|ping|attribution/.test(name)
      ? value.split(/[\s,]+/).filter((item) => !/^[\d.]+[wx]$/.test(item))
      : [value];
    return candidateUrls.filter((url) =>
      !urlPolicy.mayLoad(url) ||
      (candidateUrls.length > 1 && /&#|&\w+;/.test(url.replaceAll("&amp;", "")))
    ).map((
      url,
    ) => [
      urlPolicy.findLinkViolation(url)?.[0] === "script-url" ? "script-url" : "html-resource",
      url,
    ]);
  }
  const isCss = /^(style|fill|stroke|filter|mask|clip-path|cursor|marker.*|to|from|by|values)$/;
  return isCss.test(name) ? findCssViolations(value.replace(/&quot;|&#39;/g, "'"), urlPolicy) : [];
}

/** An escape or an entity could encode `url`, so CSS that contains either is rejected. */
export function findCssViolations(css: string, urlPolicy: UrlPolicy): Violation[] {
  const violations: Violation[] = [];
  const rest = css.replace(/url\(\s*(["']?)([^\s"'()\\]*)\1\s*\)/gi, (_, _quote, url: string) => {
    if (
      (url[0] !== "#" && !urlPolicy.mayLoad(url)) ||
      /&(?!amp;)(#|\w+;)/.test(url)
    ) {
      violations.push(["css-url", url]);
    }
    return " ";
  });
  if (/(url|src|image|image-set)\(|@import|\\|&[#a-z]/i.test(rest)) {
    violations.push(["css-url"]);
  }
  return violations;
}

/** Reads the content of a `style` or `script` element whose start tag has been read. */
export function readRawText(
  cursor: Cursor,
  tag: Tag,
  urlPolicy: UrlPolicy,
  startsBlock?: boolean,
): void {
  const start = cursor.position;
  const content = cursor.consumeMatch(/[^<]*/y);
  const isClosed = cursor.consumeMatch(/<(\/[a-z]{0,6}>?)?/iy).toLowerCase() ===
    `</${tag.name}>`;
  if (!isClosed) cursor.position = start;
  if (tag.name === "script") {
    // A script from an allowed URL is still a script.
    tag.violations.push(["html-script"]);
    return;
  }
  tag.violations.push(...findCssViolations(content, urlPolicy));
  // Outside a block of HTML, Markdown could hide the end tag, and all that follows would be CSS.
  if (
    !isClosed || TAG_INTERRUPTION.test(content.replace(/[\r\n]/g, "")) ||
    // After a line break, the end tag could be in a fence or in indented code.
    (!startsBlock && (/[`[(]|~~~|\/\/|www\./i.test(content) ||
      (/[\r\n]/.test(content) && !/\n {0,3}$/.test(content))))
  ) {
    tag.violations.push(["css-url"]);
  }
}
