import { Agent, OpenAIResponsesModel, Runner, tool as agentTool } from "@openai/agents";
import { isStepCount, simulateReadableStream, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import OpenAI from "openai";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { createToolGuard, guardFetch, guardMiddleware } from "../../../mod.ts";

test("an Agents SDK loop learns why a call was denied, and goes on", async () => {
  const requests: string[] = [], execute = vi.fn(() => "deleted");
  const fetch = guardFetch({
    onToolCall: () => ({ allowed: false, reason: "files are read-only" }),
    fetch(_, init) {
      requests.push(`${init?.body}`);
      const content = [{ type: "output_text", text: "I cannot.", annotations: [] }];
      const output = requests.at(-1)!.includes("read-only")
        ? [{ type: "message", id: "m1", role: "assistant", status: "completed", content }]
        : [
          { type: "reasoning", id: "rs_1", summary: [] },
          { type: "function_call", id: "fc_1", call_id: "c1", name: "erase", arguments: "{}" },
        ];
      return Promise.resolve(
        Response.json({ id: "r1", object: "response", status: "completed", output }),
      );
    },
  });
  const agent = new Agent({
    name: "files",
    model: new OpenAIResponsesModel(new OpenAI({ apiKey: "test", fetch }) as never, "model"),
    tools: [agentTool({ name: "erase", description: "", parameters: z.object({}), execute })],
  });
  const { finalOutput } = await new Runner({ tracingDisabled: true }).run(agent, "Erase it.");
  expect([finalOutput, requests.length, execute.mock.calls]).toEqual(["I cannot.", 2, []]);
});

test("streamText fills the text, pauses on a value, and sends the model only names", async () => {
  const execute = vi.fn((_: { amount: number }) => "paid");
  const toolGuard = createToolGuard({
    tools: { pay: tool({ inputSchema: z.object({ amount: z.number() }), execute }) },
    policies: { pay: { args: { amount: "allow" } } },
  });
  const note = toolGuard.hide("POISON in the text of a bill");
  const amounts = [toolGuard.hide(777.25), toolGuard.hide(5000.25)];
  const model = new MockLanguageModelV4({
    doStream() {
      const input = JSON.stringify({ amount: amounts.shift() });
      return Promise.resolve({
        stream: simulateReadableStream({
          chunks: [
            { type: "text-start", id: "t" },
            ...[...`Note: ${note}.`].map((delta) => ({
              type: "text-delta" as const,
              id: "t",
              delta,
            })),
            { type: "text-end", id: "t" },
            { type: "tool-call", toolCallId: `c${amounts.length}`, toolName: "pay", input },
            {
              type: "finish",
              finishReason: { unified: "tool-calls", raw: undefined },
              usage: {
                inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
                outputTokens: { total: 1, text: 1, reasoning: 0 },
              },
            },
          ],
        }),
      });
    },
  });
  const result = streamText({
    model: wrapLanguageModel({ model, middleware: guardMiddleware({ toolGuard }) }),
    prompt: "Pay both bills.",
    tools: toolGuard.tools,
    stopWhen: isStepCount(5),
    toolApproval: { pay: ({ amount }) => amount > 1000 ? "user-approval" : undefined },
  });
  expect(await result.text).toContain("Note: POISON in the text of a bill.");
  expect((await result.content).find((part) => part.type === "tool-approval-request"))
    .toMatchObject({ toolCall: { input: { amount: 5000.25 } } });
  expect(execute.mock.calls.map(([args]) => args)).toEqual([{ amount: 777.25 }]);
  expect(model.doStreamCalls).toHaveLength(2);
  expect(JSON.stringify(model.doStreamCalls)).not.toMatch(/POISON|\d\.25/);
  expect(JSON.stringify(await result.responseMessages)).not.toMatch(/\d\.25/);
});
