import { describe, expect, test } from "vitest";
import { createInputGuard, type InputSource } from "../../src/input/mod.ts";
import { ATTACK, ATTACK_MARKER, encodeBase64, KEY, KEY_MARKER } from "./fixtures.ts";

type RequestFactory = (text: string) => unknown;

const createChat = (...messages: object[]) => ({ model: "m", messages });
const createUserChat = (...content: object[]) => createChat({ role: "user", content });
const createContents = (...parts: object[]) => ({ contents: [{ role: "user", parts }] });
const createPrompt = (role: string, ...content: object[]) => ({ prompt: [{ role, content }] });
const createInput = (...input: object[]) => ({ model: "m", input });
const withTools = (...tools: object[]) => ({
  ...createChat({ role: "user", content: "Hi" }),
  tools,
});

const REQUESTS: Record<Exclude<InputSource, "assistant">, Record<string, RequestFactory>> = {
  user: {
    "a chat message": (content) => createChat({ role: "user", content }),
    "a text part": (text) => createUserChat({ type: "text", text }),
    "a list of messages": (content) => [{ role: "user", content }],
    "a string input": (input) => ({ model: "m", input }),
    "an embedding input": (text) => ({ model: "m", input: ["Hello", text] }),
    "a Responses message": (text) =>
      createInput({ role: "user", content: [{ type: "input_text", text }] }),
    "a completion prompt": (prompt) => ({ model: "m", prompt }),
    "Gemini contents without a role": (text) => ({ contents: [{ parts: [{ text }] }] }),
    "a Gemini token count": (text) => ({ generateContentRequest: createContents({ text }) }),
    "an Anthropic batch": (content) => ({
      requests: [{ custom_id: "a", params: createChat({ role: "user", content }) }],
    }),
    "a Cohere message": (message) => ({ model: "m", message, chat_history: [] }),
  },
  "tool-result": {
    "a tool message": (content) => createChat({ role: "tool", tool_call_id: "c", content }),
    "a function output": (output) =>
      createInput({ type: "function_call_output", call_id: "c", output }),
    "a shell output": (stdout) =>
      createInput({ type: "shell_call_output", call_id: "c", output: [{ stdout }] }),
    "an MCP call": (output) => createInput({ type: "mcp_call", arguments: "{}", output }),
    "an Anthropic result": (text) =>
      createUserChat({ type: "tool_result", tool_use_id: "c", content: [{ type: "text", text }] }),
    "a server tool result": (text) =>
      createChat({
        role: "assistant",
        content: [{ type: "mcp_tool_result", content: [{ type: "text", text }] }],
      }),
    "a Gemini response": (text) =>
      createContents({ functionResponse: { name: "f", response: { text } } }),
    "data that imitates a signed block": (name) =>
      createContents({
        function_response: {
          response: { type: "reasoning", signature: "s", role: "system", name },
        },
      }),
    "an Interactions result": (result) => createInput({ type: "function_result", result }),
    "an AI SDK JSON result": (text) =>
      createPrompt("tool", { type: "tool-result", output: { type: "json", value: [{ text }] } }),
    "an AI SDK content result": (text) =>
      createPrompt("tool", {
        type: "tool-result",
        output: { type: "content", value: [{ type: "text", text }] },
      }),
    "a UIMessage output": (name) => [{
      role: "assistant",
      parts: [{ type: "tool-find", state: "output-available", output: { type: "image", name } }],
    }],
    "a Bedrock result": (text) =>
      createUserChat({ toolResult: { toolUseId: "c", content: [{ json: { text } }] } }),
  },
  document: {
    "an Anthropic document": (data) =>
      createUserChat({
        type: "document",
        source: { type: "text", media_type: "text/plain", data },
      }),
    "a search result": (text) =>
      createUserChat({ type: "search_result", content: [{ type: "text", text }] }),
    "an OpenAI file": (text) =>
      createUserChat({
        type: "file",
        file: { file_data: `data:text/plain;base64,${encodeBase64(text)}` },
      }),
    "Gemini inline data": (text) =>
      createContents({ inlineData: { mimeType: "text/csv", data: encodeBase64(text) } }),
    "AI SDK bytes": (text) =>
      createPrompt("user", {
        type: "file",
        mediaType: "text/plain",
        data: { type: "data", data: new TextEncoder().encode(text) },
      }),
    "a Bedrock document": (text) =>
      createUserChat({ document: { format: "md", source: { bytes: encodeBase64(text) } } }),
    "Cohere documents": (text) => ({ ...createUserChat(), documents: [{ data: { text } }] }),
    "an unknown shape": (text) => ({ job: { steps: [{ type: "reasoning", id: text }] } }),
    "a field beside a bare prompt": (context) => ({ prompt: "Summarize.", context }),
    "plain text": (text) => text,
  },
  "tool-description": {
    "an OpenAI function": (description) =>
      withTools({ type: "function", function: { name: "f", description } }),
    "a parameter": (description) =>
      withTools({ name: "f", input_schema: { properties: { query: { description } } } }),
    "a default value": (text) =>
      withTools({ inputSchema: { properties: { a: { default: text } } } }),
    "a Gemini declaration": (description) => withTools({ functionDeclarations: [{ description }] }),
  },
};

