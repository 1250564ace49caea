// Everything that a user typed reaches the page through these, as text nodes.

export type Tone = "good" | "held" | "bad";

export interface Span {
  start: number;
  end: number;
  tone: Tone;
}

export const getElement = (id: string) => document.getElementById(id)!;
export const getField = (id: string) => getElement(id) as HTMLInputElement;

export function createElement(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}

/** Shows `text` with `spans` marked. They come in order, and of two that overlap the first wins. */
export function showMarked(id: string, text: string, spans: Span[]): void {
  const parts = document.createDocumentFragment();
  let offset = 0;
  for (const { start, end, tone } of spans) {
    if (end <= offset) continue;
    parts.append(
      text.slice(offset, start),
      createElement("mark", tone, text.slice(Math.max(offset, start), end)),
    );
    offset = end;
  }
  getElement(id).replaceChildren(parts, text.slice(offset));
}

export function showStatus(tab: string, tone: Tone, verdict: string, detail: string): void {
  getElement(`${tab}-status`).replaceChildren(createElement("mark", tone, verdict), ` ${detail}`);
}

/** Runs `task`, and shows what it throws as the tab's status. */
export async function runAndReport(tab: string, task: () => unknown): Promise<void> {
  try {
    await task();
  } catch (error) {
    showStatus(tab, "bad", "Error", (error as Error).message);
  }
}

/** Runs `update` now, and whenever an input of the tab changes. */
export function updateOnInput(tab: string, update: () => unknown): void {
  getElement(tab).addEventListener("input", () => runAndReport(tab, update));
  runAndReport(tab, update);
}
