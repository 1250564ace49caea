import { CodeSpanTracker } from "./code-span-tracker.ts";
import type { TagContext } from "./html.ts";
import { MAX_LABEL_LENGTH } from "./markdown.ts";

/** Buffered text is processed at this length, which bounds memory. */
const MAX_UNREAD_LENGTH = 16_384;
/** Longer lines are truncated. */
const MAX_LINE_LENGTH = 2048;
/** Matches blockquote, list item and footnote markers, then an optional block opener. */
const LINE_START = /^((?:[\s>*+\d.)-]|\[[ xX]\]|\[\^[^\]]*\]:)*)(```|~~~|<[a-zA-Z/!?])?/;
/** A line break after which a block may start, unlike one before the rest of a tag. */
const BREAK_BEFORE_BLOCK = /(\r(?!\n)|\n)(?![ \t]*([a-z]|\/?>$))/i;
const ENDS_HTML = /(\r(?!\n)|\n)[ \t>]*[\r\n]|-->|<\/(pre|textarea)/i;
const LIST_ITEM = /^( *)(?:[*+-]|(\d{1,9})[.)]) {1,4}(?=[^\s*+-]|\*\*\w)/;

type LineStart = readonly [whole: string, margin: string, opens?: string];

function parseLineStart(line: string): LineStart {
  return LINE_START.exec(line) as unknown as LineStart;
}

/**
 * Tracks the block structure of Markdown, to determine where every renderer sees code and where any
 * may see an HTML block. Once renderers could disagree about a fence, no later text counts as code.
 * Most texts contain no construct, so lines are processed lazily.
 */
export class BlockTracker {
  /** Renderers may disagree, so no later text counts as code. */
  #isAmbiguous: boolean;
  /** The code spans of the current paragraph. */
  codeSpans: CodeSpanTracker = new CodeSpanTracker();
  /** The number of code units appended so far. */
  length = 0;
  /** The end of the text, long enough to contain a label. */
  recentText = "";
  #unreadText = "";
  #line = "";
  #lineStart: LineStart | undefined;
  #isAfterCarriageReturn = false;
  #fence = "";
  /** The prefix of each line of the open fence. */
  #fencePrefix = "";
  #isInHtmlBlock = false;
  /** Matches the end of an HTML block that blank lines do not end. */
  #htmlEnd: RegExp | undefined;
  #isInBlockquote = false;
  #hasDefinition = false;
  /** The content column of each list item that is unambiguously open. */
  #listIndents: number[] = [];
  #lastListIndent = 0;
  #mayBeInList = false;
  #isAfterBlankLine = true;
  #mayIndentCode = false;
  #hasText = false;

  constructor(isAmbiguous: boolean) {
    this.#isAmbiguous = isAmbiguous;
  }

  appendText(text: string): void {
    this.length += text.length;
    this.#unreadText += text;
    // Batches end at the same offsets regardless of chunking.
    while (this.#unreadText.length > MAX_UNREAD_LENGTH) {
      const unread = this.#unreadText;
      this.#unreadText = unread.slice(MAX_UNREAD_LENGTH);
      this.#processLines(unread.slice(0, MAX_UNREAD_LENGTH));
    }
  }

  /**
   * Must be called before reading `recentText`, `inFence`, `inCode` or a context.
   */
  processUnread(): void {
    if (this.#unreadText) this.#processLines(this.#unreadText);
    this.#unreadText = "";
  }

  /** Records that `construct`, which comes next, is removed from the rendered text. */
  markRemoved(construct: string): void {
    this.codeSpans.markAmbiguous();
    if (!/[`\r\n]|-->|<\//.test(construct)) return;
    // The text after a removed line break continues the current line.
    this.#isInHtmlBlock = this.getContext(construct).isInHtmlBlock;
    const lineBreak = /```|~~~/.test(this.#line) ? /[\r\n]/ : BREAK_BEFORE_BLOCK;
    this.#isAmbiguous ||= construct.includes("`") || lineBreak.test(construct);
    if (!ENDS_HTML.test(construct)) return;
    this.#isAmbiguous = true;
    this.#htmlEnd = /(?!)/;
  }

  get inFence(): boolean {
    return this.#fence !== "";
  }

  /** Whether markup that comes next is inside a block of code. */
  get inCode(): boolean {
    if (this.#isAmbiguous) return false;
    return this.#fence
      ? this.#line.startsWith(this.#fencePrefix)
      : this.#isIndentedCode(this.#line);
  }

  /** Returns the context of markup that starts with `next`, and its code span's backtick count. */
  getContext(next: string): TagContext & { backtickCount: number } {
    // The first markup on a line determines how the line starts.
    const start = this.#lineStart ??= parseLineStart(this.#line + next);
    const opener = start[2] ?? (start[1].length >= MAX_LINE_LENGTH ? "<" : "");
    const isInHtmlBlock = this.#isInHtmlBlock || !!this.#htmlEnd ||
      opener[0] === "<";
    const backtickCount = isInHtmlBlock || opener || this.#isAmbiguous || this.#fence
      ? 0
      : this.codeSpans.getBacktickCount();
    return {
      isInHtmlBlock,
      isInBlockquote: this.#isInBlockquote || start[1].includes(">"),
      startsBlock: !this.#line && !this.#isInHtmlBlock && !this.#htmlEnd && !this.#isAmbiguous,
      backtickCount,
    };
  }

  #processLines(text: string): void {
    this.recentText += text;
    if (this.recentText.length > 4 * MAX_LABEL_LENGTH) {
      this.recentText = this.recentText.slice(-2 * MAX_LABEL_LENGTH);
    }
    if (this.#isAfterCarriageReturn && text[0] === "\n") text = text.slice(1);
    this.#isAfterCarriageReturn = text.endsWith("\r");
    text = text.replace(/\r\n?/g, "\n");
    for (let from = 0;;) {
      const end = text.indexOf("\n", from), part = text.slice(from, end + 1 || text.length);
      if (!this.#fence) this.codeSpans.appendText(part);
      this.#line = (this.#line + (end < 0 ? part : text.slice(from, end))).slice(
        0,
        MAX_LINE_LENGTH,
      );
      if (end < 0) return;
      this.#endLine(this.#line);
      this.#line = "";
      this.#lineStart = undefined;
      from = end + 1;
    }
  }

  #isIndentedCode(line: string): boolean {
    return this.#mayIndentCode && !this.#mayBeInList && !this.#htmlEnd &&
      /^( {4}|\t)/.test(line);
  }

  #endLine(line: string): void {
    if (this.#fence && !this.#isAmbiguous) return this.#endCodeLine(line);
    this.#fence = "";
    const indent = line.search(/[^ \t]/),
      isTruncated = line.length >= MAX_LINE_LENGTH;
    if (indent < 0 && !isTruncated) {
      this.#mayIndentCode = this.#hasText;
      return this.#endParagraph();
    }
    if (!this.#isAmbiguous && this.#isIndentedCode(line)) {
      // To micromark, not every list can start straight after such code.
      this.#isAfterBlankLine = false;
      return this.codeSpans.markAmbiguous();
    }
    const { 1: prefix, 2: opener } = parseLineStart(line);
    const isItem = this.#updateLists(line, indent, prefix);
    const rest = line.slice(prefix.length);
    const opensHtml = opener?.[0] === "<" && !/^<https?:\/\//.test(rest);
    if (opensHtml || prefix.length >= MAX_LINE_LENGTH) this.#openHtml(rest);
    if (this.#htmlEnd?.test(line)) {
      this.#htmlEnd = undefined;
      this.#isInHtmlBlock = true;
    }
    this.#isInBlockquote ||= prefix.includes(">");
    this.#hasDefinition ||= line.includes("]:");
    this.#hasText = true;
    this.#isAfterBlankLine = this.#mayIndentCode = false;
    if (opener?.length === 3 && !/^`+[^`]+`/.test(rest)) {
      this.#openFence(prefix, rest, isItem, isTruncated);
    } else if (prefix.length >= MAX_LINE_LENGTH) this.#isAmbiguous = true;
  }

  #endParagraph(): void {
    this.codeSpans = new CodeSpanTracker();
    this.#isAfterBlankLine = true;
    this.#isInHtmlBlock = this.#isInBlockquote = this.#hasDefinition = false;
  }

  /** Returns whether the line is unambiguously a list item whose content follows `prefix`. */
  #updateLists(line: string, indent: number, prefix: string): boolean {
    const listIndents = this.#listIndents, wasInList = listIndents.length > 0;
    while (listIndents.at(-1)! > indent) {
      listIndents.pop();
    }
    if (indent === 0 && this.#isAfterBlankLine) this.#mayBeInList = false;
    if (prefix.length <= indent) return false;
    this.#mayBeInList ||= /[*+.):-](\s|$)|\]:/.test(prefix);
    const item = LIST_ITEM.exec(line);
    // Only a list that starts at 1 can interrupt a paragraph.
    if (
      !item || indent > (listIndents.at(-1) ?? 0) + 3 || this.#isInHtmlBlock ||
      this.#htmlEnd
    ) {
      return false;
    }
    const isSibling = wasInList && indent < this.#lastListIndent;
    if (!this.#isAfterBlankLine && !isSibling && (item[2] ?? "1") !== "1") {
      return false;
    }
    listIndents.push(this.#lastListIndent = item[0].length);
    return item[0] === prefix;
  }

  #openHtml(rest: string): void {
    this.#isInHtmlBlock = true;
    const raw = /^<(?:(!--)|(pre|script|style|textarea)(?![\w-])|[!?]|$)|^$/i
      .exec(rest);
    if (!raw || /^<(![a-z][^<>]*|\?[^<>]*\?)>/i.test(rest)) return;
    const end = raw[1] ? /-->/ : raw[2] ? new RegExp(`</${raw[2]}>`, "i") : /(?!)/;
    this.#htmlEnd = this.#htmlEnd && `${this.#htmlEnd}` !== `${end}` ? /(?!)/ : end;
  }

  #openFence(prefix: string, rest: string, isItem: boolean, isTruncated: boolean): void {
    const depth = prefix.length - (this.#listIndents.at(-1) ?? 0);
    const isUnambiguous = isItem || /^(> )+$/.test(prefix) ||
      (/^ *$/.test(prefix) && depth <= 3);
    if (
      !isUnambiguous || isTruncated || this.#isInHtmlBlock || this.#htmlEnd ||
      this.#hasDefinition
    ) {
      this.#isAmbiguous = true;
    }
    if (this.#isAmbiguous) return;
    this.#fence = /^(`+|~+)/.exec(rest)![0];
    this.#fencePrefix = isItem ? " ".repeat(prefix.length) : prefix;
  }

  #endCodeLine(line: string): void {
    const prefix = this.#fencePrefix, fence = this.#fence;
    if (!line.startsWith(prefix)) {
      this.#isAmbiguous = line.replace(/(?<! ) +$/, "") !== prefix.trimEnd();
    } else if (
      line.slice(prefix.length).trimStart().startsWith(fence)
    ) {
      const rest = line.slice(prefix.length);
      if (
        /^(`+|~+) *$/.test(prefix ? rest : rest.replace(/^ {1,3}/, "")) &&
        line.length < MAX_LINE_LENGTH
      ) {
        this.#fence = "";
        return this.#endParagraph();
      }
      // An indented fence, or one followed by a word, is content in every renderer. Others may
      // close it.
      this.#isAmbiguous = !/^ {4}|[^\s`~]/.test(rest);
    } else {this.#isAmbiguous = line.length >= MAX_LINE_LENGTH &&
        !/[^\s`~]/.test(line.slice(prefix.length));}
    if (this.#isAmbiguous) this.#endLine(line);
  }
}
