import { guardFetch } from "../../mod.ts";
import type { SpentNamespace } from "./spend-once.ts";

export interface Env {
  /** The one provider, which speaks OpenAI's chat protocol. */
  PROVIDER_URL: string;
  MODEL: string;
  /** A secret. */
  PROVIDER_KEY: string;
  /** A secret: `user:token` for each client, with commas between. */
  CLIENT_TOKENS: string;
  /** A secret of 32 random bytes or more. */
  SEAL_KEY: string;
  SPENT: SpentNamespace;
}

export function createErrorResponse(status: number, message: string): Response {
  return Response.json({ error: { message } }, { status });
}

/** A redirect is not followed, so the provider's key goes to no other host. */
export function createProviderFetch(env: Env): typeof fetch {
  return guardFetch({
    protect: [env.PROVIDER_KEY],
    fetch: (url, init) => fetch(url, { ...init, redirect: "manual" }),
  });
}
