import { type DetectorFactory, RESTORER } from "./detectors/factory.ts";
import { resolvePolicy } from "./policy/cache.ts";
import type { Policy } from "./policy/policy.ts";
import type { Channel, DynamicFinding, Finding, Scanner, TextGuardOptions } from "./types.ts";
import { createScannerFactory, type DetectorContext } from "./detectors/scanner-detector.ts";

const MAX_FINDINGS = 1000;

/** The state that all texts of one reply share: options, policy, findings and abort signal. */
export class GuardSession<Options extends TextGuardOptions = TextGuardOptions> {
  readonly options: Options;
  readonly policy: Policy;
  /** Runs `callback` after an async scanner resolves or a timer fires, then flushes output. */
  readonly resume: (callback: () => void) => void;
  /** Collects the findings, if set. */
  findings: DynamicFinding[] | undefined;
  /** Whether any finding has blocked. */
  isBlocked = false;
  /** Whether any finding has changed text. */
  isEdited = false;
  /** How many more findings may be reported. Edits continue after that. */
  remainingFindingCount: number = MAX_FINDINGS;
  /** The number of promises from `onFinding` that have not settled. */
  pendingCallbackCount = 0;
  /** Whether `onFinding` has thrown or rejected, which fails the stream in every mode. */
  hasCallbackFailed = false;
  /** If set, receives a failure of the guard, which then ends the stream only if it is rethrown. */
  handleFailure: ((error: unknown) => void) | undefined;
  /** The rule of the last finding and the kind of its scan, until the other kind finds it too. */
  #lastFinding: [rule: string, isRedundant: boolean] | undefined;
  /** Whether a vault cannot turn the restored text back into what the model wrote. */
  isIrreversible = false;
  readonly #scanners: readonly Scanner[];
  /** The last stage, which restores masked values after every other stage. */
  readonly #restorers: DetectorFactory[] = [];
  #controller: AbortController | undefined;

  /** Throws a `TypeError` if `options` is invalid. */
  constructor(options: Options, resume: (callback: () => void) => void = () => {}) {
    this.resume = resume;
    this.policy = resolvePolicy(options);
    this.options = options;
    this.#scanners = options.scanners?.slice() ?? [];
    const { vault } = options as {
      vault?: boolean | { [RESTORER]?(onIrreversible: () => void): DetectorFactory };
    };
    if (!vault) return;
    if (vault === true || !vault[RESTORER]) {
      throw new TypeError(
        'Invalid "vault": expected the result of createVault().',
      );
    }
    this.#restorers.push(vault[RESTORER](() => this.isIrreversible = true));
  }

  get hasRestorer(): boolean {
    return this.#restorers.length > 0 || !!this.options.toolGuard;
  }

  /** Aborts when the session is closed. */
  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal;
  }

  /** Returns the detector factories of each stage of `guard`. */
  getStages(
    guard: Pick<DetectorContext, "channel" | "reportImmediately">,
    skipsScanners = false,
    skipsRestorer = false,
  ): readonly (readonly DetectorFactory[])[] {
    let { stages } = this.policy;
    if (guard.channel === "text" && !skipsRestorer) {
      stages = this.options.toolGuard?.["~wrapStages"](stages, this.options) as never ?? stages;
    }
    const hasScanners = !skipsScanners && this.#scanners.length > 0;
    const restores = this.#restorers.length > 0 && !skipsRestorer;
    if (!hasScanners) return restores ? [...stages, this.#restorers] : stages;
    const context: DetectorContext = {
      channel: guard.channel,
      getSignal: () => this.signal,
      resume: (callback) => this.resume(callback),
      reportImmediately: (finding) => guard.reportImmediately(finding),
    };
    const scanners = this.#scanners.map((scanner) =>
      createScannerFactory(scanner, this.options, context)
    );
    return restores ? [...stages, scanners, this.#restorers] : [...stages, scanners];
  }

  /** Adds the channel, request and model to `finding`, and passes it to `onFinding`. */
  reportFinding(finding: Finding, channel: Channel, isRedundant = false): void {
    const [lastRule, wasRedundant] = this.#lastFinding ?? [];
    const isDuplicate = finding.rule === lastRule && isRedundant !== wasRedundant;
    this.#lastFinding = isDuplicate ? undefined : [finding.rule, isRedundant];
    if (isDuplicate) return;
    const isFirstBlock = finding.action === "block" && !this.isBlocked;
    if (--this.remainingFindingCount < 0 && !isFirstBlock) return;
    if (this.remainingFindingCount <= 0) {
      finding.message += ` (the limit of ${MAX_FINDINGS} findings is reached)`;
    }
    const { request, model, onFinding } = this.options;
    const attributed = finding as DynamicFinding;
    attributed.channel = channel;
    if (request?.id !== undefined) attributed.requestId = request.id;
    if (model) {
      attributed.model = {};
      if (model.name !== undefined) attributed.model.name = model.name;
      if (model.provider !== undefined) attributed.model.provider = model.provider;
    }
    this.isBlocked ||= finding.action === "block";
    this.findings?.push(attributed);
    try {
      const result: unknown = onFinding?.(attributed);
      if (result instanceof Promise) this.#trackCallback(result);
    } catch (error) {
      this.#failCallback(error);
    }
  }

  /** Aborts the scanners that are still running. */
  close(): void {
    this.#controller?.abort();
  }

  #trackCallback(result: Promise<unknown>): void {
    this.pendingCallbackCount++;
    result.then(
      () => this.resume(() => this.pendingCallbackCount--),
      (error) => this.resume(() => this.#failCallback(error)),
    );
  }

  #failCallback(error: unknown): never {
    this.hasCallbackFailed = true;
    throw error;
  }
}
