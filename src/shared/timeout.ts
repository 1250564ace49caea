/**
 * Runs `task` until it settles, `timeoutMs` elapses or one of `signals` aborts, even if it ignores
 * its own signal. No timer or listener remains afterwards.
 */
export async function runWithTimeout<Result>(
  timeoutMs: number,
  signals: readonly AbortSignal[],
  createTimeoutError: () => unknown,
  task: (signal: AbortSignal) => PromiseLike<Result>,
): Promise<Result> {
  for (const signal of signals) signal.throwIfAborted();
  const controller = new AbortController();
  const aborted = Promise.withResolvers<never>();
  const abort = (reason: unknown) => {
    aborted.reject(reason);
    controller.abort(reason);
  };
  const forwardAbort = (event: Event) => abort((event.target as AbortSignal).reason);
  const timer = setTimeout(() => abort(createTimeoutError()), timeoutMs);
  for (const signal of signals) signal.addEventListener("abort", forwardAbort);
  try {
    return await Promise.race([aborted.promise, task(controller.signal)]);
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener("abort", forwardAbort);
  }
}

/** Resolves after `delayMs`, or rejects with the reason of the first of `signals` to abort. */
export async function waitForDelay(
  delayMs: number,
  signals: readonly AbortSignal[],
): Promise<void> {
  const elapsed = Symbol();
  await runWithTimeout(delayMs, signals, () => elapsed, () => new Promise(() => {}))
    .catch((reason) => {
      if (reason !== elapsed) throw reason;
    });
}
