import { readRows } from "./data.ts";

export type Span = readonly [start: number, end: number];

export interface LabelledText {
  text: string;
  spans: Span[];
}

/** Returns the dev rows of `source` with the spans of `entity`, in UTF-16 offsets. */
export function readDevRows(source: string, entity: string): LabelledText[] {
  type Row = { text: string; spans: [number, number, string][]; source: string };
  const rows = readRows<Row>("personal/dev.jsonl.gz").filter((row) => row.source === source);
  return rows.map(({ text, spans }) => {
    const convertOffset = (offset: number) => [...text].slice(0, offset).join("").length;
    return {
      text,
      spans: spans.filter((span) => span[2] === entity)
        .map(([start, end]) => [convertOffset(start), convertOffset(end)]),
    };
  });
}

/** Returns the span of each run of letters and digits. */
export function listWords(text: string): Span[] {
  return Array.from(
    text.matchAll(/[\p{L}\p{M}\p{N}]+/gu),
    ({ index, 0: word }) => [index, index + word.length],
  );
}

export function hasOverlap([start, end]: Span, spans: readonly Span[]): boolean {
  return spans.some((span) => span[0] < end && span[1] > start);
}

/** Compares the words that `findSpans` covers with those that the labels cover. */
export function scoreWords(rows: LabelledText[], findSpans: (text: string) => Span[]) {
  let correctCount = 0, foundCount = 0, expectedCount = 0;
  for (const { text, spans } of rows) {
    const foundSpans = findSpans(text);
    for (const word of listWords(text)) {
      const isFound = hasOverlap(word, foundSpans), isExpected = hasOverlap(word, spans);
      correctCount += Number(isFound && isExpected);
      foundCount += Number(isFound);
      expectedCount += Number(isExpected);
    }
  }
  return {
    precision: correctCount / foundCount,
    recall: correctCount / expectedCount,
    f1: 2 * correctCount / (foundCount + expectedCount),
  };
}
