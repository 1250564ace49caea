// The field and event names that src/providers relies on must exist in each SDK's own types. The
// type checker enforces that. At run time, each listed field must occur in the provider's source.
// Workers AI has no SDK here, and is covered by its recordings.
import { readdirSync, readFileSync } from "node:fs";
import type {
  EventType,
  MessagesSnapshotEvent,
  RawEvent,
  RunStartedEvent,
  TextMessageContentEvent,
  ToolCallStartEvent,
} from "@ag-ui/client";
import type Anthropic from "@anthropic-ai/sdk";
import type {
  ConverseResponse,
  ConverseStreamOutput,
  ResponseStream,
} from "@aws-sdk/client-bedrock-runtime";
import type { GenerateContentResponse } from "@google/genai";
import type { UIMessageChunk, wrapLanguageModel } from "ai";
import type { Cohere } from "cohere-ai";
import type { ChatResponse, GenerateResponse } from "ollama";
import type OpenAI from "openai";
import { expect, expectTypeOf, test } from "vitest";

/** The type of `Key` in any member of the union `Parent`, looking through arrays. */
type ChildType<Parent, Key> = Parent extends readonly (infer Item)[] ? ChildType<Item, Key>
  : Key extends keyof Parent ? NonNullable<Parent[Key]>
  : never;

/** The type at the dotted `Path`, or `never` if `Root` has no such field. */
type FieldType<Root, Path> = Path extends `${infer Key}.${infer Rest}`
  ? FieldType<ChildType<Root, Key>, Rest>
  : ChildType<Root, Path>;

type ExistingPath<Root, Path> = Path extends string
  ? [FieldType<Root, Path>] extends [never] ? never : Path
  : never;

type LanguageModel = ReturnType<typeof wrapLanguageModel>;
type ModelStream = Awaited<ReturnType<LanguageModel["doStream"]>>["stream"];
type ModelStreamPart = ModelStream extends ReadableStream<infer Part> ? Part : never;
type ModelResult = Awaited<ReturnType<LanguageModel["doGenerate"]>>;
type AgUiEvent =
  | MessagesSnapshotEvent
  | RawEvent
  | RunStartedEvent
  | TextMessageContentEvent
  | ToolCallStartEvent;

function readProviderSource(provider: string): string {
  return [provider, "common"].flatMap((name) => {
    const directory = new URL(`../../../src/providers/${name}/`, import.meta.url);
    return readdirSync(directory).map((file) => readFileSync(new URL(file, directory), "utf8"));
  }).join("\n");
}

/** Returns a check that compiles only if every path exists in `Root`. */
function expectFields<Root>(provider: string) {
  return <const Path extends string>(
    paths: readonly Path[] & readonly NoInfer<ExistingPath<Root, Path>>[],
  ): void => {
    const identifiers = new Set(readProviderSource(provider).match(/\w+/g));
    const keys = paths.flatMap((path) => path.split("."));
    // The Cohere SDK converts the wire format's snake case to camel case.
    const toSnakeCase = (key: string) => key.replace(/[A-Z]/g, "_$&").toLowerCase();
    expect(keys.filter((key) => !identifiers.has(key) && !identifiers.has(toSnakeCase(key))))
      .toEqual([]);
  };
}

test("a field that does not exist fails both checks", () => {
  const checkFields = expectFields<OpenAI.ChatCompletionChunk>("openai");
  // @ts-expect-error: the SDK has no such field.
  expect(() => checkFields(["choices.delta", "choices.delta.misspelled"])).toThrow();
});

test("OpenAI chat chunks", () => {
  expectFields<OpenAI.ChatCompletionChunk>("openai")([
    "id",
    "created",
    "model",
    "usage",
    "system_fingerprint",
    "choices.index",
    "choices.finish_reason",
    "choices.delta.role",
    "choices.delta.content",
    "choices.delta.refusal",
    "choices.delta.function_call.arguments",
    "choices.delta.tool_calls.index",
    "choices.delta.tool_calls.id",
    "choices.delta.tool_calls.function.name",
    "choices.delta.tool_calls.function.arguments",
    "choices.logprobs.content",
    "choices.logprobs.refusal",
  ]);
  expectTypeOf<"chat.completion.chunk">().toExtend<
    FieldType<OpenAI.ChatCompletionChunk, "object">
  >();
  expectTypeOf<"stop" | "content_filter">().toExtend<
    FieldType<OpenAI.ChatCompletionChunk, "choices.finish_reason">
  >();
});

test("OpenAI chat responses", () => {
  expectFields<OpenAI.ChatCompletion>("openai")([
    "choices.message.content",
    "choices.message.audio.transcript",
    "choices.message.audio.data",
    "choices.message.tool_calls.custom.input",
    "choices.message.annotations.url_citation.start_index",
    "choices.message.annotations.url_citation.end_index",
  ]);
});

