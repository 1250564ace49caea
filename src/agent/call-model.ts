import { WeirError } from "../shared/errors.ts";
import type { LLMBackend } from "../shared/model-types.ts";

/** Calls `model`. A third-party error is kept in `cause` only, as it may quote the prompt. */
export async function callModel(
  model: LLMBackend,
  role: string,
  prompt: string,
  signal?: AbortSignal,
): Promise<string> {
  let reply: unknown;
  try {
    reply = await (signal ? model(prompt, { signal }) : model(prompt));
  } catch (cause) {
    const detail = cause instanceof WeirError ? cause.message : 'See "cause".';
    throw wrapBackendError(`The ${role} model failed. ${detail}`, cause);
  }
  if (typeof reply === "string") return reply;
  const type = reply === null ? "null" : typeof reply;
  throw new WeirError("backend-failed", `The ${role} model returned ${type}, not a string.`);
}

/** Creates a `backend-failed` error. It keeps the status and retry delay of a `WeirError` cause. */
export function wrapBackendError(message: string, cause: unknown): WeirError {
  const { status, retryAfterMs }: Partial<WeirError> = cause instanceof WeirError ? cause : {};
  return new WeirError("backend-failed", message, { cause, status, retryAfterMs });
}
