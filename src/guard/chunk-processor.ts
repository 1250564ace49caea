import { BLOCKED_MARKER } from "./scan-stage.ts";
import type { GuardSession } from "./session.ts";
import { type ScanConfig, TextGuard } from "./text-guard.ts";

/** The amount of input that may wait for a scanner or a verdict before back-pressure applies. */
export const MAX_BACKLOG = 1_048_576;

/** The synchronous core that a stream adapter feeds. It passes its output to a callback. */
export interface ChunkProcessor {
  /** Throws a `TypeError` if `chunk` has the wrong type. */
  push(chunk: unknown): void;
  end(): void;
  /** Continues after a scanner or a verdict resolves, or a timer fires. */
  poll(): void;
  /** Clears its timers. */
  dispose?(): void;
  /** Whether the reply is blocked, so that the rest of the source is not needed. */
  readonly isHalted: boolean;
  /** Whether all output has been emitted. */
  readonly isFinished: boolean;
  /** Whether the caller must stop pushing until after the next `poll`. */
  readonly isSaturated: boolean;
}

/** Guards a stream of strings as one text. */
export class TextProcessor implements ChunkProcessor {
  isFinished = false;
  readonly #guard: TextGuard;
  readonly #emit: (text: string) => void;
  #emittedLength = 0;

  constructor(
    session: GuardSession,
    emit: (text: string) => void,
    config: ScanConfig = { channel: "text" },
  ) {
    this.#guard = new TextGuard(session, config);
    this.#emit = emit;
  }

  get isHalted(): boolean {
    return this.#guard.blocked && !this.#guard.blocksInPlace;
  }

  get isSaturated(): boolean {
    return this.#guard.length - this.#emittedLength > MAX_BACKLOG && this.#guard.isBusy;
  }

  push(chunk: unknown): void {
    if (typeof chunk !== "string") {
      throw new TypeError(
        "Invalid chunk in a text stream: expected a string. Use guardStream for bytes.",
      );
    }
    this.#emitOutput(this.#guard.push(chunk));
  }

  end(): void {
    this.#emitOutput(this.#guard.end());
  }

  poll(): void {
    this.push("");
  }

  #emitOutput(text: string): void {
    if (this.isFinished) return;
    this.isFinished = this.#guard.isFinished;
    if (this.isFinished && this.isHalted) text += BLOCKED_MARKER;
    this.#emittedLength += text.length;
    if (text) this.#emit(text);
  }
}

/** A processor that selects another from its first input, and delegates to it. */
export abstract class DelegatingProcessor implements ChunkProcessor {
  protected inner: ChunkProcessor | undefined;

  get isHalted(): boolean {
    return !!this.inner?.isHalted;
  }

  get isFinished(): boolean {
    return !!this.inner?.isFinished;
  }

  get isSaturated(): boolean {
    return !!this.inner?.isSaturated;
  }

  abstract push(chunk: unknown): void;

  abstract end(): void;

  poll(): void {
    this.inner?.poll();
  }

  dispose(): void {
    this.inner?.dispose?.();
  }
}
