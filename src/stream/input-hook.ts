// The interface through which `guardFetch` and `guardMiddleware` call an input guard. It has only
// types, so that their bundles contain neither the input guard nor its model.
import type { TextGuardOptions } from "../guard/types.ts";

/** The caller's guard options, with the signal of this call and its URL. */
export interface InputHookContext extends TextGuardOptions {
  /** The URL of an HTTP request. Absent for the AI SDK's call parameters. */
  url?: string;
}

/**
 * `request` is the same object if nothing was edited, and otherwise a copy that shares every
 * unedited value. `blocked` is the `Response` to return if the context has a `url`, and otherwise
 * the `Error` to throw.
 */
export type InputHookResult = { request: unknown } | { blocked: Response | Error };

/** The type of the `input` option. `createInputGuard` returns one. */
export interface InputHook {
  /**
   * Guards a request before the vault masks it. Internal: applications do not call it.
   *
   * @param request The parsed JSON body, the text of any other body, or the call parameters.
   * @param context The guard options, the signal and the URL.
   * @returns The request to send, or the result of a blocked call.
   */
  "~guardRequest"(request: unknown, context: InputHookContext): Promise<InputHookResult>;
}
