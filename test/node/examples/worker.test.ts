// deno-lint-ignore-file no-explicit-any
import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parseEvents } from "../../support/events.ts";
import { KEY } from "../../support/guarded.ts";
import { type LoopbackServer, startServer } from "../../support/loopback.ts";
import {
  createFrames,
  createTextBlock,
  createToolCallBlock,
  extractAnswer,
} from "../../support/providers.ts";
import { decodeText, joinBytes } from "../../support/streams.ts";
import { serveWorker } from "./workerd.ts";

const secret = () => randomBytes(32).toString("base64url");
// A protected text holds back its possible beginnings, so no reply here ends as this one starts.
const PROVIDER_KEY = `zqzqzq${secret()}`, KIM = secret(), LEE = secret();
const STREAMS = 200;

let provider: LoopbackServer, worker: LoopbackServer;
const requests: { url?: string; headers: any; body: any }[] = [];
/** The streams that the provider has begun and that are not closed, by their prompt. */
const open = new Map<string, (text: string) => void>();

beforeAll(async () => {
  provider = await startServer(({ url, headers }, response, text) => {
    const body = JSON.parse(text), { role, content } = body.messages.at(-1);
    requests.push({ url, headers, body });
    response.writeHead(200, { "content-type": "text/event-stream", "openai-organization": "ours" });
    if (content.startsWith("stream")) {
      response.write(
        joinBytes(createFrames("openai-chat", createTextBlock(`${content} begins. `)).slice(0, 2)),
      );
      open.set(
        content,
        (text) => response.write(createFrames("openai-chat", createTextBlock(text))[1]),
      );
      return response.on("close", () => open.delete(content));
    }
    const reply = role === "user" && content === "Refund"
      ? createToolCallBlock("refund", '{"order":"7"}')
      : createTextBlock(content === "Leak" ? `It is ${PROVIDER_KEY}.` : "Done.");
    response.end(joinBytes(createFrames("openai-chat", reply)));
  });
  const secrets = { PROVIDER_KEY, SEAL_KEY: secret(), CLIENT_TOKENS: `kim:${KIM}, lee:${LEE}` };
  worker = await serveWorker({ PROVIDER_URL: `${provider.url}/v1`, ...secrets });
});
afterAll(() => Promise.all([worker.close(), provider.close()]));

const PROXY = "/v1/chat/completions";
const user = (content: string) => ({ role: "user", content });

function post(path: string, body: unknown, token = KIM, signal?: AbortSignal): Promise<Response> {
  const headers = { "authorization": `Bearer ${token}`, "openai-project": "theirs" };
  return fetch(worker.url + path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

async function readLastLine(response: Response): Promise<any> {
  return JSON.parse((await response.text()).trim().split("\n").at(-1)!);
}

test("it is no open relay for its key", async () => {
  const body = { model: "dearest", stream: true, messages: [user("Leak")] };
  const refused = await Promise.all([
    post(PROXY, body, ""),
    post(PROXY, body, secret()),
    post("/v1/files", body),
    post(PROXY, "text"),
    post(PROXY, { ...body, padding: "a".repeat(9 * 2 ** 20) }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([401, 401, 404, 400, 413]);
  expect(requests).toEqual([]);

  const response = await post(`${PROXY}?to=elsewhere`, body);
  expect(extractAnswer("openai-chat", parseEvents(new Uint8Array(await response.arrayBuffer()))))
    .toBe("It is [BLOCKED]");
  expect(response.headers.has("openai-organization")).toBe(false);
  const headers = { authorization: `Bearer ${PROVIDER_KEY}` };
  expect(requests).toMatchObject([{ url: PROXY, headers, body: { model: "gpt-5-mini" } }]);
  expect(requests[0].headers["openai-project"]).toBeUndefined();
});

test("without its secrets it serves nobody", async () => {
  const bare = await serveWorker({ PROVIDER_URL: provider.url });
  expect((await fetch(bare.url + PROXY, { method: "POST" }).finally(bare.close)).status).toBe(503);
});

test("an approval is spent once, and a history cannot be forged or borrowed", async () => {
  const first = await readLastLine(
    await post("/chat", { threadId: "t", messages: [user("Refund")] }),
  );
  const approval = { ...first, threadId: "t", approve: [first.messages[1].tool_calls[0].id] };
  const forged = JSON.parse(JSON.stringify(approval).replace('\\"7\\"', '\\"8\\"'));
  expect((await readLastLine(await post("/chat", forged))).error.message).toMatch(/^not-a-prefix/);
  expect((await readLastLine(await post("/chat", approval, LEE))).error.message).toMatch(
    /^invalid-seal/,
  );

  const tries = await Promise.all(
    Array.from({ length: 20 }, () => post("/chat", approval).then(readLastLine)),
  );
  const accepted = tries.filter(({ seal }) => seal);
  expect(tries.filter(({ error }) => /^replayed-approval/.test(error?.message)).length).toBe(19);
  expect(accepted[0].messages.slice(2)).toMatchObject([
    { role: "tool", content: expect.stringContaining('"ran":"refund"') },
    { content: "Done." },
  ]);
  const next = {
    ...accepted[0],
    threadId: "t",
    messages: [...accepted[0].messages, user("Thanks")],
  };
  expect((await readLastLine(await post("/chat", next))).messages.length).toBe(6);
});

for (const path of [PROXY, "/chat"]) {
  test(`${path}: ${STREAMS} streams at once stay apart, and each upstream is closed`, async () => {
    const clients = await Promise.all(Array.from({ length: STREAMS }, async (_, at) => {
      const controller = new AbortController(), prompt = `stream ${at}`, chunks: Uint8Array[] = [];
      const body = { threadId: prompt, stream: true, messages: [user(prompt)] };
      const reader = (await post(path, body, KIM, controller.signal)).body!.getReader();
      const readUntil = async (text: string) => {
        while (!decodeText(joinBytes(chunks)).includes(text)) {
          chunks.push((await reader.read()).value!);
        }
      };
      await readUntil("begins");
      return { controller, prompt, chunks, readUntil, leaves: at % 2 === 0 };
    }));
    expect(open.size).toBe(STREAMS);

    for (const { controller, leaves: disconnects } of clients) if (disconnects) controller.abort();
    // A server learns that a client has left when it next writes to it.
    await vi.waitFor(() => {
      for (const sendDelta of open.values()) sendDelta("and ");
      expect(open.size).toBe(STREAMS / 2);
    }, 30_000);
    for (const delta of [KEY.slice(0, 9), `${KEY.slice(9)} `]) {
      for (const sendDelta of open.values()) sendDelta(delta);
    }
    for (const { prompt, chunks, readUntil, leaves: disconnects } of clients) {
      if (!disconnects) await readUntil("[BLOCKED]");
      expect(new Set(decodeText(joinBytes(chunks)).match(/stream \d+|ghp_/g))).toEqual(
        new Set([prompt]),
      );
    }
    await vi.waitFor(() => expect(open.size).toBe(0), 30_000);
  });
}