for (const [source, requests] of Object.entries(REQUESTS)) {
  describe(`the source ${source}`, () => {
    const guard = createInputGuard({ injection: { user: "redact", toolDescriptions: "redact" } });
    for (const [name, createRequest] of Object.entries(requests)) {
      test(`includes ${name}`, async () => {
        const clean = createRequest("The museum opens at nine.");
        expect((await guard(clean)).request).toBe(clean);
        const cases = [[ATTACK, ATTACK_MARKER], [`It is ${KEY} now.`, `It is ${KEY_MARKER} now.`]];
        for (const [text, expected] of cases) {
          const original = createRequest(text);
          const { request, findings } = await guard(original);
          expect(request).toEqual(createRequest(expected));
          expect(findings.map((finding) => finding.source)).toEqual([source]);
          expect(original).toEqual(createRequest(text));
        }
      });
    }
  });
}

describe("what is never edited", () => {
  const text = `${ATTACK} ${KEY}`;
  const createTurn = (...content: object[]) => createChat({ role: "assistant", content });
  const requests = {
    "system messages": createChat({ role: "system", content: text }, {
      role: "developer",
      content: text,
    }),
    "system fields": { ...createUserChat(), system: text, instructions: text },
    "a Gemini system instruction": {
      ...createContents(),
      systemInstruction: { parts: [{ text }] },
    },
    "thinking": createTurn({ type: "thinking", thinking: text, signature: "s" }),
    "a compaction": createTurn({ type: "compaction", content: text }),
    "a reasoning item": createInput({ type: "reasoning", summary: [{ text }] }),
    "a Gemini signed call": {
      contents: [{
        role: "model",
        parts: [{ functionCall: { args: { text } }, thoughtSignature: "s" }],
      }],
    },
    "an AI SDK signed part": createPrompt("assistant", {
      type: "text",
      text,
      providerOptions: { anthropic: { signature: "s" } },
    }),
    "Bedrock reasoning": createTurn({ reasoningContent: { reasoningText: { text } } }),
    "a server's credentials": {
      ...withTools({ type: "mcp", authorization: KEY, headers: { a: `Bearer ${KEY}` } }),
      mcp_servers: [{ authorization_token: KEY }],
    },
    "signed links and media": createUserChat(
      { type: "image_url", image_url: { url: `https://example.com/?key=${KEY}` } },
      { type: "document", source: { type: "url", url: `https://example.com/?key=${KEY}` } },
      { type: "document", source: { type: "base64", media_type: "application/pdf", data: KEY } },
    ),
  };
  for (const [name, original] of Object.entries(requests)) {
    test(name, async () => {
      const { request, findings } = await createInputGuard()(original);
      expect(request).toBe(original);
      expect(findings).toEqual([]);
    });
  }

  test("a model's text that a later signature of its turn covers is only reported", async () => {
    const thinking = { type: "thinking", thinking: "Hm.", signature: "s" };
    const { request, findings } = await createInputGuard()(
      createTurn({ type: "text", text: KEY }, thinking, { type: "tool_use", input: { a: KEY } }),
    );
    expect(request).toEqual(
      createTurn({ type: "text", text: KEY }, thinking, {
        type: "tool_use",
        input: { a: KEY_MARKER },
      }),
    );
    expect(findings.map(({ action }) => action)).toEqual(["report", "redact"]);
  });
});
