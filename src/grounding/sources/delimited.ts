import { matchAt, matchesAt } from "../quantities/numbers.ts";
import { formatRowAsProse, type Span } from "./spans.ts";

/** Short labels with no space after their separators, which prose would have. */
const HEADER = /"?\p{L}[^\n\r,;\t]{0,40}([,;\t])"?\p{L}[^\n\r]{0,700}(?<![.!])(?=[\n\r])/uy;
const ROW = /[\n\r][ \n\r]{0,99}([^\n\r]{1,700})(?![^\n\r])/y;
const SENTENCE = /[^\n\r]*\p{Ll} \p{Ll}+ \p{Ll}+\.(?![^\n\r])/uy;
const MAX_LABEL_LENGTH = 40;

/** Parses the CSV or TSV table whose header is at `start` into rows with inlined labels. */
export function parseDelimitedRows(text: string, start: number): Span[] {
  const headerMatch = matchAt(HEADER, text, start);
  if (!headerMatch) return [];
  const header = splitCells(headerMatch[0], headerMatch[1]).map((label) =>
    label.replaceAll("_", " ")
  );
  if (header.some((label) => label.length > MAX_LABEL_LENGTH)) return [];
  const rows: Span[] = [];
  for (let end = start + headerMatch[0].length, row; (row = matchAt(ROW, text, end));) {
    const line = row[1], cells = splitCells(line, headerMatch[1]);
    // Any sentence with one comma would otherwise parse as a two-column row.
    if (cells.length !== header.length || (cells.length < 3 && matchesAt(SENTENCE, line, 0))) break;
    end += row[0].length;
    rows.push({ start: end - line.length, end, text: formatRowAsProse(header, cells) });
  }
  return rows;
}

function splitCells(line: string, separator: string): string[] {
  if (!line.includes('"')) return line.split(separator).map((cell) => cell.trim());
  const cell = new RegExp(`${separator}(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  return [...(separator + line).matchAll(cell)]
    .map(([, quoted, unquoted]) => (quoted?.replaceAll('""', '"') ?? unquoted).trim());
}
