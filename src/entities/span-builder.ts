import type { EntityRule } from "./types.ts";

/** A longer span is split, which bounds the text held back. */
const MAX_SPAN_TOKENS = 48;
/** One word of a span must reach the threshold, and the others this fraction of it. */
const EXTENSION_FACTOR = 0.2;
/** A span holds no other symbol, so a redaction keeps JSON strings, table cells and lines intact. */
const NAME_SYMBOLS = "-'", ADDRESS_SYMBOLS = "-'.,/#°";

export interface EntitySpan {
  rule: EntityRule;
  start: number;
  end: number;
}

/** Joins labelled tokens into spans, which start and end with a word. */
export class SpanBuilder {
  readonly #threshold: number;
  readonly #onSpan: (span: EntitySpan) => void;
  #span: EntitySpan | undefined;
  #tokenCount = 0;
  #wordCount = 0;
  #hasLetters = false;
  #isConfident = false;
  /** Whether an address was reported, and no word outside it has followed. */
  #isAfterAddress = false;

  constructor(threshold: number, onSpan: (span: EntitySpan) => void) {
    this.#threshold = threshold;
    this.#onSpan = onSpan;
  }

  /** The start of the span that the next word could extend, if there is one. */
  get openOffset(): number | undefined {
    return this.#span?.start;
  }

  addWord(
    start: number,
    end: number,
    isNumber: boolean,
    nameProbability: number,
    addressProbability: number,
  ): void {
    const probability = addressProbability + (isNumber ? 0 : nameProbability);
    if (probability < this.#threshold * EXTENSION_FACTOR) return this.addOrdinaryWord();
    const rule = isNumber || addressProbability > nameProbability
      ? "street-address"
      : "person-name";
    if (this.#span?.rule !== rule || this.#tokenCount >= MAX_SPAN_TOKENS) this.closeSpan();
    (this.#span ??= { rule, start, end }).end = end;
    this.#tokenCount++;
    this.#wordCount++;
    this.#isConfident ||= probability >= this.#threshold;
    this.#hasLetters ||= !isNumber;
  }

  addOrdinaryWord(): void {
    if (this.#span) this.closeSpan();
    this.#isAfterAddress = false;
  }

  addSymbol(codeUnit: number, isInName: boolean): void {
    if (!this.#span && !this.#isAfterAddress) return;
    const symbol = String.fromCharCode(codeUnit);
    const isInside = this.#span?.rule === "street-address"
      ? ADDRESS_SYMBOLS.includes(symbol)
      : NAME_SYMBOLS.includes(symbol) || isInName;
    if (this.#span && isInside && ++this.#tokenCount < MAX_SPAN_TOKENS) return;
    this.closeSpan();
    if (symbol === '"') this.#isAfterAddress = false;
  }

  closeSpan(): void {
    const span = this.#span;
    if (!span) return;
    // One word, or numbers alone, count only as a further line of an address.
    const isAddress = span.rule === "street-address" &&
      (this.#isAfterAddress || (this.#hasLetters && this.#wordCount > 1));
    const isEntity = this.#isConfident && (isAddress || span.rule === "person-name");
    if (isEntity) this.#onSpan(span);
    this.#isAfterAddress = isEntity && isAddress;
    this.#span = undefined;
    this.#tokenCount = this.#wordCount = 0;
    this.#hasLetters = this.#isConfident = false;
  }
}
