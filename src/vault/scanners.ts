// Finds the personal data in a value with the caller's scanners.
import { createScannerFactory } from "../guard/detectors/scanner-detector.ts";
import type { Scanner } from "../guard/types.ts";
import { isIdentifier } from "./core.ts";
import type { Span } from "./find-spans.ts";
import { IN_TOOL_DATA, IS_KEY, IS_SIGNED, mapTexts, type PathMatcher } from "./map-texts.ts";
import type { VaultOptions } from "./types.ts";

/** Returns the spans by text. It yields each promise of a scanner, which the caller must wait for. */
export function* runScanners(
  value: unknown,
  { scanners = [], allow }: VaultOptions,
  isSelected: PathMatcher,
): Generator<Promise<void>, Map<string, Span[]>> {
  const spansByText = new Map<string, Span[]>();
  if (scanners.length === 0) return spansByText;
  mapTexts(value, (text, flags, key) => {
    if (!(flags & (IS_SIGNED | IS_KEY)) && (flags & IN_TOOL_DATA || !isIdentifier(text, key))) {
      spansByText.set(text, []);
    }
    return text;
  }, isSelected);
  const controller = new AbortController();
  try {
    for (const [text, spans] of spansByText) {
      for (const scanner of scanners) {
        const promise = runScanner(scanner, text, controller.signal, (span) => {
          if (!allow?.includes(text.slice(span.start, span.end))) spans.push(span);
        });
        if (promise) yield promise;
      }
    }
  } finally {
    controller.abort();
  }
  return spansByText;
}

/** Waits for each promise of `steps` and returns its result, or rejects when `signal` aborts. */
export async function awaitSteps<Result>(
  steps: Generator<Promise<void>, Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  const { promise: aborted, resolve: onAbort } = Promise.withResolvers();
  signal?.addEventListener("abort", onAbort);
  try {
    for (;;) {
      signal?.throwIfAborted();
      const step = steps.next();
      if (step.done) return step.value;
      await Promise.race([step.value, aborted]);
    }
  } finally {
    signal?.removeEventListener("abort", onAbort);
    steps.return(undefined as never);
  }
}

/**
 * Runs `scanner` on `text` as a guard does, in the scanner's own unit and with its timeout. Returns a
 * promise only if the scanner is asynchronous.
 */
function runScanner(
  scanner: Scanner,
  text: string,
  signal: AbortSignal,
  report: (span: Span) => void,
): Promise<void> | undefined {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const detector = createScannerFactory(scanner, {}, {
    channel: scanner.channels?.[0] ?? "text",
    getSignal: () => signal,
    reportImmediately() {},
    resume(callback) {
      try {
        callback();
        if (!detector!.isBusy) resolve();
      } catch (error) {
        reject(error);
      }
    },
  }).open(({ rule, start, end }) => report({ ...rule, rule: rule.id, start, end }), false);
  detector?.push(text);
  detector?.end();
  return detector?.isBusy ? promise : undefined;
}
