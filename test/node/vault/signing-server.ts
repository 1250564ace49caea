// A loopback Messages API that applies Anthropic's documented rules for signed blocks.
import { createHash } from "node:crypto";
import { startServer } from "../../support/loopback.ts";

// deno-lint-ignore no-explicit-any
export type Block = Record<string, any>;
interface Message {
  role: string;
  content: string | Block[];
}

const computeHash = (value: unknown) =>
  createHash("sha256").update(JSON.stringify(value)).digest("base64");
const isThinking = ({ type }: Block) => type.endsWith("thinking");

/** Returns the blocks of `messages`, each with its role. */
function flattenMessages(messages: Message[]): Block[] {
  return messages.flatMap(({ role, content }) =>
    (typeof content === "string" ? [{ type: "text", text: content }] : content)
      .map((block) => ({ ...block, role }))
  );
}

/** A signature covers its text, the system prompt, the tools and all earlier content. */
function hashBlock(request: Block, earlier: Block[], block: Block): string {
  const content = earlier.filter((item) => !isThinking(item))
    .map(({ role, type, text, content, input }) => [role, type, text, content, input]);
  return computeHash([request.system, request.tools, content, block.thinking]);
}

/** Returns the error of a request, if any. Thinking may be removed only from the start. */
function findSignatureError(request: Block): string | undefined {
  const blocks = flattenMessages(request.messages);
  let previousHash: string | undefined;
  for (const [index, block] of blocks.entries()) {
    if (block.type === "compaction" && block.signature !== computeHash(block.content)) {
      return `The compaction block at ${index} was changed.`;
    }
    if (!isThinking(block)) continue;
    const [hash, recordedHash] = (block.signature ?? block.data).split("|").reverse();
    if (hash !== hashBlock(request, blocks.slice(0, index), block)) {
      return `Invalid signature at ${index}.`;
    }
    if (previousHash && recordedHash !== previousHash) return `A block before ${index} is missing.`;
    previousHash = hash;
  }
}

function signReply(request: Block, reply: Block[]): Block[] {
  const earlier = flattenMessages(request.messages);
  return reply.map((source) => {
    const block = { ...source };
    if (block.type === "compaction") block.signature = computeHash(block.content);
    if (isThinking(block)) {
      const previous = earlier.findLast(isThinking);
      const previousHash = (previous?.signature ?? previous?.data ?? "").split("|").at(-1);
      block[block.type === "thinking" ? "signature" : "data"] = `${previousHash}|${
        hashBlock(request, earlier, block)
      }`;
    }
    earlier.push({ ...block, role: "assistant" });
    return block;
  });
}

function createBlockEvents(block: Block, index: number): Block[] {
  const { type } = block, splitText = (text: string) => text.match(/[^]{1,5}/g) ?? [];
  let start = block, deltas: Block[] = [];
  if (type === "text" || type === "thinking") {
    start = { type, [type]: "" };
    deltas = splitText(block[type]).map((text) => ({ type: `${type}_delta`, [type]: text }));
    if (block.signature) deltas.push({ type: "signature_delta", signature: block.signature });
  } else if (type === "tool_use") {
    start = { ...block, input: {} };
    deltas = [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  }
  return [
    { type: "content_block_start", index, content_block: start },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

/** Starts a server that answers the nth request with `replies[n]`, and then with plain text. */
export async function startSigningServer(replies: Block[][]) {
  const requests: Block[] = [];
  const server = await startServer((_request, response, body) => {
    const request = JSON.parse(body), error = findSignatureError(request);
    const sendJson = (status: number, value: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (error) {
      return sendJson(400, {
        type: "error",
        error: { type: "invalid_request_error", message: error },
      });
    }
    const content = signReply(request, replies[requests.length] ?? [{ type: "text", text: "OK" }]);
    requests.push(request);
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: "msg_1", type: "message", role: "assistant", model: "m", usage };
    if (!request.stream) return sendJson(200, { ...message, content, stop_reason: "end_turn" });
    const events = [
      { type: "message_start", message: { ...message, content: [] } },
      ...content.flatMap(createBlockEvents),
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
      { type: "message_stop" },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""),
    );
  });
  return { ...server, requests };
}
