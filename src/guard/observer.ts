import type { ChunkProcessor } from "./chunk-processor.ts";
import type { GuardSession } from "./session.ts";

/**
 * Creates the processor of a reply. In observe mode the input goes to `relay` as it is, and the
 * processor only reports. A vault needs the processor's output, so it is excluded from that.
 */
export function createReplyProcessor<Chunk>(
  session: GuardSession,
  emit: (chunk: Chunk) => void,
  createProcessor: (emit: (chunk: Chunk) => void) => ChunkProcessor,
  relay: (chunk: Chunk) => void = emit,
): ChunkProcessor {
  if (!session.policy.isObserveMode || session.hasRestorer) return createProcessor(emit);
  return new Observer(session, createProcessor(() => {}), relay as (chunk: unknown) => void);
}

/** Relays every chunk, and turns a failure of the guard into a finding. */
class Observer implements ChunkProcessor {
  readonly isHalted = false;
  readonly #session: GuardSession;
  readonly #relay: (chunk: unknown) => void;
  /** Undefined after a failure. */
  #processor: ChunkProcessor | undefined;
  #hasInputEnded = false;

  constructor(session: GuardSession, processor: ChunkProcessor, relay: (chunk: unknown) => void) {
    this.#session = session;
    this.#processor = processor;
    this.#relay = relay;
    session.handleFailure = (error) => this.#reportFailure(error);
  }

  get isFinished(): boolean {
    return this.#hasInputEnded && (this.#processor?.isFinished ?? true);
  }

  get isSaturated(): boolean {
    return this.#processor?.isSaturated ?? false;
  }

  push(chunk: unknown): void {
    this.#relay(chunk);
    this.#processor?.push(chunk);
  }

  end(): void {
    this.#hasInputEnded = true;
    this.#processor?.end();
  }

  poll(): void {
    this.#processor?.poll();
  }

  dispose(): void {
    this.#processor?.dispose?.();
  }

  #reportFailure(error: unknown): void {
    if (this.#session.hasCallbackFailed) throw error;
    if (!this.#processor) return;
    this.dispose();
    this.#processor = undefined;
    const message = `The guard failed, and the rest was not scanned. ${(error as Error).message}`;
    const rule = { rule: "guard-error", category: "error", severity: "high" } as const;
    this.#session.reportFinding({ ...rule, action: "report", start: 0, end: 0, message }, "other");
  }
}