test("OpenAI Responses events", () => {
  expectFields<OpenAI.Responses.ResponseStreamEvent>("openai")([
    "sequence_number",
    "output_index",
    "content_index",
    "summary_index",
    "item_id",
    "delta",
    "text",
    "refusal",
    "arguments",
    "input",
    "code",
    "logprobs",
    "annotation",
    "part.annotations",
    "item.call_id",
    "item.name",
    "item.arguments",
    "item.summary.text",
    "item.content.text",
    "item.action.commands",
    "item.operation.diff",
    "response.output",
    "response.output_text",
    "response.instructions",
    "response.tools",
    "response.prompt",
    "response.safety_identifier",
    "response.incomplete_details.reason",
  ]);
  expectTypeOf<
    | "response.created"
    | "response.completed"
    | "response.incomplete"
    | "response.failed"
    | "response.output_item.added"
    | "response.output_item.done"
    | "response.content_part.added"
    | "response.content_part.done"
    | "response.output_text.delta"
    | "response.output_text.done"
    | "response.reasoning_text.delta"
    | "response.reasoning_summary_text.delta"
    | "response.refusal.delta"
    | "response.function_call_arguments.delta"
    | "response.mcp_call_arguments.delta"
    | "response.custom_tool_call_input.delta"
    | "response.code_interpreter_call_code.delta"
    | "response.audio.delta"
  >().toExtend<FieldType<OpenAI.Responses.ResponseStreamEvent, "type">>();
  expectTypeOf<
    | "message"
    | "reasoning"
    | "function_call"
    | "custom_tool_call"
    | "local_shell_call"
    | "shell_call"
    | "apply_patch_call"
    | "computer_call"
    | "mcp_call"
    | "mcp_approval_request"
    | "code_interpreter_call"
  >().toExtend<FieldType<OpenAI.Responses.ResponseStreamEvent, "item.type">>();
  expectTypeOf<"content_filter">().toExtend<
    FieldType<OpenAI.Responses.ResponseStreamEvent, "response.incomplete_details.reason">
  >();
});

test("Anthropic events", () => {
  expectFields<Anthropic.RawMessageStreamEvent>("anthropic")([
    "index",
    "message.content.caller.type",
    "message.stop_reason",
    "content_block.id",
    "content_block.name",
    "content_block.input",
    "content_block.data",
    "delta.text",
    "delta.thinking",
    "delta.signature",
    "delta.partial_json",
    "delta.stop_reason",
    "delta.stop_sequence",
    "usage.output_tokens",
  ]);
  expectTypeOf<
    | "message_start"
    | "message_delta"
    | "message_stop"
    | "content_block_start"
    | "content_block_delta"
    | "content_block_stop"
  >().toExtend<FieldType<Anthropic.RawMessageStreamEvent, "type">>();
  expectTypeOf<"text" | "thinking" | "redacted_thinking" | "tool_use" | "server_tool_use">()
    .toExtend<FieldType<Anthropic.RawMessageStreamEvent, "content_block.type">>();
  expectTypeOf<"text_delta" | "signature_delta">().toExtend<
    FieldType<Anthropic.RawMessageStreamEvent, "delta.type">
  >();
  expectTypeOf<"end_turn" | "refusal">().toExtend<
    FieldType<Anthropic.RawMessageStreamEvent, "delta.stop_reason">
  >();
});

test("Gemini responses", () => {
  expectFields<GenerateContentResponse>("gemini")([
    "modelVersion",
    "responseId",
    "createTime",
    "usageMetadata",
    "promptFeedback.blockReason",
    "candidates.index",
    "candidates.finishReason",
    "candidates.logprobsResult",
    "candidates.citationMetadata.citations.startIndex",
    "candidates.groundingMetadata.groundingSupports.segment.endIndex",
    "candidates.content.parts.text",
    "candidates.content.parts.thought",
    "candidates.content.parts.thoughtSignature",
    "candidates.content.parts.toolCall",
    "candidates.content.parts.executableCode.code",
    "candidates.content.parts.functionCall.args",
    "candidates.content.parts.functionCall.willContinue",
    "candidates.content.parts.functionCall.partialArgs.jsonPath",
    "candidates.content.parts.functionCall.partialArgs.stringValue",
    "candidates.content.parts.functionCall.partialArgs.numberValue",
    "candidates.content.parts.functionCall.partialArgs.boolValue",
  ]);
});

test("Ollama responses", () => {
  expectFields<ChatResponse | GenerateResponse>("ollama")([
    "model",
    "created_at",
    "done",
    "done_reason",
    "response",
    "thinking",
    "context",
    "logprobs",
    "message.content",
    "message.thinking",
    "message.tool_calls.function.name",
    "message.tool_calls.function.arguments",
  ]);
});

