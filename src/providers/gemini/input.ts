import type { InputFormat } from "../common/input.ts";

/** `generateContent` and Interactions. The API accepts camel case and snake case. */
export const geminiInput: InputFormat = {
  fields: {
    contents: "messages",
    generateContentRequest: "request",
    systemInstruction: "system",
    system_instruction: "system",
  },
  roles: { model: "assistant" },
  types: { model_output: "assistant", thought: "assistant", function_result: "tool-result" },
  keys: {
    functionResponse: "tool-result",
    function_response: "tool-result",
    codeExecutionResult: "tool-result",
    code_execution_result: "tool-result",
    fileData: "unread",
  },
  dataKeys: ["args", "response", "result"],
  schemaKeys: ["parametersJsonSchema", "parameters_json_schema"],
  isSigned: (part) => !!(part.thoughtSignature ?? part.thought_signature),
  findAttachment(part) {
    const mediaType = part.mimeType ?? part.mime_type;
    return mediaType && part.data ? { path: ["data"], mediaType } : undefined;
  },
  error: {
    path: /\/models\/[^/]+:[a-z]|\/interactions\b|\/cachedContents\b/,
    createBody: (message) => ({ error: { code: 400, message, status: "INVALID_ARGUMENT" } }),
  },
};
