/** The input of a pump. */
export interface ChunkSource {
  read(): PromiseLike<{ done?: boolean; value?: unknown }>;
  cancel(reason: unknown): unknown;
}

/** Locks a stream or opens an iterable. `functionName` is used in the error message. */
export function createSource(input: unknown, functionName: string): ChunkSource {
  const candidate = Object(input) as ReadableStream & AsyncIterable<unknown> & Iterable<unknown>;
  if (typeof candidate.getReader === "function") return candidate.getReader();
  const getIterator = candidate[Symbol.asyncIterator] ??
    (Array.isArray(input) && input[Symbol.iterator]);
  if (typeof getIterator !== "function") {
    throw new TypeError(
      `Invalid source: expected a ReadableStream or an async iterable, as in ${functionName}(response.body). ` +
        "Await a promise first, and use guardResponse for a Response.",
    );
  }
  const iterator = getIterator.call(input);
  return {
    read: () => Promise.resolve(iterator.next()),
    cancel() {
      // A suspended generator cannot return, so an SDK's stream is aborted through its controller.
      const { controller } = input as { controller?: unknown };
      if (controller instanceof AbortController) controller.abort();
      return iterator.return?.();
    },
  };
}

/** Creates the writable side of a `pipeThrough` pair, and the source that reads from it. */
export function createWritableSource<Chunk>(): [WritableStream<Chunk>, ChunkSource] {
  type Result = { done?: boolean; value?: unknown };
  let controller: WritableStreamDefaultController;
  let pendingRead: [(result: Result) => void, (error: unknown) => void] | undefined;
  let pendingWrite: [Result, () => void] | undefined;
  let failure: { reason: unknown } | undefined;

  function deliverResult(result: Result): Promise<void> | undefined {
    const read = pendingRead;
    pendingRead = undefined;
    if (read) return void read[0](result);
    // A write resolves when it is read, which applies back-pressure. A close resolves immediately.
    const consumed = new Promise<void>((resolve) => pendingWrite = [result, resolve]);
    return result.done ? undefined : consumed;
  }

  const writable = new WritableStream<Chunk>({
    start: (streamController) => void (controller = streamController),
    write: (value) => deliverResult({ value }),
    close: () => deliverResult({ done: true }),
    abort(reason) {
      failure = { reason };
      pendingRead?.[1](reason);
    },
  });
  return [writable, {
    read() {
      const write = pendingWrite;
      if (!write) {
        if (failure) return Promise.reject(failure.reason);
        return new Promise((resolve, reject) => pendingRead = [resolve, reject]);
      }
      pendingWrite = undefined;
      write[1]();
      return Promise.resolve(write[0]);
    },
    cancel(reason) {
      // Erroring the writable side makes a pipe cancel its source.
      controller.error(reason ?? new TypeError("The guarded stream has ended."));
      pendingWrite?.[1]();
    },
  }];
}
