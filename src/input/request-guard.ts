// Judges every text of a request, reports the findings, and applies the edits.
import { GuardSession } from "../guard/session.ts";
import { getObjectOrEmpty } from "../shared/json/values.ts";
import { applyEdits, type TextField, toPath } from "./fields.ts";
import { readRequest, type RequestTexts } from "./request-reader.ts";
import { createTextPolicies, judgeText, type TextPolicy } from "./text-verdict.ts";
import type {
  InputCallOptions,
  InputFinding,
  InputGuardOptions,
  InputGuardResult,
  InputSource,
} from "./types.ts";
import { type CacheEntry, VerdictCache } from "./verdict-cache.ts";

/** The most texts that wait for async scanners at once. */
const MAX_CONCURRENT_TEXTS = 8;
/** The most conversations for which one text remembers that it was reported. */
const MAX_CONVERSATIONS_PER_TEXT = 32;
/** Stands for the earlier turns of a conversation that the provider stores. */
const STORED_HISTORY_ID = 0;

export class RequestGuard {
  readonly #options: InputGuardOptions;
  readonly #policies: Record<"block" | "redact", Record<InputSource, TextPolicy>>;
  readonly #cache = new VerdictCache();
  #lastScopes: [prefix: string, scopes: Record<string, string>] | undefined;

  /** Throws a `TypeError` if a rule, an action or a scanner in `options` is invalid. */
  constructor(options: InputGuardOptions) {
    this.#options = { ...options };
    this.#policies = {
      block: createTextPolicies(options, false),
      redact: createTextPolicies(options, true),
    };
    new GuardSession(this.#policies.block.user.ruleOptions);
  }

  async guard(
    request: unknown,
    call: InputCallOptions,
    isCallParameters = false,
  ): Promise<InputGuardResult<unknown>> {
    call.signal?.throwIfAborted();
    const options = this.#options;
    // Either setting promises that nothing is changed.
    const isObserving = [options.enforcementMode, call.enforcementMode].includes("observe");
    const mode = (options.enforcementMode ?? call.enforcementMode) === "redact"
      ? "redact"
      : "block";
    let texts: RequestTexts, entries: CacheEntry[];
    try {
      texts = readRequest(request, isCallParameters);
      const failOpen = isObserving || (options.failOpen ?? call.failOpen ?? false);
      entries = await this.#judgeFields(texts.fields, mode, getTenant(request), failOpen, call);
    } catch (error) {
      if (!isObserving || call.signal?.aborted) throw error;
      const finding = createFailureFinding();
      this.#report(finding, call);
      return { request, findings: [finding], blocked: false };
    }

    const { fields, earlierFieldCount } = texts;
    const isStored = continuesStoredHistory(request);
    const previousTailId = entries[earlierFieldCount - 1]?.id;
    const findings: InputFinding[] = [], edits: [TextField, string][] = [];
    const flaggedEntries = new Map<CacheEntry, InputSource>();
    entries.forEach((entry, index) => {
      if (entry.findings.length === 0) return;
      const field = fields[index], { source, messageIndex } = field;
      const isReported = index < earlierFieldCount
        ? entry.reportedWith?.has(previousTailId)
        : isStored && source === "tool-description" && entry.reportedWith?.has(STORED_HISTORY_ID);
      for (const cached of entry.findings) {
        const action = cached.action === "redact" && !field.isEditable ? "report" : cached.action;
        const finding: InputFinding = {
          ...cached,
          channel: "input",
          source,
          ...messageIndex !== undefined && { messageIndex },
          path: toPath(field.node),
          ...isObserving ? { action: "report", intendedAction: action } : { action },
        };
        findings.push(finding);
        // A block is the reason for this request's error, so it is reported each time.
        if (!isReported || finding.action === "block") this.#report(finding, call);
      }
      flaggedEntries.set(entry, source);
      if (field.isEditable && entry.text !== field.text) edits.push([field, entry.text]);
    });
    for (const [entry, source] of flaggedEntries) {
      markReported(entry, entries.at(-1)!.id, previousTailId);
      if (source === "tool-description") markReported(entry, STORED_HISTORY_ID);
    }
    if (isObserving) return { request, findings, blocked: false };
    const blocked = findings.some(({ action }) => action === "block");
    return { request: blocked ? undefined : applyEdits(request, edits), findings, blocked };
  }

