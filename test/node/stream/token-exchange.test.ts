// Runs the SDKs' own token exchanges through the guard, against a loopback server.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { oidcFederationProvider } from "@anthropic-ai/sdk/lib/credentials/oidc-federation";
import { userOAuthProvider } from "@anthropic-ai/sdk/lib/credentials/user-oauth";
import OpenAI from "openai";
import { afterAll, expect, test } from "vitest";
import { guardFetch } from "@weir/guard";
import { KEY } from "../../support/guarded.ts";
import { startServer } from "../../support/loopback.ts";

let authorization: string | undefined;
const server = await startServer((request, response) => {
  authorization = request.headers.authorization;
  const tokens = { access_token: KEY, refresh_token: KEY, token_type: "Bearer", expires_in: 3600 };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify(request.url!.endsWith("/token") ? tokens : { data: [] }));
});
afterAll(() => server.close());

// OpenAI's token URL is fixed, so every request is redirected to the loopback server.
const guardedFetch = guardFetch({
  fetch: (url, init) => fetch(server.url + new URL(`${url}`).pathname, init),
  vault: true,
});

test("OpenAI's workload identity sends the token that it received", async () => {
  const client = new OpenAI({
    apiKey: null,
    baseURL: `${server.url}/v1`,
    fetch: guardedFetch,
    workloadIdentity: {
      identityProviderId: "idp",
      serviceAccountId: "account",
      provider: { tokenType: "jwt", getToken: () => Promise.resolve("subject") },
    },
  });
  await client.models.list();
  expect(authorization).toBe(`Bearer ${KEY}`);
});

test("Anthropic's federation receives its token", async () => {
  const getToken = oidcFederationProvider({
    identityTokenProvider: () => "subject",
    federationRuleId: "rule",
    organizationId: "organization",
    baseURL: server.url,
    fetch: guardedFetch,
  });
  expect((await getToken()).token).toBe(KEY);
});

test("Anthropic's user OAuth saves both tokens", async ({ onTestFinished }) => {
  const directory = mkdtempSync(join(tmpdir(), "weir-")),
    credentialsPath = join(directory, "tokens.json");
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const expired = { access_token: "old", refresh_token: "old", expires_at: 1 };
  writeFileSync(credentialsPath, JSON.stringify(expired), { mode: 0o600 });
  await userOAuthProvider({
    credentialsPath,
    clientId: "client",
    baseURL: server.url,
    fetch: guardedFetch,
  })();
  const saved = JSON.parse(readFileSync(credentialsPath, "utf8"));
  expect([saved.access_token, saved.refresh_token]).toEqual([KEY, KEY]);
});
