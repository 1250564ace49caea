/** Reads one construct from the text received so far. */
export class Cursor {
  readonly text: string;
  position = 0;
  /** Whether more text could have changed what was read. */
  needsInput = false;

  constructor(text: string) {
    this.text = text;
  }

  /** The character at the cursor, or an empty string at the end. */
  peek(): string {
    if (this.position < this.text.length) return this.text[this.position];
    this.needsInput = true;
    return "";
  }

  consumeCharacter(character: string): boolean {
    return this.peek() === character && ++this.position > 0;
  }

  /**
   * Consumes a match of the sticky `pattern`, which must also match every prefix of its matches.
   */
  consumeMatch(pattern: RegExp): string {
    const start = pattern.lastIndex = this.position;
    if (pattern.test(this.text)) this.position = pattern.lastIndex;
    this.needsInput ||= this.position >= this.text.length;
    return this.text.slice(start, this.position);
  }
}
