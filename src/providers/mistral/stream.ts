import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { Fields, WireFormat } from "../../wire/format.ts";
import { forEachItem, pickFields, resolveKeyCasing } from "../common/format-helpers.ts";

/** Mistral's Conversations API. */
export const mistralConversationsFormat: WireFormat = {
  name: "mistral-conversations",
  framing: "named-sse",
  marksEnd: true,
  recognises: ({ type }) =>
    /^(?:conversation\.response|message\.output|function\.call)\./.test(`${type}`),
  recognisesBody: ({ object }) => object === "conversation.response",
  open() {
    let previousPart = "";
    return {
      read(event, fields) {
        if (fields.whole) {
          return forEachItem(
            event,
            "outputs",
            (entry, index, remove) => readEntry(entry, `${index}`, fields, remove),
          );
        }
        if (event.type === "conversation.response.error") return fields.error();
        if (event.type === "conversation.response.done") return fields.ends();
        const part = `${event[resolveKeyCasing(event, "output_index")] ?? event.id}`;
        if (part !== previousPart) fields.leave(previousPart);
        readEntry(event, previousPart = part, fields);
      },
      blocked({ marker, cause }) {
        const position = pickFields(
          cause,
          "output_index",
          "outputIndex",
          "content_index",
          "contentIndex",
        );
        return [
          {
            type: "message.output.delta",
            id: `${cause.id}`,
            ...position,
            role: "assistant",
            content: marker,
          },
          { type: "conversation.response.done", usage: {} },
        ].map((data) => ({ event: data.type, data }));
      },
      blockedBody(body, content) {
        body.outputs = [...filterObjects(body.outputs), { type: "message.output", content }];
      },
    };
  },
};

function readEntry(entry: JsonObject, part: string, fields: Fields, remove?: () => void): void {
  if (`${entry.type}`.startsWith("function.call")) {
    const id = entry[resolveKeyCasing(entry, "tool_call_id")], call = `call ${id || part}`;
    fields.call(call, { id, name: entry.name, remove });
    return fields[fields.whole ? "wholeInput" : "input"](entry, "arguments", call);
  }
  fields.text(entry, "content", part);
  for (const chunk of filterObjects([entry.content].flat())) {
    for (const thought of filterObjects(chunk.thinking)) {
      fields.text(thought, "text", `${part} reasoning`, "reasoning");
    }
    fields.text(chunk, "text", part);
  }
  if (!getObjectOrEmpty(entry.content).thinking) fields.leave(`${part} reasoning`);
}
