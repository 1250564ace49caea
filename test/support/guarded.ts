// Runs scripted replies through the guard.
import { createGuardedStream, type GuardOptions } from "@weir/guard";
import { parseEvents } from "./events.ts";
import { type Block, createFrames, extractAnswer } from "./providers.ts";
import { createRandom } from "./random.ts";
import { createStream, decodeText, encodeText, readAllBytes } from "./streams.ts";
import { generateGitHubToken } from "./texts.ts";

export const KEY = generateGitHubToken(createRandom(1));
export const REDACT: GuardOptions = { enforcementMode: "redact" };
export const MARKER = "[REDACTED:github-token]";

export async function guardChunks(chunks: (Uint8Array | string)[], options?: GuardOptions) {
  const reads = chunks.map((createChatChunk) =>
    typeof createChatChunk === "string" ? encodeText(createChatChunk) : createChatChunk
  );
  const { stream, done } = createGuardedStream(createStream(reads), options);
  const bytes = await readAllBytes(stream);
  return { ...await done, text: decodeText(bytes), events: () => parseEvents(bytes) };
}

export async function guardReply(format: string, blocks: Block[], options?: GuardOptions) {
  const result = await guardChunks(createFrames(format, ...blocks), options);
  return { ...result, answer: extractAnswer(format, result.events()) };
}

export function toSseFrames(...events: unknown[]): string[] {
  return events.map((event) => `data: ${event === DONE ? event : JSON.stringify(event)}\n\n`);
}

export const DONE = "[DONE]";

/** A chunk of an OpenAI chat stream. */
export function createChatChunk(delta: object, choice: object = {}): object {
  return { id: "c", object: "chat.completion.chunk", choices: [{ index: 0, delta, ...choice }] };
}

export const STOP = createChatChunk({}, { finish_reason: "stop" });
