import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import { expect, test } from "vitest";
import { assertValidContinuation, validateContinuation } from "../../../mod.ts";
import { ALL_TOOLS } from "../../history/samples.ts";
import { expectMutationsHarmless } from "../../history/mutate.ts";
import { startServer } from "../../support/loopback.ts";
import { createRandom } from "../../support/random.ts";

/** What the server adds to its record, and what it sends: a JSON body, or a list of events. */
type Turn = [recorded: object[], responseBody: object | object[]];

/** Runs a client against a server that checks the history in `field` of each request. */
async function runConversation(
  field: string,
  turns: Turn[],
  runClient: (url: string) => Promise<unknown>,
) {
  const requests: [record: unknown[], incoming: unknown[]][] = [];
  let record: unknown[] = [];
  const server = await startServer((_request, response, body) => {
    const incoming = JSON.parse(body)[field];
    const [recorded, responseBody] = turns[requests.length];
    requests.push([record, incoming]);
    record = [...validateContinuation(record, incoming, ALL_TOOLS).messages ?? [], ...recorded];
    const isStream = Array.isArray(responseBody);
    response.writeHead(200, {
      "content-type": isStream ? "text/event-stream" : "application/json",
    });
    response.end(
      isStream
        ? responseBody.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")
        : JSON.stringify(responseBody),
    );
  });
  await runClient(server.url).finally(server.close);
  expect(requests).toHaveLength(turns.length);
  for (const [index, [previousRecord, incoming]] of requests.entries()) {
    expect(
      () => assertValidContinuation(previousRecord, incoming, ALL_TOOLS),
      JSON.stringify(incoming),
    ).not
      .toThrow();
    expect(expectMutationsHarmless(previousRecord, incoming, createRandom(index), 300))
      .toBeGreaterThan(0);
  }
}

const schema = { type: "object", properties: { city: { type: "string" } } } as const;
const question = { role: "user", content: "Weather?" } as const;
const followUp = { role: "user", content: "Thanks" } as const;

test("OpenAI's runTools", async () => {
  const createTurn = (reply: object): Turn => {
    const message = { role: "assistant", refusal: null, annotations: [], ...reply };
    return [[message], { choices: [{ index: 0, message, finish_reason: "stop" }] }];
  };
  const createCall = (id: string) => ({
    id,
    type: "function",
    function: { name: "weather", arguments: '{"city": "Oslo"}' },
  });
  const turns = [
    createTurn({ content: null, tool_calls: [createCall("a"), createCall("b")] }),
    createTurn({ content: "Rain." }),
    createTurn({ content: "Bye." }),
  ];
  await runConversation("messages", turns, async (baseURL) => {
    const { completions } = new OpenAI({ baseURL, apiKey: "none" }).chat;
    const weather = {
      name: "weather",
      description: "",
      strict: true,
      parameters: schema,
      parse: JSON.parse,
      function: () => ({ sky: "grey" }),
    };
    const runner = completions.runTools({
      model: "m",
      messages: [question],
      tools: [{ type: "function", function: weather }],
    });
    await runner.done();
    await completions.create({ model: "m", messages: [...runner.messages, followUp] });
  });
});

test("OpenAI's toResponseInputItems", async () => {
  const createTurn = (...output: object[]): Turn => [output, { object: "response", output }];
  const reply = {
    type: "message",
    id: "m",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text: "Rain.", annotations: [] }],
  };
  const turns = [
    createTurn(
      { type: "reasoning", id: "r", summary: [{ type: "summary_text", text: "Look it up." }] },
      {
        type: "web_search_call",
        id: "w",
        status: "completed",
        action: { type: "search", query: "Oslo" },
      },
      {
        type: "function_call",
        id: "f",
        call_id: "a",
        name: "weather",
        arguments: "{}",
        created_by: "x",
      },
    ),
    createTurn(reply),
    createTurn(reply),
  ];
  await runConversation("input", turns, async (baseURL) => {
    const { responses } = new OpenAI({ baseURL, apiKey: "none" });
    const input: OpenAI.Responses.ResponseInput = [];
    for (
      const item of [
        question,
        { type: "function_call_output", call_id: "a", output: "grey" } as const,
        followUp,
      ]
    ) {
      input.push(item);
      input.push(...toResponseInputItems((await responses.parse({ model: "m", input })).output));
    }
  });
});

test("Anthropic's toolRunner", async () => {
  const createTurn = (stop_reason: string, ...content: object[]): Turn => [
    [{ role: "assistant", content }],
    { type: "message", role: "assistant", content, stop_reason, usage: {} },
  ];
  const createToolUse = (id: string, name: string) => ({
    type: "tool_use",
    id,
    name,
    input: { city: "Oslo" },
  });
  const reply = { type: "text", text: "Rain.", citations: null };
  const turns = [
    createTurn(
      "tool_use",
      { type: "thinking", thinking: "Look it up.", signature: "c2ln" },
      createToolUse("a", "weather"),
      createToolUse("b", "missing"),
    ),
    createTurn("end_turn", reply),
    createTurn("end_turn", reply),
  ];
  await runConversation("messages", turns, async (baseURL) => {
    const { messages } = new Anthropic({ baseURL, apiKey: "none" }).beta;
    const tools = [
      betaTool({ name: "weather", description: "", inputSchema: schema, run: () => "grey" }),
    ];
    const runner = messages.toolRunner({ model: "m", max_tokens: 9, messages: [question], tools });
    await runner.runUntilDone();
    await messages.create({
      model: "m",
      max_tokens: 9,
      messages: [...runner.params.messages, followUp],
    });
  });
});

test("Gemini's streaming chat, with calls that have no id", async () => {
  const createTurn = (parts: object[], chunks = parts): Turn => [
    [{ role: "model", parts }],
    chunks.map((part, i) => ({
      candidates: [{
        content: { role: "model", parts: [part] },
        finishReason: i === chunks.length - 1 ? "STOP" : undefined,
      }],
    })),
  ];
  const createCall = (city: string) => ({
    functionCall: { name: "weather", args: { city } },
    thoughtSignature: "c2ln",
  });
  const reply = createTurn([{ text: "Rain in both." }], [{ text: "Rain " }, { text: "in both." }]);
  await runConversation(
    "contents",
    [createTurn([createCall("Oslo"), createCall("Bergen")]), reply, reply],
    async (baseUrl) => {
      const chat = new GoogleGenAI({ apiKey: "none", vertexai: false, httpOptions: { baseUrl } })
        .chats.create({ model: "m" });
      const results = [1, 2].map((mm) => ({
        functionResponse: { name: "weather", response: { mm } },
      }));
      for (const message of ["Weather?", results, "Thanks"]) {
        for await (const chunk of await chat.sendMessageStream({ message })) {
          expect(
            chunk.candidates,
          ).toHaveLength(1);
        }
      }
    },
  );
});
