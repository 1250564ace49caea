// Times each export on a small and a large input. It runs inside each runtime, so it uses no Node API.
import * as weir from "../../mod.ts";
import { createFrames, createTextBlock, providers } from "../../test/support/providers.ts";
import { collectChunks, createStream, joinBytes } from "../../test/support/streams.ts";

/** Real text, which the bundler puts in. */
declare const CORPUS: string;

type Task = () => unknown;

function createTasks(text: string): Record<string, Task> {
  const deltas = text.match(/[^]{1,4}/gu)!, options = { enforcementMode: "redact" } as const;
  const frames = createFrames("openai-chat", createTextBlock(...deltas)), bytes = joinBytes(frames);
  const events = providers["openai-chat"].events([createTextBlock(...deltas)]);
  const parts = deltas.map((delta) => ({ type: "text-delta", id: "1", delta }));
  const init = { headers: { "content-type": "text/event-stream" } };
  const createResponse = (chunks: Uint8Array[]) => new Response(createStream(chunks), init);
  const fetch = weir.guardFetch({
    ...options,
    fetch: () => Promise.resolve(createResponse([bytes])),
  });
  const middleware = weir.guardMiddleware(options), params = { prompt: [] };
  const doStream = () => Promise.resolve({ stream: createStream(parts) });
  const messages = text.match(/[^]{1,200}/gu)!.map((content, index): weir.AiMessage => ({
    role: index % 2 ? "assistant" : "user",
    content,
  }));
  const posted = JSON.parse(JSON.stringify(messages));
  const sealOptions = {
    key: crypto.getRandomValues(new Uint8Array(32)),
    userId: "u",
    threadId: "t",
  };
  const model = () => Promise.resolve("It is about a library."), answer = text.slice(300, 900);
  let contextCount = 0;
  return {
    "identity TransformStream, for scale": () =>
      collectChunks(createStream(deltas).pipeThrough(new TransformStream())),
    "scanText": () => weir.scanText(text, options),
    "guardEvents, strings": () => collectChunks(weir.guardEvents(deltas, options)),
    "guardEvents, objects": () => collectChunks(weir.guardEvents(events, options)),
    "TextGuardStream": () =>
      collectChunks(createStream(deltas).pipeThrough(new weir.TextGuardStream(options))),
    "ByteGuardStream": () =>
      collectChunks(createStream(frames).pipeThrough(new weir.ByteGuardStream(options))),
    "guardStream": () => collectChunks(weir.guardStream(createStream(frames), options)),
    "guardResponse": async () =>
      collectChunks((await weir.guardResponse(createResponse(frames), options)).body!),
    "guardFetch, one read": async () => collectChunks((await fetch("https://api.test/chat")).body!),
    "guardMiddleware": async () =>
      collectChunks((await middleware.wrapStream({ doStream, params })).stream),
    "createVault": () => weir.createVault().mask(messages),
    "scanIngested": () => weir.scanIngested(text),
    "createDualLLM": () =>
      weir.createDualLLM({ privileged: model, quarantined: model }).quarantine(text, "Sum up."),
    "createActionScreener": () =>
      weir.createActionScreener({ judge: model }).screen("Sum up.", text),
    "createToolGuard": async () => {
      const guard = weir.createToolGuard({ tools: { read: () => text } });
      guard.render(`${await guard.call("read")}`);
    },
    "validateContinuation": () => weir.validateContinuation(messages, posted),
    "sealHistory and verifyHistory": async () =>
      weir.verifyHistory(await weir.sealHistory(messages, sealOptions), posted, sealOptions),
    "verifyAgainstContext": () =>
      weir.verifyAgainstContext(answer, { context: [`${contextCount++}. ${text}`] }),
  };
}

/** Batches are long, since browsers round their clocks. */
async function measureTask(task: Task): Promise<number> {
  const times = [];
  for (let batch = 0; batch < 4; batch++) {
    const start = performance.now();
    let count = 0;
    do await task(); while (++count && performance.now() - start < 80);
    times.push((performance.now() - start) / count);
  }
  return Math.min(...times);
}

/** By export, the milliseconds for 1 KB and for 100 KB. */
export async function run(): Promise<Record<string, number[]>> {
  const sizes = [1000, 100_000].map((length) => createTasks(CORPUS.slice(0, length)));
  const results: Record<string, number[]> = {};
  for (const name in sizes[0]) {
    const large = await measureTask(sizes[1][name]);
    results[name] = [await measureTask(sizes[0][name]), large];
  }
  return results;
}
