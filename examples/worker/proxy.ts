import { createErrorResponse, createProviderFetch, type Env } from "./env.ts";

/** The client chooses neither the host, the path, the headers nor the model. */
export async function handleProxy(body: object, env: Env, signal: AbortSignal): Promise<Response> {
  const reply = await createProviderFetch(env)(`${env.PROVIDER_URL}/chat/completions`, {
    method: "POST",
    headers: { "authorization": `Bearer ${env.PROVIDER_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ ...body, model: env.MODEL }),
    signal,
  }).catch(() => undefined);
  if (!reply || (!reply.ok && reply.status < 400)) {
    return createErrorResponse(502, "The provider could not be reached.");
  }
  // The other headers describe the account behind the key.
  const headers = [...reply.headers].filter(([name]) =>
    /^(?:content-type|retry-after)$/.test(name)
  );
  return new Response(reply.body, { status: reply.status, headers });
}
