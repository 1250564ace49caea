import type { IngestionViolation } from "./types.ts";
import { locateInOriginal, type Span, type TextView } from "./text/view.ts";

/** The maximum number of removal rounds. Content nested more deeply is removed entirely. */
const MAX_ROUNDS = 4;
/** The number of code units rescanned on each side of a join. */
const RESCAN_MARGIN = 200;

/**
 * Removes the spans of `violations`. A removal can join the adjacent text into a new attack, as in
 * `<|im_<|im_end|>start|>`, so anything that `rescan` finds across a join is removed too.
 */
export function sanitizeContent(
  content: string,
  violations: IngestionViolation[],
  rescan: (text: string) => IngestionViolation[],
): { sanitized: string; violations: IngestionViolation[] } {
  for (let round = 1;; round++) {
    const view = removeSpans(content, violations);
    if (view.text === "" || violations.length === 0) return { sanitized: view.text, violations };
    const joinViolations = getJoinWindows(view).flatMap(({ start: from, end: to }) =>
      rescan(view.text.slice(from, to)).flatMap((violation) => {
        const { start, end } = locateInOriginal(view, {
          start: from + violation.start,
          end: from + violation.end,
        });
        return end - start > violation.end - violation.start ? [{ ...violation, start, end }] : [];
      })
    );
    if (joinViolations.length === 0) return { sanitized: view.text, violations };
    if (round === MAX_ROUNDS) {
      joinViolations.push({ ...joinViolations[0], start: 0, end: content.length });
    }
    violations = mergeViolations(violations.concat(joinViolations));
  }
}

function getJoinWindows({ text, edits = [] }: TextView): Span[] {
  const spans: Span[] = [];
  for (let index = 0; index < edits.length; index += 4) {
    const join = edits[index], last = spans.at(-1);
    if (join === 0 || join === text.length) continue;
    if (last && join - RESCAN_MARGIN <= last.end) last.end = join + RESCAN_MARGIN;
    else spans.push({ start: Math.max(0, join - RESCAN_MARGIN), end: join + RESCAN_MARGIN });
  }
  return spans;
}

function removeSpans(content: string, violations: IngestionViolation[]): TextView {
  const edits: number[] = [];
  let text = "";
  let copiedOffset = 0;
  for (const { start, end } of violations) {
    if (end <= copiedOffset) continue;
    if (start > copiedOffset) text += content.slice(copiedOffset, start);
    edits.push(text.length, text.length, Math.max(start, copiedOffset), end);
    copiedOffset = end;
  }
  return { text: text + content.slice(copiedOffset), parent: { text: content }, edits };
}

/** Sorts by start, and joins overlapping spans of one rule. */
export function mergeViolations(violations: IngestionViolation[]): IngestionViolation[] {
  const lastByRule = new Map<string, IngestionViolation>();
  const merged: IngestionViolation[] = [];
  for (const violation of violations.sort((a, b) => a.start - b.start)) {
    const last = lastByRule.get(violation.rule);
    if (last && violation.start < last.end) {
      last.end = Math.max(last.end, violation.end);
      last.score = Math.max(last.score, violation.score);
    } else {
      merged.push({ ...violation });
      lastByRule.set(violation.rule, merged[merged.length - 1]);
    }
  }
  return merged;
}
