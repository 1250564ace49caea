// deno-lint-ignore-file no-explicit-any
import { generateText, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { expect, test } from "vitest";
import { z } from "zod";
import { guardEvents, guardMiddleware, type GuardOptions } from "@weir/guard";
import { KEY, MARKER, REDACT } from "../../support/guarded.ts";
import { collectChunks, createStream } from "../../support/streams.ts";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const call = (toolName: string, input: string) => ({
  type: "tool-call",
  toolCallId: toolName,
  toolName,
  input,
});

function createScriptedModel(content: any[]): MockLanguageModelV3 {
  const unified = content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
  const end = { finishReason: { unified, raw: unified }, usage };
  const parts = content.flatMap((part, index): any[] => {
    const [kind, id, text] = part.input
      ? ["tool-input", part.toolCallId, part.input]
      : [part.type, `${index}`, part.text];
    return [
      { type: `${kind}-start`, id, toolName: part.toolName },
      ...text.match(/.{1,5}/g).map((delta: string) => ({ type: `${kind}-delta`, id, delta })),
      { type: `${kind}-end`, id },
      ...part.input ? [part] : [],
    ];
  });
  return new MockLanguageModelV3({
    doGenerate: { ...end, content, warnings: [], response: { body: { content } } } as any,
    doStream: {
      stream: createStream([{ type: "stream-start", warnings: [] }, ...parts, {
        type: "finish",
        ...end,
      }]),
    },
  });
}

async function runModel(mode: string, content: any[], options: GuardOptions = {}, prompt = "Hi") {
  const executedTools: string[] = [], inner = createScriptedModel(content);
  const createRecordingTool = (name: string) =>
    tool({ inputSchema: z.any(), execute: () => executedTools.push(name) });
  const settings = {
    model: wrapLanguageModel({ model: inner, middleware: guardMiddleware(options) }),
    prompt,
    tools: { wipe: createRecordingTool("wipe"), list: createRecordingTool("list") },
    stopWhen: stepCountIs(1),
  };
  const result = mode === "generate" ? await generateText(settings) : streamText(settings);
  const [text, finishReason, steps] = await Promise.all([
    result.text,
    result.finishReason,
    result.steps,
  ]);
  const sent = JSON.stringify([...inner.doGenerateCalls, ...inner.doStreamCalls][0].prompt);
  return { text, finishReason, executedTools, sent, all: JSON.stringify(steps) };
}

for (const mode of ["generate", "stream"]) {
  test(`${mode}: clean, redacted and blocked`, async () => {
    const withSecret = [{ type: "reasoning", text: "Hm." }, {
      type: "text",
      text: `Use ${KEY} now.`,
    }];
    expect(await runModel(mode, [{ type: "text", text: "Good day." }]))
      .toMatchObject({ text: "Good day.", finishReason: "stop" });
    const redacted = await runModel(mode, withSecret, REDACT),
      blocked = await runModel(mode, withSecret);
    expect(redacted).toMatchObject({ text: `Use ${MARKER} now.`, finishReason: "stop" });
    expect(blocked).toMatchObject({ text: "Use [BLOCKED]", finishReason: "content-filter" });
    expect(redacted.all + blocked.all).not.toContain("ghp_");
  });

  test(`${mode}: a denied or blocked call is never run`, async () => {
    const onToolCall = ({ name }: { name: string }) => Promise.resolve(name === "list");
    const denied = await runModel(mode, [call("wipe", "{}"), call("list", "{}")], { onToolCall });
    expect([denied.executedTools, denied.all.includes("wipe")]).toEqual([["list"], false]);
    expect(await runModel(mode, [call("list", `{"a":"${KEY}"}`)]))
      .toMatchObject({ executedTools: [], text: "[BLOCKED]", finishReason: "content-filter" });
  });

  test(`${mode}: a vault masks the prompt`, async () => {
    const { sent } = await runModel(
      mode,
      [{ type: "text", text: "Ok." }],
      { vault: true },
      "Mail kim@corp.test",
    );
    expect(sent).toMatch(/Mail (?!kim@corp)/);
  });
}

test("guardEvents reads the AI SDK's own streams", async () => {
  for (const name of ["textStream", "fullStream"] as const) {
    const model = createScriptedModel([{ type: "text", text: `Use ${KEY} now.` }]);
    const parts: any[] = await collectChunks(
      guardEvents<any>(streamText({ model, prompt: "Hi" })[name], REDACT),
    );
    expect(parts.map((part) => part.text ?? (part.type ? "" : part)).join("")).toBe(
      `Use ${MARKER} now.`,
    );
  }
});
