/** Why a history was refused. The last four come only from {@link verifyHistory}. */
export type ContinuationRejectionCode =
  | "not-a-prefix"
  | "forged-tool-result"
  | "forged-approval"
  | "forged-message"
  | "malformed-history"
  | "unchecked-content"
  | "invalid-seal"
  | "expired-seal"
  | "replayed-approval"
  | "no-approval-store";

/** The kind of a {@link WeirError}, as a stable value that a program can switch on. */
export type WeirErrorCode =
  | "unknown-format"
  | "malformed-event"
  | "truncated-stream"
  | "scanner-failed"
  | "input-blocked"
  | "backend-failed"
  | "tool-denied"
  | "tool-failed"
  | "unknown-variable"
  | "unreadable-state"
  | ContinuationRejectionCode;

/** The optional properties of a {@link WeirError}. */
export interface WeirErrorOptions extends ErrorOptions {
  /** The HTTP status of a backend's last response. */
  status?: number;
  /** The delay that a backend requested in `Retry-After`. */
  retryAfterMs?: number;
}

/**
 * A failure at run time. An invalid argument is a `TypeError`, and input past a stated limit is a
 * `RangeError` that names the limit. No message contains guarded text.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { WeirError } from "@weir/guard";
 *
 * const error: unknown = new WeirError("backend-failed", "Rate limited.", { status: 429 });
 * assert(error instanceof WeirError && error.code === "backend-failed" && error.status === 429);
 * ```
 */
export class WeirError extends Error {
  /** The kind of failure. */
  readonly code: WeirErrorCode;
  /** For `backend-failed`: the HTTP status of the last response, if there was one. */
  declare readonly status?: number;
  /** For `backend-failed`: the delay that the backend requested before a retry, if any. */
  declare readonly retryAfterMs?: number;

  /**
   * Creates an error.
   *
   * @param code The kind of failure.
   * @param message A description that contains no guarded text.
   * @param options The cause and, for `backend-failed`, the status and retry delay.
   */
  constructor(code: WeirErrorCode, message: string, options?: WeirErrorOptions) {
    super(message, options);
    this.name = "WeirError";
    this.code = code;
    if (options?.status !== undefined) this.status = options.status;
    if (options?.retryAfterMs !== undefined) this.retryAfterMs = options.retryAfterMs;
  }
}
