// A guarding proxy in front of one provider, and a chat with sealed history. See docs/worker.md.
import { handleChat } from "./chat.ts";
import { createErrorResponse, type Env } from "./env.ts";
import { handleProxy } from "./proxy.ts";

export { SpentApproval } from "./spend-once.ts";

const SECRETS = ["PROVIDER_KEY", "CLIENT_TOKENS", "SEAL_KEY"] as const;
const MIN_TOKEN_LENGTH = 16;
const MAX_BODY_BYTES = 8 * 2 ** 20;

async function hashText(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)))
    .join();
}

/** Digests are compared, so that the time taken says nothing of a token. */
async function authenticateUser(request: Request, env: Env): Promise<string | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  if (token.length < MIN_TOKEN_LENGTH) return undefined;
  const presentedDigest = await hashText(token);
  for (const [, user, expectedToken] of env.CLIENT_TOKENS.matchAll(/([^\s,:]+):([^\s,]+)/g)) {
    if (await hashText(expectedToken) === presentedDigest) return user;
  }
}

async function readObject(request: Request): Promise<Record<string, unknown> | Response> {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform: (bytes, next) =>
      (size += bytes.length) > MAX_BODY_BYTES ? next.terminate() : next.enqueue(bytes),
  });
  const body = await new Response(request.body?.pipeThrough(counter)).json().catch(() => null);
  if (size > MAX_BODY_BYTES) return createErrorResponse(413, "A request may be at most 8 MiB.");
  return Array.isArray(body?.messages)
    ? body
    : createErrorResponse(400, 'Send JSON with a list of "messages".');
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const missing = SECRETS.find((name) => !env[name]);
    if (missing) {
      return createErrorResponse(503, `Set the secret: npx wrangler secret put ${missing}`);
    }
    const { pathname } = new URL(request.url);
    const route = pathname === "/chat"
      ? handleChat
      : pathname === "/v1/chat/completions" && handleProxy;
    if (!route || request.method !== "POST") {
      return createErrorResponse(404, "POST to /v1/chat/completions or /chat.");
    }
    const userId = await authenticateUser(request, env);
    if (!userId) {
      return createErrorResponse(401, "Send a client's token as Authorization: Bearer TOKEN.");
    }
    const body = await readObject(request);
    return body instanceof Response ? body : route(body, env, request.signal, userId);
  },
};
