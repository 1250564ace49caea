import type { IncomingMessage } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterEach, expect, test, vi } from "vitest";
import { createAnthropicBackend, createOpenAIBackend } from "../../../mod.ts";
import { type LoopbackServer, startServer } from "../../support/loopback.ts";

type Reply = [status: number, body: unknown, headers?: Record<string, string>] | "hang" | "drop";

const apiKey = `key-${crypto.randomUUID()}`;
const successReply: Reply = [200, {
  choices: [{ message: { content: "Hi." } }],
  content: [{ type: "thinking" }, { type: "text", text: "Hi." }],
}];
const createRateLimitReply = (
  after: string,
): Reply => [429, { error: { message: "Slow down" } }, { "retry-after": after }];
let server: LoopbackServer;
afterEach(() => server.close());

/** Serves `replies` in order, and then repeats the last. */
async function startScriptedServer(...replies: Reply[]) {
  const requests: { request: IncomingMessage; body: unknown; time: number }[] = [];
  server = await startServer((request, response, body) => {
    const reply = replies[requests.length] ?? replies.at(-1);
    requests.push({ request, body: JSON.parse(body), time: performance.now() });
    if (reply === "hang") return;
    if (reply === "drop") return response.destroy();
    response.writeHead(reply[0], { "content-type": "application/json", ...reply[2] }).end(
      JSON.stringify(reply[1]),
    );
  });
  return {
    seen: requests,
    options: { baseURL: server.url, apiKey, model: "m", maxRetryDelayMs: 1 },
  };
}

test("requests are those that the providers' SDKs make", async () => {
  const { seen: requests, options } = await startScriptedServer(successReply);
  const messages = [{ role: "user", content: "Hello" } as const];
  expect(await createOpenAIBackend({ ...options, baseURL: `${server.url}/v1/` })("Hello")).toBe(
    "Hi.",
  );
  await new OpenAI({ apiKey, baseURL: `${server.url}/v1` }).chat.completions.create({
    model: "m",
    messages,
  });
  const request = {
    messages: [{ role: "system", content: "Be brief." }, ...messages],
    stop_sequences: ["END"],
  };
  expect((await createAnthropicBackend(options).complete(request)).content).toBe("Hi.");
  await new Anthropic({ apiKey, authToken: null, baseURL: server.url }).messages
    .create({
      model: "m",
      max_tokens: 4096,
      stop_sequences: ["END"],
      system: [{ type: "text", text: "Be brief." }],
      messages,
    });
  const [a, b, c, d] = requests.map(({ request, body }) => [request.url, body]);
  expect([a, c]).toEqual([b, d]);
  expect(requests[0].request.headers.authorization).toBe(requests[1].request.headers.authorization);
  expect(requests[2].request.headers).toMatchObject({
    "x-api-key": apiKey,
    "anthropic-version": "2023-06-01",
  });
});

test("Retry-After is waited for", async () => {
  const { seen: requests, options } = await startScriptedServer(
    createRateLimitReply("0.1"),
    successReply,
  );
  expect(await createOpenAIBackend({ ...options, maxRetryDelayMs: 200 })("a")).toBe("Hi.");
  expect(requests[1].time - requests[0].time).toBeGreaterThanOrEqual(95);
});

test("a Retry-After past the bound fails at once, in seconds or as a date", async () => {
  const { seen: requests, options } = await startScriptedServer(
    createRateLimitReply("3600"),
    createRateLimitReply(new Date(Date.now() + 3_600_000).toUTCString()),
  );
  for (const requestCount of [1, 2]) {
    await expect(createOpenAIBackend(options)("a")).rejects.toThrow(
      /429: Slow down. Retry-After is 3\d{3} s/,
    );
    expect(requests).toHaveLength(requestCount);
  }
});

test("a failure carries the status and the requested delay", async () => {
  const { options } = await startScriptedServer(createRateLimitReply("3600"), [404, {}], "drop");
  const fail = () =>
    createOpenAIBackend({ ...options, maxRetries: 0 })("a").catch((error) => error);
  expect(await fail()).toMatchObject({
    code: "backend-failed",
    status: 429,
    retryAfterMs: 3_600_000,
  });
  expect(Object.keys(await fail()).sort()).toEqual(["code", "name", "status"]);
  expect((await fail()).status).toBeUndefined();
});

test("retries are bounded", async () => {
  const { seen: requests, options } = await startScriptedServer("drop", [529, {}]);
  await expect(createAnthropicBackend(options)("a")).rejects.toThrow(/returned 529 \(3 attempts\)/);
  expect(requests).toHaveLength(3);
});

test("errors name the cause and never the key, and are not retried", async () => {
  const rows: [Reply, RegExp][] = [
    [[401, { error: { message: `Bad key ${apiKey.slice(0, 6)}***` } }], /401: the key/],
    [
      [400, { error: { message: `No model m for ${apiKey}.` } }],
      /400: No model m for \[REDACTED\]/,
    ],
    [[307, {}, { location: "/elsewhere" }], /redirect/],
    [[200, undefined], /other than JSON/],
    [
      [200, { choices: [{ message: { content: null }, finish_reason: "length" }] }],
      /no text .*length/,
    ],
  ];
  const { seen: requests, options } = await startScriptedServer(...rows.map(([reply]) => reply));
  for (const [, message] of rows) {
    const error = await createOpenAIBackend(options)("a").catch((error) => error);
    expect(error).toMatchObject({
      code: "backend-failed",
      message: expect.stringMatching(message),
    });
    expect(error.stack).not.toContain(apiKey.slice(0, 6));
  }
  expect(requests).toHaveLength(rows.length);
});

test("a timeout or an abort closes the request, and an abort ends a wait", async () => {
  const { seen: requests, options } = await startScriptedServer(
    "hang",
    createRateLimitReply("20"),
    "hang",
  );
  for (const count of [1, 2]) {
    const abort = new AbortController();
    const reply = createOpenAIBackend({ ...options, maxRetryDelayMs: 30_000 })("a", {
      signal: abort.signal,
    });
    await vi.waitFor(() => expect(requests).toHaveLength(count));
    abort.abort(new Error("Enough."));
    await expect(reply).rejects.toBe(abort.signal.reason);
  }
  await vi.waitFor(() => expect(requests[0].request.socket.destroyed).toBe(true));
  await expect(createOpenAIBackend({ ...options, timeoutMs: 20, maxRetries: 0 })("a")).rejects
    .toThrow(/timeoutMs/);
});

test("an error names the cause, however a compatible server wraps it", async () => {
  const bodies = ['[{"error":{"message":"No model"}}]', '{"detail":"No model"}', "No model\n"];
  for (const body of bodies) {
    const fetch = () => Promise.resolve(new Response(body, { status: 404 }));
    await expect(createOpenAIBackend({ model: "m", fetch })("Hi")).rejects.toThrow(
      "404: No model.",
    );
  }
  expect(() => createOpenAIBackend(undefined as never)).toThrow(/Invalid options/);
});
