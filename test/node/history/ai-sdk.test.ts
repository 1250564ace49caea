// deno-lint-ignore-file no-explicit-any
import {
  AbstractChat,
  type ChatState,
  convertToModelMessages,
  DefaultChatTransport,
  generateId,
  generateText,
  isStepCount,
  type ModelMessage,
  pipeUIMessageStreamToResponse,
  streamText,
  tool,
  toUIMessageStream,
  type UIMessage,
} from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import {
  assertValidContinuation,
  createMemorySpendStore,
  sealHistory,
  validateContinuation,
  verifyHistory,
} from "../../../mod.ts";
import { expectMutationsHarmless } from "../../history/mutate.ts";
import { cloneViaJson } from "../../history/samples.ts";
import { startServer } from "../../support/loopback.ts";
import { createRandom } from "../../support/random.ts";

class Chat extends AbstractChat<UIMessage> {}

function createChatState(): ChatState<UIMessage> {
  return {
    status: "ready",
    error: undefined,
    messages: [],
    pushMessage(message) {
      this.messages = [...this.messages, structuredClone(message)];
    },
    popMessage() {
      this.messages = this.messages.slice(0, -1);
    },
    replaceMessage(index, message) {
      this.messages = this.messages.with(index, structuredClone(message));
    },
    snapshot: structuredClone,
  };
}

const toolApproval = { pay: "user-approval" } as const;

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** A model that calls the tool which the user names, stalls when told to, and otherwise chats. */
function createFixture() {
  const executePayment = vi.fn(() => "paid");
  const inputSchema = z.object({ n: z.number() });
  const tools = {
    locate: tool({ inputSchema }),
    weather: tool({ inputSchema, execute: () => ({ sky: "grey", wind: 4 }) }),
    pay: tool({ inputSchema, execute: executePayment }),
  };
  let nextId = 0;
  function planStep(prompt: any[]) {
    const last = prompt.at(-1);
    const userText: string = last.role === "user" ? last.content[0].text : "";
    const [toolName, input = '{"n":1}'] = userText.split(" ");
    const call = toolName in tools &&
      { type: "tool-call" as const, toolCallId: `call_${nextId++}`, toolName, input };
    const finishReason = {
      unified: call ? "tool-calls" as const : "stop" as const,
      raw: undefined,
    };
    return { userText, call, finishReason };
  }
  const model = new MockLanguageModelV4({
    doGenerate({ prompt }) {
      const { call, finishReason } = planStep(prompt);
      return Promise.resolve({
        content: [call || { type: "text", text: "Fine." }],
        finishReason,
        usage,
        warnings: [],
      });
    },
    doStream({ prompt, abortSignal }) {
      const { userText, call, finishReason } = planStep(prompt);
      const stream = new ReadableStream({
        start(controller) {
          controller.enqueue({ type: "text-start", id: "t" });
          controller.enqueue({ type: "text-delta", id: "t", delta: `Reply ${nextId++} ` });
          if (userText === "stall") {
            return abortSignal!.addEventListener(
              "abort",
              () => controller.error(abortSignal!.reason),
            );
          }
          controller.enqueue({ type: "text-end", id: "t" });
          if (call) controller.enqueue(call);
          controller.enqueue({ type: "finish", finishReason, usage });
          controller.close();
        },
      });
      return Promise.resolve({ stream });
    },
  });
  return { model, tools, executePayment };
}

