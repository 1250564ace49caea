// A Bun server that streams a guarded reply as plain text. Run it with `bun examples/bun.ts`, with
// OPENAI_API_KEY set, and post a question to the address that it prints.
import OpenAI from "openai";
import { guardStream } from "../mod.ts";

declare const Bun: {
  env: Record<string, string | undefined>;
  serve(options: { hostname: string; fetch(request: Request): Promise<Response> }): { url: URL };
};

const client = new OpenAI();

async function* answer(content: string, signal: AbortSignal): AsyncGenerator<string> {
  const model = Bun.env.OPENAI_MODEL ?? "gpt-5-mini";
  const stream = client.chat.completions
    .stream({ model, messages: [{ role: "user", content }] }, { signal });
  for await (const chunk of stream) yield chunk.choices[0]?.delta.content ?? "";
}

const { url } = Bun.serve({
  hostname: "127.0.0.1",
  async fetch(request) {
    const body = guardStream(answer(await request.text(), request.signal), { format: "text" });
    return new Response(body, { headers: { "content-type": "text/plain; charset=utf-8" } });
  },
});
console.log(url.href);
