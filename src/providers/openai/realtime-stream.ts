import { getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { WireFormat } from "../../wire/format.ts";
import { createResponsesReader } from "./responses-stream.ts";

const MAX_TRACKED_ITEMS = 4096;

/** OpenAI's Realtime API: the events of the Responses API, for many responses in one session. */
export const realtimeFormat: WireFormat = {
  name: "openai-realtime",
  repeats: true,
  recognises: ({ type, event_id, response_id, response }) =>
    /^(?:session\.(?:cre|upd)ated$|conversation\.item\.|input_audio_buffer\.)/.test(`${type}`) ||
    (`${type}`.startsWith("response.") && Boolean(event_id && (response_id ?? response))),
  createRouter,
  open() {
    const reader = createResponsesReader(true);
    return {
      ...reader,
      read(event, fields) {
        fields.echo(event, "session");
        if (`${event.type}`.startsWith("response.")) return reader.read(event, fields);
        // The conversation's copy of an item has no index, so only a call can be linked to it.
        const item = getObjectOrEmpty(event.item), call = `call ${item.call_id}`;
        if (item.type === "function_call" && fields.knows(call)) {
          fields.call(call);
          fields.wholeInput(item, "arguments", call);
        } else fields.echo(event, "item");
      },
    };
  },
};

/** Conversation events name no response, so they follow their item while its response is open. */
function createRouter(): (event: JsonObject) => unknown {
  const responseIdsByItem = new Map<unknown, unknown>();
  return (event) => {
    const itemId = getObjectOrEmpty(event.item).id ?? event.item_id;
    const responseId = event.response_id ?? getObjectOrEmpty(event.response).id;
    if (responseId && itemId && responseIdsByItem.size < MAX_TRACKED_ITEMS) {
      responseIdsByItem.set(itemId, responseId);
    }
    if (event.type === "response.done") {
      for (const [id, owner] of responseIdsByItem) {
        if (owner === responseId) responseIdsByItem.delete(id);
      }
    }
    return responseId ?? responseIdsByItem.get(itemId);
  };
}
