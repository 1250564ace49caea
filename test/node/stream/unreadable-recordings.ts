/**
 * The recordings that each client rejects even without a guard, by format and client mode. Each
 * contains a provider error, or uses a dialect or framing that the client does not support.
 */
export const UNREADABLE_RECORDINGS: Record<string, string[]> = {
  "openai-chat, raw": [
    "streams/openai-chat/alibaba-error.sse",
    "streams/openai-chat/groq-error-mid-stream.sse",
    "streams/openai-chat/openai-audio-error.sse",
    "streams/openai-chat/openrouter-error-mid-stream.sse",
  ],
  "openai-chat, helper": [
    "streams/openai-chat/alibaba-error.sse",
    "streams/openai-chat/gateway-tool-index-from-one.sse",
    "streams/openai-chat/groq-error-mid-stream.sse",
    "streams/openai-chat/groq-executed-tools.sse",
    "streams/openai-chat/mistral-incremental-tool.sse",
    "streams/openai-chat/mistral-tool-no-index.sse",
    "streams/openai-chat/mistral-tool.sse",
    "streams/openai-chat/openai-audio-error.sse",
    "streams/openai-chat/openai-audio.sse",
    "streams/openai-chat/openrouter-error-mid-stream.sse",
    "streams/openai-chat/snowflake-reasoning-details.sse",
  ],
  "openai-responses, raw": [
    "streams/openai-responses/error.sse",
  ],
  "openai-responses, helper": [
    "streams/openai-responses/apply-patch.sse",
    "streams/openai-responses/background-resumed.sse",
    "streams/openai-responses/copilot-id-rotation.sse",
    "streams/openai-responses/error.sse",
  ],
  "gemini, raw": [
    "streams/gemini/array-thinking.json",
    "streams/gemini/array-thought-signature.json",
    "streams/gemini/array-tool-call.json",
    "streams/gemini/error-mid-stream.sse",
    "streams/gemini/prompt-blocked.sse",
  ],
  "gemini, helper": [
    "streams/gemini/array-thinking.json",
    "streams/gemini/array-thought-signature.json",
    "streams/gemini/array-tool-call.json",
    "streams/gemini/error-mid-stream.sse",
    "streams/gemini/prompt-blocked.sse",
  ],
  "ai-sdk, helper": [
    "streams/ai-sdk/error.sse",
  ],
};
