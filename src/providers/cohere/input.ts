import type { InputFormat } from "../common/input.ts";

/** Chat, versions 1 and 2. */
export const cohereInput: InputFormat = {
  fields: {
    chat_history: "messages",
    message: "prompt",
    documents: "documents",
    tool_results: "documents",
    preamble: "system",
  },
  roles: { SYSTEM: "unread", CHATBOT: "assistant", TOOL: "tool-result" },
  dataKeys: ["outputs", "data"],
  error: { path: /\/v[12]\/chat$/, createBody: (message) => ({ message }) },
};
