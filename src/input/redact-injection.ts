// Finds the injections in one text, and replaces them by a marker.
import { scanIngested } from "../injection/scan.ts";
import { getThresholds } from "../injection/score.ts";
import type { ContentSource, IngestionViolation, Strictness } from "../injection/types.ts";
import { tryParseJson } from "../shared/json/values.ts";

const MARKER = "[REDACTED:injected-instruction]";
/** Flagged spans at most this far apart are one injection, and the text between them goes too. */
const MAX_GAP_LENGTH = 80;
/** The maximum number of rounds, and of JSON texts nested in JSON strings. */
const MAX_DEPTH = 4;

export interface InjectionScanOptions {
  source: ContentSource;
  strictness: Strictness;
  /** The rules whose markers the guard has put in the text. */
  redactedRules: ReadonlySet<string>;
}

/** The injections in a text, and the text without them. */
export interface InjectionScan {
  injections: IngestionViolation[];
  redacted: string;
}

export function scanForInjection(
  text: string,
  options: InjectionScanOptions,
  depth = 0,
): InjectionScan {
  const { source, strictness, redactedRules } = options;
  // The words of a marker, such as "key" and "instruction", would raise the score.
  const unmarked = text.replace(
    /\[REDACTED:([^\]]{1,64})\]/g,
    (marker, rule) =>
      marker === MARKER || redactedRules.has(rule) ? " ".repeat(marker.length) : marker,
  );
  const { safe, violations } = scanIngested(unmarked, { source, strictness });
  if (safe) return { injections: [], redacted: text };
  const { block } = getThresholds(strictness);
  const isJson = isJsonContainer(text);
  const injections = (isJson ? expandToStrings(text, violations, block) : joinSpans(violations))
    .filter(({ score }) => score >= block);
  let redacted = "", copiedOffset = 0;
  for (const { start, end } of injections) {
    redacted += text.slice(copiedOffset, start);
    redacted += isJson
      ? JSON.stringify(redactString(JSON.parse(text.slice(start, end)), options, depth))
      : MARKER;
    copiedOffset = end;
  }
  redacted += text.slice(copiedOffset);
  if (isJson) return { injections, redacted };
  // A removal changes the context of the remaining sentences, which can expose another attack.
  if (depth === MAX_DEPTH) return { injections, redacted: MARKER };
  return {
    injections,
    redacted: scanForInjection(redacted, options, depth + 1).redacted,
  };
}

function isJsonContainer(text: string): boolean {
  return /^\s*[[{]/.test(text) && tryParseJson(text.trimStart()) !== undefined;
}

/** A flagged string goes whole, unless it is JSON itself, as in the envelope of an MCP result. */
function redactString(
  value: string,
  options: InjectionScanOptions,
  depth: number,
): string {
  if (depth === MAX_DEPTH || !isJsonContainer(value)) return MARKER;
  const { redacted } = scanForInjection(value, options, depth + 1);
  return redacted === value ? MARKER : redacted;
}

/** Joins nearby spans. Each result has the rule and the score of its highest span. */
function joinSpans(violations: IngestionViolation[]): IngestionViolation[] {
  const joined: IngestionViolation[] = [];
  for (const violation of violations) {
    const last = joined.at(-1);
    if (!last || violation.start > last.end + MAX_GAP_LENGTH) joined.push({ ...violation });
    else {
      last.end = Math.max(last.end, violation.end);
      if (violation.score > last.score) ({ rule: last.rule, score: last.score } = violation);
    }
  }
  return joined;
}

/** Returns the strings of the valid JSON `text`, with their quotes, that a violation overlaps. */
function expandToStrings(
  text: string,
  violations: IngestionViolation[],
  minScore: number,
): IngestionViolation[] {
  // A role marker only adds to the score of the text after it, and may be an ordinary field.
  const flagged = violations.filter(({ rule, score }) =>
    score >= minScore && rule !== "role-marker"
  );
  const strings: IngestionViolation[] = [];
  const delimiter = /\\.|"/g;
  let start = -1, index = 0;
  for (let match; index < flagged.length && (match = delimiter.exec(text));) {
    if (match[0] !== '"') continue;
    if (start < 0) {
      start = match.index;
      continue;
    }
    while (index < flagged.length && flagged[index].end <= start + 1) index++;
    if (flagged[index]?.start < match.index) {
      strings.push({ ...flagged[index], start, end: match.index + 1 });
    }
    start = -1;
  }
  return strings;
}
