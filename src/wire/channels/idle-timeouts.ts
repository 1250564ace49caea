import type { GuardSession } from "../../guard/session.ts";
import type { ChannelBuffer } from "./channel-buffer.ts";

/** The duration of a timeout. It expires at whichever limit is reached first. */
export type TimeoutLimits = readonly [delayMs: number, eventCount: number];

/** For a channel that has probably ended. */
export const SHORT_TIMEOUT: TimeoutLimits = [50, 8];
/** For a channel that may only have paused. */
export const LONG_TIMEOUT: TimeoutLimits = [1000, 160];
/** Added once for a channel that holds a likely secret. */
const SECRET_TIMEOUT: TimeoutLimits = [1000, 4096];

interface IdleTimeout {
  deadlineMs: number;
  remainingEvents: number;
  limits: TimeoutLimits;
}

/**
 * Times out idle channels. Some protocols never close a channel and may resume it later, so its
 * pending text cannot be committed immediately. One timer serves all channels.
 */
export class IdleTimeouts {
  readonly #session: GuardSession;
  readonly #onTimeout: (buffer: ChannelBuffer) => void;
  readonly #timeouts = new Map<ChannelBuffer, IdleTimeout>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(session: GuardSession, onTimeout: (buffer: ChannelBuffer) => void) {
    this.#session = session;
    this.#onTimeout = onTimeout;
  }

  get size(): number {
    return this.#timeouts.size;
  }

  has(buffer: ChannelBuffer): boolean {
    return this.#timeouts.has(buffer);
  }

  start(buffer: ChannelBuffer, limits: TimeoutLimits): void {
    const deadlineMs = Date.now() + limits[0];
    this.#timeouts.set(buffer, { deadlineMs, remainingEvents: limits[1], limits });
    this.#scheduleCheck();
  }

  cancel(buffer: ChannelBuffer): void {
    this.#timeouts.delete(buffer);
  }

  cancelAll(): void {
    this.#timeouts.clear();
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** Counts one event against every timeout. */
  countEvent(): void {
    this.#expireWhere((timeout) => --timeout.remainingEvents === 0);
  }

  expireAll(): void {
    for (const buffer of this.#timeouts.keys()) this.#onTimeout(buffer);
    this.cancelAll();
  }

  #scheduleCheck(): void {
    this.#timer ??= setTimeout(() =>
      this.#session.resume(() => {
        this.#timer = undefined;
        this.#expireWhere(({ deadlineMs }) => deadlineMs <= Date.now());
        if (this.size > 0) this.#scheduleCheck();
      }), SHORT_TIMEOUT[0] / 2);
  }

  #expireWhere(isExpired: (timeout: IdleTimeout) => boolean): void {
    for (const [buffer, timeout] of this.#timeouts) {
      if (!isExpired(timeout)) continue;
      if (timeout.limits !== SECRET_TIMEOUT && buffer.holdsLikelySecret) {
        this.start(buffer, SECRET_TIMEOUT);
      } else {
        this.cancel(buffer);
        this.#onTimeout(buffer);
      }
    }
  }
}
