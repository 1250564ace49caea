import { WeirError } from "../shared/errors.ts";
import {
  isFunction,
  isString,
  type OptionSchema,
  rejectUnknownOptions,
} from "../shared/options.ts";
import { isObject } from "../shared/json/values.ts";
import { runWithTimeout, waitForDelay } from "../shared/timeout.ts";
import type { CompletionRequest, NexusResponse } from "../grounding/types.ts";

/** The options of every model backend. */
export interface BackendOptions {
  /** The model to ask, unless a request names another. */
  model: string;
  /** More fields for each request's body, in the provider's own terms, such as `temperature`. */
  body?: Record<string, unknown>;
  /** The number of retries after a rate limit, a server error or a lost connection. Defaults to 2. */
  maxRetries?: number;
  /** The maximum delay between attempts. A longer `Retry-After` fails at once. Defaults to 30,000. */
  maxRetryDelayMs?: number;
  /** The timeout of one attempt. Defaults to 120,000. */
  timeoutMs?: number;
  /** Aborts every call of this backend. */
  signal?: AbortSignal;
}

/** A model that serves both as an {@link LLMBackend} and as a {@link VerificationClient}. */
export interface ModelBackend {
  /** Answers one prompt. */
  (prompt: string, options?: { signal?: AbortSignal }): Promise<string>;
  /** Answers a conversation. The request's other fields go into the body as they are. */
  complete<Request extends CompletionRequest>(
    request: Request,
    options?: { signal?: AbortSignal },
  ): Promise<NexusResponse>;
}

/** The failure of one attempt. Its message never contains a key. */
export class AttemptError extends Error {
  readonly isRetryable: boolean;
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(
    message: string,
    details: { isRetryable?: boolean; status?: number; retryAfterMs?: number } = {},
  ) {
    super(message);
    this.isRetryable = details.isRetryable ?? false;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
  }
}

export type RequestBody = CompletionRequest & Record<string, unknown>;

const INITIAL_BACKOFF_MS = 500;

/** Returns the schema of {@link BackendOptions}, of which `model` is required. */
export function createBackendSchema(): OptionSchema {
  const isCount = (value: number) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
  const count = [isCount, "an integer of 0 or more"] as const;
  return {
    model: [(model) => isString(model) && model !== "", 'a name, as in { model: "my-model" }'],
    body: [isObject, "an object, such as { temperature: 0 }"],
    maxRetries: count,
    maxRetryDelayMs: count,
    timeoutMs: count,
    signal: [(signal: AbortSignal) => isFunction(signal?.addEventListener), "an AbortSignal"],
  };
}

/** Adds retries, a timeout and abort handling to `sendAttempt`. `name` starts error messages. */
export function createBackend(
  name: string,
  options: BackendOptions,
  sendAttempt: (body: RequestBody, signal: AbortSignal) => Promise<NexusResponse>,
): ModelBackend {
  const { model, maxRetries = 2, maxRetryDelayMs = 30_000, timeoutMs = 120_000 } = options;
  const createTimeoutError = () =>
    new AttemptError(`did not respond within timeoutMs (${timeoutMs})`, { isRetryable: true });

  async function complete(
    request: CompletionRequest,
    call?: { signal?: AbortSignal },
  ): Promise<NexusResponse> {
    if (!Array.isArray(request?.messages)) {
      throw new TypeError(
        'Invalid "messages": expected an array, such as [{ role: "user", content: "Hi" }].',
      );
    }
    rejectUnknownOptions(call, ["signal"]);
    const { signal, stream: _, ...fields } = { ...options.body, ...request } as RequestBody;
    const body = { ...fields, model: request.model ?? model } as RequestBody;
    const signals = [options.signal, call?.signal, signal as AbortSignal | undefined]
      .filter((candidate) => !!candidate);
    const task = (signal: AbortSignal) => sendAttempt(body, signal);
    for (let attemptCount = 1;; attemptCount++) {
      try {
        return await runWithTimeout(timeoutMs, signals, createTimeoutError, task);
      } catch (error) {
        if (!(error instanceof AttemptError)) throw error;
        const { status, retryAfterMs } = error;
        const backoffMs = INITIAL_BACKOFF_MS * 2 ** (attemptCount - 1) * (1 - Math.random() / 4);
        const delayMs = retryAfterMs ?? Math.min(backoffMs, maxRetryDelayMs);
        if (!error.isRetryable || attemptCount > maxRetries || delayMs > maxRetryDelayMs) {
          const attempts = attemptCount > 1 ? ` (${attemptCount} attempts)` : "";
          const delay = delayMs > maxRetryDelayMs
            ? ` Retry-After is ${Math.ceil(delayMs / 1000)} s, which exceeds maxRetryDelayMs.`
            : "";
          const message = `${name} ${error.message}${attempts}.${delay}`;
          throw new WeirError("backend-failed", message, { status, retryAfterMs });
        }
        await waitForDelay(delayMs, signals);
      }
    }
  }

  async function completePrompt(prompt: string, call?: { signal?: AbortSignal }): Promise<string> {
    if (typeof prompt !== "string") {
      throw new TypeError(
        'Invalid "prompt": expected a string. For messages, call complete({ messages }).',
      );
    }
    return (await complete({ messages: [{ role: "user", content: prompt }] }, call)).content;
  }

  return Object.assign(completePrompt, { complete });
}
