import { expectNoLeak, GUARDED_REPLY, KEY, LEAKY_REPLY, MAIL, startModel } from "./fixtures.ts";
import {
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  StateGraph,
} from "@langchain/langgraph";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, initChatModel, providerStrategy, tool, ToolMessage } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  createAdapterToolGuard,
  createGuardMiddleware,
  guardChatModel,
} from "../../../src/adapters/langchain/mod.ts";
import { defineAgentTests } from "./agent-suite.ts";

const INPUT = { messages: [{ role: "user", content: "Hello" }] };

function createModel(baseURL: string, fields = {}): ChatOpenAI {
  const configuration = { baseURL };
  return new ChatOpenAI({
    model: "scripted",
    apiKey: "none",
    maxRetries: 0,
    configuration,
    ...fields,
  });
}

const MODEL_FACTORIES = {
  "OpenAI chat": (baseURL: string) => createModel(baseURL),
  "OpenAI Responses": (baseURL: string) => createModel(baseURL, { useResponsesApi: true }),
  "Anthropic": (anthropicApiUrl: string) =>
    new ChatAnthropic({ model: "scripted", apiKey: "none", maxRetries: 0, anthropicApiUrl }),
};

describe.each(
  ["invoke", "stream", "streamEvents"].flatMap((mode) =>
    Object.entries(MODEL_FACTORIES).map((entry) => [mode, ...entry] as const)
  ),
)("%s with %s", (mode, _name, createChatModel) => {
  defineAgentTests(async ({ model, options, prompt, read, send }) => {
    const schema = z.object({ to: z.string(), body: z.string(), amount: z.number() });
    const agent = createAgent({
      model: createChatModel(model.baseURL),
      systemPrompt: "Be brief.",
      tools: [
        tool(read, { name: "read", description: "Reads mail.", schema: z.object({}) }),
        tool(send, { name: "send", description: "Sends mail.", schema }),
      ],
      middleware: [createGuardMiddleware(options)],
    });
    const input = { messages: [{ role: "user", content: prompt }] };
    if (mode === "invoke") {
      const { messages } = await agent.invoke(input);
      return { text: messages.at(-1)!.text, observed: messages };
    }
    if (mode === "stream") {
      const observed = await Array.fromAsync(await agent.stream(input, { streamMode: "messages" }));
      const texts = observed.map(([message]) => message.type === "ai" ? message.text : "");
      return { text: texts.join(""), observed };
    }
    const run = await agent.streamEvents(input, { version: "v3" });
    const events = await Array.fromAsync(run), { messages } = await run.output;
    return { text: messages.at(-1)!.text, observed: [events, messages] };
  });
});

test("a model in a LangGraph node is guarded in the graph's stream", async () => {
  const { baseURL } = await startModel({ text: LEAKY_REPLY });
  const model = guardChatModel(createModel(baseURL)).bindTools([]);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("answer", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addEdge("__start__", "answer").compile();
  const chunks = await Array.fromAsync(await graph.stream(INPUT, { streamMode: "messages" }));
  expect(chunks.length).toBeGreaterThan(3);
  expect(chunks.map(([{ text }]) => text).join("")).toBe(GUARDED_REPLY);
});

test("token callbacks get guarded text", async () => {
  const { baseURL } = await startModel({ text: LEAKY_REPLY });
  let tokens = "";
  const callbacks = [{ handleLLMNewToken: (token: string) => void (tokens += token) }];
  const model = guardChatModel(createModel(baseURL, { streaming: true }));
  expect((await model.invoke("Hello", { callbacks })).text).toBe(GUARDED_REPLY);
  expect(tokens).toBe(GUARDED_REPLY);
});

test.each(["jsonSchema", "functionCalling"])(
  "structured output by %s is guarded",
  async (method) => {
    const answer = { note: `Use ${KEY}` };
    const { baseURL } = await startModel(
      method === "jsonSchema" ? { text: JSON.stringify(answer) } : { calls: [["extract", answer]] },
    );
    const model = guardChatModel(createModel(baseURL), { enforcementMode: "redact" })
      .withStructuredOutput(z.object({ note: z.string() }), { method, includeRaw: true });
    const result = await model.invoke("Hello");
    expect(result.parsed).toEqual({ note: "Use [REDACTED:github-token]" });
    expectNoLeak(result);
  },
);

test("a value with quotes keeps a structured response valid", async () => {
  const toolGuard = createAdapterToolGuard({ tools: [] }), note = 'Say "hi",\nplease.';
  const { baseURL } = await startModel({ text: JSON.stringify({ note: toolGuard.hide(note) }) });
  const agent = createAgent({
    model: createModel(baseURL),
    responseFormat: providerStrategy(z.object({ note: z.string() })),
    middleware: [createGuardMiddleware({ toolGuard })],
  });
  expect((await agent.invoke(INPUT)).structuredResponse).toEqual({ note });
});

test("a model from initChatModel is guarded", async () => {
  const { baseURL } = await startModel({ text: LEAKY_REPLY }, { text: LEAKY_REPLY });
  const model = await initChatModel("openai:scripted", {
    apiKey: "none",
    configuration: { baseURL },
  });
  const agent = createAgent({ model, middleware: [createGuardMiddleware()] });
  expect((await agent.invoke(INPUT)).messages.at(-1)!.text).toBe(GUARDED_REPLY);
  expect((await guardChatModel(model).invoke("Hello")).text).toBe(GUARDED_REPLY);
});

test("a guarded model drops a denied call", async () => {
  const { baseURL } = await startModel({ calls: [["read", {}], ["send", {}]] });
  const model = guardChatModel(createModel(baseURL), { onToolCall: ({ name }) => name === "read" });
  const message = await model.invoke("Hello");
  expect(message.tool_calls?.map(({ name }) => name)).toEqual(["read"]);
  expect(JSON.stringify(message.additional_kwargs)).not.toContain("send");
});

test("a tool can interrupt, and the message in its Command is hidden", async () => {
  const { baseURL, requests } = await startModel({ calls: [["read", {}]] });
  const read = tool((_args, { toolCall }) => {
    interrupt("May I?");
    const message = new ToolMessage({ content: MAIL, tool_call_id: toolCall!.id! });
    return new Command({ update: { messages: [message] } });
  }, { name: "read", description: "Reads mail.", schema: z.object({}) });
  const guards = new Map([["t1", createAdapterToolGuard({ tools: [read] })]]);
  const agent = createAgent({
    model: createModel(baseURL),
    tools: [read],
    checkpointer: new MemorySaver(),
    middleware: [
      createGuardMiddleware({
        toolGuard: ({ configurable }) => guards.get(configurable!.thread_id!)!,
      }),
    ],
  });
  const config = { configurable: { thread_id: "t1" } };
  expect((await agent.invoke(INPUT, config)).__interrupt__).toHaveLength(1);
  await agent.invoke(new Command({ resume: true }), config);
  expect(requests[1]).toMatch(/\$weir_\d/);
  expect(requests[1]).not.toContain("Friday");
});

test("an invalid model or option is a TypeError", () => {
  expect(() => guardChatModel({})).toThrow('Invalid "model"');
  // @ts-expect-error The option is misspelled.
  expect(() => createGuardMiddleware({ protects: [] })).toThrow('Unknown option "protects"');
});
