import { WeirError } from "../../shared/errors.ts";
import type { Detector, Hit, RuleInfo } from "../../rules/types.ts";
import { isContainer } from "../../shared/json/values.ts";
import { findSentenceEnd } from "../../shared/text/sentences.ts";
import { isLowSurrogate } from "../../shared/text/surrogates.ts";
import type { DetectorFactory } from "./factory.ts";
import type {
  Channel,
  Finding,
  Scanner,
  ScannerContext,
  ScannerFinding,
  TextGuardOptions,
} from "../types.ts";

const CHARACTERS_PER_TOKEN = 4;
/** The fraction of a window that the next one repeats. A span up to that length is never split. */
const WINDOW_OVERLAP = 0.25;
const MAX_SENTENCE_LENGTH = 4096;
const MAX_CONCURRENT_CALLS = 4;
const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_CHANNELS = ["text", "reasoning", "refusal", "tool-call"];

/** What a scanner's detector needs from the text guard and the session that run it. */
export interface DetectorContext {
  readonly channel: Channel;
  /** Returns the signal that aborts when the session is closed. */
  getSignal(): AbortSignal;
  /** Runs `callback` after an async scanner resolves, then flushes output. Throwing fails the reply. */
  resume(callback: () => void): void;
  /** Reports `finding` without queueing it, because the reply is about to fail. */
  reportImmediately(finding: Finding): void;
}

/** Adapts a caller's `scanner` to the detector interface, for the text that `context` describes. */
export function createScannerFactory(
  scanner: Scanner,
  options: TextGuardOptions,
  context: DetectorContext,
): DetectorFactory {
  return {
    rules: [{
      id: scanner.id,
      category: "custom",
      severity: "high",
      message: "",
    }],
    jsonMode: "decoded",
    open: (report) =>
      (scanner.channels ?? DEFAULT_CHANNELS).includes(context.channel)
        ? new ScannerDetector(scanner, options, context, report)
        : undefined,
  };
}

interface ScannerCall {
  start: number;
  text: string;
  /** The offset at which the text of the next call starts. */
  nextOffset: number;
  findings?: readonly ScannerFinding[];
}

/** Splits a text into the scanner's units, and releases each when the scanner returns for it. */
class ScannerDetector implements Detector {
  firstPendingOffset = 0;
  readonly #scanner: Scanner;
  readonly #options: TextGuardOptions;
  readonly #context: DetectorContext;
  readonly #report: (hit: Hit) => void;
  readonly #calls: ScannerCall[] = [];
  /** The text that no call has consumed yet. It starts at `#offset`. */
  #text = "";
  #offset = 0;
  #hasEnded = false;
  readonly #state = {};
  /** For the unit `chunk`: the offset up to which the scanner has seen the text. */
  #scannedOffset = 0;

  constructor(
    scanner: Scanner,
    options: TextGuardOptions,
    detectorContext: DetectorContext,
    report: (hit: Hit) => void,
  ) {
    this.#scanner = scanner;
    this.#options = options;
    this.#context = detectorContext;
    this.#report = report;
  }

  get isBusy(): boolean {
    return this.#calls.length > 0;
  }

  push(text: string): void {
    this.#text += text;
    this.#processCalls();
  }

  end(): void {
    this.#hasEnded = true;
    this.#processCalls();
  }

