import type { Severity } from "../rules/types.ts";

export type { Severity };

/** The action to apply to a finding. */
export type Action = "block" | "redact" | "report" | "off";

/** The part of a reply that a text belongs to. */
export type Channel =
  | "text"
  | "reasoning"
  | "refusal"
  | "tool-call"
  | "citation"
  | "echo"
  | "input"
  | "other";

/** A span that a {@link Scanner} flags. */
export interface ScannerFinding {
  /** The rule id of the finding. Defaults to the scanner's id. */
  rule?: string;
  /** Defaults to `custom`. */
  category?: string;
  /** Defaults to `high`, which redacts. `critical` blocks and `low` only reports. */
  severity?: Severity;
  /** The start offset in the scanned text. Defaults to 0. */
  start?: number;
  /** The exclusive end offset. Defaults to the length of the scanned text. */
  end?: number;
  /** Copied to the finding, so it must not contain a secret. */
  message?: string;
}

/** The metadata that a {@link Scanner} receives with each text. */
export interface ScannerContext {
  /** The channel of the text. */
  channel: Channel;
  /** The offset of the text in its channel. */
  offset: number;
  /** True for the last call on this channel. */
  final: boolean;
  /** Aborts when the scanner times out or the stream ends early. */
  signal: AbortSignal;
  /** Starts empty, and is the same object in every call of one scanner on one text. */
  state: Record<string, unknown>;
  /**
   * For the unit `chunk`: holds back the text from `index`, so that the next call starts with it.
   * It has no effect in the final call.
   * @param index An offset in the scanned text.
   */
  holdFrom?(index: number): void;
}

/** The result of a {@link Scanner}. `undefined` or an empty array passes the text. */
export type ScannerVerdict = readonly ScannerFinding[] | undefined | void;

/** A custom check. Text is held back until every scanner has passed it. */
export interface Scanner {
  /** Identifies the scanner in findings, errors and `actions`. */
  id: string;
  /**
   * Overlapping windows of `scanWindowTokens` (the default), one sentence at a time, or each chunk
   * as it arrives, preceded by the text that the previous call held back.
   */
  unit?: "window" | "sentence" | "chunk";
  /** The channels to scan. Defaults to `text`, `reasoning`, `refusal` and `tool-call`. */
  channels?: readonly Channel[];
  /** The timeout of one call, in milliseconds. Defaults to 10,000. */
  timeoutMs?: number;
  /**
   * Scans one window, sentence or chunk.
   * @param text The text, after the rules have been applied.
   * @param context The position of `text` in the reply, an abort signal and the text's state.
   * @returns The flagged spans, if any, or a promise of them.
   */
  scan(text: string, context: ScannerContext): ScannerVerdict | PromiseLike<ScannerVerdict>;
}

/** A complete tool call from the model, which has not been delivered yet. */
export interface ToolCall {
  /** The provider's id for the call, if it has one. */
  id?: string;
  /** The tool's name. */
  name: string;
  /** The arguments as the model wrote them: JSON text, or free text for a custom tool. */
  arguments: string;
}

/** Only `true`, `"allow"` or `{ allowed: true }` allows a tool call. */
export type ToolCallVerdict = boolean | "allow" | "deny" | { allowed: boolean; reason?: string };

/** `redact` turns every block into a redaction. `observe` neither edits nor holds back text. */
export type EnforcementMode = "block" | "redact" | "observe";

/** A custom pattern rule. */
export interface Rule {
  /** Up to 64 letters, digits, dots, dashes or underscores. Shown in the redaction's marker. */
  id: string;
  /** Matches as `matchAll` does. Backreferences and multi-character lookarounds are rejected. */
  pattern: RegExp;
  /** Set by the functions that return rules, such as `createGroupRule`. Do not set it yourself. */
  compiled?: object;
  /** Defaults to `custom`. */
  category?: string;
  /** Defaults to `high`, which redacts. `critical` blocks and `low` only reports. */
  severity?: Severity;
  /**
   * Filters the matches of `pattern`.
   * @param value The matched text.
   * @returns False to ignore the match. If the function throws, the match is a finding. A
   * promise is a `TypeError`.
   */
  validate?(value: string): boolean;
}

/** A match that a guard reports. It never contains the matched value. */
export interface Finding {
  /** The id of the rule or scanner. */
  rule: string;
  /** Such as `secret` or `identity`. */
  category: string;
  /** The rule's severity. */
  severity: Severity;
  /** The action that was applied. */
  action: Exclude<Action, "off">;
  /** Offset in UTF-16 code units into the unguarded text of its channel or field. */
  start: number;
  /** The exclusive end offset. */
  end: number;
  /** A human-readable description. */
  message: string;
}

/** A finding with its channel, request and model. */
export interface DynamicFinding extends Finding {
  /** The channel in which it was found. */
  channel: Channel;
  /** For the channel `input`: the index of the request's message that has the text. */
  messageIndex?: number;
  /** The id of the `request` option. */
  requestId?: string;
  /** The name and provider of the `model` option. */
  model?: ModelMetadata;
}

/** The request that a reply belongs to. Findings include only its id. */
export interface CapturedRequest {
  /** Copied to each finding. */
  id?: string;
  /** Never read. */
  url?: string;
  /** Never read. */
  body?: unknown;
}

/** The model that generated a reply. */
export interface ModelMetadata {
  /** Such as `gpt-5`. */
  name?: string;
  /** Such as `openai`. */
  provider?: string;
}

/** The options that apply to any text. */
export interface TextGuardOptions {
  /** Defaults to `block`. */
  enforcementMode?: EnforcementMode;
  /** Actions by rule id or category. An id takes precedence. An unknown key is an error. */
  actions?: Record<string, Action>;
  /** Added to the built-in rules. */
  rules?: readonly Rule[];
  /** Exact values that always pass. */
  allow?: readonly string[];
  /** Texts that a reply must not reproduce, such as a system prompt, a canary or a key. */
  protect?: readonly string[];
  /** URL prefixes that images and other resources may load from. None by default. */
  allowedImages?: readonly string[];
  /** URL prefixes that links may point to. If unset, all web links pass. */
  allowedLinks?: readonly string[];
  /** Custom checks, which receive the text after the rules have been applied. */
  scanners?: readonly Scanner[];
  /** The size of a scanner's window, at four characters a token. Defaults to 100. */
  scanWindowTokens?: number;
  /** Delivers text even if a scanner fails on it. Rules keep working. Defaults to false. */
  failOpen?: boolean;
  /** Called for each finding. If it throws, the stream fails. */
  onFinding?(finding: DynamicFinding): void;
  /** Aborting fails the stream with the signal's reason, and cancels the source. */
  signal?: AbortSignal;
  /** For attribution in findings. */
  request?: CapturedRequest;
  /** For attribution in findings. */
  model?: ModelMetadata;
  /** Fills the variables of this tool guard in the answer's text, before it is scanned. */
  toolGuard?: ToolGuardHook;
}

/** The type of the `toolGuard` option. `createToolGuard` returns one. */
export interface ToolGuardHook {
  /** Adds the stages that fill variables to those of one text. Internal. */
  "~wrapStages"(stages: unknown, options: TextGuardOptions): unknown;
  /** Replaces filled values in a request's history with their variables. Internal. */
  "~maskRequest"(request: unknown): unknown;
}
