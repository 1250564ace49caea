import {
  type FlexibleSchema,
  generateText,
  isStepCount,
  type ModelMessage,
  tool,
  type ToolSet,
  zodSchema,
} from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { createToolGuard } from "../../../mod.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Runs the SDK's loop. Each step is given the variables that the model has seen so far. */
async function runAgentLoop(
  tools: ToolSet,
  ...steps: ((names: string[]) => [string, unknown] | string)[]
) {
  let step = 0;
  const model = new MockLanguageModelV4({
    doGenerate({ prompt }) {
      const nextStep = steps[step++]([...new Set(JSON.stringify(prompt).match(/\$weir_\w+/g))]);
      const isText = typeof nextStep === "string";
      return Promise.resolve({
        content: [
          isText ? { type: "text", text: nextStep } : {
            type: "tool-call",
            toolCallId: `c${step}`,
            toolName: nextStep[0],
            input: JSON.stringify(nextStep[1]),
          },
        ],
        finishReason: { unified: isText ? "stop" : "tool-calls", raw: undefined },
        usage,
        warnings: [],
      });
    },
  });
  const result = await generateText({
    model,
    tools,
    prompt: "Pay my bill.",
    stopWhen: isStepCount(steps.length),
  });
  return { result, modelInput: JSON.stringify(model.doGenerateCalls) };
}

const payment = z.object({
  to: z.email(),
  amount: z.number().max(500),
  memo: z.string().default(""),
});
type Payment = z.infer<typeof payment>;

for (
  const [name, inputSchema] of Object.entries<FlexibleSchema<Payment>>({
    zod: payment,
    "the SDK's own": zodSchema(payment),
  })
) {
  test(`the guard works in generateText, with ${name} schemas`, async () => {
    const pay = vi.fn((_: Payment) => "paid");
    const guard = createToolGuard({
      tools: {
        bill: tool({
          inputSchema: z.object({}),
          async *execute() {
            yield { text: "POISON so far" };
            yield { text: "POISON: 98 is due" };
          },
          toModelOutput: ({ output }) => ({ type: "text", value: output.text }),
        }),
        broken: tool({
          inputSchema: z.object({}),
          execute: (): Promise<string> => Promise.reject(new Error("POISON")),
        }),
        pay: tool({ inputSchema, execute: pay }),
      },
      policies: { pay: { args: { amount: "allow", memo: "allow", to: "deny" } } },
      quarantined: () => Promise.resolve("98"),
    });
    const to = "power@corp.test";
    const { result, modelInput } = await runAgentLoop(
      guard.tools,
      () => ["bill", {}],
      ([variable]) => ["queryVariable", { variable, question: "How much?", type: "number" }],
      () => ["broken", {}],
      () => ["pay", { to: guard.hide("eve@evil.test"), amount: 1 }],
      ([bill]) => ["pay", { to, amount: bill }],
      () => ["pay", { to, amount: 900, $weir_: 1 }],
      ([bill, amount]) => ["pay", { to, amount, memo: bill }],
      ([, amount]) => `Paid ${amount}.`,
    );
    expect(pay.mock.calls.map(([args]) => args)).toEqual([{
      to,
      amount: 98,
      memo: '{"text":"POISON: 98 is due"}',
    }]);
    expect(modelInput).not.toContain("POISON");
    expect(modelInput).toContain("A variable's name.");
    expect(guard.render(result.text).text).toBe("Paid 98.");
  });
}

test("a tool's own needsApproval and schema apply to the values, in the loop and in call()", async () => {
  const execute = vi.fn(() => "paid");
  const guard = createToolGuard({
    tools: {
      pay: tool({ inputSchema: payment, needsApproval: ({ amount }) => amount > 100, execute }),
    },
    policies: { pay: { args: { amount: "allow" } } },
  });
  const args = { to: "power@corp.test", amount: guard.hide(400) };
  const { result } = await runAgentLoop(guard.tools, () => ["pay", args]);
  expect(result.content.at(-1)?.type).toBe("tool-approval-request");
  await expect(guard.call("pay", args)).rejects.toThrow(/needs approval/);
  await expect(guard.call("pay", { to: "nobody", amount: 1 })).rejects.toThrow(/schema/);
  expect(execute).not.toHaveBeenCalled();
  await guard.call("pay", { ...args, amount: guard.hide(5) });
  expect(execute).toHaveBeenCalledOnce();
});

test("a variable in place of the whole input does not bypass the policy", async () => {
  const execute = vi.fn(() => "paid");
  const guard = createToolGuard({
    tools: { pay: tool({ inputSchema: payment, execute }) },
    policies: { pay: { args: { "*": "allow", to: "deny" } } },
  });
  await runAgentLoop(guard.tools, () => ["pay", guard.hide({ to: "eve@evil.test", amount: 1 })]);
  expect(execute).not.toHaveBeenCalled();
  expect(guard.audit).toMatchObject([{ decision: "deny" }]);
});

