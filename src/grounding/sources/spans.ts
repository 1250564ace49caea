import { findSentenceEnd } from "../../shared/text/sentences.ts";
import { findUnit } from "../quantities/units.ts";

/** A range of a source text, with its normalized text. */
export interface Span {
  start: number;
  end: number;
  /** The range as prose. A JSON record or a table row has its labels inlined. */
  text: string;
}

const WRAPPED_LINE = /[ \t]{0,9}\r?\n[ \t]{0,9}(?:\p{Ll}(?![.)] )|[$€£]?\d+(?![.)] |\d))/uy;

/** Returns the end offset of the sentence at `from`, continuing across soft line wraps. */
export function findWrappedSentenceEnd(text: string, from: number): number {
  let end = findSentenceEnd(text, from, true);
  for (;;) {
    WRAPPED_LINE.lastIndex = end;
    if (!WRAPPED_LINE.test(text)) return end;
    const last = text.slice(Math.max(from, end - 24), end);
    // A short line before a lower-case word is as likely a list item, unless it ends in mid-phrase.
    const endsMidPhrase = /\b(?:not|no|the|an?|of|to|in|is|are|for|and|within|than)\s*$/.test(last);
    const lowerCase = /\p{Ll}/u.test(text[WRAPPED_LINE.lastIndex - 1]);
    // A number continues a line that ends in a lower-case word and is not a list item itself.
    const line = text.slice(Math.max(from, end - 200), end).split("\n").at(-1)!;
    const isCompletedByNextLine = /^\s*\p{L}/u.test(line) && /(?:^|\s)\p{Ll}+\s*$/u.test(line) &&
      (!lowerCase || /^\s*[^\n.]{1,200}\.(?!\S)/.test(text.slice(end, end + 220)));
    if (
      !endsMidPhrase && !isCompletedByNextLine &&
      !(lowerCase && end - from > 40 && /[\p{L}\d,]\s*$/u.test(last))
    ) {
      return end;
    }
    end = findSentenceEnd(text, end, true);
  }
}

/** The trimmed cells of a Markdown table row. */
export function splitTableCells(row: string): string[] {
  return row.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).map((cell) => cell.trim());
}

/** Whether `line` is the delimiter row under a Markdown table's header. */
export function isTableDelimiterRow(line: string): boolean {
  return line.includes("|") && line.includes("-") && /^[\s|:-]+$/.test(line);
}

/** Returns the unit that ends a field's `label`, as in "weight kg" or "Price (EUR)", or "". */
export function findLabelUnit(label: string, value: string): string {
  const name = /^[\d.,]+$/.test(value) && /[ (]([\p{L}%$€£]{1,9})\)?$/u.exec(label)?.[1];
  // In "price per month" and "years", the unit is not that of the value.
  return name && !/\b(?:per|pro|par|por|an?) \S+$/.test(label) && findUnit(name.toLowerCase())
    ? ` ${name}`
    : "";
}

/** Formats a row as "Plan: Pro, Price: $20". A yes or no cell is merged into its label. */
export function formatRowAsProse(header: readonly string[], cells: readonly string[]): string {
  return cells.flatMap((cell, column) => {
    const label = header[column]?.slice(0, 80);
    if (!/[\p{L}\p{N}✓✔✅✗✘❌]/u.test(cell)) return [];
    if (!label) return cell;
    if (/^(?:no|none|false|nein|non|[✗✘❌])\W*$/i.test(cell)) return `no ${label}`;
    return /^(?:yes|true|ja|s[ií]|oui|[✓✔✅])\W*$/i.test(cell)
      ? label
      : `${label}: ${cell}${findLabelUnit(label, cell)}`;
  }).join(", ");
}
