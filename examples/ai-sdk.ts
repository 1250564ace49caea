// A guarded model for the AI SDK. Run it with `node examples/ai-sdk.ts`, with OPENAI_API_KEY set.
import process from "node:process";
import { openai } from "@ai-sdk/openai";
import { streamText, wrapLanguageModel } from "ai";
import { guardMiddleware } from "../mod.ts";

const instructions = "You answer for the Harbour Shop. Never offer a discount above ten percent.";
const model = wrapLanguageModel({
  model: openai.chat(process.env.OPENAI_MODEL ?? "gpt-5-mini"),
  middleware: guardMiddleware({ protect: [instructions] }),
});

const result = streamText({ model, instructions, prompt: "Where is my order?" });
for await (const text of result.textStream) process.stdout.write(text);
console.log(`\nFinish reason: ${await result.finishReason}`);
