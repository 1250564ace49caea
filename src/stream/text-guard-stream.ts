import { TextProcessor } from "../guard/chunk-processor.ts";
import { createReplyProcessor } from "../guard/observer.ts";
import type { GuardOptions } from "./options.ts";
import { Pump, pumpToStream } from "./pump/pump.ts";
import { createWritableSource } from "./pump/source.ts";

/**
 * Guards a stream of strings, for `pipeThrough`. It does not import the wire formats.
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { TextGuardStream } from "@weir/guard";
 *
 * const deltas = ReadableStream.from(["Pay with 4111 1111", " 1111 1111."]);
 * const guarded = await Array.fromAsync(deltas.pipeThrough(new TextGuardStream()));
 * assert.equal(guarded.join(""), "Pay with [REDACTED:payment-card].");
 * ```
 */
export class TextGuardStream implements ReadableWritablePair<string, string> {
  /** The guarded text. */
  readonly readable: ReadableStream<string>;
  /** Accepts the model's text. It errors after a block, which cancels a piped source. */
  readonly writable: WritableStream<string>;

  /**
   * Creates the stream pair.
   *
   * @param options The rules, actions and callbacks.
   * @throws {TypeError} If `options` is invalid.
   */
  constructor(options: GuardOptions = {}) {
    const pump = new Pump<string>(options);
    const [writable, source] = createWritableSource<string>();
    this.writable = writable;
    this.readable = pumpToStream(
      pump,
      source,
      (emit) =>
        createReplyProcessor(pump.session, emit, (emit) => new TextProcessor(pump.session, emit)),
    );
  }
}
