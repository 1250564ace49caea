// Two texts side by side in a terminal.
import process from "node:process";

function wrapText(text: string, width: number): string[] {
  // A reply must not be able to steer the terminal.
  const safe = text.replace(/\r\n?/g, "\n").replace(/\t/g, "  ").replace(/[^\P{C}\n]/gu, "·");
  const line = new RegExp(`.{1,${width}}(?: |$)|.{1,${width}}`, "gu");
  return safe.split("\n").flatMap((paragraph) => paragraph.match(line) ?? [""])
    .map((row) => row.trimEnd());
}

export class Columns {
  readonly #titles: [string, string];
  #renderedRowCount = 0;

  constructor(left: string, right: string) {
    this.#titles = [left, right];
  }

  /** Redraws in place while the texts fit on the screen. Otherwise only the last call draws. */
  render(left: string, right: string, last = false): void {
    const { stdout } = process;
    const width = (Math.max(40, Math.min(stdout.columns || 100, 140)) - 4) >> 1;
    const [a, b] = [left, right].map((text, side) => [
      this.#titles[side],
      "─".repeat(width),
      ...wrapText(text, width),
    ]);
    const height = Math.max(a.length, b.length);
    if (!last && !(stdout.isTTY && height < stdout.rows)) return;
    if (this.#renderedRowCount > 0) stdout.write(`\x1b[${this.#renderedRowCount}A\x1b[J`);
    for (let row = 0; row < height; row++) {
      stdout.write(`${(a[row] ?? "").padEnd(width)} │ ${b[row] ?? ""}\n`);
    }
    this.#renderedRowCount = height;
  }
}