  #processCalls(): void {
    const calls = this.#calls;
    while (true) {
      if (calls[0]?.findings) this.#reportFindings(calls.shift()!);
      else if (calls.length === MAX_CONCURRENT_CALLS || !this.#startCall()) {
        return;
      }
    }
  }

  #startCall(): boolean {
    if (this.#scanner.unit === "chunk") return this.#startChunkCall();
    const pendingText = this.#text;
    const windowLength = (this.#options.scanWindowTokens ?? 100) *
      CHARACTERS_PER_TOKEN;
    const bySentence = this.#scanner.unit === "sentence";
    let end = bySentence ? MAX_SENTENCE_LENGTH : windowLength;
    if (bySentence && pendingText) {
      const final = this.#hasEnded && pendingText.length <= end;
      const sentenceEnd = findSentenceEnd(pendingText.slice(0, end), 0, final);
      if (sentenceEnd > 0) end = sentenceEnd;
    }
    // A call waits for one more character, so that `final` is correct for the last call.
    const final = pendingText.length <= end;
    if (!pendingText || (final && !this.#hasEnded)) return false;
    const alignToCodePoint = (index: number) =>
      isLowSurrogate(pendingText.charCodeAt(index)) ? index + 1 : index;
    const text = pendingText.slice(0, alignToCodePoint(end));
    const stride = final || bySentence
      ? text.length
      : alignToCodePoint(windowLength * (1 - WINDOW_OVERLAP));
    const call = { start: this.#offset, text, nextOffset: this.#offset += stride };
    this.#text = pendingText.slice(stride);
    this.#calls.push(call);
    this.#runScanner(call, final);
    return true;
  }

  /** Calls are sequential, because each result determines where the next text starts. */
  #startChunkCall(): boolean {
    if (this.isBusy) return false;
    const start = this.firstPendingOffset, final = this.#hasEnded;
    const text = this.#text = this.#text.slice(start - this.#offset);
    const end = (this.#offset = start) + text.length;
    if (!text || (end === this.#scannedOffset && !final)) return false;
    const call = { start, text, nextOffset: this.#scannedOffset = end };
    this.#calls.push(call);
    this.#runScanner(call, final, (index) => {
      if (!final && index < text.length) call.nextOffset = start + Math.max(index | 0, 0);
    });
    return true;
  }

  #runScanner(
    call: ScannerCall,
    final: boolean,
    holdFrom?: ScannerContext["holdFrom"],
  ): void {
    const detectorContext = this.#context;
    // Created on first use, which costs more than most synchronous scans.
    let lazyController: AbortController | undefined;
    const getController = () => lazyController ??= new AbortController();
    const scannerContext: ScannerContext = {
      channel: detectorContext.channel,
      offset: call.start,
      final,
      state: this.#state,
      holdFrom,
      get signal() {
        return getController().signal;
      },
    };
    let verdict;
    try {
      verdict = this.#scanner.scan(call.text, scannerContext);
      if (!verdict || !("then" in verdict)) {
        return void (call.findings = parseVerdict(verdict));
      }
    } catch (error) {
      return this.#handleFailure(call, error);
    }
    const controller = getController();
    const timeoutMs = this.#scanner.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const finishCall = (callback?: () => void) => {
      if (call.findings || controller.signal.aborted) return;
      clearTimeout(timer);
      detectorContext.getSignal().removeEventListener("abort", abortCall);
      if (!callback) return controller.abort();
      detectorContext.resume(() => {
        callback();
        this.#processCalls();
      });
    };
    const abortCall = () => finishCall();
    const failCall = (error: unknown) => finishCall(() => this.#handleFailure(call, error));
    const timer = setTimeout(() => {
      failCall(
        new DOMException(`The scanner did not resolve within ${timeoutMs} ms.`, "TimeoutError"),
      );
      controller.abort();
    }, timeoutMs);
    detectorContext.getSignal().addEventListener("abort", abortCall);
    Promise.resolve(verdict).then(parseVerdict)
      .then((findings) => finishCall(() => call.findings = findings), failCall);
  }

  #handleFailure(call: ScannerCall, cause: unknown): void {
    const { id } = this.#scanner;
    const timedOut = cause instanceof DOMException &&
      cause.name === "TimeoutError";
    const message = `The scanner "${id}" ${timedOut ? "timed out" : "failed"}`;
    const failure = {
      rule: "scanner-error",
      category: "scanner",
      severity: "low",
      message,
    } as const;
    const { failOpen, enforcementMode } = this.#options;
    if (failOpen || enforcementMode === "observe") return void (call.findings = [failure]);
    const span = { start: call.start, end: call.start + call.text.length };
    this.#context.reportImmediately({ ...failure, action: "report", ...span });
    throw new WeirError("scanner-failed", `${message}, so its text was not delivered.`, { cause });
  }

  #reportFindings({ start, text, nextOffset, findings }: ScannerCall): void {
    const { id } = this.#scanner, { length } = text;
    const clampOffset = (offset: number | undefined, fallback: number) =>
      start +
      (Number.isInteger(offset) ? Math.min(Math.max(offset!, 0), length) : fallback);
    for (const finding of findings!) {
      const rule: RuleInfo = {
        id: finding.rule ?? id,
        category: finding.category ?? "custom",
        severity: finding.severity ?? "high",
        message: finding.message ?? `Flagged by the scanner "${id}"`,
        scanner: finding.rule === "scanner-error" ? undefined : id,
      };
      const from = clampOffset(finding.start, 0), to = clampOffset(finding.end, length);
      // An empty or reversed span covers the whole text, so that flagged text is never delivered.
      this.#report(
        from < to
          ? { rule, start: from, end: to, value: text.slice(from - start, to - start) }
          : { rule, start, end: start + length },
      );
    }
    this.firstPendingOffset = nextOffset;
  }
}

function parseVerdict(verdict: unknown): readonly ScannerFinding[] {
  verdict ??= [];
  if (Array.isArray(verdict) && verdict.every(isContainer)) return verdict;
  throw new TypeError(
    "Invalid scanner result: expected undefined or an array such as [{ start: 0, end: 4 }].",
  );
}
