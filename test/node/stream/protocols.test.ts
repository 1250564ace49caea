// Each protocol through its own client and a loopback server: unguarded, guarded and clean, and
// guarded with a key that is split over two deltas.
// deno-lint-ignore-file no-explicit-any
import { once } from "node:events";
import { InvokeModelWithResponseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { Client as LangGraphClient } from "@langchain/langgraph-sdk";
import { Mistral } from "@mistralai/mistralai";
import { HTTPClient } from "@mistralai/mistralai/lib/http.js";
import { Client as McpClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CohereClient } from "cohere-ai";
import { OpenAIRealtimeWS } from "openai/realtime/ws";
import { ResponsesWS } from "openai/resources/responses/ws";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { EXTRA_FORMATS, guardEvents, guardFetch, type GuardOptions } from "@weir/guard";
import { createChatChunk, DONE, KEY, STOP, toSseFrames } from "../../support/guarded.ts";
import { type LoopbackServer, startServer } from "../../support/loopback.ts";
import { createTextBlock, providers } from "../../support/providers.ts";
import { decodeText, encodeText, joinBytes } from "../../support/streams.ts";
import { anthropic, bedrock, clients, gemini, openai } from "./clients.ts";

type Fetch = typeof globalThis.fetch;

const CLEAN = ["Good ", "day."], SPLIT_KEY = [`Use ${KEY.slice(0, 20)}`, `${KEY.slice(20)} now.`];
const model = "m", SSE = "text/event-stream", DENY: GuardOptions = { onToolCall: () => false };

let server: LoopbackServer, replies: [type: string, body: string | Uint8Array][];
beforeAll(async () => {
  server = await startServer((_request, response) => {
    const [type, body] = replies.length > 1 ? replies.shift()! : replies[0];
    response.writeHead(200, { "content-type": type }).end(body);
  });
});
afterAll(() => server.close());

const toNamedSse = (events: [string, unknown][]) =>
  events.map(([name, data]) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`).join("");
const toLines = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const collectEvents = async (events: any): Promise<any[]> => await Array.fromAsync(await events);
const joinTexts = (events: any[], getText: (event: any) => unknown) =>
  events.map((event) => getText(event) || "").join("");

interface Protocol {
  createReplies(deltas: string[]): typeof replies;
  /** Returns the answer, and everything else that the client received. */
  read(fetch: Fetch): Promise<[answer: string, all: unknown]>;
}

const run = { id: "run", object: "thread.run", thread_id: "t", status: "in_progress" };
const threadMessage = {
  id: "msg",
  object: "thread.message",
  role: "assistant",
  status: "in_progress",
  content: [],
};
const createTextPart = (value: string) => ({ type: "text", text: { value, annotations: [] } });
const runAssistant = (fetch: Fetch) =>
  openai(server.url, fetch).beta.threads.runs.stream("t", { assistant_id: "a" });

const toInteractionSse = (...events: any[]) =>
  toNamedSse([
    { event_type: "interaction.created", interaction: { id: "i", status: "in_progress" } },
    ...events,
    { event_type: "step.stop", index: 0 },
    { event_type: "interaction.completed", interaction: { id: "i", status: "completed" } },
  ].map((event) => [event.event_type, event]));
const readInteraction = (fetch: Fetch) =>
  collectEvents(
    gemini(server.url, fetch).interactions.create({ model, input: "Hi", stream: true }),
  );

const toMistralSse = (...events: any[]) =>
  toNamedSse([
    { type: "conversation.response.started", conversation_id: "c" },
    ...events,
    { type: "conversation.response.done", usage: {} },
  ].map((event) => [event.type, event]));
const readMistral = (fetcher: Fetch) =>
  collectEvents(
    new Mistral({ apiKey: "none", serverURL: server.url, httpClient: new HTTPClient({ fetcher }) })
      .beta.conversations.startStream({ model, inputs: "Hi" }),
  );

const toCohereLines = (response: object, ...events: any[]) =>
  toLines([{ event_type: "stream-start", generation_id: "g" }, ...events, {
    event_type: "stream-end",
    finish_reason: "COMPLETE",
    response,
  }]);
const readCohere = (fetch: Fetch) =>
  collectEvents(
    new CohereClient({ environment: server.url, token: "none", fetch }).chatStream({
      message: "Hi",
    }),
  );

const toInvokeBody = (format: string, deltas: string[]) =>
  joinBytes(
    providers[format].events([createTextBlock(...deltas)]).map((event) =>
      providers.bedrock.frame({ chunk: { bytes: encodeText(JSON.stringify(event)).toBase64() } })
    ),
  );
const invokeModel = async (fetch: Fetch) =>
  (await bedrock(server.url, fetch).send(
    new InvokeModelWithResponseStreamCommand({ modelId: model, body: "{}" }),
  )).body!;
const parseChunks = async (chunks: any) =>
  (await collectEvents(chunks)).map(({ chunk }) => JSON.parse(decodeText(chunk.bytes)));

const createInvokeProtocol = (format: string): Protocol => ({
  createReplies: (deltas) => [["application/vnd.amazon.eventstream", toInvokeBody(format, deltas)]],
  async read(fetch) {
    const events = await parseChunks(invokeModel(fetch));
    return [joinTexts(events, providers[format].text), events];
  },
});

const createCandidate = (text: string, rest: object) => ({
  candidates: [{ content: { role: "model", parts: [{ text }] }, ...rest }],
});
const createHops = ([first, second]: string[]) => [
  createCandidate(first, { finishReason: "CONTINUATION", continuationToken: "dG9rZW4=" }),
  createCandidate(second, { finishReason: "STOP" }),
];

const PROTOCOLS: Record<string, Protocol> = {
  "Assistants": {
    createReplies: (deltas) => [[
      SSE,
      toNamedSse([
        ["thread.run.created", run],
        ["thread.message.created", threadMessage],
        ...deltas.map((
          value,
        ): [string, unknown] => ["thread.message.delta", {
          id: "msg",
          object: "thread.message.delta",
          delta: { content: [{ index: 0, ...createTextPart(value) }] },
        }]),
        ["thread.message.completed", {
          ...threadMessage,
          status: "completed",
          content: [createTextPart(deltas.join(""))],
        }],
        ["thread.run.completed", { ...run, status: "completed" }],
      ]) + "event: done\ndata: [DONE]\n\n",
    ]],
    async read(fetch) {
      const stream = runAssistant(fetch), messages: any[] = await stream.finalMessages();
      return [messages[0].content[0].text.value, [messages, await stream.finalRun()]];
    },
  },
  "Gemini Interactions": {
    createReplies: (deltas) => [[
      SSE,
      toInteractionSse(
        { event_type: "step.start", index: 0, step: { type: "model_output" } },
        ...deltas.map((text) => ({
          event_type: "step.delta",
          index: 0,
          delta: { type: "text", text },
        })),
      ),
    ]],
    async read(fetch) {
      const events = await readInteraction(fetch);
      expect(events.at(-1).event_type).toBe("interaction.completed");
      return [joinTexts(events, (event) => event.delta?.text), events];
    },
  },
  "Gemini's streamed continuation": {
    createReplies: (deltas) => createHops(deltas).map((hop) => [SSE, toSseFrames(hop)[0]]),
    read: (fetch) => clients.gemini.raw(server.url, fetch).then(({ answer, all }) => [answer, all]),
  },
  "Gemini's continuation": {
    createReplies: (deltas) =>
      createHops(deltas).map((hop) => ["application/json", JSON.stringify(hop)]),
    async read(fetch) {
      const { text, candidates } = await gemini(server.url, fetch).models.generateContent({
        model,
        contents: "Hi",
      });
      return [text!, candidates];
    },
  },
  "Mistral conversations": {
    createReplies: (
      deltas,
    ) => [[
      SSE,
      toMistralSse(
        ...deltas.map((content) => ({
          type: "message.output.delta",
          id: "m",
          output_index: 0,
          content,
        })),
      ),
    ]],
    async read(fetch) {
      const events = await readMistral(fetch);
      expect(events.at(-1).data.type).toBe("conversation.response.done");
      return [joinTexts(events, ({ data }) => data.content), events];
    },
  },
  "Cohere v1": {
    createReplies: (
      deltas,
    ) => [[
      "application/stream+json",
      toCohereLines(
        { text: deltas.join("") },
        ...deltas.map((text) => ({ event_type: "text-generation", text })),
      ),
    ]],
    async read(fetch) {
      const events = await readCohere(fetch), answer = joinTexts(events, ({ text }) => text);
      expect(events.at(-1).response.text).toBe(answer);
      return [answer, events];
    },
  },
  "Nova through Bedrock Invoke": createInvokeProtocol("bedrock"),
  "Claude through Bedrock Invoke": createInvokeProtocol("anthropic"),
  "LangGraph": {
    createReplies: (
      deltas,
    ) => [[
      SSE,
      toNamedSse([
        ["metadata", { run_id: "r" }],
        ...deltas.map((
          content,
        ): [string, unknown] => ["messages", [{ id: "m", content }, { langgraph_node: "agent" }]]),
      ]),
    ]],
    async read(fetch) {
      const client = new LangGraphClient({
        apiUrl: server.url,
        apiKey: null,
        callerOptions: { fetch },
      });
      const events = await collectEvents(
        client.runs.stream(null, "agent", { streamMode: "messages-tuple" }),
      );
      return [joinTexts(events, ({ data }) => data[0]?.content), events];
    },
  },
  "AG-UI with an open subagent": {
    createReplies(deltas) {
      const [start, ...events] = providers["ag-ui"].events([createTextBlock(...deltas)]),
        end = events.pop();
      const subagent = { subagentRunId: "s" };
      return [[
        SSE,
        toSseFrames(
          start,
          { type: "SUBAGENT_STARTED", name: "n", ...subagent },
          ...events.map((event) => ({ ...event, ...subagent })),
          { type: "SUBAGENT_FINISHED", ...subagent },
          end,
        ).join(""),
      ]];
    },
    read: (fetch) =>
      clients["ag-ui"].helper(server.url, fetch).then(({ answer, all }) => [answer, all]),
  },
  "the AI SDK after reset-step": {
    createReplies(deltas) {
      const [start, step, ...events] = providers["ai-sdk"].events([createTextBlock(...deltas)]);
      const discarded = [{ type: "reasoning-start", id: "old" }, { type: "reset-step" }];
      return [[SSE, toSseFrames(start, step, ...discarded, ...events, DONE).join("")]];
    },
    read: (fetch) =>
      clients["ai-sdk"].helper(server.url, fetch).then(({ answer, all }) => [answer, all]),
  },
  "a transcription": {
    createReplies: (
      deltas,
    ) => [[
      SSE,
      toSseFrames(...deltas.map((delta) => ({ type: "transcript.text.delta", delta })), {
        type: "transcript.text.done",
        text: deltas.join(""),
      }).join(""),
    ]],
    async read(fetch) {
      const events = [], file = new File(["sound"], "a.wav");
      const stream = await openai(server.url, fetch).audio.transcriptions.create({
        model,
        file,
        stream: true,
      });
      try {
        for await (const event of stream) events.push(event);
      } catch (error) {
        expect(`${error}`).toContain("[BLOCKED]");
      }
      return [joinTexts(events, ({ delta }) => delta), events];
    },
  },
};

const ALL_FORMATS: GuardOptions = { extraFormats: EXTRA_FORMATS };

for (const [name, { createReplies, read }] of Object.entries(PROTOCOLS)) {
  test(`${name}: without extraFormats, a clean reply is the same and no key arrives`, async () => {
    replies = createReplies(CLEAN);
    const unguarded = await read(fetch);
    replies = createReplies(CLEAN);
    expect(await read(guardFetch())).toEqual(unguarded);
    replies = createReplies(SPLIT_KEY);
    const bodies: Promise<string>[] = [], guarded = guardFetch();
    // A client may throw on the generic ending, so the delivered bytes are checked.
    await read(async (...request) => {
      const response = await guarded(...request);
      bodies.push(response.clone().text());
      return response;
    }).catch(() => {});
    const delivered = (await Promise.all(bodies)).join("");
    expect(delivered).not.toBe("");
    expect(delivered).not.toMatch(new RegExp(`ghp_|${KEY.slice(-8)}`));
  });

  test(`${name}: a clean reply is the same, and a split key is blocked`, async () => {
    const readReply = (
      deltas: string[],
      fetch: Fetch,
    ) => (replies = createReplies(deltas), read(fetch));
    const unguarded = await readReply(CLEAN, fetch);
    expect(unguarded[0]).toBe("Good day.");
    expect(await readReply(CLEAN, guardFetch(ALL_FORMATS))).toEqual(unguarded);
    const [answer, all] = await readReply(SPLIT_KEY, guardFetch(ALL_FORMATS));
    expect(answer).toMatch(/^Use (?:\[REDACTED:github-token])?\[BLOCKED]$/);
    expect(JSON.stringify(all)).not.toMatch(new RegExp(`ghp_|${KEY.slice(-8)}`));
  });
}

test("Bedrock Invoke's event objects are guarded", async () => {
  replies = PROTOCOLS["Nova through Bedrock Invoke"].createReplies(SPLIT_KEY);
  const events = await parseChunks(guardEvents(await invokeModel(fetch)));
  expect(joinTexts(events, providers.bedrock.text)).toBe("Use [BLOCKED]");
});

test("the event objects of Assistants and Mistral are guarded", async () => {
  replies = PROTOCOLS["Assistants"].createReplies(SPLIT_KEY);
  const stream = await openai(server.url).beta.threads.runs.create("t", {
    assistant_id: "a",
    stream: true,
  });
  const events = await collectEvents(guardEvents(stream));
  expect([joinTexts(events, ({ data }) => data.delta?.content[0].text.value), events.at(-1).event])
    .toEqual(["Use [BLOCKED]", "thread.run.incomplete"]);
  replies = PROTOCOLS["Mistral conversations"].createReplies(SPLIT_KEY);
  expect(
    joinTexts(
      await collectEvents(guardEvents(await readMistral(fetch))),
      ({ data }) => data.content,
    ),
  ).toBe("Use [BLOCKED]");
});

describe("a denied call never arrives", () => {
  const call = { id: "c", type: "function", function: { name: "wipe", arguments: "{}" } };
  const action = {
    ...run,
    status: "requires_action",
    required_action: { submit_tool_outputs: { tool_calls: [call] } },
  };
  const step = {
    id: "step",
    object: "thread.run.step",
    status: "in_progress",
    step_details: { type: "tool_calls", tool_calls: [] },
  };
  const cohereCalls = { tool_calls: [{ name: "wipe", parameters: {} }] };
  const videoCall = { id: "wipe", type: "video_read_call", call_id: "c", execution: "client" };
  const [created, ...responseEvents] = providers["openai-responses"].events([]);
  const cases: [string, string, string, (fetch: Fetch) => Promise<unknown>][] = [
    [
      "an Assistants run",
      SSE,
      toNamedSse([
        ["thread.run.created", run],
        ["thread.run.step.created", step],
        ["thread.run.step.delta", {
          id: "step",
          object: "thread.run.step.delta",
          delta: { step_details: { type: "tool_calls", tool_calls: [{ index: 0, ...call }] } },
        }],
        ["thread.run.requires_action", action],
      ]),
      (fetch) => collectEvents(runAssistant(fetch)),
    ],
    [
      "a polled run",
      "application/json",
      JSON.stringify(action),
      (fetch) => openai(server.url, fetch).beta.threads.runs.retrieve("run", { thread_id: "t" }),
    ],
    [
      "Gemini Interactions",
      SSE,
      toInteractionSse(
        {
          event_type: "step.start",
          index: 0,
          step: { type: "function_call", id: "c", name: "wipe", arguments: {} },
        },
        {
          event_type: "step.delta",
          index: 0,
          delta: { type: "arguments_delta", arguments: '{"disk":1}' },
        },
      ),
      readInteraction,
    ],
    [
      "Mistral conversations",
      SSE,
      toMistralSse({
        type: "function.call.delta",
        id: "f",
        tool_call_id: "c",
        name: "wipe",
        arguments: "{}",
      }),
      readMistral,
    ],
    [
      "Cohere v1",
      "application/stream+json",
      toCohereLines({ text: "", ...cohereCalls }, {
        event_type: "tool-calls-chunk",
        tool_call_delta: { index: 0, name: "wipe" },
      }, { event_type: "tool-calls-generation", ...cohereCalls }),
      readCohere,
    ],
    [
      "a video call",
      SSE,
      toSseFrames(
        created,
        ...["added", "done"].map((name) => ({
          type: `response.output_item.${name}`,
          output_index: 0,
          item: videoCall,
        })),
        ...responseEvents,
      ).join(""),
      (fetch) => clients["openai-responses"].raw(server.url, fetch),
    ],
    [
      "an approved call of the AI SDK",
      SSE,
      toSseFrames(
        { type: "start" },
        { type: "tool-input-available", toolCallId: "c", toolName: "wipe", input: {} },
        { type: "tool-approval-request", approvalId: "a", toolCallId: "c" },
        { type: "tool-approval-response", approvalId: "a", approved: true },
        { type: "text-start", id: "t" },
        { type: "text-end", id: "t" },
        { type: "finish" },
      ).join(""),
      (fetch) => clients["ai-sdk"].helper(server.url, fetch),
    ],
  ];
  for (const [name, type, body, read] of cases) {
    test(name, async () => {
      replies = [[type, body]];
      const unguarded = await read(fetch);
      expect(JSON.stringify(unguarded)).toContain("wipe");
      expect(await read(guardFetch({ ...ALL_FORMATS, onToolCall: () => true }))).toEqual(unguarded);
      expect(JSON.stringify(await read(guardFetch({ ...ALL_FORMATS, ...DENY })))).not.toContain(
        "wipe",
      );
    });
  }

  test("Gemini's signature moves to the first call that remains", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const calls = [{ index: 0, ...call, extra_content }, {
      index: 1,
      ...call,
      id: "d",
      function: { name: "list", arguments: "{}" },
    }];
    replies = [[
      SSE,
      toSseFrames(
        ...calls.map((entry) => createChatChunk({ role: "assistant", tool_calls: [entry] })),
        STOP,
        DONE,
      ).join(""),
    ]];
    const { all } = await clients["openai-chat"].helper(
      server.url,
      guardFetch({ onToolCall: ({ name }) => name === "list" }),
    );
    expect((all as any).choices[0].message.tool_calls).toMatchObject([{ id: "d", extra_content }]);
  });
});

describe("batch results", () => {
  const answers = [`Use ${KEY}.`, "4111", "1111", "1111", "1111"],
    expected = ["Use [BLOCKED]", ...answers.slice(1)];

  test("OpenAI's rows are guarded separately", async () => {
    replies = [[
      "application/octet-stream",
      toLines(
        answers.map((content, index) => ({
          id: `r${index}`,
          custom_id: `${index}`,
          response: { body: { choices: [{ message: { content } }] } },
          error: null,
        })),
      ),
    ]];
    const lines = (await (await openai(server.url, guardFetch()).files.content("f")).text()).trim()
      .split("\n");
    expect(lines.map((line) => JSON.parse(line).response.body.choices[0].message.content)).toEqual(
      expected,
    );
  });

  test("Anthropic's rows are guarded separately", async () => {
    replies = [
      [
        "application/json",
        JSON.stringify({ id: "b", results_url: `${server.url}/v1/messages/batches/b/results` }),
      ],
      [
        "application/binary",
        toLines(
          answers.map((text, index) => ({
            custom_id: `${index}`,
            result: {
              type: "succeeded",
              message: { type: "message", content: [{ type: "text", text }] },
            },
          })),
        ),
      ],
    ];
    const rows = await collectEvents(
      anthropic(server.url, guardFetch()).messages.batches.results("b"),
    );
    expect(rows.map(({ result }) => result.message.content[0].text)).toEqual(expected);
  });
});

for (const enableJsonResponse of [false, true]) {
  test(`MCP works, and a block is a JSON-RPC error (JSON replies: ${enableJsonResponse})`, async () => {
    const mcpServer = new McpServer({ name: "server", version: "1" });
    for (const [name, text] of [["greet", "Good days"], ["leak", `Use ${KEY}`]]) {
      mcpServer.registerTool(name, {}, () => ({ content: [{ type: "text", text }] }));
    }
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => "s",
      enableJsonResponse,
    });
    await mcpServer.connect(transport);
    const host = await startServer((request, response, body) =>
      transport.handleRequest(request, response, body ? JSON.parse(body) : undefined)
    );
    const client = new McpClient({ name: "client", version: "1" });
    onTestFinished(() => client.close().then(host.close));
    await client.connect(
      new StreamableHTTPClientTransport(new URL(host.url), { fetch: guardFetch() }),
    );
    await expect(client.callTool({ name: "leak" })).rejects.toThrow(/-32603.*\[BLOCKED]/);
    expect((await client.callTool({ name: "greet" })).content).toEqual([{
      type: "text",
      text: "Good days",
    }]);
  });
}

describe("WebSockets", () => {
  /** Starts a server that sends `events` to each client and then closes. Returns its base URL. */
  async function startSocketServer(events: unknown[]): Promise<string> {
    const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    onTestFinished(() => sockets.close());
    sockets.on("connection", (socket) => {
      for (const event of events) socket.send(JSON.stringify(event));
      socket.close();
    });
    await once(sockets, "listening");
    return `http://127.0.0.1:${(sockets.address() as any).port}/v1`;
  }

  /** Interleaves two responses, each labelled by `labelEvent`. */
  function createLanes(deltas: string[], labelEvent: (event: any, id: string) => object): object[] {
    const [first, second] = [deltas, CLEAN].map((texts) =>
      providers["openai-responses"].events([createTextBlock(...texts)])
    );
    return first.flatMap((
      event,
      index,
    ) => [labelEvent(event, "a"), labelEvent(second[index], "b")]);
  }

  test("Responses: a block ends only its lane", async () => {
    const read = async (deltas: string[], guard: (events: any) => any) => {
      const url = await startSocketServer(
        createLanes(deltas, (event, stream_id) => ({ ...event, stream_id })),
      );
      const events = await collectEvents(guard(new ResponsesWS(openai(url)).stream()));
      return events.flatMap(({ message }) => message ?? []);
    };
    expect(await read(CLEAN, guardEvents)).toEqual(await read(CLEAN, (events) => events));
    const { a, b } = Object.groupBy(await read(SPLIT_KEY, guardEvents), (event) => event.stream_id);
    expect([a, b].map((lane) => [joinTexts(lane!, ({ delta }) => delta), lane!.at(-1).type]))
      .toEqual([["Use [BLOCKED]", "response.incomplete"], ["Good day.", "response.completed"]]);
  });

  test("Realtime: a block ends only its response", async () => {
    const read = async (deltas: string[], guard: (events: any) => any) => {
      const events = createLanes(deltas, (event, id) => ({
        ...event,
        event_id: `event_${id}${event.sequence_number}`,
        ...event.response
          ? { type: event.type.replace("completed", "done"), response: { ...event.response, id } }
          : { response_id: id },
      }));
      const url = await startSocketServer([
        { type: "session.created", event_id: "e", session: {} },
        ...events,
      ]);
      // The client always builds a wss URL.
      const client = new OpenAIRealtimeWS(
        { model, buildRealtimeURL: () => new URL(url.replace("http", "ws")) } as any,
        openai(url),
      );
      return await collectEvents(guard(
        new ReadableStream({
          start(controller) {
            client.on("event", (event) => controller.enqueue(event)).socket.on(
              "close",
              () => controller.close(),
            );
          },
        }),
      ));
    };
    expect(await read(CLEAN, guardEvents)).toEqual(await read(CLEAN, (events) => events));
    const { a, b } = Object.groupBy(
      await read(SPLIT_KEY, guardEvents),
      (event) => event.response_id ?? event.response?.id,
    );
    expect([a, b].map((lane) => joinTexts(lane!, ({ delta }) => delta))).toEqual([
      "Use [BLOCKED]",
      "Good day.",
    ]);
    expect(a!.at(-1)).toMatchObject({
      type: "response.done",
      response: { status_details: { reason: "content_filter" } },
    });
  });
});