test("Cohere events", () => {
  expectFields<Cohere.V2ChatStreamResponse>("cohere")([
    "index",
    "logprobs",
    "delta.finishReason",
    "delta.error",
    "delta.message.content.text",
    "delta.message.content.thinking",
    "delta.message.toolPlan",
    "delta.message.toolCalls.function.arguments",
    "delta.message.citations.start",
    "delta.message.citations.end",
    "delta.message.citations.text",
  ]);
  expectTypeOf<
    | "message-start"
    | "message-end"
    | "content-start"
    | "content-delta"
    | "content-end"
    | "tool-plan-delta"
    | "tool-call-start"
    | "tool-call-delta"
    | "tool-call-end"
    | "citation-start"
  >().toExtend<FieldType<Cohere.V2ChatStreamResponse, "type">>();
  expectTypeOf<"COMPLETE" | "ERROR">().toExtend<
    FieldType<Cohere.V2ChatStreamResponse, "delta.finishReason">
  >();
  expectTypeOf<"PLAN" | "TEXT_CONTENT" | "THINKING_CONTENT">().toExtend<
    FieldType<Cohere.V2ChatStreamResponse, "delta.message.citations.type">
  >();
});

test("Bedrock events", () => {
  expectTypeOf<FieldType<ConverseStreamOutput, "contentBlockStart.start.toolUse.toolUseId">>()
    .toEqualTypeOf<string>();
  expectFields<ConverseStreamOutput>("bedrock")([
    "messageStart.role",
    "messageStop.stopReason",
    "contentBlockDelta.contentBlockIndex",
    "contentBlockDelta.delta.text",
    "contentBlockDelta.delta.citation",
    "contentBlockDelta.delta.toolUse.input",
    "contentBlockDelta.delta.reasoningContent.signature",
    "contentBlockStop.contentBlockIndex",
    "metadata.usage.totalTokens",
    "metadata.metrics.latencyMs",
  ]);
  expectTypeOf<"end_turn" | "content_filtered">().toExtend<
    FieldType<ConverseStreamOutput, "messageStop.stopReason">
  >();
});

test("Bedrock responses and wrapped events", () => {
  expectFields<ConverseResponse | ResponseStream>("bedrock")([
    "stopReason",
    "output.message.content.reasoningContent.reasoningText.signature",
    "output.message.content.citationsContent.content.text",
    "chunk.bytes",
  ]);
});

test("AI SDK UI message chunks", () => {
  expectFields<UIMessageChunk>("ai-sdk")([
    "id",
    "delta",
    "toolCallId",
    "toolName",
    "inputTextDelta",
    "input",
    "output",
    "errorText",
    "providerExecuted",
    "providerMetadata",
    "messageMetadata",
    "finishReason",
    "mediaType",
  ]);
  expectTypeOf<
    | "start"
    | "start-step"
    | "finish-step"
    | "finish"
    | "abort"
    | "text-start"
    | "text-delta"
    | "text-end"
    | "reasoning-delta"
    | "tool-input-start"
    | "tool-input-delta"
    | "tool-input-available"
    | "tool-input-error"
  >().toExtend<FieldType<UIMessageChunk, "type">>();
  expectTypeOf<"stop" | "content-filter">().toExtend<FieldType<UIMessageChunk, "finishReason">>();
});

test("AI SDK model output", () => {
  expectFields<ModelStreamPart | ModelResult>("ai-sdk")([
    "delta",
    "toolCallId",
    "input",
    "result",
    "rawValue",
    "finishReason.unified",
    "finishReason.raw",
    "usage.inputTokens",
    "usage.outputTokens",
    "content.text",
    "request",
    "response.body",
    "response.headers",
  ]);
  expectTypeOf<
    | "stream-start"
    | "response-metadata"
    | "text-delta"
    | "reasoning-delta"
    | "tool-input-delta"
    | "tool-call"
    | "raw"
    | "finish"
  >().toExtend<FieldType<ModelStreamPart | ModelResult, "type">>();
  expectTypeOf<"stop" | "content-filter">().toExtend<
    FieldType<ModelStreamPart | ModelResult, "finishReason.unified">
  >();
});

test("AG-UI events", () => {
  expectFields<AgUiEvent>("ag-ui")([
    "threadId",
    "runId",
    "messageId",
    "toolCallId",
    "toolCallName",
    "delta",
    "input",
    "event",
    "rawEvent",
    "timestamp",
    "messages.content",
    "messages.toolCallId",
    "messages.toolCalls.function.arguments",
  ]);
  expectTypeOf<
    | "RUN_STARTED"
    | "RUN_FINISHED"
    | "RUN_ERROR"
    | "STEP_FINISHED"
    | "TEXT_MESSAGE_START"
    | "TEXT_MESSAGE_CONTENT"
    | "TEXT_MESSAGE_END"
    | "TEXT_MESSAGE_CHUNK"
    | "TOOL_CALL_END"
    | "TOOL_CALL_RESULT"
    | "MESSAGES_SNAPSHOT"
    | "RAW"
    | "CUSTOM"
  >().toExtend<`${EventType}`>();
});
