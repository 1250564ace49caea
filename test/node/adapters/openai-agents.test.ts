import {
  GUARDED_REPLY,
  INJECTION,
  LEAKY_REPLY,
  type ScriptedModel,
  startModel,
} from "./fixtures.ts";
import {
  Agent,
  InputGuardrailTripwireTriggered,
  OpenAIProvider,
  OutputGuardrailTripwireTriggered,
  Runner,
  RunState,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  webSearchTool,
} from "@openai/agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  createAdapterToolGuard,
  createInputGuardrail,
  createOutputGuardrail,
  guardAgent,
} from "../../../src/adapters/openai-agents/mod.ts";
import { defineAgentTests } from "./agent-suite.ts";

setTracingDisabled(true);
setTraceProcessors([]);

const IDENTITY = { name: "Support", instructions: "Be brief.", model: "scripted" };

function createRunner({ baseURL }: ScriptedModel, useResponses = true) {
  const modelProvider = new OpenAIProvider({ baseURL, apiKey: "none", useResponses });
  return { modelProvider, runner: new Runner({ modelProvider, tracingDisabled: true }) };
}

describe.each([[false, false], [false, true], [true, false], [true, true]])(
  "stream: %s, useResponses: %s",
  (isStreamed, useResponses) => {
    defineAgentTests(async ({ model, options, prompt, read, send }) => {
      const { modelProvider, runner } = createRunner(model, useResponses);
      const parameters = z.object({ to: z.string(), body: z.string(), amount: z.number() });
      const tools = [
        tool({ name: "read", description: "Reads mail.", parameters: z.object({}), execute: read }),
        tool({
          name: "send",
          description: "Sends mail.",
          parameters,
          execute: (args) => send(args),
        }),
      ];
      const agent = guardAgent(new Agent({ ...IDENTITY, tools }), { ...options, modelProvider });
      if (!isStreamed) {
        const { finalOutput, rawResponses, history } = await runner.run(agent, prompt);
        return { text: finalOutput!, observed: [rawResponses, history] };
      }
      const result = await runner.run(agent, prompt, { stream: true });
      const events = (await Array.fromAsync(result))
        .flatMap((event) => event.type === "raw_model_stream_event" ? [event.data] : []);
      await result.completed;
      const text = events.map((event) => event.type === "output_text_delta" ? event.delta : "")
        .join("");
      expect(text.endsWith(result.finalOutput!)).toBe(true);
      return { text, observed: [events, result.rawResponses, result.history] };
    });
  },
);

test("needsApproval and a tool's guardrail get the value, also in a resumed run", async () => {
  const policies = { pay: { args: { amount: "allow" } } } as const;
  const toolGuard = createAdapterToolGuard({ tools: ["pay"], policies });
  const model = await startModel({ calls: [["pay", { amount: toolGuard.hide(5000) }]] });
  const { modelProvider, runner } = createRunner(model),
    paid: number[] = [],
    checked: string[] = [];
  const pay = tool({
    name: "pay",
    description: "Pays.",
    parameters: z.object({ amount: z.number() }),
    outputSchema: z.object({ receipt: z.number() }),
    needsApproval: (_context, { amount }) => Promise.resolve(amount > 1000),
    inputGuardrails: [{
      name: "log",
      run({ toolCall }) {
        checked.push(toolCall.arguments);
        return Promise.resolve({ behavior: { type: "allow" } });
      },
    }],
    execute: ({ amount }) => ({ receipt: paid.push(amount) }),
  });
  const agent = guardAgent(new Agent({ ...IDENTITY, tools: [pay] }), { toolGuard, modelProvider });
  const paused = await runner.run(agent, "Pay the bill.");
  expect([paused.interruptions.length, paid]).toEqual([1, []]);
  const state = await RunState.fromString(agent, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await runner.run(agent, state);
  expect([paid, checked]).toEqual([[5000], ['{"amount":5000}']]);
  expect(model.requests[1]).not.toMatch(/receipt|5000/);
});

test("a toolGuard function gets the run's typed context", async () => {
  const model = await startModel(), { modelProvider, runner } = createRunner(model);
  const context = { toolGuard: createAdapterToolGuard({ tools: [] }) };
  const agent = guardAgent(new Agent<typeof context>(IDENTITY), {
    modelProvider,
    toolGuard: (run) => run.context.toolGuard,
  });
  await runner.run(agent, "Hello", { context });
  expect(model.requests[0]).toContain("Never make up a name");
});

test("a value with quotes keeps a structured output valid", async () => {
  const toolGuard = createAdapterToolGuard({ tools: [] }), note = 'Say "hi",\nplease.';
  const model = await startModel({ text: JSON.stringify({ note: toolGuard.hide(note) }) });
  const { modelProvider, runner } = createRunner(model);
  const agent = new Agent({ ...IDENTITY, outputType: z.object({ note: z.string() }) });
  const { finalOutput } = await runner.run(
    guardAgent(agent, { modelProvider, toolGuard }),
    "Hello",
  );
  expect(finalOutput?.note).toBe(note);
  expect(model.requests[0]).not.toContain("weir-conversation");
});

test("a clone and the target of a handoff stay guarded", async () => {
  const model = await startModel({ calls: [["transfer_to_Billing", {}]] }, { text: LEAKY_REPLY });
  const { modelProvider, runner } = createRunner(model);
  const agent = guardAgent(new Agent(IDENTITY), { modelProvider });
  const triage = agent.clone({ handoffs: [agent.clone({ name: "Billing" })] });
  const { finalOutput, lastAgent } = await runner.run(triage, "Hello");
  expect([finalOutput, lastAgent?.name]).toEqual([GUARDED_REPLY, "Billing"]);
});

test("the tool guard refuses a hosted tool, and a model name needs a provider", async () => {
  const { modelProvider, runner } = createRunner(await startModel());
  const agent = new Agent({ ...IDENTITY, tools: [webSearchTool()] });
  const toolGuard = createAdapterToolGuard({ tools: [] });
  await expect(runner.run(guardAgent(agent, { modelProvider, toolGuard }), "Hello")).rejects
    .toThrow("cannot hide the output");
  expect(() => guardAgent(agent)).toThrow('Invalid "modelProvider"');
});

test("the guardrails trip on what a guard would edit", async () => {
  const model = await startModel({ text: "Fine." }, { text: LEAKY_REPLY });
  const { runner } = createRunner(model);
  const agent = new Agent({
    ...IDENTITY,
    inputGuardrails: [createInputGuardrail({ injection: { user: "block" } })],
    outputGuardrails: [createOutputGuardrail()],
  });
  await expect(runner.run(agent, INJECTION)).rejects.toThrow(InputGuardrailTripwireTriggered);
  expect(model.requests).toEqual([]);
  expect((await runner.run(agent, "Hello")).finalOutput).toBe("Fine.");
  await expect(runner.run(agent, "Hello")).rejects.toThrow(OutputGuardrailTripwireTriggered);
  const { execute } = createOutputGuardrail();
  expect((await execute({ agentOutput: { note: LEAKY_REPLY } })).tripwireTriggered).toBe(true);
  expect((await execute({ agentOutput: { note: "Fine." } })).tripwireTriggered).toBe(false);
});
