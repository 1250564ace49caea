import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { declareEchoes, forEachItem } from "../common/format-helpers.ts";
import { CITATION_KEYS, CONTENT_FILTER_STATUS } from "./constants.ts";

const isThreadObject = ({ object }: JsonObject) => /^thread(?:\.|$)/.test(`${object}`);
const createTextPart = (value: string) => ({ type: "text", text: { value, annotations: [] } });

/** The runs and messages of OpenAI's Assistants API. */
export const assistantsFormat: WireFormat = {
  name: "openai-assistants",
  endsWithDone: true,
  repeats: true,
  recognises: isThreadObject,
  recognisesBody: isThreadObject,
  open: createReader,
};

function readCalls(
  parent: JsonObject,
  stepId: unknown,
  isDelta: boolean,
  fields: Fields,
  callNames: Map<string, string>,
): void {
  forEachItem(parent, "tool_calls", (entry, position, remove) => {
    const slot = `${stepId} ${entry.index ?? position}`;
    const call = entry.id ? `${entry.id}` : callNames.get(slot) ?? slot;
    const tool = getObjectOrEmpty(entry.function ?? entry.code_interpreter);
    const key = entry.function ? "arguments" : "input", index = entry.index;
    if (isDelta) callNames.set(slot, call);
    fields.call(call, { id: entry.id, name: tool.name, server: !entry.function, index, remove });
    fields.index(entry, "index");
    if (isDelta) return fields.input(tool, key, call);
    fields.wholeInput(tool, key, call);
    fields.close(call);
  });
}

function createReader(): FormatReader {
  const callNames = new Map<string, string>();
  let run: JsonObject = { object: "thread.run" }, openMessage: JsonObject | undefined;

  return {
    read(event, fields) {
      const isDelta = "delta" in event, body = isDelta ? getObjectOrEmpty(event.delta) : event;
      declareEchoes(fields, event, "instructions", "tools", "metadata");
      if (event.role === "user") return fields.echo(event, "content");
      filterObjects(body.content).forEach((content, position) => {
        const part = `${event.id} ${content.index ?? position}`,
          text = getObjectOrEmpty(content.text);
        fields[isDelta ? "text" : "copy"](text, "value", part);
        for (const note of filterObjects(text.annotations)) fields.span(note, CITATION_KEYS, part);
        if (!isDelta) fields.closeBlock(part);
      });
      readCalls(getObjectOrEmpty(body.step_details), event.id, isDelta, fields, callNames);
      const action = getObjectOrEmpty(getObjectOrEmpty(event.required_action).submit_tool_outputs);
      readCalls(action, "", false, fields, callNames);
      if (event.object === "thread.run" && !/queued|progress/.test(`${event.status}`)) {
        fields.ends();
      }
    },
    delivered(event) {
      if (event.object === "thread.run") run = event;
      else if (event.object === "thread.message") {
        openMessage = event.status === "in_progress" ? event : undefined;
      }
    },
    blocked({ marker, sent }) {
      const message = openMessage ??
        { id: "msg_blocked", object: "thread.message", role: "assistant", content: [] };
      const { id } = message, object = "thread.message.delta";
      const content = [createTextPart(sent(`${id} 0`) + marker)];
      return [
        ...openMessage ? [] : [{ event: "thread.message.created", data: message }],
        {
          event: object,
          data: { id, object, delta: { content: [{ index: 0, ...createTextPart(marker) }] } },
        },
        {
          event: "thread.message.incomplete",
          data: { ...message, content, ...CONTENT_FILTER_STATUS },
        },
        { event: "thread.run.incomplete", data: { ...run, ...CONTENT_FILTER_STATUS } },
      ];
    },
    blockedBody(body, marker) {
      if (Array.isArray(body.content)) body.content.push(createTextPart(marker));
      Object.assign(body, CONTENT_FILTER_STATUS);
    },
  };
}
