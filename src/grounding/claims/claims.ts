import { foldSpelling } from "../language/fold.ts";
import {
  findWrappedSentenceEnd,
  formatRowAsProse,
  isTableDelimiterRow,
  type Span,
  splitTableCells,
} from "../sources/spans.ts";
import { containsAssertion, parseStatement } from "./statements.ts";

/** A statement of an answer that can be true or false. */
export interface Claim extends Span {
  /** The text to check: `text` without attributions such as "according to the passage". */
  statement: string;
  /** The header of a table row. The source need not use its words. */
  labels?: string;
  /** Whether it is from a JSON code block, which may be an example, so only a contradiction counts. */
  isCode?: boolean;
}

export const DEFAULT_UNKNOWN_ANSWER = "I don't know.";

const FENCE = /^[\s>]*(`{3,}(?=[^`]*$)|~{3,})/;
const JSON_NUMBER_FIELD = /"([^"\\]{1,40})":\s{0,9}"?([$€£]?-?\d[\d.]{0,20})(?=["\s,}]|$)/g;
/** The stream guard redacts a value before a scanner reads the sentence. */
const REDACTION_MARK = /\[REDACTED[^\]]{0,40}\]/g;
const MARKER =
  /^\s*(?:>\s*){0,9}(?:(#{1,6})\s+|(?:[-*+•◦‣]|\d{1,3}[.)]|[a-z]\))(?:\s+|$)(?:\[[ xX]\]\s+)?|\[\^?\d+\]:.*)?/;
const CITATION =
  /(?<=[^\w]|^|\w{3}|\d) ?(?:\[\^?(?:(?:sources?|doc(?:ument)?|passage|ref|cite)[ :_]{0,2})?\d{1,3}(?:[,;–-] ?\d{1,3}){0,9}\](?:\([^\s()]{0,500}\))?|\[(?:\d{1,3}, pp?\. ?[\d–-]{1,9}|sources?: [^[\]]{1,80}|[\w /-]{1,60}\.(?:md|pdf|txt|html?|docx?|csv|json)(?:[#,][^[\]]{1,20})?)\](?!\()|\([\p{L}-]{2,30} et al\.,? \d{4}\)|【[^【】]{0,60}】|\((?:see |from |ref(?:erence)?s?[.:]? )?(?:passages?|sources?|documents?|docs?)(?: ?\d|:)[^()]{0,60}\))|(?<=[\p{L}]{3}|[.,])[¹²³⁰⁴-⁹]+/giu;
const REFERENCES_TITLE = /^[#*_\s]{0,9}(?:sources?|references?|citations?)[*_]{0,2}(?::|\s*$)/i;
const BIBLIOGRAPHIC_DETAIL =
  /^\s*\[\^?\d|\]\(|https?:|\w\.[a-z]{2,4}\b|\b(?:(?:19|20)\d\d|pp?\.|(?:page|passage|document|section|source|faq|guide|manual|policy|report)\b)|["“]/i;
const STANDALONE_LINK = /^(?:\[\d{1,3}\] )?\[[^[\]]{1,200}\]\([^\s()]{1,2000}\)\s*$/;

/** Removes Markdown syntax and citation marks from `markdown`. */
export function stripMarkdown(markdown: string): string {
  if (!/[[(【<*_~`\\¹²³⁰-⁹]|\s\s|[^\S ]/.test(markdown)) return markdown.trim();
  return markdown
    .replace(CITATION, "")
    .replace(
      /!\[[^[\]]{0,500}\]\([^\s()]{0,2000}\)|<\/?(?:b|i|em|strong|p|li|[uo]l|su[bp]|code)>/g,
      "",
    )
    .replace(/\[([^[\]]{1,500})\]\([^()]{0,2000}\)/g, "$1")
    .replace(/\*\*|~~|`|(?<![\p{L}\d\\])[*_]{1,2}(?=\S)|(?<=[^\s\\])[*_]{1,2}(?![\p{L}\d])/gu, "")
    .replace(/\\([^\w\s])/g, "$1")
    .replace(/(?:\s|<br ?\/?>)+/g, " ")
    .trim();
}

/**
 * Extracts the claims of a Markdown answer, whole or one sentence per call. Code block and table
 * state persists between calls.
 */
export class ClaimReader {
  readonly #unknownAnswerPattern: RegExp | undefined;
  /** The delimiter that closes the open code or reasoning block, or "". */
  #closingDelimiter = "";
  #inJson = false;
  #header: string[] | undefined;
  #inTable = false;
  #inReferences = false;

  constructor(unknownAnswer: string = DEFAULT_UNKNOWN_ANSWER) {
    const words = stripMarkdown(unknownAnswer).match(/[\p{L}\p{M}\p{N}]+/gu);
    // Allow any punctuation between the words, because models vary quotes and full stops.
    this.#unknownAnswerPattern = words
      ? new RegExp(
        `(?<![\\p{L}\\p{N}])${
          words.join("[^\\p{L}\\p{N}]{1,6}")
        }(?=[*_"”]{0,3}(?:\\s{0,3}(?:[.,;:!。、，—–]|- |\\n|$)| but\\b))`,
        "giu",
      )
      : undefined;
  }

  read(answer: string): Claim[] {
    const text = this.#unknownAnswerPattern
      ? answer.replace(
        this.#unknownAnswerPattern,
        (match, offset: number) =>
          /(?:^|[.!?。\n"“*:,])\s*$/.test(answer.slice(Math.max(0, offset - 3), offset))
            ? " ".repeat(match.length)
            : match,
      )
      : answer;
    const claims: Claim[] = [];
    const lineEnd = /[\n\r]|$/g;
    for (let start = 0; start < text.length;) {
      lineEnd.lastIndex = start;
      start = this.#readLine(text, start, lineEnd.exec(text)!.index, claims) + 1;
    }
    return claims;
  }

  /**
   * Returns the offset at which parsing stopped, which exceeds `end` if the last sentence wraps.
   */
  #readLine(text: string, start: number, end: number, claims: Claim[]): number {
    const line = text.slice(start, end);
    if (line.trim() === "") return end;
    const fence = FENCE.exec(line)?.[1];
    if (this.#closingDelimiter) {
      if (fence?.startsWith(this.#closingDelimiter)) this.#closingDelimiter = "";
      else if (this.#closingDelimiter[0] === "<" && line.includes(this.#closingDelimiter)) {
        const after = start + line.indexOf(this.#closingDelimiter) + this.#closingDelimiter.length;
        this.#closingDelimiter = "";
        return after - 1;
      } else if (this.#inJson) {
        for (const { 0: field, 1: key, 2: value, index } of line.matchAll(JSON_NUMBER_FIELD)) {
          const statement = `${key.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase()} ${value}`;
          const from = start + index;
          claims.push({
            start: from,
            end: from + field.length,
            text: field,
            statement,
            isCode: true,
          });
        }
      }
      return end;
    }
    if (fence || line.trimStart().startsWith("<think>")) {
      this.#inJson = !!fence && /[`~] ?json\b/i.test(line);
      this.#closingDelimiter = fence ?? "</think>";
      return fence ? end : start - 1;
    }
    if (isTableDelimiterRow(line)) {
      this.#inTable = true;
      return end;
    }
    if (line.includes("|") && this.#readRow(text, start, end, claims)) return end;
    [this.#header, this.#inTable] = [undefined, false];

    const marker = MARKER.exec(line)!;
    if (this.#isReference(line, marker[0])) return end;
    const isUnderlined = /^\r?\n={3,}/.test(text.slice(end, end + 5));
    const isHeading = !!marker[1] || isUnderlined || /^\s*\*\*[^*.!。]+\*\*:?\s*$/.test(line);
    let offset = start + marker[0].length;
    while (text.slice(offset, end).trim() !== "") {
      const from = offset + text.slice(offset, end).search(/\S/);
      offset = isHeading ? end : findWrappedSentenceEnd(text, from);
      const claim = createClaim(text, from, offset, isHeading);
      if (claim) claims.push(claim);
    }
    return offset > end ? offset - 1 : end;
  }

  /** Whether `line` is an entry of a reference list and makes no assertion. */
  #isReference(line: string, marker: string): boolean {
    const isReferencesTitle = REFERENCES_TITLE.test(line);
    const isListEntry = this.#inReferences && (/[^#\s]/.test(marker) || /^\s*\[\d/.test(line));
    // In a stream, the rest of an entry comes as a line of its own.
    const isContinuation = this.#inReferences && line[0] === " ";
    this.#inReferences = isReferencesTitle || isListEntry || isContinuation;
    const item = line.slice(marker.length);
    if (!this.#inReferences && !STANDALONE_LINK.test(item)) return false;
    // Under "Sources", "Wind" and "Coal" may be content and not citations.
    if (isListEntry && !BIBLIOGRAPHIC_DETAIL.test(line)) return false;
    return !containsAssertion(stripMarkdown(item).replace(/https?:\S+/g, ""));
  }

  #readRow(text: string, start: number, end: number, claims: Claim[]): boolean {
    const line = text.slice(start, end);
    const cells = splitTableCells(line).map(stripMarkdown);
    if (!this.#inTable) {
      const next = /^\r?\n(.*)/.exec(text.slice(end, end + 500))?.[1];
      // In a stream the next line is not available yet, so treat a first pipe-delimited row as a
      // header.
      if (
        next === undefined
          ? !this.#header && /^\s*\|.*\|\s*$/.test(line) && !/\d/.test(line)
          : isTableDelimiterRow(next)
      ) {
        this.#header = cells;
        return true;
      }
      if (!line.trimStart().startsWith("|")) {
        this.#header = cells;
        return false;
      }
    }
    const header = this.#inTable ? this.#header ?? [] : [];
    if (!this.#inTable) this.#header = cells;
    const prose = formatRowAsProse(header, cells);
    if (prose) {
      const [from, to] = [start + line.search(/\S/), start + line.trimEnd().length];
      const labels = header.filter((label, column) => prose.includes(`${label}: ${cells[column]}`));
      claims.push({
        start: from,
        end: to,
        text: prose,
        statement: prose,
        labels: labels.join(" "),
      });
    }
    return true;
  }
}

function createClaim(
  answer: string,
  start: number,
  end: number,
  isHeading: boolean,
): Claim | undefined {
  const raw = answer.slice(start, end).trimEnd();
  const match = parseStatement(stripMarkdown(raw), isHeading);
  if (!match) return undefined;
  // If a prefix such as "I don't know, but" was removed, the claim starts after it.
  const prefix = match.text.slice(0, 12);
  const offset = match.prefixOffset ? raw.indexOf(prefix, match.prefixOffset) : 0;
  return {
    start: start + Math.max(0, offset),
    end: start + raw.length,
    text: match.text,
    statement: foldSpelling(match.statement).replace(REDACTION_MARK, ""),
  };
}

/**
 * Extracts the claims of an answer, one per sentence, list item or table row. Code, titles,
 * questions, courtesy phrases and "I don't know" are not claims.
 *
 * @param answer The model's answer, as plain text or Markdown.
 * @returns The claims in order, without Markdown or citation marks.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { extractFacts } from "@weir/guard";
 *
 * const answer = "## Fees\n- Dr. Lee paid **3.5 million** [2].\n- I don't know the date.";
 * assert.deepEqual(extractFacts(answer), ["Dr. Lee paid 3.5 million."]);
 * ```
 */
export function extractFacts(answer: string): string[] {
  if (typeof answer !== "string") {
    throw new TypeError(
      'Invalid "answer": expected a string, as in extractFacts(response.content).',
    );
  }
  return new ClaimReader().read(answer).filter(({ isCode }) => !isCode).map(({ text }) => text);
}
