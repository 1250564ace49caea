// Follow-up turns, iterators, errors and cancellation with the official SDKs.
import { expect, onTestFinished, test } from "vitest";
import { guardEvents, guardFetch } from "@weir/guard";
import { KEY, MARKER, REDACT } from "../../support/guarded.ts";
import { startServer } from "../../support/loopback.ts";
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  extractAnswer,
  type providers,
} from "../../support/providers.ts";
import { collectChunks, joinBytes } from "../../support/streams.ts";
import { anthropic, openai } from "./clients.ts";

const request = { model: "m", max_tokens: 9, messages: [{ role: "user" as const, content: "Hi" }] };

async function startTestServer(handle: Parameters<typeof startServer>[0]): Promise<string> {
  const server = await startServer(handle);
  onTestFinished(server.close);
  return server.url;
}

function createStreamHandler(
  format: string,
  ...blocks: Parameters<typeof providers.anthropic.events>[0]
) {
  return startTestServer((_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(joinBytes(createFrames(format, ...blocks)));
  });
}

test("the turn after edited reasoning is accepted by a provider that checks signatures", async () => {
  const reasoningText = `The key is ${KEY}.`;
  const url = await startTestServer((_request, response, body) => {
    const blocks = JSON.parse(body).messages.flatMap((message: { content: unknown }) =>
      message.content
    );
    if (
      blocks.some((block: { thinking?: string }) =>
        (block.thinking ?? reasoningText) !== reasoningText
      )
    ) {
      return response.writeHead(400).end();
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      joinBytes(
        createFrames(
          "anthropic",
          createReasoningBlock(reasoningText.slice(0, 5), reasoningText.slice(5)),
          createTextBlock("Done."),
        ),
      ),
    );
  });
  for (const options of [REDACT, {}]) {
    const client = anthropic(url, guardFetch(options));
    const { content } = await client.messages.stream(request).finalMessage();
    expect(JSON.stringify(content)).not.toContain("ghp_");
    const messages = [
      ...request.messages,
      { role: "assistant" as const, content },
      ...request.messages,
    ];
    const next = (fetch?: typeof globalThis.fetch) =>
      anthropic(url, fetch).messages.stream({ ...request, messages }).finalMessage();
    await expect(next()).rejects.toMatchObject({ status: 400 });
    await expect(next(guardFetch(options))).resolves.toMatchObject({ role: "assistant" });
  }
});

test("guardEvents reads the iterators and helpers of the SDKs", async () => {
  const reply = createTextBlock("Use ", KEY.slice(0, 9), KEY.slice(9), " now.");
  const sources: [
    string,
    (url: string) => Promise<AsyncIterable<unknown>> | AsyncIterable<unknown>,
  ][] = [
    ["openai-chat", (url) => openai(url).chat.completions.create({ ...request, stream: true })],
    ["openai-chat", (url) => openai(url).chat.completions.stream(request)],
    ["openai-responses", (url) => openai(url).responses.create({ model: "m", stream: true })],
    ["openai-responses", (url) => openai(url).responses.stream({ model: "m" })],
    ["anthropic", (url) => anthropic(url).messages.create({ ...request, stream: true })],
    ["anthropic", (url) => anthropic(url).messages.stream(request)],
  ];
  for (const [format, open] of sources) {
    for (
      const [options, answer] of [[REDACT, `Use ${MARKER} now.`], [{}, "Use [BLOCKED]"]] as const
    ) {
      const events = await collectChunks(
        guardEvents(await open(await createStreamHandler(format, reply)), options),
      );
      expect(extractAnswer(format, events), `${open}`).toBe(answer);
      expect(JSON.stringify(events), `${open}`).not.toContain("ghp_");
    }
  }
});

test("a provider's error reaches the client as it would unguarded", async () => {
  const url = await startTestServer((_request, response) => {
    response.writeHead(429, { "content-type": "application/json", "retry-after": "3" });
    response.end(JSON.stringify({ error: { message: `Slow down, ${KEY}`, code: "rate_limit" } }));
  });
  const error = await openai(url, guardFetch()).chat.completions.create(request).catch((runError) =>
    runError
  );
  expect(error).toMatchObject({
    status: 429,
    code: "rate_limit",
    message: "429 Slow down, [BLOCKED]",
  });
  expect(error.headers.get("retry-after")).toBe("3");
});

test("unknown endpoints work, and keep their URL", async () => {
  const batch = { id: "batch_1", object: "batch", request_counts: { total: 2 }, errors: null };
  const url = await startTestServer((_request, response) => {
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(batch));
  });
  const { data, response } = await openai(url, guardFetch()).batches.retrieve("batch_1")
    .withResponse();
  expect([data, response.url]).toEqual([batch, `${url}/batches/batch_1`]);
});

test("a block closes the connection to the provider", async () => {
  let onClose: () => void;
  const closed = new Promise<void>((resolve) => onClose = resolve);
  const url = await startTestServer((_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).on("close", onClose);
    response.write(joinBytes(createFrames("openai-chat", createTextBlock(`${KEY} `)).slice(0, 2)));
  });
  const reply = await openai(url, guardFetch()).chat.completions.stream(request)
    .finalChatCompletion();
  expect(reply.choices[0].finish_reason).toBe("content_filter");
  await closed;
});
