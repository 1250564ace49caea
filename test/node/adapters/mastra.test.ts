import { MAIL, type ScriptedModel, startModel } from "./fixtures.ts";
import { createOpenAI } from "@ai-sdk/openai";
import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createAdapterToolGuard, createGuardProcessor } from "../../../src/adapters/mastra/mod.ts";
import { defineAgentTests } from "./agent-suite.ts";

const IDENTITY = { id: "support", name: "Support", instructions: "Be brief." };

function createModel({ baseURL }: ScriptedModel, kind = "router") {
  return kind === "router"
    ? { id: "local/scripted", url: baseURL, apiKey: "none" } as const
    : createOpenAI({ baseURL, apiKey: "none" }).chat("scripted");
}

describe.each([
  ["generate", "router"],
  ["stream", "router"],
  ["generate", "AI SDK"],
  ["stream", "AI SDK"],
])("%s with a model of the %s", (mode, kind) => {
  defineAgentTests(async ({ model, options, prompt, read, send }) => {
    const inputSchema = z.object({ to: z.string(), body: z.string(), amount: z.number() });
    const agent = new Agent({
      ...IDENTITY,
      model: createModel(model, kind),
      tools: {
        read: createTool({
          id: "read",
          description: "Reads mail.",
          inputSchema: z.object({}),
          execute: async () => await read(),
        }),
        send: createTool({
          id: "send",
          description: "Sends mail.",
          inputSchema,
          execute: (args) => Promise.resolve(send(args)),
        }),
      },
      inputProcessors: [createGuardProcessor(options)],
    });
    new Mastra({ agents: { agent }, logger: false });
    if (mode === "generate") {
      const result = await agent.generate(prompt);
      if (result.error) throw result.error;
      return { text: result.text, observed: result };
    }
    const stream = await agent.stream(prompt), chunks = [];
    for await (const chunk of stream.fullStream) chunks.push(chunk);
    if (stream.error) throw stream.error;
    return { text: await stream.text, observed: chunks };
  });
});

test.each([[5000, true], [5, false]])(
  "requireApproval gets the value %d",
  async (amount, pauses) => {
    const policies = { pay: { args: { amount: "allow" } } } as const;
    const firstGuard = createAdapterToolGuard({ tools: ["pay"], policies });
    const model = await startModel({ calls: [["pay", { amount: firstGuard.hide(amount) }]] });
    const storage = new InMemoryStore(), paid: number[] = [];
    function createAgent() {
      const pay = createTool({
        id: "pay",
        description: "Pays.",
        inputSchema: z.object({ amount: z.number() }),
        requireApproval: ({ amount }) => amount > 1000,
        execute: ({ amount }) => Promise.resolve(`Receipt ${paid.push(amount)}`),
      });
      const toolGuard = createAdapterToolGuard({
        tools: { pay },
        policies,
        state: firstGuard.save(),
      });
      const inputProcessors = [createGuardProcessor({ toolGuard })];
      const agent = new Agent({
        ...IDENTITY,
        model: createModel(model),
        tools: { pay },
        inputProcessors,
      });
      return new Mastra({ agents: { agent }, storage, logger: false }).getAgent("agent");
    }
    const { finishReason, runId } = await createAgent().generate("Pay the bill.");
    expect(finishReason === "suspended").toBe(pauses);
    if (pauses) {
      expect(paid).toEqual([]);
      // Another instance resumes the run, as after a restart.
      await createAgent().approveToolCallGenerate({ runId: runId! });
    }
    expect(paid).toEqual([amount]);
    expect(model.requests[1]).not.toMatch(/Receipt|5000/);
  },
);

test("a tool that an earlier processor adds is guarded once", async () => {
  const model = await startModel(
    { calls: [["read", {}]] },
    { calls: [["read", {}]] },
    (text) => ({ text }),
  );
  const read = createTool({
    id: "read",
    description: "Reads mail.",
    inputSchema: z.object({}),
    execute: () => Promise.resolve(MAIL),
  });
  const agent = new Agent({
    ...IDENTITY,
    model: createModel(model),
    inputProcessors: [
      { id: "loader", processInputStep: ({ tools }) => ({ tools: { read, ...tools } }) },
      createGuardProcessor({ toolGuard: createAdapterToolGuard({ tools: { read } }) }),
    ],
  });
  expect((await agent.generate("Hello")).text).toBe(MAIL);
  expect(model.requests.join()).not.toContain("Friday");
});
