import type { AiMessage } from "../../mod.ts";

export const createUserMessage = (content: string): AiMessage => ({ role: "user", content });
export const createReply = (content: string): AiMessage => ({ role: "assistant", content });
export const createToolResult = (toolCallId: string, content = "done"): AiMessage => ({
  role: "tool",
  toolCallId,
  content,
});
export const createToolCalls = (...ids: string[]): AiMessage => ({
  role: "assistant",
  content: "",
  toolCalls: ids.map((id) => ({ id, name: `tool_${id}`, arguments: { to: "kim", amount: 5 } })),
});

/** Copies `value` through JSON, as when a client posts it. */
export const cloneViaJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

export const createUIMessage = (role: string, ...parts: object[]) => ({
  id: `${role}-message`,
  role,
  parts,
});
export const createTextPart = (content: string, state?: string) => ({
  type: "text",
  text: content,
  state,
});
export const createPaymentPart = (state: string, fields: object = {}) => ({
  type: "tool-pay",
  toolCallId: "c1",
  state,
  input: { amount: 5 },
  ...fields,
});

/** Builds equivalent messages in one format. */
export interface Dialect {
  createUser(content: string): object;
  createReply(content: string): object;
  createCall(id: string, input: object): object[];
  /** The call, with its result. */
  createAnsweredCall(id: string, input: object, output: string): object[];
}

function createDialect(
  createMessage: (role: "user" | "assistant", content: string) => object,
  createCall: (id: string, input: object) => object,
  createResult: (id: string, output: string) => object,
): Dialect {
  return {
    createUser: (content) => createMessage("user", content),
    createReply: (content) => createMessage("assistant", content),
    createCall: (id, input) => [createCall(id, input)],
    createAnsweredCall: (id, input, output) => [createCall(id, input), createResult(id, output)],
  };
}

const createPlainMessage = (role: string, content: unknown) => ({ role, content });
const createLookupMessage = (toolCallId: string, input: object, fields: object) =>
  createUIMessage("assistant", { type: "step-start" }, {
    type: "tool-lookup",
    toolCallId,
    input,
    ...fields,
  });

export const dialects: Record<string, Dialect> = {
  AiMessage: createDialect(
    createPlainMessage,
    (id, input) => ({ ...createReply(""), toolCalls: [{ id, name: "lookup", arguments: input }] }),
    createToolResult,
  ),
  "OpenAI chat": createDialect(
    createPlainMessage,
    (id, input) => ({
      ...createPlainMessage("assistant", null),
      tool_calls: [{
        id,
        type: "function",
        function: { name: "lookup", arguments: JSON.stringify(input) },
      }],
    }),
    (id, content) => ({ role: "tool", tool_call_id: id, content }),
  ),
  "OpenAI Responses": createDialect(
    (role, content) => ({
      type: "message",
      ...createPlainMessage(role, [{
        type: role === "user" ? "input_text" : "output_text",
        text: content,
      }]),
    }),
    (id, input) => ({
      type: "function_call",
      call_id: id,
      name: "lookup",
      arguments: JSON.stringify(input),
    }),
    (id, output) => ({ type: "function_call_output", call_id: id, output }),
  ),
  Anthropic: createDialect(
    (role, content) => createPlainMessage(role, [{ type: "text", text: content }]),
    (id, input) =>
      createPlainMessage("assistant", [{ type: "tool_use", id, name: "lookup", input }]),
    (id, content) =>
      createPlainMessage("user", [{ type: "tool_result", tool_use_id: id, content }]),
  ),
  Gemini: createDialect(
    (role, content) => ({ role: role === "user" ? role : "model", parts: [{ text: content }] }),
    (_id, args) => ({ role: "model", parts: [{ functionCall: { name: "lookup", args } }] }),
    (_id, output) => ({
      role: "user",
      parts: [{ functionResponse: { name: "lookup", response: { output } } }],
    }),
  ),
  ModelMessage: createDialect(
    createPlainMessage,
    (toolCallId, input) =>
      createPlainMessage("assistant", [{
        type: "tool-call",
        toolCallId,
        toolName: "lookup",
        input,
      }]),
    (toolCallId, value) =>
      createPlainMessage("tool", [{
        type: "tool-result",
        toolCallId,
        toolName: "lookup",
        output: { type: "text", value },
      }]),
  ),
  UIMessage: {
    createUser: (content) => createUIMessage("user", { type: "text", text: content }),
    createReply: (content) => createUIMessage("assistant", createTextPart(content, "done")),
    createCall: (id, input) => [createLookupMessage(id, input, { state: "input-available" })],
    createAnsweredCall: (
      id,
      input,
      output,
    ) => [createLookupMessage(id, input, { state: "output-available", output })],
  },
};

/** The options of an application whose client runs every tool. */
export const ALL_TOOLS = { clientTools: "*" } as const;
