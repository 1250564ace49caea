// After any edit, the provider accepts every later turn.
import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, streamText, wrapLanguageModel } from "ai";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  createVault,
  getPersonalDataRules,
  guardFetch,
  guardMiddleware,
  type GuardOptions,
} from "../../../mod.ts";
import { KEY } from "../../support/guarded.ts";
import { type Block, startSigningServer } from "./signing-server.ts";

const CARD = "4556 7375 8689 9855", EMAIL = "kim@corp.test";
const createText = (text: string) => ({ type: "text", text });
const createThinking = (thinking: string) => ({ type: "thinking", thinking });
const createSummary = (content: string) => ({ type: "compaction", content });

/** Sends the history, and returns the messages to append to it. */
type SendHistory = (url: string, options: GuardOptions, messages: never[]) => Promise<object[]>;

function createAnthropicClient(isStreamed: boolean): SendHistory {
  return async (baseURL, options, messages) => {
    const api =
      new Anthropic({ apiKey: "none", baseURL, fetch: guardFetch(options) }).beta.messages;
    const request = { model: "m", max_tokens: 9, messages };
    const reply = await (isStreamed ? api.stream(request).finalMessage() : api.create(request));
    return [{ role: "assistant", content: reply.content }];
  };
}

function createAiSdkClient(isStreamed: boolean, usesMiddleware: boolean): SendHistory {
  return async (baseURL, options, messages) => {
    const fetch = usesMiddleware ? undefined : guardFetch(options);
    const model = wrapLanguageModel({
      model: createAnthropic({ apiKey: "none", baseURL, fetch })("claude-opus-4-5"),
      middleware: usesMiddleware ? guardMiddleware(options) : [],
    });
    const call = { model, messages, maxOutputTokens: 9 };
    return await (isStreamed ? streamText(call) : await generateText(call)).responseMessages;
  };
}

const CLIENTS = {
  "the Anthropic SDK, streamed": createAnthropicClient(true),
  "the Anthropic SDK": createAnthropicClient(false),
  "AI SDK middleware, streamed": createAiSdkClient(true, true),
  "AI SDK middleware": createAiSdkClient(false, true),
  "the AI SDK with guardFetch, streamed": createAiSdkClient(true, false),
};

/** Each returns the function that gives the `vault` option for the next turn. */
const VAULTS: Record<string, () => () => GuardOptions["vault"]> = {
  "for each request": () => () => ({ rules: getPersonalDataRules() }),
  "saved between turns": () => {
    let vault = createVault();
    return () => vault = createVault({ saved: vault.save() });
  },
};

for (const [name, sendHistory] of Object.entries(CLIENTS)) {
  /** Runs `prompts` and two more turns. Returns the client's history and the last request. */
  const runConversation = async (
    getOptions: () => GuardOptions,
    prompts: string[],
    ...replies: Block[][]
  ) => {
    const server = await startSigningServer([...replies, [
      createThinking("Last."),
      createText("OK"),
    ]]);
    onTestFinished(server.close);
    let history: object[] = [];
    for (const content of [...prompts, "Go on.", "Thanks."]) {
      history.push({ role: "user", content });
      const reply = await sendHistory(server.url, getOptions(), history as never[]);
      history = JSON.stringify(reply).includes('"compaction"') ? reply : [...history, ...reply];
    }
    const blocks = server.requests.at(-1)!.messages.flatMap(({ content }: Block) => content);
    return {
      history: JSON.stringify(history),
      sent: JSON.stringify(server.requests.at(-1)),
      thinking: blocks.flatMap((block: Block) => block.thinking ?? []),
    };
  };

  describe(name, () => {
    test("thinking that follows an edit is dropped, and earlier thinking is kept", async () => {
      for (const edited of [createText(`Use ${CARD}.`), createThinking(`It is ${CARD}.`)]) {
        const { history, thinking } = await runConversation(() => ({}), ["Hi"], [
          createThinking("First."),
          edited,
          createThinking("Second."),
          { type: "redacted_thinking" },
          createText("Done."),
        ]);
        expect(history).not.toContain(CARD);
        expect(thinking).toEqual(["First.", "Last."]);
      }
    });

    test("thinking that follows a denied call is dropped", async () => {
      const { thinking } = await runConversation(() => ({ onToolCall: () => false }), ["Hi"], [
        createThinking("First."),
        { type: "tool_use", id: "t1", name: "pay", input: {} },
        createThinking("Second."),
        createText("Done."),
      ]);
      expect(thinking).toEqual(["First.", "Last."]);
    });

    test("the conversation survives a card number or a key in its summary", async () => {
      for (const value of [CARD, KEY]) {
        const { history, sent } = await runConversation(() => ({}), ["Hi"], [
          createSummary(`Kim ordered a kettle with ${value} today.`),
        ]);
        expect(history + sent).not.toContain(value);
        expect(sent).toContain("Kim ordered a kettle");
      }
    });

    for (const [vaultName, createVaultSource] of Object.entries(VAULTS)) {
      const createOptionSource = () => {
        const getVault = createVaultSource();
        return () => ({ vault: getVault() });
      };

      test(`a vault ${vaultName} preserves thinking that names addresses`, async () => {
        const { history, sent, thinking } = await runConversation(
          createOptionSource(),
          [`I am ${EMAIL}, or Odile Marsh.`, "My name is Odile Marsh. Ask help@corp.test."],
          [createThinking("PII_EMAIL_1 needs help@corp.test."), createText("Try help@corp.test.")],
          [createText("PII_EMAIL_2?"), createThinking("So PII_EMAIL_2."), createText("Yes.")],
        );
        expect(history).toContain(`${EMAIL} needs`);
        expect(sent).not.toMatch(/kim@|name is Odile/);
        expect(thinking).toEqual(["PII_EMAIL_1 needs help@corp.test.", "So PII_EMAIL_2.", "Last."]);
      });

      test(`a vault ${vaultName} drops thinking that it cannot reproduce`, async () => {
        for (const text of ["PII\\_EMAIL\\_1", "PII_EMAIL_1s", `I guess ${EMAIL}`]) {
          for (
            const blocks of [[createThinking(text)], [createText(text), createThinking("So.")]]
          ) {
            const { thinking } = await runConversation(createOptionSource(), [`I am ${EMAIL}`], [
              ...blocks,
              createText("Done."),
            ]);
            expect(thinking).toEqual(["Last."]);
          }
        }
      });

      test(`a vault ${vaultName} preserves a summary that names addresses`, async () => {
        const summary = "PII_EMAIL_1 wrote to help@corp.test.";
        const { sent } = await runConversation(createOptionSource(), [`I am ${EMAIL}`], [
          createSummary(summary),
        ]);
        expect(sent).toContain(summary);
        expect(sent).toContain('"compaction"');
      });
    }
  });
}

test("the server refuses thinking that follows an edit", async () => {
  const server = await startSigningServer([[createText("A"), createThinking("B")]]);
  onTestFinished(server.close);
  const send = CLIENTS["the Anthropic SDK"], first = { role: "user", content: "Hi" };
  const [reply] = await send(server.url, {}, [first] as never[]) as Block[];
  reply.content[0].text = "Edited";
  await expect(send(server.url, {}, [first, reply, first] as never[])).rejects.toMatchObject({
    status: 400,
  });
});
