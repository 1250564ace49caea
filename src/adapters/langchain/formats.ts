// Describes LangChain's two kinds of model output to the stream guard.
import { createItemRemover } from "../../providers/common/format-helpers.ts";
import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { Fields, WireFormat } from "../../wire/format.ts";

const REASONING_KEYS = ["reasoning", "thinking"];
const FILTER_METADATA = { finish_reason: "content_filter" };

/** The fields of an `AIMessageChunk`, or of a complete `AIMessage` with `isComplete`. */
export const messageFormat: WireFormat = {
  name: "langchain",
  recognises: ({ isComplete }) => !isComplete,
  recognisesBody: ({ isComplete }) => !!isComplete,
  open() {
    let callCount = 0, lastContent: unknown = "";
    return {
      read(message, fields) {
        fields.text(message, "content", "text");
        filterObjects(message.content).forEach((block, position) => {
          readBlock(block, `${block.index ?? (fields.whole ? position : "")}`, fields);
        });
        const extras = getObjectOrEmpty(message.additional_kwargs);
        fields.text(extras, "reasoning_content", "reasoning", "reasoning");
        fields.text(extras, "refusal", "refusal", "refusal");
        for (const summary of filterObjects(getObjectOrEmpty(extras.reasoning).summary)) {
          fields.text(summary, "text", `summary ${summary.index ?? ""}`, "reasoning");
        }
        // The providers' own copies of the reply are dropped if it is edited.
        for (const key of ["tool_calls", "function_call", "__raw_response"]) {
          fields.tokens(extras, key);
        }
        for (const metadata of filterObjects([message.response_metadata, message.generationInfo])) {
          for (const key of ["output", "output_text", "logprobs"]) fields.tokens(metadata, key);
        }

        for (const chunk of filterObjects(message.tool_call_chunks)) {
          const call = `call ${chunk.index ?? chunk.id ?? `#${callCount++}`}`;
          const remove = createCallRemover(message, "tool_call_chunks", chunk);
          fields.call(call, { id: chunk.id, name: chunk.name, remove });
          fields.input(chunk, "args", call);
        }
        for (const key of ["tool_calls", "invalid_tool_calls"]) {
          for (const item of filterObjects(message[key])) {
            const call = `call #${callCount++}`, remove = createCallRemover(message, key, item);
            fields.call(call, { id: item.id, name: item.name, remove });
            fields.wholeInput(item, "args", call);
            fields.close(call);
          }
        }
      },
      delivered({ content }) {
        if ((content as string | unknown[]).length > 0) lastContent = content;
      },
      blocked: ({ marker }) => [{
        content: typeof lastContent === "string" ? marker : [{ type: "text", text: marker }],
        response_metadata: { ...FILTER_METADATA },
      }],
      blockedBody(message, marker) {
        const { content } = message;
        message.content = Array.isArray(content)
          ? [...content, { type: "text", text: marker }]
          : `${content ?? ""}${marker}`;
        for (const key of ["response_metadata", "generationInfo"]) {
          message[key] = { ...message[key] as object, ...FILTER_METADATA };
        }
      },
    };
  },
};

function readBlock(block: JsonObject, index: string, fields: Fields): void {
  fields.text(block, "text", `text ${index}`);
  for (const key of REASONING_KEYS) fields.text(block, key, `reasoning ${index}`, "reasoning");
  fields.signature(block, "signature", `reasoning ${index}`);
  if (/^(?:image|audio|video|file|redacted_thinking)$/.test(`${block.type}`)) {
    fields.opaque(block, "data");
  }
}

/** Removes a call, and the content blocks in which a provider repeats it. */
function createCallRemover(message: JsonObject, key: string, call: JsonObject): () => void {
  const removeItem = createItemRemover(message, key, call);
  const isCopy = (block: JsonObject) =>
    /^(?:tool_use|tool_call|input_json_delta)/.test(`${block.type}`) &&
    (call.id ? block.id === call.id : block.index === call.index);
  return () => {
    removeItem();
    if (Array.isArray(message.content)) message.content = message.content.filter((b) => !isCopy(b));
  };
}

/** The events of `streamEvents`, after `omitArgumentDeltas`. */
export const eventFormat: WireFormat = {
  name: "langchain-events",
  repeats: true,
  marksEnd: true,
  recognises: () => true,
  open() {
    const openBlocks = new Map<unknown, JsonObject>();
    let nextIndex = 0, hasStarted = false;
    return {
      read(event, fields) {
        const index = `${event.index}`, isFinish = event.event === "content-block-finish";
        const block = getObjectOrEmpty(event.content ?? event.delta);
        if (isToolCall(block)) {
          fields.call(`call ${index}`, isFinish ? { id: block.id, name: block.name } : {});
          if (!isFinish) return;
          fields.wholeInput(block, "args", `call ${index}`);
          fields.close(`call ${index}`);
        } else if (isFinish) {
          fields.copy(block, "text", `text ${index}`, "text");
          for (const key of REASONING_KEYS) {
            fields.copy(block, key, `reasoning ${index}`, "reasoning");
          }
          fields.signature(block, "signature", `reasoning ${index}`);
          fields.close(`reasoning ${index}`);
          fields.closeBlock(`text ${index}`);
        } else readBlock(getObjectOrEmpty(block.fields ?? block), index, fields);
        if (block.type === "data-delta") fields.opaque(block, "data");
        fields.nested(event, "payload");
        fields.tokens(getObjectOrEmpty(event.responseMetadata), "output");
        if (event.event === "error") fields.error();
        if (event.event === "message-finish") fields.ends();
      },
      delivered({ event, index, content }) {
        hasStarted = true;
        if (event === "content-block-finish") openBlocks.delete(index);
        if (event !== "content-block-start") return;
        openBlocks.set(index, getObjectOrEmpty(content));
        nextIndex = Math.max(nextIndex, Number(index) + 1);
      },
      blocked({ marker, sent }) {
        const finishBlock = (index: unknown, content: JsonObject) => ({
          event: "content-block-finish",
          index,
          content,
        });
        return [
          ...hasStarted ? [] : [{ event: "message-start" }],
          ...[...openBlocks].map(([index, block]) =>
            finishBlock(index, {
              ...block,
              ...block.type === "text" && { text: sent(`text ${index}`) },
              ...block.type === "reasoning" && { reasoning: sent(`reasoning ${index}`) },
            })
          ),
          { event: "content-block-start", index: nextIndex, content: { type: "text", text: "" } },
          {
            event: "content-block-delta",
            index: nextIndex,
            delta: { type: "text-delta", text: marker },
          },
          finishBlock(nextIndex, { type: "text", text: marker }),
          {
            event: "message-finish",
            reason: "content_filter",
            finishReason: "content_filter",
            normalizedFinishReason: "content_filter",
          },
        ];
      },
    };
  },
};

function isToolCall({ type }: JsonObject): boolean {
  return /^(?:tool_call|tool_call_chunk|invalid_tool_call|tool-call-delta)$/.test(`${type}`);
}

/** A call is buffered whole, and its last event has all arguments, so their fragments are dropped. */
export async function* omitArgumentDeltas(
  events: AsyncIterable<JsonObject>,
): AsyncGenerator<JsonObject> {
  for await (const event of events) {
    const delta = getObjectOrEmpty(event.delta), content = getObjectOrEmpty(event.content);
    if (isToolCall(getObjectOrEmpty(delta.fields ?? delta))) continue;
    const startsCall = event.event === "content-block-start" && isToolCall(content);
    yield startsCall ? { ...event, content: { ...content, args: "" } } : event;
  }
}
