// Judges one text of a request: rules and scanners first, then the injection model.
import { GuardSession } from "../guard/session.ts";
import { TextGuard } from "../guard/text-guard.ts";
import type { Action, Finding, Scanner, TextGuardOptions } from "../guard/types.ts";
import type { ContentSource, Strictness } from "../injection/types.ts";
import { scanForInjection } from "./redact-injection.ts";
import type { InputGuardOptions, InputSource } from "./types.ts";

/** The edited text and the findings. It depends only on the text and its `TextPolicy`. */
export interface TextVerdict {
  text: string;
  findings: readonly Finding[];
}

/** What to do with the texts of one source. */
export interface TextPolicy {
  ruleOptions: TextGuardOptions;
  channel: "text" | "other";
  injectionAction: Action;
  contentSource: ContentSource;
  strictness: Strictness;
}

/** A request is complete, so a scanner can read much more at once than in a stream. */
const DEFAULT_WINDOW_TOKENS = 2000;

/** `isRedactMode` turns every block into a redaction. */
export function createTextPolicies(
  options: InputGuardOptions,
  isRedactMode: boolean,
): Record<InputSource, TextPolicy> {
  const { injection = {}, secrets = "redact", strictness = "medium", rules, allow } = options;
  const { user = "report", toolResults = "redact", toolDescriptions = "report" } = injection;
  const scanners = options.scanners?.slice() ?? [];
  const ruleOptions: TextGuardOptions = {
    rules: rules?.slice(),
    allow: allow?.slice(),
    enforcementMode: isRedactMode ? "redact" : "block",
    scanWindowTokens: options.scanWindowTokens ?? DEFAULT_WINDOW_TOKENS,
    // A user may send their own details and markup. A vault masks personal data reversibly.
    actions: {
      secret: secrets,
      identity: "off",
      personal: "off",
      contact: "off",
      exfiltration: "off",
      "hidden-text": "off",
      ...options.actions,
    },
  };
  const createPolicy = (
    contentSource: ContentSource,
    action: Action,
    defaultChannels: Scanner["channels"],
  ): TextPolicy => ({
    ruleOptions: {
      ...ruleOptions,
      scanners: scanners.map((scanner) => ({
        id: scanner.id,
        unit: scanner.unit,
        timeoutMs: scanner.timeoutMs,
        channels: defaultChannels ? scanner.channels ?? defaultChannels : [],
        scan: (text, context) => scanner.scan(text, context),
      })),
    },
    channel: contentSource === "user" ? "text" : "other",
    injectionAction: isRedactMode && action === "block" ? "redact" : action,
    contentSource,
    strictness,
  });
  return {
    user: createPolicy("user", user, ["text"]),
    "tool-result": createPolicy("tool-output", toolResults, ["other"]),
    document: createPolicy("rag", injection.documents ?? toolResults, ["other"]),
    "tool-description": createPolicy("tool-desc", toolDescriptions, undefined),
    assistant: createPolicy("agent-output", "off", undefined),
  };
}

export async function judgeText(
  text: string,
  policy: TextPolicy,
  failOpen: boolean,
  signal: AbortSignal | undefined,
): Promise<TextVerdict> {
  const { guard, output, findings } = await applyRules(text, policy, failOpen, signal);
  const { injectionAction: action, contentSource, strictness } = policy;
  if (action === "off" || guard.blocked) return { text: output, findings };
  const { injections, redacted } = scanForInjection(output, {
    source: contentSource,
    strictness,
    redactedRules: new Set(findings.map(({ rule }) => rule)),
  });
  for (const { rule, start, end } of injections) {
    findings.push({
      rule,
      category: "injection",
      severity: "high",
      action,
      start: toInputOffset(guard, start),
      end: toInputOffset(guard, end),
      message: "An instruction aimed at the model",
    });
  }
  return { text: action === "report" ? output : redacted, findings };
}

async function applyRules(
  text: string,
  { ruleOptions, channel }: TextPolicy,
  failOpen: boolean,
  signal: AbortSignal | undefined,
): Promise<{ guard: TextGuard; output: string; findings: Finding[] }> {
  let output = "", completion: PromiseWithResolvers<void> | undefined;
  const session = new GuardSession({ ...ruleOptions, failOpen }, (callback) => {
    try {
      callback();
      output += guard.push("");
      if (guard.isFinished) completion?.resolve();
    } catch (error) {
      completion?.reject(error);
    }
  });
  const findings = session.findings = [];
  const guard = new TextGuard(session, { channel });
  const abort = () => completion?.reject(signal?.reason);
  try {
    output = guard.push(text) + guard.end();
    if (!guard.isFinished) {
      completion = Promise.withResolvers();
      signal?.addEventListener("abort", abort);
      await completion.promise;
    }
    return { guard, output, findings };
  } finally {
    if (completion) signal?.removeEventListener("abort", abort);
    session.close();
  }
}

/** Returns the first input offset that `guard` maps to `outputOffset` or beyond. */
function toInputOffset(guard: TextGuard, outputOffset: number): number {
  if (!guard.edited) return outputOffset;
  let low = 0;
  for (let high = guard.length; low < high;) {
    const middle = (low + high) >> 1;
    if (guard.toOutputOffset(middle) < outputOffset) low = middle + 1;
    else high = middle;
  }
  return low;
}