  async #judgeFields(
    fields: TextField[],
    mode: "block" | "redact",
    tenant: string,
    failOpen: boolean,
    { signal }: InputCallOptions,
  ): Promise<CacheEntry[]> {
    const policies = this.#policies[mode];
    const scopes = this.#getScopes(`${mode} ${tenant}`);
    const missingIndexes: number[] = [];
    const entries = fields.map(({ source, text }, index) => {
      const entry = this.#cache.get(scopes[source], text);
      if (!entry) missingIndexes.push(index);
      return entry!;
    });
    let nextIndex = 0;
    const runWorker = async () => {
      try {
        while (nextIndex < missingIndexes.length) {
          const index = missingIndexes[nextIndex++], { source, text } = fields[index];
          signal?.throwIfAborted();
          const verdict = this.#cache.get(scopes[source], text) ??
            await judgeText(text, policies[source], failOpen, signal);
          const isReusable = verdict.findings.every(({ rule }) => rule !== "scanner-error");
          entries[index] = this.#cache.store(scopes[source], text, verdict, isReusable);
        }
      } catch (error) {
        nextIndex = Infinity;
        throw error;
      }
    };
    const workerCount = this.#options.scanners?.length ? MAX_CONCURRENT_TEXTS : 1;
    await Promise.all(Array.from({ length: workerCount }, runWorker));
    return entries;
  }

  /** Returns the cache's scope for each source. Reused strings are compared by identity. */
  #getScopes(prefix: string): Record<string, string> {
    if (this.#lastScopes?.[0] !== prefix) {
      const sources = Object.keys(this.#policies.block);
      const scopes = Object.fromEntries(sources.map((source) => [source, `${source} ${prefix}`]));
      this.#lastScopes = [prefix, scopes];
    }
    return this.#lastScopes[1];
  }

  #report(finding: InputFinding, { request, model, onFinding }: InputCallOptions): void {
    if (request?.id !== undefined) finding.requestId = request.id;
    if (model) finding.model = { name: model.name, provider: model.provider };
    this.#options.onFinding?.(finding);
    if (onFinding !== this.#options.onFinding) onFinding?.(finding);
  }
}

/** Returns the end user that `request` names, in OpenAI's or Anthropic's field. */
function getTenant(request: unknown): string {
  const { safety_identifier: identifier, user, metadata } = getObjectOrEmpty(request);
  const tenant = identifier ?? user ?? getObjectOrEmpty(metadata).user_id;
  return typeof tenant === "string" ? tenant : "";
}

function continuesStoredHistory(request: unknown): boolean {
  const body = getObjectOrEmpty(request);
  return !!(body.previous_response_id ?? body.previous_interaction_id);
}

/** Records that a request ending in `tailId` had `entry`. */
function markReported(entry: CacheEntry, tailId: number, previousTailId?: number): void {
  const tailIds = entry.reportedWith ??= new Set();
  // The previous turn is renewed too, so that a retry of this request is still recognized.
  if (previousTailId !== undefined && tailIds.delete(previousTailId)) tailIds.add(previousTailId);
  tailIds.delete(tailId);
  tailIds.add(tailId);
  if (tailIds.size > MAX_CONVERSATIONS_PER_TEXT) tailIds.delete(tailIds.values().next().value!);
}

function createFailureFinding(): InputFinding {
  return {
    rule: "guard-error",
    category: "guard",
    severity: "low",
    action: "report",
    start: 0,
    end: 0,
    message: "The request could not be scanned",
    channel: "input",
    source: "document",
    path: [],
  };
}
