import { parseDelimitedRows } from "./delimited.ts";
import {
  findLabelUnit,
  findWrappedSentenceEnd,
  formatRowAsProse,
  isTableDelimiterRow,
  type Span,
  splitTableCells,
} from "./spans.ts";

/** A sentence, a table row or a JSON record of a source. */
export interface Segment extends Span {
  kind: "sentence" | "record";
  /** The names of the record's null fields. */
  nullFields?: string;
  /** Equal for the records of one table or JSON array. */
  schema?: string;
}

/** Text without sentence boundaries is split at about this length, to bound the alignment cost. */
const MAX_LENGTH = 700;
const MAX_FIELD_LENGTH = 100;

/** Splits `passage` into sentences, table rows or JSON records. */
export function splitSegments(passage: string): Segment[] {
  return isJson(passage) ? splitJsonRecords(passage) : splitSentences(passage);
}

function splitSentences(text: string): Segment[] {
  const segments: Segment[] = [];
  const isMultiline = text.includes("\n") || text.includes("\r");
  let header: string[] | undefined;
  for (let start = 0, end; start < text.length; start = end) {
    while (start < text.length && text[start].trim() === "") start++;
    const opensLine = start === 0 || "\n\r\ufeff".includes(text[start - 1]);
    const rows = opensLine && isMultiline ? parseDelimitedRows(text, start) : undefined;
    if (rows?.length) {
      for (const row of rows) segments.push({ kind: "record", schema: String(start), ...row });
      end = rows[rows.length - 1].end;
      continue;
    }
    if (text[start] === "|") {
      end = text.indexOf("\n", start);
      if (end < 0) end = text.length;
      const line = text.slice(start, end).trimEnd();
      if (line.length <= MAX_LENGTH) {
        if (isTableDelimiterRow(line)) header = splitTableCells(segments.pop()?.text ?? "");
        else {
          const prose = header ? formatRowAsProse(header, splitTableCells(line)) : line;
          segments.push({
            kind: "record",
            start,
            end: start + line.length,
            text: prose,
            schema: header?.join(),
          });
        }
        continue;
      }
    } else end = findWrappedSentenceEnd(text, start);
    header = undefined;
    while (start < end) {
      // Scraped text often lacks the space after a full stop.
      const unspacedBoundary = text.slice(start, Math.min(end, start + MAX_LENGTH)).search(
        /[.!?](?<=[a-z)]{3}.)[A-Z][a-z ]/,
      ) + 1;
      let segmentEnd = unspacedBoundary > 0 ? start + unspacedBoundary : end;
      if (segmentEnd - start > MAX_LENGTH) {
        const half = start + MAX_LENGTH / 2;
        const tail = text.slice(half, start + MAX_LENGTH);
        segmentEnd = half + (tail.lastIndexOf(" ") + 1 || tail.length);
      }
      const sentence = text.slice(start, segmentEnd).trimEnd();
      segments.push({ kind: "sentence", start, end: start + sentence.length, text: sentence });
      start = segmentEnd;
    }
  }
  return segments;
}

/** Whether the text is a JSON object or array, or one on each line. */
function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text) || !"]}".includes(text.trimEnd().slice(-1))) return false;
  const isValidJson = (json: string) => {
    try {
      return !!JSON.parse(json);
    } catch {
      return false;
    }
  };
  const json = text.trim();
  return isValidJson(json) ||
    json.split("\n").every((line) => /^\s*[[{]/.test(line) && isValidJson(line));
}

/**
 * Makes one record of each run of scalar fields, so that a value stays with the adjacent name or
 * id. It scans the JSON text, because evidence needs offsets.
 */
function splitJsonRecords(json: string): Segment[] {
  const segments: Segment[] = [];
  const parents: { key: string; array: boolean; title: string }[] = [];
  let record: Segment | undefined;
  let key = "", keyStart = -1;

  const addField = (value: string | boolean | null, start: number, end: number) => {
    const parent = parents.at(-1)!;
    if (!record || record.text.length > MAX_LENGTH / 2) {
      const title = parent.title || parents.at(-2)?.title;
      const heading = [title, parent.key].filter(Boolean).join(" ");
      record = {
        kind: "record",
        start: keyStart < 0 ? start : keyStart,
        end,
        schema: `${parent.key} ${key}`,
        text: heading && `${heading}:`,
      };
      segments.push(record);
    }
    record.end = end;
    if (value === null) record.nullFields = `${record.nullFields ?? ""} ${key}`;
    else if (value === true) record.text += ` ${key};`;
    else if (value === false || /^(?:no|none|false)$/i.test(value)) record.text += ` no ${key};`;
    else {
      record.text += ` ${key} ${value}${findLabelUnit(key, value)};`;
      if (/^(?:name|title|id)$/i.test(key)) parent.title ||= value;
    }
  };

  const lexeme = /["{}[\]]|[\w.+-]+/g;
  const colon = /\s*:/y;
  for (let match; (match = lexeme.exec(json));) {
    const { 0: first, index: start } = match;
    if ("{}[]".includes(first)) {
      const parent = parents.at(-1);
      if ("}]".includes(first)) parents.pop();
      else {parents.push({
          key: parent?.array ? parent.key : key,
          array: first === "[",
          title: parent?.array ? parents.at(-2)?.title ?? "" : "",
        });}
      record = undefined;
    } else if (first === '"') {
      let end = start + 1;
      while (json[end] !== '"') end += json[end] === "\\" ? 2 : 1;
      lexeme.lastIndex = colon.lastIndex = ++end;
      const value: string = JSON.parse(json.slice(start, end));
      if (colon.test(json)) {
        [key, keyStart] = [
          value.slice(0, 80).replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll}{2})|_/gu, " ").toLowerCase(),
          start,
        ];
        continue;
      }
      if (value.length <= MAX_FIELD_LENGTH) addField(value, start, end);
      else addProse(segments, json, start + 1, value);
    } else {
      const value = /^[tfn]/.test(first) ? JSON.parse(first) : first;
      addField(/\de/i.test(first) ? String(Number(first)) : value, start, lexeme.lastIndex);
    }
    [key, keyStart] = ["", -1];
  }
  return segments;
}

/** Adds the sentences of a long JSON string, whose escapes make it longer in `json`. */
function addProse(segments: Segment[], json: string, start: number, value: string): void {
  let decoded = 0, raw = start;
  const toRawOffset = (offset: number) => {
    for (; decoded < offset; decoded++) {
      raw += json[raw] !== "\\" ? 1 : json[raw + 1] === "u" ? 6 : 2;
    }
    return raw;
  };
  for (const sentence of splitSentences(value)) {
    segments.push({
      ...sentence,
      start: toRawOffset(sentence.start),
      end: toRawOffset(sentence.end),
    });
  }
}
