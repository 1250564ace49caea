import type { Cursor } from "./cursor.ts";

/** A paragraph longer than this is not searched for code spans. */
const MAX_PARAGRAPH_LENGTH = 16_384;
const CLOSED_CONSTRUCT = /<\/?[a-z][\w-]*( [\w-]+="[^"<>]*")* ?\/?>|\]\([^\s()<"'\\]*\)/gi;
/** Matches syntax that could consume the next backtick as part of a tag, a link or an escape. */
const MAY_CONSUME_BACKTICK = /<[^\s]|<$|\][(:]|\]\[[^\]]*$|\\$/;

/** Determines lazily whether a paragraph so far ends inside a code span in every renderer. */
export class CodeSpanTracker {
  #length = 0;
  #unreadText = "";
  /** The text since the last backtick that opened or closed a span. */
  #textSinceDelimiter = "";
  #backtickCount = 0;
  #bracketDepth = 0;

  appendText(text: string): void {
    this.#length += text.length;
    if (this.#length <= MAX_PARAGRAPH_LENGTH) this.#unreadText += text;
  }

  /** Treats no later span in this paragraph as code. */
  markAmbiguous(): void {
    this.#length = Infinity;
  }

  /** Returns the number of backticks that opened the current code span, or 0 outside one. */
  getBacktickCount(): number {
    for (const part of this.#unreadText.match(/`+|[^`]+/g) ?? []) {
      if (
        part[0] === "`" &&
        (!this.#backtickCount || part.length === this.#backtickCount)
      ) {
        if (!this.#backtickCount) this.#readProse(this.#textSinceDelimiter);
        this.#backtickCount = this.#backtickCount ? 0 : part.length;
        this.#textSinceDelimiter = "";
      } else if (!this.#backtickCount) this.#textSinceDelimiter += part;
      // A table cell or a new block may end a span, and in marked, link text may end inside one.
      else if (/[|\n]/.test(part) || (this.#bracketDepth > 0 && /[[\]]/.test(part))) {
        this.markAmbiguous();
      }
    }
    this.#unreadText = "";
    return this.#length > MAX_PARAGRAPH_LENGTH || this.#bracketDepth > 0 ? 0 : this.#backtickCount;
  }

  #readProse(prose: string): void {
    const lastWord = prose.split(/[ \n]/).pop()!;
    if (
      /\/\/|www\.|@/i.test(lastWord) ||
      MAY_CONSUME_BACKTICK.test(
        prose.replace(CLOSED_CONSTRUCT, (closed) => closed[0] === "]" ? "] " : " "),
      )
    ) this.markAmbiguous();
    for (const character of prose.match(/\\.|[[\]]/g) ?? []) {
      if (character === "[") this.#bracketDepth++;
      else if (character === "]" && this.#bracketDepth > 0) {
        this.#bracketDepth--;
      }
    }
  }
}

/** Reads to the end of a code span opened by `backtickCount` backticks, if it ends on this line. */
export function readToSpanEnd(cursor: Cursor, backtickCount: number): boolean {
  while (cursor.position < 2048) {
    cursor.consumeMatch(/[^`|\r\n]{0,2048}/y);
    const { length } = cursor.consumeMatch(/`*/y);
    if (length === 0 || length === backtickCount) return length > 0;
  }
  return false;
}
