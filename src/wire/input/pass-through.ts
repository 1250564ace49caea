import type { ChunkProcessor } from "../../guard/chunk-processor.ts";

/** Emits binary data unscanned. */
export class PassThrough implements ChunkProcessor {
  readonly isHalted = false;
  readonly isSaturated = false;
  isFinished = false;
  readonly #emit: (bytes: Uint8Array) => void;

  constructor(emit: (bytes: Uint8Array) => void) {
    this.#emit = emit;
  }

  push(bytes: Uint8Array): void {
    this.#emit(bytes);
  }

  end(): void {
    this.isFinished = true;
  }

  poll(): void {}
}
