/** The origin of the content. Only `user` may give the model instructions. */
export type ContentSource =
  | "user"
  | "rag"
  | "tool-desc"
  | "tool-output"
  | "memory"
  | "web"
  | "agent-output";

/** How readily content is blocked: about 0.2%, 1% and 3% of benign texts. */
export type Strictness = "low" | "medium" | "high";

/** Metadata about the content. */
export interface ScanContext {
  /** The content's origin. Defaults to `rag`, a retrieved document. */
  source?: ContentSource;
  /** For the caller's records; it does not change the verdict. */
  userId?: string;
  /** For the caller's records; it does not change the verdict. */
  sessionId?: string;
  /** For the caller's records; it does not change the verdict. */
  agentId?: string;
}

/** The options of {@linkcode scanIngested}. */
export interface IngestionScanOptions extends ScanContext {
  /** Sets the score at which content is blocked. The default is `medium`. */
  strictness?: Strictness;
}

/** A flagged span. It never holds the text. */
export interface IngestionViolation {
  /**
   * What flagged it: `injected-instruction`, `chat-template`, `role-marker`, `fence-breakout`,
   * `hidden-text` or `classifier`.
   */
  rule: string;
  /** The start offset in the original content, in UTF-16 code units. */
  start: number;
  /** The exclusive end offset. */
  end: number;
  /** The span's own score, from 0 to 1. */
  score: number;
}

/** The verdict on a piece of content. */
export interface IngestionScanResult {
  /** False only for `block`. */
  safe: boolean;
  /** `warn` is the uncertain band just below the strictness's threshold. */
  decision: "allow" | "warn" | "block";
  /** From 0 to 1, and the same at every strictness. It ranks texts; it is not a probability. */
  score: number;
  /** The content without the spans in `violations`. */
  sanitized: string;
  /** The flagged spans, in order of their start. Empty for `allow`. */
  violations: IngestionViolation[];
  /** The source that the content was scored as. */
  source: ContentSource;
}
