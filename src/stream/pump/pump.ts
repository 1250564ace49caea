import type { ChunkProcessor } from "../../guard/chunk-processor.ts";
import { GuardSession } from "../../guard/session.ts";
import type { GuardOptions } from "../options.ts";
import type { ChunkSource } from "./source.ts";

/** How long the end of a stream waits for an async `onFinding`, whose rejection fails it. */
const CALLBACK_TIMEOUT_MS = 1000;

/** Creates a processor that passes its output to `emit`. `firstChunk` is undefined for no input. */
export type ProcessorFactory<Output> = (
  emit: (chunk: Output) => void,
  firstChunk: unknown,
) => ChunkProcessor;

/** Receives a pump's output. A `ReadableStream` controller implements it. */
export interface OutputSink<Output> {
  enqueue(chunk: Output): void;
  close(): void;
  error(reason: unknown): void;
}

/** Called once when the output ends. `failure` is undefined if it was closed or cancelled. */
export type EndCallback = (failure?: { reason: unknown }) => void;

/**
 * Pulls chunks from a source through a processor, on the reader's demand. It keeps reading while
 * the processor awaits an async scanner. Output committed before a failure is delivered before the
 * error.
 */
export class Pump<Output> {
  readonly session: GuardSession<GuardOptions>;
  #source!: ChunkSource;
  #createProcessor!: ProcessorFactory<Output>;
  /** Undefined until the first read. */
  #processor: ChunkProcessor | undefined;
  #sink!: OutputSink<Output>;
  #onEnd: EndCallback | undefined;
  /** Slots are reused, since allocating or truncating an array for each chunk is slow. */
  readonly #outputQueue: (Output | undefined)[] = [];
  #queuedCount = 0;
  #deliveredCount = 0;
  #isChunkRequested = false;
  #isReading = false;
  #isFlushing = false;
  #isSourceClosed = false;
  #failure: { reason: unknown } | undefined;
  #isClosed = false;
  #callbackTimer: ReturnType<typeof setTimeout> | undefined;

  /** Throws if `options` is invalid, before any source is locked. */
  constructor(options: GuardOptions) {
    this.session = new GuardSession(options, (callback) => this.#resume(callback));
  }

  /** Connects `source` to `sink`. Must be called once, before any other method. */
  start(
    source: ChunkSource,
    createProcessor: ProcessorFactory<Output>,
    sink: OutputSink<Output>,
    onEnd?: EndCallback,
  ): void {
    this.#source = source;
    this.#sink = sink;
    this.#onEnd = onEnd;
    this.#createProcessor = createProcessor;
    const { signal } = this.session.options;
    if (signal?.aborted) this.#onAbort();
    else signal?.addEventListener("abort", this.#onAbort);
  }

  /** Requests one chunk, or the end of the stream. */
  requestChunk(): void {
    this.#isChunkRequested = true;
    this.#flushOutput();
  }

  cancel(reason: unknown): void {
    if (this.#isClosed) return;
    this.#cancelSource(reason);
    this.#close();
  }

  readonly #emit = (chunk: Output): void => void (this.#outputQueue[this.#queuedCount++] = chunk);

  readonly #onAbort = (): void => {
    this.#deliveredCount = this.#queuedCount;
    this.#fail(this.session.options.signal!.reason);
  };

  readonly #onRead = (result: { done?: boolean; value?: unknown }): void => {
    this.#isReading = false;
    if (this.#isSourceClosed) return;
    try {
      const processor = this.#processor ??= this.#createProcessor(this.#emit, result.value);
      if (!result.done) processor.push(result.value);
      else {
        this.#isSourceClosed = true;
        processor.end();
      }
    } catch (error) {
      this.#handleGuardError(error);
    }
    this.#flushOutput();
  };

  readonly #onReadError = (reason: unknown): void => {
    if (!this.#isSourceClosed) this.#fail(reason);
  };

  #resume(callback: () => void): void {
    if (this.#isClosed || this.#failure) return;
    try {
      callback();
      this.#processor?.poll();
    } catch (error) {
      this.#handleGuardError(error);
    }
    this.#flushOutput();
  }

  #handleGuardError(error: unknown): void {
    const { handleFailure } = this.session;
    try {
      if (handleFailure) return handleFailure(error);
    } catch (callbackError) {
      error = callbackError;
    }
    this.#fail(error);
  }

  #flushOutput(): void {
    // `enqueue` may re-enter this method through `requestChunk`.
    if (this.#isFlushing || this.#isClosed) return;
    this.#isFlushing = true;
    while (this.#isChunkRequested && this.#deliveredCount < this.#queuedCount && !this.#isClosed) {
      const chunk = this.#outputQueue[this.#deliveredCount]!;
      this.#outputQueue[this.#deliveredCount++] = undefined;
      this.#isChunkRequested = false;
      this.#sink.enqueue(chunk);
    }
    this.#isFlushing = false;
    const processor = this.#processor;
    if (processor?.isHalted) this.#cancelSource(undefined);
    if (this.#deliveredCount < this.#queuedCount || this.#isClosed) return;
    this.#deliveredCount = this.#queuedCount = 0;
    if (this.#failure || processor?.isFinished) {
      if (!this.#failure && this.session.pendingCallbackCount > 0) return this.#awaitCallbacks();
      this.#close();
      if (this.#failure) this.#sink.error(this.#failure.reason);
      else this.#sink.close();
    } else if (
      this.#isChunkRequested && !this.#isReading && !this.#isSourceClosed && !processor?.isSaturated
    ) {
      this.#readSource();
    }
  }

  #awaitCallbacks(): void {
    this.#callbackTimer ??= setTimeout(
      () => this.#resume(() => this.session.pendingCallbackCount = 0),
      CALLBACK_TIMEOUT_MS,
    );
  }

  #readSource(): void {
    this.#isReading = true;
    try {
      this.#source.read().then(this.#onRead, this.#onReadError);
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(reason: unknown): void {
    if (this.#isClosed) return;
    this.#failure ??= { reason };
    this.#cancelSource(reason);
    this.#releaseResources();
    this.#flushOutput();
  }

  #cancelSource(reason: unknown): void {
    if (this.#isSourceClosed) return;
    this.#isSourceClosed = true;
    // A slow or failed cancellation must not affect the reader.
    new Promise((resolve) => resolve(this.#source.cancel(reason))).catch(() => {});
  }

  #close(): void {
    this.#isClosed = true;
    this.#releaseResources();
    this.#onEnd?.(this.#failure);
  }

  #releaseResources(): void {
    this.session.options.signal?.removeEventListener("abort", this.#onAbort);
    clearTimeout(this.#callbackTimer);
    this.#processor?.dispose?.();
    this.session.close();
  }
}

/** Exposes `pump` as one pull-based stream, which is faster than a `TransformStream`. */
export function pumpToStream<Output>(
  pump: Pump<Output>,
  source: ChunkSource,
  createProcessor: ProcessorFactory<Output>,
  onEnd?: EndCallback,
): ReadableStream<Output> {
  return new ReadableStream<Output>({
    start: (controller) => pump.start(source, createProcessor, controller, onEnd),
    pull: () => pump.requestChunk(),
    cancel: (reason) => pump.cancel(reason),
  }, { highWaterMark: 0 });
}