for (const persistence of ["every reply", "finished replies", "seals"]) {
  test(`the real chat client passes, with a server that keeps ${persistence}`, async () => {
    const { model, tools, executePayment } = createFixture();
    const clientTools = ["locate"];
    const key = crypto.getRandomValues(new Uint8Array(32));
    const sealOptions = {
      key,
      userId: "kim",
      threadId: "t1",
      store: createMemorySpendStore(),
      clientTools,
    };
    const requests: [record: UIMessage[], incoming: UIMessage[]][] = [];
    const rejections: unknown[] = [];
    const decisions: boolean[] = [];
    let record: UIMessage[] = [];

    const server = await startServer(async (_request, response, body) => {
      const { messages, seal } = JSON.parse(body);
      const verdict = persistence === "seals"
        ? await verifyHistory<UIMessage>(seal, messages, sealOptions)
        : validateContinuation(record, messages, { clientTools });
      if (!verdict.ok) {
        rejections.push(verdict);
        return response.writeHead(400).end();
      }
      requests.push([record, messages]);
      decisions.push(...verdict.approvals.map(({ approved }) => approved));
      const abortController = new AbortController();
      response.on("close", () => abortController.abort());
      const prompt = await convertToModelMessages(verdict.messages);
      const { stream } = streamText({
        model,
        tools,
        toolApproval,
        messages: prompt,
        stopWhen: isStepCount(3),
        abortSignal: abortController.signal,
        onError() {},
      });
      pipeUIMessageStreamToResponse({
        response,
        consumeSseStream: ({ stream }) => stream.pipeTo(new WritableStream()),
        stream: toUIMessageStream({
          stream,
          tools,
          originalMessages: verdict.messages,
          // Without this the server's messages have no id, which the other two runs cover.
          generateMessageId: persistence === "every reply" ? generateId : undefined,
          onEnd({ messages }) {
            if (persistence === "every reply" || !abortController.signal.aborted) {
              record = cloneViaJson(messages);
            }
          },
        }),
      });
    });

    try {
      const body = async () => ({
        seal: persistence === "seals" ? await sealHistory(record, sealOptions) : undefined,
      });
      const chat = new Chat({
        state: createChatState(),
        transport: new DefaultChatTransport({ api: server.url, body }),
      });
      const sendText = (text: string) => chat.sendMessage({ text });
      const getLastPart = () => chat.lastMessage!.parts.at(-1) as any;
      await sendText("hello");
      await sendText("weather");
      await sendText("locate");
      await chat.addToolOutput({
        tool: "locate",
        toolCallId: getLastPart().toolCallId,
        output: "Oslo",
      });
      await chat.sendMessage();
      for (const approved of [true, false]) {
        await sendText("pay");
        await chat.addToolApprovalResponse({
          id: getLastPart().approval.id,
          approved,
          reason: "My call",
        });
        await chat.sendMessage();
      }
      await sendText('weather {"n":"bad"}');
      await sendText("try again");
      await chat.regenerate();
      const stalled = sendText("stall");
      await vi.waitFor(() => expect(getLastPart()?.state).toBe("streaming"));
      await chat.stop();
      await stalled;
      if (persistence === "every reply") {
        await vi.waitFor(() => expect(record).toHaveLength(chat.messages.length));
      }
      await sendText("go on");
      await sendText("and on");
      await chat.regenerate({ messageId: chat.messages[3].id });

      expect(rejections).toEqual([]);
      expect(requests).toHaveLength(15);
      expect(decisions).toEqual([true, false]);
      expect(executePayment).toHaveBeenCalledTimes(1);
      expect(record).toHaveLength(4);
      if (persistence !== "every reply") return;
      for (const [index, [previousRecord, incoming]] of requests.entries()) {
        assertValidContinuation(previousRecord, incoming, { clientTools });
        expectMutationsHarmless(previousRecord, incoming, createRandom(index), 100);
      }
    } finally {
      await server.close();
    }
  });
}

test("model messages from generateText pass, and an approval runs its tool once", async () => {
  const { model, tools, executePayment } = createFixture();
  let record: ModelMessage[] = [];
  async function sendMessage(message: ModelMessage) {
    const incoming = cloneViaJson([...record, message]);
    assertValidContinuation(record, incoming, { clientTools: ["locate"] });
    expectMutationsHarmless(record, incoming, createRandom(record.length), 100);
    const messages = validateContinuation(record, incoming, { clientTools: ["locate"] }).messages!;
    const { responseMessages, content } = await generateText({
      toolApproval,
      model,
      tools,
      messages,
      stopWhen: isStepCount(3),
    });
    // `response.messages` has only the last step, and omits the result of an approved call.
    record = [...messages, ...responseMessages];
    return { incoming, last: content.at(-1) as any };
  }
  await sendMessage({ role: "user", content: "weather" });
  const { toolCallId } = (await sendMessage({ role: "user", content: "locate" })).last;
  await sendMessage({
    role: "tool",
    content: [{
      type: "tool-result",
      toolCallId,
      toolName: "locate",
      output: { type: "json", value: [1] },
    }],
  });
  for (const approved of [true, false]) {
    const { approvalId } = (await sendMessage({ role: "user", content: "pay" })).last;
    const { incoming } = await sendMessage({
      role: "tool",
      content: [{ type: "tool-approval-response", approvalId, approved }],
    });
    expect(validateContinuation(record, incoming).code).toBe("forged-approval");
  }
  expect(executePayment).toHaveBeenCalledTimes(1);
});
