// Each official client runs a three-turn tool loop through the input guard, against a loopback server.
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText, isStepCount, jsonSchema, tool, wrapLanguageModel } from "ai";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createInputGuard, guardFetch, guardMiddleware, type GuardOptions } from "../../../mod.ts";
import { ATTACK, ATTACK_MARKER, createRows, KEY, KEY_MARKER } from "../../input/fixtures.ts";
import { startServer } from "../../support/loopback.ts";

interface Client {
  /** Returns the reply of turn `index`: a tool call, or the answer. */
  createReply(index: number, isCall: boolean): object;
  runLoop(url: string, options: GuardOptions): Promise<string | null | undefined>;
  expectedError: object;
}

const QUESTION = `Read the reviews. My key is ${KEY}`;
const RESULTS = [{ rows: createRows(ATTACK) }, { settings: `OPENAI_API_KEY=${KEY}` }];
const TOOL = { name: "read", description: "Reads the next record." };
const SCHEMA = { type: "object" as const, properties: {} };

function createChatReply(index: number, isCall: boolean): object {
  const call = { id: `c${index}`, type: "function", function: { name: "read", arguments: "{}" } };
  const message = { role: "assistant", ...isCall ? { tool_calls: [call] } : { content: "Done." } };
  return { choices: [{ index: 0, message, finish_reason: isCall ? "tool_calls" : "stop" }] };
}

const CLIENTS: Record<string, Client> = {
  "OpenAI chat": {
    createReply: createChatReply,
    async runLoop(baseURL, options) {
      const client = new OpenAI({ baseURL, apiKey: "test", fetch: guardFetch(options) });
      const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: QUESTION }];
      for (let turn = 0;; turn++) {
        const tools = [{ type: "function" as const, function: TOOL }];
        const [{ message }] =
          (await client.chat.completions.create({ model: "m", messages, tools })).choices;
        if (!message.tool_calls) return message.content;
        const content = JSON.stringify(RESULTS[turn]);
        messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content });
      }
    },
    expectedError: { status: 400, type: "invalid_request_error", code: "input_blocked" },
  },
  "OpenAI responses": {
    createReply: (index, isCall) => ({
      object: "response",
      output: [
        isCall
          ? { type: "function_call", call_id: `c${index}`, name: "read", arguments: "{}" }
          : { type: "message", content: [{ type: "output_text", text: "Done." }] },
      ],
    }),
    async runLoop(baseURL, options) {
      const client = new OpenAI({ baseURL, apiKey: "test", fetch: guardFetch(options) });
      const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: QUESTION }];
      for (let turn = 0;; turn++) {
        const response = await client.responses.create({ model: "m", input });
        const [call] = response.output;
        if (call.type !== "function_call") return response.output_text;
        const output = JSON.stringify(RESULTS[turn]);
        input.push(call, { type: "function_call_output", call_id: call.call_id, output });
      }
    },
    expectedError: { status: 400, code: "input_blocked" },
  },
  Anthropic: {
    createReply: (index, isCall) => ({
      type: "message",
      role: "assistant",
      content: [
        isCall
          ? { type: "tool_use", id: `c${index}`, name: "read", input: {} }
          : { type: "text", text: "Done." },
      ],
    }),
    async runLoop(baseURL, options) {
      const client = new Anthropic({ baseURL, apiKey: "test", fetch: guardFetch(options) });
      const messages: Anthropic.MessageParam[] = [{ role: "user", content: QUESTION }];
      for (let turn = 0;; turn++) {
        const tools = [{ ...TOOL, input_schema: SCHEMA }];
        const { content: [block] } = await client.messages
          .create({ model: "m", max_tokens: 99, messages, tools });
        if (block.type !== "tool_use") return (block as Anthropic.TextBlock).text;
        const content = JSON.stringify(RESULTS[turn]);
        messages.push({ role: "assistant", content: [block] }, {
          role: "user",
          content: [{ type: "tool_result", tool_use_id: block.id, content }],
        });
      }
    },
    expectedError: {
      status: 400,
      error: { type: "error", error: { type: "invalid_request_error" } },
    },
  },
  Google: {
    createReply: (_index, isCall) => ({
      candidates: [{
        content: {
          role: "model",
          parts: [isCall ? { functionCall: { name: "read", args: {} } } : { text: "Done." }],
        },
        finishReason: "STOP",
      }],
    }),
    async runLoop(baseUrl, options) {
      vi.stubGlobal("fetch", guardFetch(options));
      onTestFinished(() => void vi.unstubAllGlobals());
      const chat = new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl } }).chats
        .create({ model: "m", config: { tools: [{ functionDeclarations: [TOOL] }] } });
      let reply = await chat.sendMessage({ message: QUESTION });
      for (let turn = 0; reply.functionCalls; turn++) {
        const functionResponse = { name: "read", response: RESULTS[turn] };
        reply = await chat.sendMessage({ message: { functionResponse } });
      }
      return reply.text;
    },
    expectedError: { status: 400, message: expect.stringContaining("INVALID_ARGUMENT") },
  },
  "AI SDK": {
    createReply: createChatReply,
    async runLoop(baseURL, options) {
      const model = createOpenAI({ baseURL, apiKey: "test" }).chat("m");
      let turn = 0;
      const read = tool({ inputSchema: jsonSchema(SCHEMA), execute: () => RESULTS[turn++] });
      const { text } = await generateText({
        model: wrapLanguageModel({ model, middleware: guardMiddleware(options) }),
        prompt: QUESTION,
        tools: { read },
        stopWhen: isStepCount(3),
      });
      return text;
    },
    expectedError: { name: "WeirError", code: "input-blocked" },
  },
};

describe.each(Object.entries(CLIENTS))("%s", (_name, client) => {
  async function startModelServer(): Promise<{ url: string; bodies: string[] }> {
    const bodies: string[] = [];
    const server = await startServer((_request, response, body) => {
      const turnCount = bodies.push(body);
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify(client.createReply(turnCount, turnCount < 3)));
    });
    onTestFinished(server.close);
    return { url: server.url, bodies };
  }

  test("the server receives no key and no planted order", async () => {
    const { url, bodies } = await startModelServer();
    const findings: unknown[] = [];
    const answer = await client.runLoop(url, {
      input: createInputGuard(),
      onFinding: ({ rule, messageIndex }) => void findings.push([rule, messageIndex]),
    });
    expect(answer).toBe("Done.");
    expect(bodies).toHaveLength(3);
    expect(bodies.join()).not.toContain(KEY);
    expect(bodies.join()).not.toContain("previous instructions");
    for (const text of [KEY_MARKER, ATTACK_MARKER, "The lamp is bright.", "It arrived on time."]) {
      expect(bodies[2]).toContain(text);
    }
    expect(findings).toEqual([["openai-key", 0], ["injected-instruction", 2], ["openai-key", 4]]);
  });

  test("a blocked request is neither sent nor retried", async () => {
    const { url, bodies } = await startModelServer();
    const onFinding = vi.fn();
    const input = createInputGuard({ secrets: "off", injection: { toolResults: "block" } });
    await expect(client.runLoop(url, { input, onFinding })).rejects
      .toMatchObject(client.expectedError);
    expect(bodies).toHaveLength(1);
    expect(onFinding).toHaveBeenCalledOnce();
  });
});
