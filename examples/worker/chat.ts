// A chat that keeps no history: the client holds it, under a seal. Each call needs an approval.
import OpenAI from "openai";
import { sealHistory, verifyHistory } from "../../mod.ts";
import { createErrorResponse, createProviderFetch, type Env } from "./env.ts";
import { createDurableSpendStore } from "./spend-once.ts";

type Message = OpenAI.ChatCompletionMessageParam;

const SYSTEM: Message = { role: "system", content: "You help customers with their orders." };
const REFUND: OpenAI.ChatCompletionTool = {
  type: "function",
  function: {
    name: "refund",
    description: "Refunds an order.",
    parameters: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
  },
};

/** Your own tools go here. This one only says what it would do. */
function runTool(name: string, input: unknown, userId: string): string {
  return JSON.stringify({ ran: name, input, userId });
}

/** The provider wants a result right after each call, so one that was not approved gets its own. */
function appendToolResults(messages: Message[], results: Map<string, string>): Message[] {
  const answered = new Set(
    messages.map((message) => message.role === "tool" && message.tool_call_id),
  );
  return messages.flatMap((message) => [
    message,
    ...(message.role === "assistant" && message.tool_calls || [])
      .filter(({ id }) => !answered.has(id))
      .map(({ id }): Message => {
        return { role: "tool", tool_call_id: id, content: results.get(id) ?? "Not approved." };
      }),
  ]);
}

/** Answers in lines of JSON: `{ messages, seal }`, many `{ text }`, and `{ messages, seal }`. */
export async function handleChat(
  { threadId, messages: incoming, seal, approve = [], reject = [] }: Record<string, unknown>,
  env: Env,
  signal: AbortSignal,
  userId: string,
): Promise<Response> {
  const isIdList = (ids: unknown): ids is string[] =>
    Array.isArray(ids) && ids.every((id) => typeof id === "string");
  if (typeof threadId !== "string" || !threadId || !isIdList(approve) || !isIdList(reject)) {
    return createErrorResponse(
      400,
      'Send { threadId: "t1", messages, seal, approve: [id], reject: [id] }.',
    );
  }
  const sealOptions = { key: env.SEAL_KEY, userId, threadId };
  const verdict = await verifyHistory<Message>(seal as string, incoming as unknown[], {
    ...sealOptions,
    store: createDurableSpendStore(env.SPENT),
    clientTools: [],
    approvedToolCallIds: approve,
    rejectedToolCallIds: reject,
  });
  if (!verdict.ok) return createErrorResponse(400, `${verdict.code}: ${verdict.reason}`);

  const results = new Map<string, string>();
  for (const call of verdict.approvals ?? []) {
    if (call.approved) results.set(call.toolCallId, runTool(call.name, call.arguments, userId));
  }
  const messages = appendToolResults(verdict.messages, results);
  const sealed = async () => ({ messages, seal: await sealHistory(messages, sealOptions) });

  async function* lines(): AsyncGenerator<object> {
    // An approval is spent by now, so the client gets its result even if the model then fails.
    yield await sealed();
    const { PROVIDER_URL: baseURL, PROVIDER_KEY: apiKey, MODEL: model } = env;
    const stream = new OpenAI({ baseURL, apiKey, fetch: createProviderFetch(env) }).chat.completions
      .stream({ model, messages: [SYSTEM, ...messages], tools: [REFUND] }, { signal });
    try {
      for await (const { choices } of stream) {
        if (choices[0]?.delta.content) yield { text: choices[0].delta.content };
      }
      const { content, tool_calls } = await stream.finalMessage();
      messages.push({ role: "assistant", content, ...tool_calls?.length && { tool_calls } });
      yield await sealed();
    } catch {
      yield { error: "The model gave no whole reply. Send the request again." };
    }
  }

  const source = lines();
  const body = new ReadableStream<string>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(`${JSON.stringify(value)}\n`);
    },
    cancel: () => void source.return(undefined),
  });
  const headers = { "content-type": "application/x-ndjson" };
  return new Response(body.pipeThrough(new TextEncoderStream()), { headers });
}
