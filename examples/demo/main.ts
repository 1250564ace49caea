// `npm start` streams a reply through the guard. `npm start -- FILE` guards a file, or with `-`
// standard input, and writes the result to standard output.
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { pipeline } from "node:stream/promises";
import OpenAI from "openai";
import { createGuardedStream, type DynamicFinding, guardFetch } from "../../mod.ts";
import { Columns } from "./columns.ts";
import { startScriptedProvider } from "./provider.ts";

const PROMPT = "Write a short order confirmation, paid with the test card 4111 1111 1111 1111.";

function formatFindings(findings: DynamicFinding[]): string {
  const lines = findings.map(({ action, rule, channel, start, end, message }) =>
    `  ${action.padEnd(6)} ${rule} in ${channel} at ${start}-${end}: ${message}`
  );
  return lines.length > 0 ? `Findings:\n${lines.join("\n")}` : "No findings.";
}

async function guardFile(file: string): Promise<void> {
  // npm runs scripts in the package's directory, and keeps the caller's in INIT_CWD.
  const path = resolve(process.env.INIT_CWD ?? ".", file);
  const guarded = createGuardedStream(file === "-" ? process.stdin : createReadStream(path));
  await pipeline(guarded.stream, process.stdout, { end: false });
  console.error(`\n${formatFindings(guarded.findings)}`);
}

async function streamReply(baseURL: string): Promise<void> {
  const apiKey = process.env.OPENAI_API_KEY || "none";
  const model = process.env.OPENAI_MODEL || "gpt-5-mini";
  const columns = new Columns("The model sent", "Weir delivered");
  const findings: DynamicFinding[] = [];
  let sent = "", delivered = "", rawReadFinished: Promise<unknown> = Promise.resolve();

  let raw: ReadableStreamDefaultController | undefined;
  // Only for the left column: an app has no need to see the unguarded reply.
  async function showRaw(response: Response): Promise<void> {
    const plain = new OpenAI({ apiKey, fetch: () => Promise.resolve(response) });
    for await (const chunk of await plain.chat.completions.create(request)) {
      columns.render(sent += chunk.choices[0]?.delta.content ?? "", delivered);
    }
  }
  const teeFetch: typeof fetch = async (input, init) => {
    const response = await fetch(input, init);
    if (!response.ok) return response;
    // A clone would lose what it has not yet read when a block aborts the request.
    const copy = new ReadableStream({
      start: (controller) => void (raw = controller),
      cancel: () => raw = undefined,
    });
    rawReadFinished = showRaw(new Response(copy)).catch(() => {});
    const observeChunks = new TransformStream({
      transform(bytes, next) {
        raw?.enqueue(bytes);
        next.enqueue(bytes);
      },
    });
    return new Response(response.body!.pipeThrough(observeChunks), response);
  };

  const fetchGuarded = guardFetch({ fetch: teeFetch, onFinding: (found) => findings.push(found) });
  const client = new OpenAI({ baseURL, apiKey, fetch: fetchGuarded });
  const messages = [{ role: "user" as const, content: PROMPT }];
  const request = { model, messages, stream: true as const };
  let reason: string | null | undefined;
  for await (const { choices: [choice] } of await client.chat.completions.create(request)) {
    columns.render(sent, delivered += choice?.delta.content ?? "");
    reason = choice?.finish_reason ?? reason;
  }
  raw?.close();
  raw = undefined;
  await rawReadFinished;
  columns.render(sent, delivered, true);
  console.log(`\nThe client saw the finish reason "${reason}".\n${formatFindings(findings)}`);
}

async function main([file, ...rest]: string[]): Promise<void> {
  if (rest.length > 0 || file === "--help") {
    throw new Error("Usage: npm start, npm start -- FILE, or npm start -- - for standard input.");
  }
  if (file) return await guardFile(file);
  const { OPENAI_BASE_URL } = process.env;
  if (OPENAI_BASE_URL) return await streamReply(OPENAI_BASE_URL);
  console.log("The provider here is scripted, on loopback. Set OPENAI_BASE_URL for a real one.\n");
  const provider = await startScriptedProvider(25);
  await streamReply(provider.baseURL).finally(provider.close);
}

await main(process.argv.slice(2)).catch((error) => {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
});
