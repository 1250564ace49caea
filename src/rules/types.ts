/** The severity of a finding. By default, `critical` blocks and `low` only reports. */
export type Severity = "low" | "medium" | "high" | "critical";

/** The metadata that all findings of a rule share. */
export interface RuleInfo {
  id: string;
  category: string;
  severity: Severity;
  /** Describes the match, and never quotes it. */
  message: string;
  /** A redaction removes the span without inserting a marker. */
  omitsMarker?: boolean;
  /** The rule matches harmless values, and suppresses the hits of other rules inside its span. */
  suppressesNestedMatches?: boolean;
  /** The hit is the start of a likely secret at which the text was cut off. It never blocks. */
  isTruncated?: boolean;
  /** The id of the caller's scanner that found it. */
  scanner?: string;
}

/** A rule that is defined by a regular expression. */
export interface PatternRule extends RuleInfo {
  /** Set on an optional built-in rule, which arrives in the `rules` option. */
  isBuiltIn?: boolean;
  pattern: RegExp;
  /** A label that must immediately precede the value. It is neither held back nor redacted. */
  after?: RegExp;
  /** The pattern receives invisible characters. By default they are skipped. */
  matchesInvisible?: boolean;
  /**
   * Most matches fail `validate`. So the end of one is not treated as the boundary of a marker, and
   * one that exceeds the length limit is validated instead of reported.
   */
  isSpeculative?: boolean;
  /** Whether a match is a finding. `value` has invisible characters only if `matchesInvisible`. */
  validate?(value: string): boolean;
  /** Whether `value` is only a fixture, and so a low finding, in a tool call or fenced code. */
  isHarmlessInCode?(value: string, hasCardLabel: boolean): boolean;
  /** Whether `value`, an unfinished match, is long and random enough to be a likely secret. */
  isLikelySecret?(value: string): boolean;
  /** Returns the spans of `value` to report, instead of the whole match. */
  locateSpans?(value: string): Iterable<readonly [start: number, end: number]>;
}

/** A span that a detector has found. Offsets are relative to the start of the detector's input. */
export interface Hit {
  rule: RuleInfo;
  start: number;
  end: number;
  /** The value to compare with the `allow` option. */
  value?: string;
  /** Replaces `rule` if the whole text is code, such as the arguments of a tool call. */
  ruleInCode?: RuleInfo;
  /** Continues an oversized span that ended at `start`, without a new marker or finding. */
  isContinuation?: boolean;
  /** Replaces the span without producing a finding. */
  replacement?: string;
  /**
   * Not a finding: the span is safe but a prefix of it is not, so one event must carry all of it.
   */
  isAtomic?: boolean;
}

/** Scans one chunked text. Its hits never depend on chunk boundaries. */
export interface Detector {
  push(text: string): void;
  /** Marks the start of a new content block, which a client may or may not concatenate. */
  markBlockBoundary?(): void;
  /** Reports all remaining hits. If `isTruncated`, they include that of `findLikelySecret`. */
  end(isTruncated?: boolean): void;
  /** Returns the unfinished match at the end of the text, if it is likely to be a secret. */
  findLikelySecret?(): Hit | undefined;
  /** No future hit starts before this offset. It trails the input by a bounded amount. */
  readonly firstPendingOffset: number;
  /** The same for hits that would change the text, if that offset is larger. */
  readonly holdbackOffset?: number;
  /** Whether the text so far ends inside a code block, which is displayed and not rendered. */
  readonly isInCode?: boolean;
  /** Whether an async call is pending, which is possible even after `end`. */
  readonly isBusy?: boolean;
}
