import type { InputFormat } from "../common/input.ts";

/** The Messages API, with token counts and batches. */
export const anthropicInput: InputFormat = {
  fields: { requests: "request", params: "request", system: "system" },
  types: {
    tool_result: "tool-result",
    document: "document",
    search_result: "document",
    image: "unread",
  },
  // A citation must equal the text that the API returned.
  keys: { cache_control: "unread", citations: "unread" },
  dataKeys: ["input"],
  schemaKeys: ["input_schema"],
  classifyType: (type) => type.endsWith("_tool_result") ? "tool-result" : undefined,
  isSigned: ({ type, signature }) =>
    type === "redacted_thinking" || type === "compaction" || !!signature,
  findAttachment: ({ type, media_type: mediaType }) =>
    type === "base64" ? { path: ["data"], mediaType } : undefined,
  error: {
    path: /\/v1\/(?:messages|complete\b)|\/anthropic\/models\//,
    createBody: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
  },
};
