import { type ChunkProcessor, DelegatingProcessor } from "../../guard/chunk-processor.ts";
import { isHighSurrogate } from "../../shared/text/surrogates.ts";

/** Moves a high surrogate at the end of a string chunk to the next, so that each can be encoded. */
export class SurrogateJoiner extends DelegatingProcessor {
  declare protected inner: ChunkProcessor;
  #pendingSurrogate = "";

  constructor(inner: ChunkProcessor) {
    super();
    this.inner = inner;
  }

  push(chunk: unknown): void {
    if (typeof chunk !== "string") return this.inner.push(chunk);
    const text = this.#pendingSurrogate + chunk;
    const endsInsidePair = isHighSurrogate(text.charCodeAt(text.length - 1));
    this.#pendingSurrogate = endsInsidePair ? text.slice(-1) : "";
    this.inner.push(endsInsidePair ? text.slice(0, -1) : text);
  }

  end(): void {
    if (this.#pendingSurrogate) this.inner.push(this.#pendingSurrogate);
    this.inner.end();
  }
}
