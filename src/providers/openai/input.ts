import type { InputFormat } from "../common/input.ts";

const TEXT_FILE_NAME = /\.(?:txt|md|[ct]sv|jsonl?|html?|xml|ya?ml|log|env|eml)$/i;

/** Chat completions, responses, completions and embeddings. */
export const openaiInput: InputFormat = {
  fields: {
    messages: "messages",
    input: "messages",
    items: "messages",
    additional_messages: "messages",
    prompt: "prompt",
    suffix: "prompt",
    prediction: "prompt",
    tool_outputs: "documents",
    tools: "tools",
    functions: "tools",
    instructions: "system",
  },
  roles: {
    system: "unread",
    developer: "unread",
    assistant: "assistant",
    tool: "tool-result",
    function: "tool-result",
  },
  types: {
    reasoning: "unread",
    compaction: "unread",
    item_reference: "unread",
    image_generation_call: "unread",
    computer_screenshot: "unread",
    input_image: "unread",
    input_file: "document",
    program_output: "tool-result",
    mcp_approval_request: "unread",
    mcp_list_tools: "tool-description",
  },
  keys: {
    image_url: "unread",
    input_audio: "unread",
    file_url: "unread",
    output: "tool-result",
    results: "tool-result",
    // Compatible servers pass on the signed reasoning of other providers here.
    reasoning_details: "unread",
    thinking_blocks: "unread",
    extra_content: "unread",
  },
  dataKeys: ["arguments", "variables"],
  schemaKeys: ["parameters"],
  classifyType: (type) =>
    type.endsWith("_call_output")
      ? "tool-result"
      : type.endsWith("_call")
      ? "assistant"
      : undefined,
  // A data URL names its own media type. Bare base64 has only the file name.
  findAttachment: ({ file_data: data, filename }) =>
    data === undefined
      ? undefined
      : { path: ["file_data"], mediaType: TEXT_FILE_NAME.test(`${filename}`) && "text" },
  error: {
    // The last resort, because most servers copy this shape.
    path: /^/,
    createBody: (message) => ({
      error: { message, type: "invalid_request_error", param: null, code: "input_blocked" },
    }),
  },
};
