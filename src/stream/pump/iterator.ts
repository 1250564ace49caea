import type { OutputSink, ProcessorFactory, Pump } from "./pump.ts";
import type { ChunkSource } from "./source.ts";

type Resolve<Output> = (result: IteratorResult<Output> | Promise<never>) => void;

/** Resolves pending `next` calls with a pump's output. */
class PendingReadQueue<Output> implements OutputSink<Output> {
  readonly pump: Pump<Output>;
  failure: { reason: unknown } | undefined;
  /** Usually the only pending read, so it is stored outside the array. */
  #firstRead: Resolve<Output> | undefined;
  readonly #laterReads: Resolve<Output>[] = [];
  #isClosed = false;

  constructor(pump: Pump<Output>) {
    this.pump = pump;
  }

  readonly addRead = (resolve: Resolve<Output>): void => {
    if (this.#firstRead) this.#laterReads.push(resolve);
    else this.#firstRead = resolve;
    if (this.#isClosed) this.close();
    else this.pump.requestChunk();
  };

  enqueue(value: Output): void {
    this.#resolveFirstRead({ done: false, value });
    if (this.#firstRead) this.pump.requestChunk();
  }

  close(): void {
    this.#isClosed = true;
    for (; this.#firstRead; this.failure = undefined) {
      const { failure } = this;
      this.#resolveFirstRead(
        failure ? Promise.reject(failure.reason) : { done: true, value: undefined },
      );
    }
  }

  error(reason: unknown): void {
    this.failure = { reason };
    this.close();
  }

  #resolveFirstRead(result: IteratorResult<Output> | Promise<never>): void {
    this.#firstRead!(result);
    this.#firstRead = this.#laterReads.length > 0 ? this.#laterReads.shift() : undefined;
  }
}

/** Exposes a pump's output as an iterator, which is faster than an async generator. */
export class PumpIterator<Output> implements AsyncIterableIterator<Output> {
  readonly #pendingReads: PendingReadQueue<Output>;

  constructor(pump: Pump<Output>, source: ChunkSource, createProcessor: ProcessorFactory<Output>) {
    this.#pendingReads = new PendingReadQueue(pump);
    pump.start(source, createProcessor, this.#pendingReads);
  }

  next(): Promise<IteratorResult<Output>> {
    return new Promise(this.#pendingReads.addRead);
  }

  return(value?: unknown): Promise<IteratorResult<Output>> {
    this.#pendingReads.pump.cancel(undefined);
    this.#pendingReads.failure = undefined;
    this.#pendingReads.close();
    return Promise.resolve({ done: true, value });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
