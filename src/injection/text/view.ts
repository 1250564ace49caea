/** A half-open range of UTF-16 code units. */
export interface Span {
  start: number;
  end: number;
}

/** A transformed text with a mapping back to its parent's offsets. */
export interface TextView {
  readonly text: string;
  readonly parent?: TextView;
  /** Four numbers for each change of length: its start and end here, then in the parent. */
  readonly edits?: number[];
}

/**
 * Replaces the matches of a global pattern, and returns `view` itself if nothing changed. `seek`
 * may skip ahead to where the next match could start.
 */
export function rewriteView(
  view: TextView,
  pattern: RegExp,
  replace: (match: string, offset: number) => string,
  seek?: (text: string, from: number) => number,
): TextView {
  const edits: number[] = [];
  let text = "";
  let copiedOffset = 0;
  pattern.lastIndex = 0;
  while (true) {
    if (seek) pattern.lastIndex = seek(view.text, pattern.lastIndex);
    const match = pattern.exec(view.text);
    if (!match) break;
    const matchedText = match[0];
    const replacement = replace(matchedText, match.index);
    if (replacement === matchedText) continue;
    text += view.text.slice(copiedOffset, match.index);
    copiedOffset = match.index + matchedText.length;
    if (replacement.length !== matchedText.length) {
      edits.push(text.length, text.length + replacement.length, match.index, copiedOffset);
    }
    text += replacement;
  }
  return copiedOffset === 0
    ? view
    : { text: text + view.text.slice(copiedOffset), parent: view, edits };
}

/** Maps a span to the original text. A span that overlaps a replacement expands to all of it. */
export function locateInOriginal(view: TextView, { start, end }: Span): Span {
  for (; view.parent && view.edits; view = view.parent) {
    start = mapToParent(view.edits, start).start;
    end = mapToParent(view.edits, end - 1).end;
  }
  return { start, end };
}

function mapToParent(edits: number[], position: number): Span {
  let low = 0;
  for (let high = edits.length / 4; low < high;) {
    const middle = (low + high) >> 1;
    if (edits[middle * 4] <= position) low = middle + 1;
    else high = middle;
  }
  if (low === 0) return { start: position, end: position + 1 };
  const [, end, sourceStart, sourceEnd] = edits.slice(low * 4 - 4, low * 4);
  if (position < end) return { start: sourceStart, end: sourceEnd };
  const start = sourceEnd + position - end;
  return { start, end: start + 1 };
}
