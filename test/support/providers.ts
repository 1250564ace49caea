// Scripted replies in each of the ten formats, written with none of the guard's own code.
// deno-lint-ignore-file no-explicit-any
import { encodeText, joinBytes } from "./streams.ts";

/** One block of a reply, as its deltas. A call's deltas concatenate to its JSON arguments. */
export interface Block {
  kind: "text" | "reasoning" | "call";
  deltas: string[];
  name?: string;
}

export const createTextBlock = (...deltas: string[]): Block => ({ kind: "text", deltas });
export const createReasoningBlock = (...deltas: string[]): Block => ({ kind: "reasoning", deltas });
export const createToolCallBlock = (name: string, ...deltas: string[]): Block => ({
  kind: "call",
  deltas,
  name,
});

export interface Provider {
  contentType: string;
  events(blocks: Block[]): any[];
  frame(event: any): Uint8Array;
  /** Closes the stream with `data: [DONE]`. */
  done?: boolean;
  /** The answer's text in an event. */
  text(event: any): unknown;
}

const SSE = "text/event-stream";
const encodeDataEvent = (event: unknown) => encodeText(`data: ${JSON.stringify(event)}\n\n`);
const encodeNamedEvent = (event: any) =>
  encodeText(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
const hasCalls = (blocks: Block[]) => blocks.some(({ kind }) => kind === "call");
const joinDeltas = ({ deltas }: Block) => deltas.join("");
const getCallIndex = (blocks: Block[], position: number) =>
  blocks.slice(0, position).filter(({ kind }) => kind === "call").length;
const createPadding = (count: number) => "kQ7xWm2Lp9Zr4Tn".slice(count % 13);

function createToolFragments(blocks: Block[], position: number): any[] {
  const { name, deltas } = blocks[position], index = getCallIndex(blocks, position);
  return [
    { index, id: `call_${position}`, type: "function", function: { name, arguments: "" } },
    ...deltas.map((text) => ({ index, function: { arguments: text } })),
  ].map((fragment) => ({ tool_calls: [fragment] }));
}

function createOpenaiChatEvents(blocks: Block[]): any[] {
  const deltas = blocks.flatMap(({ kind, deltas }, position): any[] =>
    kind === "call"
      ? createToolFragments(blocks, position)
      : deltas.map((text) => ({ [kind === "text" ? "content" : "reasoning_content"]: text }))
  );
  const reason = hasCalls(blocks) ? "tool_calls" : "stop";
  return [{ role: "assistant", content: "" }, ...deltas, {}].map((delta, position, all) => ({
    id: "chatcmpl-B9MHDbslfkBeAs8l4bebGdFOJ6PeG",
    object: "chat.completion.chunk",
    created: 1760000000,
    model: "gpt-5-2025-08-07",
    service_tier: "default",
    system_fingerprint: "fp_44709d6fcb",
    choices: [{
      index: 0,
      delta,
      logprobs: null,
      finish_reason: all[position + 1] ? null : reason,
    }],
    obfuscation: createPadding(position),
  }));
}

function createOpenaiResponsesEvents(blocks: Block[]): any[] {
  const events: any[] = [], output: any[] = [];
  const add = (type: string, rest: object) =>
    events.push({ type: `response.${type}`, sequence_number: events.length, ...rest });
  const response = { id: "resp_1", object: "response", model: "m", status: "in_progress" };
  add("created", { response: { ...response, output: [] } });
  blocks.forEach((block, output_index) => {
    const id = `item_${output_index}`,
      text = joinDeltas(block),
      position = { item_id: id, output_index };
    let item: any;
    if (block.kind === "call") {
      item = { id, type: "function_call", call_id: `call_${output_index}`, name: block.name };
      add("output_item.added", { output_index, item: { ...item, arguments: "" } });
      for (const delta of block.deltas) {
        add("function_call_arguments.delta", { ...position, delta });
      }
      add("function_call_arguments.done", { ...position, arguments: text });
      item.arguments = text;
    } else {
      const createTextBlock = block.kind === "text", list = createTextBlock ? "content" : "summary";
      const [parts, texts] = createTextBlock
        ? ["content_part", "output_text"]
        : ["reasoning_summary_part", "reasoning_summary_text"];
      const part = createTextBlock
        ? { type: "output_text", annotations: [] }
        : { type: "summary_text" };
      const partIds = { ...position, [`${list}_index`]: 0 },
        logprobs = createTextBlock ? { logprobs: [] } : {};
      item = createTextBlock
        ? { id, type: "message", role: "assistant" }
        : { id, type: "reasoning" };
      add("output_item.added", { output_index, item: { ...item, [list]: [] } });
      add(`${parts}.added`, { ...partIds, part: { ...part, text: "" } });
      for (const delta of block.deltas) {
        add(`${texts}.delta`, {
          ...partIds,
          delta,
          ...logprobs,
          obfuscation: createPadding(events.length),
        });
      }
      add(`${texts}.done`, { ...partIds, text, ...logprobs });
      add(`${parts}.done`, { ...partIds, part: { ...part, text } });
      item[list] = [{ ...part, text }];
    }
    add("output_item.done", { output_index, item });
    output.push(item);
  });
  add("completed", { response: { ...response, status: "completed", output } });
  return events;
}

function createAnthropicEvents(blocks: Block[]): any[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: "msg_1", type: "message", role: "assistant", content: [], usage };
  const events = blocks.flatMap(({ kind, deltas, name }, index) => {
    const [content_block, type, key] = ({
      text: [{ type: "text", text: "" }, "text_delta", "text"],
      reasoning: [{ type: "thinking", thinking: "", signature: "" }, "thinking_delta", "thinking"],
      call: [
        { type: "tool_use", id: `call_${index}`, name, input: {} },
        "input_json_delta",
        "partial_json",
      ],
    } as const)[kind];
    const signed = kind === "reasoning" ? [{ type: "signature_delta", signature: "c2lnbmVk" }] : [];
    return [
      { type: "content_block_start", index, content_block },
      ...[...deltas.map((text) => ({ type, [key]: text })), ...signed]
        .map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  const delta = { stop_reason: hasCalls(blocks) ? "tool_use" : "end_turn", stop_sequence: null };
  const ending = [{ type: "message_delta", delta, usage }, { type: "message_stop" }];
  return [{ type: "message_start", message }, ...events, ...ending];
}

function createGeminiEvents(blocks: Block[]): any[] {
  const parts = blocks.flatMap((block): any[] =>
    block.kind === "call"
      ? [{ functionCall: { name: block.name, args: JSON.parse(joinDeltas(block)) } }]
      : block.deltas.map((text) => block.kind === "text" ? { text } : { text, thought: true })
  );
  return [...parts, { text: "" }].map((part, position) => ({
    candidates: [{
      content: { parts: [part], role: "model" },
      ...position === parts.length && { finishReason: "STOP" },
      index: 0,
    }],
    usageMetadata: {
      promptTokenCount: 9,
      candidatesTokenCount: position,
      totalTokenCount: position + 9,
    },
    modelVersion: "gemini-2.5-flash",
    responseId: "mAitaLmkHPPlz7IPvtfUqQ4",
  }));
}

function createOllamaEvents(blocks: Block[]): any[] {
  const messages = blocks.flatMap((block): any[] =>
    block.kind === "call"
      ? [{
        tool_calls: [{ function: { name: block.name, arguments: JSON.parse(joinDeltas(block)) } }],
      }]
      : block.deltas.map((text) => ({ [block.kind === "text" ? "content" : "thinking"]: text }))
  );
  return [...messages, {}].map((message, position) => ({
    model: "qwen3",
    created_at: `2026-01-01T00:00:00.${100000 + position}Z`,
    message: { role: "assistant", content: "", ...message },
    done: position === messages.length,
    ...position === messages.length && { done_reason: "stop" },
  }));
}

function createAiSdkEvents(blocks: Block[]): any[] {
  const events = blocks.flatMap((block, position): any[] => {
    const { kind, deltas, name: toolName } = block,
      id = `${position}`,
      toolCallId = `call_${position}`;
    if (kind !== "call") {
      const parts = deltas.map((delta) => ({ type: `${kind}-delta`, id, delta }));
      return [{ type: `${kind}-start`, id }, ...parts, { type: `${kind}-end`, id }];
    }
    return [
      { type: "tool-input-start", toolCallId, toolName },
      ...deltas.map((inputTextDelta) => ({ type: "tool-input-delta", toolCallId, inputTextDelta })),
      { type: "tool-input-available", toolCallId, toolName, input: JSON.parse(joinDeltas(block)) },
    ];
  });
  const finish = { type: "finish", finishReason: hasCalls(blocks) ? "tool-calls" : "stop" };
  return [{ type: "start" }, { type: "start-step" }, ...events, { type: "finish-step" }, finish];
}

/** Workers AI has no field for reasoning, so reasoning blocks are omitted. */
function createWorkersAiEvents(blocks: Block[]): any[] {
  const events = blocks.flatMap(({ kind, deltas }, position): any[] =>
    kind === "call"
      ? createToolFragments(blocks, position)
      : kind === "text"
      ? deltas.map((response, count) => ({ response, p: createPadding(count) }))
      : []
  );
  return [...events, { response: "", usage: { total_tokens: 1 } }];
}

function createBedrockEvents(blocks: Block[]): any[] {
  const events = blocks.flatMap(({ kind, deltas, name }, contentBlockIndex) => {
    const start = { toolUse: { toolUseId: `call_${contentBlockIndex}`, name } };
    const bodies: any[] = deltas.map((text) =>
      ({
        text: { text },
        reasoning: { reasoningContent: { text } },
        call: { toolUse: { input: text } },
      })[kind]
    );
    if (kind === "reasoning") bodies.push({ reasoningContent: { signature: "c2lnbmVk" } });
    return [
      ...kind === "call" ? [{ contentBlockStart: { contentBlockIndex, start } }] : [],
      ...bodies.map((delta, position) => ({
        contentBlockDelta: { contentBlockIndex, delta, p: createPadding(position) },
      })),
      { contentBlockStop: { contentBlockIndex } },
    ];
  });
  return [
    { messageStart: { role: "assistant" } },
    ...events,
    { messageStop: { stopReason: hasCalls(blocks) ? "tool_use" : "end_turn" } },
    { metadata: { usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 } } },
  ];
}

function computeCrc32(bytes: Uint8Array): number {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

function encodeAwsFrame(event: any): Uint8Array {
  const [name] = Object.keys(event), kind = name.endsWith("Exception") ? "exception" : "event";
  const headers = encodeText(
    [[`:${kind}-type`, name], [":content-type", "application/json"], [":message-type", kind]]
      .map(([key, value]) => {
        const size = (text: string) => String.fromCharCode(text.length);
        return `${size(key)}${key}\x07\0${size(value)}${value}`;
      }).join(""),
  );
  const encodeUint32 = (value: number) =>
    Uint8Array.of(value >> 24, value >> 16, value >> 8, value);
  const appendChecksum = (...parts: Uint8Array[]) =>
    joinBytes([...parts, encodeUint32(computeCrc32(joinBytes(parts)))]);
  const payload = encodeText(JSON.stringify(event[name]));
  const prelude = appendChecksum(
    encodeUint32(16 + headers.length + payload.length),
    encodeUint32(headers.length),
  );
  return appendChecksum(prelude, headers, payload);
}

function createCohereEvents(blocks: Block[]): any[] {
  const events = blocks.flatMap(({ kind, deltas, name }, position) => {
    const index = kind === "call"
      ? getCallIndex(blocks, position)
      : position - getCallIndex(blocks, position);
    const key = kind === "text" ? "text" : "thinking";
    const event = (step: string, body?: object) => ({
      type: `${kind === "call" ? "tool-call" : "content"}-${step}`,
      index,
      ...body && { delta: { message: { [kind === "call" ? "tool_calls" : "content"]: body } } },
    });
    const start = kind === "call"
      ? { id: `call_${position}`, type: "function", function: { name, arguments: "" } }
      : { type: key, [key]: "" };
    const delta = (text: string) =>
      event("delta", kind === "call" ? { function: { arguments: text } } : { [key]: text });
    return [event("start", start), ...deltas.map(delta), event("end")];
  });
  return [
    { id: "1", type: "message-start", delta: { message: { role: "assistant" } } },
    ...events,
    { type: "message-end", delta: { finish_reason: hasCalls(blocks) ? "TOOL_CALL" : "COMPLETE" } },
  ];
}

function createAgUiEvents(blocks: Block[]): any[] {
  const events = blocks.flatMap(({ kind, deltas, name }, position) => {
    const [type, step, start] = ({
      text: ["TEXT_MESSAGE", "CONTENT", { role: "assistant" }],
      reasoning: ["REASONING_MESSAGE", "CONTENT", { role: "reasoning" }],
      call: ["TOOL_CALL", "ARGS", { toolCallName: name }],
    } as const)[kind];
    const id = kind === "call"
      ? { toolCallId: `call_${position}` }
      : { messageId: `message_${position}` };
    return [
      { type: `${type}_START`, ...id, ...start },
      ...deltas.map((delta) => ({ type: `${type}_${step}`, ...id, delta })),
      { type: `${type}_END`, ...id },
    ];
  });
  const run = { threadId: "thread", runId: "run" };
  return [{ type: "RUN_STARTED", ...run }, ...events, { type: "RUN_FINISHED", ...run }];
}

export const providers: Record<string, Provider> = {
  "openai-chat": {
    contentType: SSE,
    events: createOpenaiChatEvents,
    frame: encodeDataEvent,
    done: true,
    text: (event) => event.choices?.[0]?.delta.content,
  },
  "openai-responses": {
    contentType: SSE,
    events: createOpenaiResponsesEvents,
    frame: encodeNamedEvent,
    text: (event) => event.type === "response.output_text.delta" && event.delta,
  },
  "anthropic": {
    contentType: SSE,
    events: createAnthropicEvents,
    frame: encodeNamedEvent,
    text: (event) => event.delta?.text,
  },
  "gemini": {
    contentType: SSE,
    events: createGeminiEvents,
    frame: (event) => encodeText(`data: ${JSON.stringify(event)}\r\n\r\n`),
    text: (event) => event.candidates[0].content.parts.find((part: any) => !part.thought)?.text,
  },
  "ollama": {
    contentType: "application/x-ndjson",
    events: createOllamaEvents,
    frame: (event) => encodeText(`${JSON.stringify(event)}\n`),
    text: (event) => event.message.content,
  },
  "ai-sdk": {
    contentType: SSE,
    events: createAiSdkEvents,
    frame: encodeDataEvent,
    done: true,
    text: (event) => event.type === "text-delta" && event.delta,
  },
  "workers-ai": {
    contentType: SSE,
    events: createWorkersAiEvents,
    frame: encodeDataEvent,
    done: true,
    text: (event) => event.response,
  },
  "bedrock": {
    contentType: "application/vnd.amazon.eventstream",
    events: createBedrockEvents,
    frame: encodeAwsFrame,
    text: (event) => event.contentBlockDelta?.delta.text,
  },
  "cohere": {
    contentType: SSE,
    events: createCohereEvents,
    frame: encodeNamedEvent,
    done: true,
    text: (event) => event.delta?.message?.content?.text,
  },
  "ag-ui": {
    contentType: SSE,
    events: createAgUiEvents,
    frame: encodeDataEvent,
    text: (event) => event.type === "TEXT_MESSAGE_CONTENT" && event.delta,
  },
};

/** A reply as bytes, one event to a chunk. */
export function createFrames(format: string, ...blocks: Block[]): Uint8Array[] {
  const { events, frame, done } = providers[format];
  return [...events(blocks).map(frame), ...done ? [encodeText("data: [DONE]\n\n")] : []];
}

export function extractAnswer(format: string, events: unknown[]): string {
  return events.map((event) => providers[format].text(event) || "").join("");
}
