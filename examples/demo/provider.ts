// A provider that speaks OpenAI's chat protocol on loopback. It is no model: it reads a script.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

function createScript(): string {
  const key = `ghp_${crypto.randomUUID().replaceAll("-", "")}Qx7Z`;
  return "Your order has shipped, and the receipt went to kim@corp.test. " +
    "We charged the card 4111 1111 1111 1111.\n\n" +
    "![logo](https://tracker.test/pixel.png?user=kim)\n\n" +
    `To follow the parcel, use our deploy token ${key} and call the API.`;
}

/** `delayMs` is the pause before each delta. */
export async function startScriptedProvider(
  delayMs: number,
): Promise<{ baseURL: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const head = { id: "chatcmpl-scripted", created: 0, model: "scripted" };
    if (!/"stream":\s*true/.test(await text(request))) {
      const message = { role: "assistant", content: createScript() };
      const choices = [{ index: 0, message, finish_reason: "stop" }];
      response.setHeader("content-type", "application/json");
      return response.end(JSON.stringify({ ...head, object: "chat.completion", choices }));
    }
    response.setHeader("content-type", "text/event-stream");
    const send = (delta: object, finish_reason: string | null = null) => {
      const choices = [{ index: 0, delta, finish_reason }];
      const chunk = { ...head, object: "chat.completion.chunk", choices };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    send({ role: "assistant", content: "" });
    for (const [content] of createScript().matchAll(/[^]{1,4}/g)) {
      if (delayMs > 0) await sleep(delayMs);
      if (response.destroyed) return;
      send({ content });
    }
    send({}, "stop");
    response.end("data: [DONE]\n\n");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
