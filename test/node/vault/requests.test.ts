// Which requests a vault and an input guard read, and which they leave alone.
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { afterAll, describe, expect, test, vi } from "vitest";
import { guardFetch, guardMiddleware, type GuardOptions } from "../../../mod.ts";
import { startServer } from "../../support/loopback.ts";

const EMAIL = "kim@corp.test", TEXT = `Mail ${EMAIL}`;
let lastBody = "";
const server = await startServer((_request, response, body) => {
  lastBody = body;
  response.writeHead(200, { "content-type": "application/json" }).end('{"data":[]}');
});
afterAll(server.close);

const fetch = guardFetch({ vault: true }), baseURL = server.url;
const openai = new OpenAI({ apiKey: "none", baseURL, fetch });
const anthropic = new Anthropic({ apiKey: "none", baseURL, fetch });
const google = new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl: baseURL, fetch } });
const messages = [{ role: "user" as const, content: TEXT }], model = "m";
const createFile = (content: string) => new File([content], "a.json");
const postBody = (path: string, body: BodyInit, headers = {}, send = fetch) =>
  send(baseURL + path, { method: "POST", body, headers, duplex: "half" } as RequestInit);

describe("is masked", () => {
  const calls: Record<string, () => Promise<unknown>> = {
    "count_tokens": () => anthropic.messages.countTokens({ model, messages }),
    "a batch": () =>
      anthropic.messages.batches.create({
        requests: [{ custom_id: "a", params: { model, max_tokens: 1, messages } }],
      }),
    "input_tokens": () => openai.responses.inputTokens.count({ model, input: TEXT }),
    "embeddings": () => openai.embeddings.create({ model, input: [TEXT] }),
    "moderations": () => openai.moderations.create({ input: TEXT }),
    "speech": () => openai.audio.speech.create({ model, voice: "ash", input: TEXT }),
    "an image prompt": () => openai.images.generate({ prompt: TEXT }),
    "an image edit": () => openai.images.edit({ image: createFile("png"), prompt: TEXT }),
    "countTokens": () => google.models.countTokens({ model, contents: TEXT }),
    "embedContent": () => google.models.embedContent({ model, contents: TEXT }),
    "an application's route": () =>
      postBody("/organizations/1/ask", JSON.stringify({ question: TEXT })),
    "bytes with a BOM": () =>
      postBody("/chat", Buffer.from(`\ufeff${JSON.stringify({ messages })}`)),
    "a Request with a form": () => {
      const body = new FormData();
      body.set("prompt", TEXT);
      return fetch(new Request(`${baseURL}/images/edits`, { method: "POST", body }));
    },
  };
  for (const [name, call] of Object.entries(calls)) {
    test(name, async () => {
      lastBody = "";
      await call();
      expect(lastBody).toContain("Mail PII_EMAIL_1");
    });
  }
});

describe("is sent as it is", () => {
  const file = JSON.stringify({ messages });
  const calls: Record<string, (send: typeof fetch) => Promise<unknown>> = {
    "a token exchange": (send) =>
      postBody("/token", JSON.stringify({ grant_type: "password", username: EMAIL }), {}, send),
    "a token exchange as a form": (send) =>
      postBody("/token", `username=${EMAIL}&grant_type=password`, {}, send),
    "an invitation": (fetch) =>
      anthropic.withOptions({ fetch }).post("/v1/organizations/invites", {
        body: { email: EMAIL },
      }),
    "a project's user": (fetch) =>
      openai.withOptions({ fetch }).post("/organization/projects/p/users", {
        body: { email: EMAIL },
      }),
    "a file": (fetch) =>
      openai.withOptions({ fetch }).files.create({ file: createFile(file), purpose: "batch" }),
    "a resumable upload": (send) =>
      postBody("/upload/v1beta/files", new Blob([file]), {
        "content-type": "application/json",
        "x-goog-upload-command": "upload, finalize",
      }, send),
    "binary data": (send) =>
      postBody("/run/whisper", Buffer.from(`\0\xff${EMAIL}`, "latin1"), {}, send),
  };
  for (const [name, call] of Object.entries(calls)) {
    test(name, async () => {
      const guardRequest = vi.fn();
      lastBody = "";
      await call(guardFetch({ vault: true, input: { "~guardRequest": guardRequest } }));
      expect(lastBody).toContain(EMAIL);
      expect(guardRequest).not.toHaveBeenCalled();
    });
  }
});

test("every byte outside a masked string is kept", async () => {
  const body = `{ "seed":9007199254740993, "top_p":1.0,\n"stop":"\\u00e9", "input":"${EMAIL}",` +
    `"tools":[{"headers":{"x-user":"lee@corp.test"}}] }`;
  await postBody("/responses", body);
  expect(lastBody).toBe(body.replace(EMAIL, "PII_EMAIL_1"));
});

test("a stored conversation never reuses the placeholder of an earlier turn", async () => {
  for (
    const [path, fields] of [
      ["/v1/messages", { thread: { type: "continue", previous_message_id: "m1" } }],
      ["/interactions", { previous_interaction_id: "i1" }],
      ["/threads/t1/messages", {}],
    ] as const
  ) {
    await postBody(path, JSON.stringify({ ...fields, input: EMAIL }));
    expect(lastBody).toMatch(/PII_EMAIL_\d{8}/);
  }
  const params = { prompt: [EMAIL], providerOptions: { openai: { previousResponseId: "r1" } } };
  const { prompt } = await guardMiddleware({ vault: true }).transformParams({ params });
  expect(prompt[0]).toMatch(/^PII_EMAIL_\d{8}$/);
});

test("options make a vault for each request, which reports to the guard", async () => {
  const onFinding = vi.fn();
  const send = guardFetch({ vault: { values: ["Kim", "Lee"] }, onFinding, request: { id: "r1" } });
  for (const input of ["Kim", "Lee"]) {
    await postBody("/responses", JSON.stringify({ input }), {}, send);
    expect(lastBody).toBe('{"input":"PII_VALUE_1"}');
  }
  expect(onFinding.mock.calls.flat()).toMatchObject(Array(2).fill({ requestId: "r1" }));
});

describe("the input option", () => {
  const input: GuardOptions["input"] = {
    "~guardRequest": (request, { url }) =>
      Promise.resolve(
        JSON.stringify(request).includes(EMAIL)
          ? { blocked: url ? new Response("", { status: 400 }) : new Error("Blocked.") }
          : { request },
      ),
  };

  test("reads a request before the vault, and a blocked one is not sent", async () => {
    lastBody = "";
    const options = { input, vault: true };
    expect((await postBody("/chat", TEXT, {}, guardFetch(options))).status).toBe(400);
    expect(lastBody).toBe("");
    await expect(guardMiddleware(options).transformParams({ params: { prompt: messages } }))
      .rejects.toThrow("Blocked.");
  });

  test("a body that cannot be read is an error", async () => {
    const json = JSON.stringify({ messages }), headers = { "content-type": "application/json" };
    const send = guardFetch({ input });
    for (const body of [new Blob([json]).stream(), gzipSync(json), Buffer.from(json, "utf16le")]) {
      await expect(postBody("/chat", body, headers, send)).rejects.toThrow(/"vault" or "input"/);
    }
  });
});
