// Describes the Agents SDK's model events and responses to the stream guard.
import { createItemRemover } from "../../providers/common/format-helpers.ts";
import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { Fields, WireFormat } from "../../wire/format.ts";

const NO_USAGE = { requests: 1, inputTokens: 0, outputTokens: 0, totalTokens: 0 };

/** The argument field of each kind of call that the application executes. */
const INPUT_KEYS: Record<string, string> = {
  function_call: "arguments",
  shell_call: "action",
  computer_call: "action",
  apply_patch_call: "operation",
};

/** The SDK's `StreamEvent` and `ModelResponse`. */
export const agentsFormat: WireFormat = {
  name: "openai-agents",
  repeats: true,
  marksEnd: true,
  recognises: ({ type }) => typeof type === "string",
  recognisesBody: ({ output }) => Array.isArray(output),
  open() {
    /** The streamed texts in order. Not every model gives its deltas the id of their message. */
    const parts = new Set<string>();
    return {
      read(event, fields) {
        if (fields.whole) return readResponse(event, [], fields);
        fields.nested(event, "event");
        fields.nested(event, "providerData");
        if (event.type === "output_text_delta") {
          const part = `${event.itemId} ${getObjectOrEmpty(event.providerData).content_index}`;
          parts.add(part);
          fields.text(event, "delta", part);
        } else if (event.type === "response_done") {
          readResponse(getObjectOrEmpty(event.response), [...parts], fields);
          fields.ends();
        }
      },
      blocked({ marker, sent, cause }) {
        const { id = "blocked", usage = NO_USAGE } = getObjectOrEmpty(cause.response);
        const output = [createMessage([...parts].map((part) => sent(part)).join("") + marker)];
        return [
          { type: "output_text_delta", delta: marker },
          { type: "response_done", response: { id, usage, output } },
        ];
      },
      blockedBody(response, marker) {
        const items = filterObjects(response.output);
        const text = items.flatMap(({ type, content }) => type === "message" ? content : [])
          .map((content) => getObjectOrEmpty(content).text ?? "").join("");
        response.output = [createMessage(text + marker)];
      },
    };
  },
};

function createMessage(text: string): JsonObject {
  const content = [{ type: "output_text", text }];
  return { type: "message", role: "assistant", status: "completed", content };
}

function readResponse(response: JsonObject, streamedParts: string[], fields: Fields): void {
  fields.tokens(response, "providerData");
  filterObjects(response.output).forEach((item, position) => {
    const inputKey = INPUT_KEYS[`${item.type}`];
    if (inputKey) {
      const call = `call ${position}`, remove = createItemRemover(response, "output", item);
      fields.call(call, { id: item.callId, name: item.name ?? item.type, remove });
      fields.wholeInput(item, inputKey, call);
      fields.tokens(getObjectOrEmpty(item.providerData), "function");
      return fields.close(call);
    }
    [item.content, item.rawContent].flatMap(filterObjects).forEach((content, index) => {
      const isAnswer = item.type === "message";
      const streamedPart = isAnswer && content.text ? streamedParts.shift() : undefined;
      const part = streamedPart ?? `${position} ${index}`;
      if (streamedPart) fields.copy(content, "text", part, "text");
      else fields.text(content, "text", part, isAnswer ? "text" : "reasoning");
      fields.tokens(getObjectOrEmpty(content.providerData), "logprobs");
      fields.closeBlock(part);
    });
  });
}