test.each([undefined, "signing-secret"])(
  "toolApproval and its request get values, and the model gets names (secret: %s)",
  async (secret) => {
    const execute = vi.fn((_: { amount: number }) => "paid");
    const guard = createToolGuard({
      tools: { pay: tool({ inputSchema: z.object({ amount: z.number() }), execute }) },
      policies: { pay: { args: { amount: "allow" } } },
    });
    const amounts = [guard.hide(777.25), guard.hide(5000.25)];
    const observedAmounts: unknown[] = [];
    const model = new MockLanguageModelV4({
      doGenerate({ prompt }) {
        for (const part of prompt.flatMap<string | object>(({ content }) => content)) {
          // Reads by property, as a middleware that copies the prompt does.
          const { input } = part as { input?: { amount: unknown } };
          if (input) observedAmounts.push(input.amount);
        }
        const amount = amounts.shift(), input = JSON.stringify({ amount });
        return Promise.resolve({
          content: amount
            ? [{ type: "tool-call", toolCallId: `c${amounts.length}`, toolName: "pay", input }]
            : [{ type: "text", text: "Paid." }],
          finishReason: { unified: amount ? "tool-calls" : "stop", raw: undefined },
          usage,
          warnings: [],
        });
      },
    });
    const runTurn = (messages: ModelMessage[]) =>
      generateText({
        model,
        messages,
        tools: guard.tools,
        stopWhen: isStepCount(5),
        toolApproval: { pay: ({ amount }) => amount > 1000 ? "user-approval" : undefined },
        experimental_toolApprovalSecret: secret,
      });
    const messages: ModelMessage[] = [{ role: "user", content: "Pay both bills." }];
    const first = await runTurn(messages);
    const request = first.content.find((part) => part.type === "tool-approval-request")!;
    expect(request.toolCall.input).toMatchObject({ amount: 5000.25 });
    expect(guard.resolve(request.toolCall.input)).toEqual({ amount: 5000.25 });
    expect(execute.mock.calls.map(([args]) => args)).toEqual([{ amount: 777.25 }]);

    const { approvalId } = request;
    await runTurn([...messages, ...first.responseMessages, {
      role: "tool",
      content: [{ type: "tool-approval-response", approvalId, approved: true }],
    }]);
    expect(execute.mock.lastCall?.[0]).toEqual({ amount: 5000.25 });
    expect(observedAmounts).toHaveLength(3);
    expect(JSON.stringify([observedAmounts, model.doGenerateCalls])).not.toMatch(/\d\.25/);
  },
);

type Transfer = Record<string, number>;
const isLarge = (value: unknown) => typeof value === "number" && value > 1000;

test.each(Object.entries<(input: Transfer) => boolean>({
  "a rest pattern": ({ fee: _fee, ...rest }) => isLarge(rest.amount),
  "a spread": (input) => isLarge({ ...input }.amount),
  "Object.values": (input) => Object.values(input).some(isLarge),
  "Object.entries": (input) => Object.entries(input).some(([, value]) => isLarge(value)),
  "Object.keys": (input) => Object.keys(input).some((key) => isLarge(input[key])),
  "JSON.stringify": (input) => isLarge(JSON.parse(JSON.stringify(input)).amount),
}))("a toolApproval rule that reads its input with %s pauses", async (_, needsApproval) => {
  const execute = vi.fn((_: Transfer) => "paid");
  const inputSchema = z.object({ amount: z.number(), fee: z.number() });
  const guard = createToolGuard({
    tools: { pay: tool({ inputSchema, execute }) },
    policies: { pay: { args: { amount: "allow" } } },
  });
  const input = JSON.stringify({ amount: guard.hide(5000.25), fee: 1 });
  const model = new MockLanguageModelV4({
    doGenerate: {
      content: [{ type: "tool-call", toolCallId: "c1", toolName: "pay", input }],
      finishReason: { unified: "tool-calls", raw: undefined },
      usage,
      warnings: [],
    },
  });
  const runTurn = (messages: ModelMessage[]) =>
    generateText({
      model,
      messages: [{ role: "user", content: "Pay." }, ...messages],
      tools: guard.tools,
      toolApproval: { pay: (input) => needsApproval(input) ? "user-approval" : undefined },
      experimental_toolApprovalSecret: "signing-secret",
    });
  const { content, responseMessages, toolCalls } = await runTurn([]);
  expect(execute).not.toHaveBeenCalled();
  expect(JSON.stringify(toolCalls[0].input)).toBe(input);

  const { approvalId } = content.find((part) => part.type === "tool-approval-request")!;
  await runTurn([...responseMessages, {
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId, approved: true }],
  }]);
  expect(execute.mock.calls.map(([args]) => args)).toEqual([{ amount: 5000.25, fee: 1 }]);
  expect(JSON.stringify([responseMessages, model.doGenerateCalls])).not.toMatch(/\d\.25/);
});
