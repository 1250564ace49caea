// Each provider's official client, reading a stream in each of its modes.
// deno-lint-ignore-file no-explicit-any
import { Readable } from "node:stream";
import { HttpAgent } from "@ag-ui/client";
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { DefaultChatTransport, readUIMessageStream } from "ai";
import { CohereClientV2 } from "cohere-ai";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { providers } from "../../support/providers.ts";

/** A client's final state: the answer text, and all data that it received. */
export interface ClientResult {
  answer: string;
  all: unknown;
}

type Reader = (url: string, fetch: typeof globalThis.fetch) => Promise<ClientResult>;

const model = "m", apiKey = "none", messages = [{ role: "user" as const, content: "Hi" }];

async function collectEvents(
  events: AsyncIterable<any>,
  text: (event: any) => unknown,
): Promise<ClientResult> {
  const all = [];
  for await (const event of events) all.push(event);
  return { answer: all.map((event) => text(event) || "").join(""), all };
}

const texts = (parts: any[]) =>
  parts.map((part) => /^(?:output_)?text$/.test(part.type) ? part.text : "").join("");

export const openai = (baseURL: string, fetch?: typeof globalThis.fetch) =>
  new OpenAI({ baseURL, apiKey, adminAPIKey: apiKey, fetch, maxRetries: 0 });
export const anthropic = (baseURL: string, fetch?: typeof globalThis.fetch) =>
  new Anthropic({ baseURL, apiKey, fetch, maxRetries: 0 });

export const gemini = (baseUrl: string, fetch: typeof globalThis.fetch) =>
  new GoogleGenAI({ apiKey, httpOptions: { baseUrl, fetch } });

const extractGeminiText = (event: any) =>
  event.candidates?.[0].content?.parts?.map((part: any) => !part.thought && part.text || "").join(
    "",
  );

function requestUiChunks(api: string, fetch: typeof globalThis.fetch) {
  return new DefaultChatTransport({ api, fetch }).sendMessages({
    chatId: "1",
    messages: [],
    trigger: "submit-message",
    messageId: undefined,
    abortSignal: undefined,
  });
}

export function bedrock(endpoint: string, fetch: typeof globalThis.fetch): BedrockRuntimeClient {
  const handle = async ({ method, path, headers, body }: any) => {
    const response = await fetch(endpoint + path, { method, headers, body });
    const reply = { statusCode: response.status, headers: Object.fromEntries(response.headers) };
    return { response: { ...reply, body: Readable.fromWeb(response.body as any) } };
  };
  const credentials = { accessKeyId: "none", secretAccessKey: "none" };
  return new BedrockRuntimeClient({
    endpoint,
    credentials,
    region: "none",
    requestHandler: { handle },
  });
}

const AG_UI_INPUT = { threadId: "thread", runId: "run", messages: [], tools: [], context: [] };

export const clients: Record<string, Record<string, Reader>> = {
  "openai-chat": {
    raw: async (url, fetch) =>
      collectEvents(
        await openai(url, fetch).chat.completions.create({ model, messages, stream: true }),
        (chunk) => chunk.choices?.[0]?.delta?.content,
      ),
    async helper(url, fetch) {
      const stream = openai(url, fetch).chat.completions.stream({ model, messages });
      const all = await stream.finalChatCompletion();
      return { answer: all.choices[0].message.content ?? "", all };
    },
  },
  "openai-responses": {
    raw: async (url, fetch) =>
      collectEvents(
        await openai(url, fetch).responses.create({ model, input: "Hi", stream: true }),
        providers["openai-responses"].text,
      ),
    async helper(url, fetch) {
      const all = await openai(url, fetch).responses.stream({ model, input: "Hi" }).finalResponse();
      return { answer: texts(all.output.flatMap((item: any) => item?.content ?? [])), all };
    },
  },
  "anthropic": {
    raw: async (url, fetch) =>
      collectEvents(
        await anthropic(url, fetch).messages.create({
          model,
          messages,
          max_tokens: 9,
          stream: true,
        }),
        providers.anthropic.text,
      ),
    async helper(url, fetch) {
      const stream = anthropic(url, fetch).messages.stream({ model, messages, max_tokens: 9 });
      const all = await stream.finalMessage();
      return { answer: texts(all.content), all };
    },
  },
  "gemini": {
    raw: async (url, fetch) =>
      collectEvents(
        await gemini(url, fetch).models.generateContentStream({ model, contents: "Hi" }),
        extractGeminiText,
      ),
    async helper(url, fetch) {
      const chat = gemini(url, fetch).chats.create({ model });
      await collectEvents(await chat.sendMessageStream({ message: "Hi" }), () => "");
      const all = chat.getHistory(true).slice(1);
      return {
        answer: all.map((content) => extractGeminiText({ candidates: [{ content }] })).join(""),
        all,
      };
    },
  },
  "ollama": {
    raw: async (host, fetch) =>
      collectEvents(
        await new Ollama({ host, fetch }).chat({ model, messages, stream: true }),
        (event) => event.message?.content ?? event.response,
      ),
  },
  "ai-sdk": {
    raw: async (url, fetch) =>
      collectEvents(await requestUiChunks(url, fetch), providers["ai-sdk"].text),
    async helper(url, fetch) {
      const stream = await requestUiChunks(url, fetch);
      const { all } = await collectEvents(
        readUIMessageStream({ stream, terminateOnError: true }),
        () => "",
      );
      const { parts } = (all as any[]).at(-1);
      if (parts.some(({ state }: any) => /streaming/.test(state))) {
        throw new Error("A part is open.");
      }
      return { answer: texts(parts), all: parts };
    },
  },
  "bedrock": {
    async raw(url, fetch) {
      const { stream } = await bedrock(url, fetch).send(
        new ConverseStreamCommand({ modelId: model }),
      );
      return collectEvents(stream!, (event) => event.contentBlockDelta?.delta?.text);
    },
  },
  "cohere": {
    raw: async (environment, fetch) =>
      collectEvents(
        await new CohereClientV2({ environment, token: apiKey, fetch }).chatStream({
          model,
          messages,
        }),
        providers.cohere.text,
      ),
  },
  "ag-ui": {
    raw: (url, fetch) =>
      new Promise((resolve, reject) => {
        const all: unknown[] = [];
        new HttpAgent({ url, fetch }).run(AG_UI_INPUT).subscribe({
          next: (event) => all.push(event),
          error: reject,
          complete: () =>
            resolve({
              answer: all.map((runError) => providers["ag-ui"].text(runError) || "").join(""),
              all,
            }),
        });
      }),
    async helper(url, fetch) {
      const { newMessages } = await new HttpAgent({ url, fetch }).runAgent();
      const answers = newMessages.filter(({ role }) => role === "assistant");
      return { answer: answers.map(({ content }) => content ?? "").join(""), all: newMessages };
    },
  },
};
