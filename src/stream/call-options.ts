// Derives the options of one model call, for `guardFetch` and `guardMiddleware`.
import { GuardSession } from "../guard/session.ts";
import { RESTORER } from "../guard/detectors/factory.ts";
import type { Vault, VaultOptions } from "../vault/types.ts";
import { createRequestVault } from "../vault/core.ts";
import type { InputHookResult } from "./input-hook.ts";
import type { GuardOptions } from "./options.ts";

/** Throws if `options` is invalid, so that the error precedes the first request. */
export function validateGuardOptions(options: GuardOptions): void {
  new GuardSession(options?.vault ? { ...options, vault: resolveVault(options) } : options);
}

/** Returns a signal that aborts when `first` or `second` does. */
export function combineAbortSignals(
  first: AbortSignal | undefined,
  second: AbortSignal | undefined,
): AbortSignal | undefined {
  return first && second ? AbortSignal.any([first, second]) : first ?? second;
}

/** Returns the vault for one request: the caller's own, or one that only masks and guards. */
export function resolveVault({ vault }: GuardOptions): Vault | undefined {
  if (!vault) return;
  const isInstance = vault !== true && RESTORER in Object(vault);
  return (isInstance
    ? vault
    : createRequestVault(vault === true ? {} : vault as VaultOptions)) as Vault;
}

/** Passes `request` through the `input` option and then `vault`. */
export async function guardModelInput(
  request: unknown,
  vault: Vault | undefined,
  context: GuardOptions & { url?: string },
  usesServerState: boolean,
): Promise<InputHookResult> {
  request = context.toolGuard?.["~maskRequest"](request) ?? request;
  const result = await context.input?.["~guardRequest"](request, context) ?? { request };
  if (!vault || "blocked" in result) return result;
  const { signal, model, onFinding } = context;
  const session = new GuardSession({ request: context.request, model, onFinding });
  return {
    request: await vault.maskAsync(result.request, {
      signal,
      usesServerState,
      onFinding: (finding) => session.reportFinding({ ...finding }, "other"),
    }),
  };
}
