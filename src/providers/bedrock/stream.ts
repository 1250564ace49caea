import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { EDITED_SIGNATURE } from "../../wire/edited-signature.ts";
import { createBlockTracker } from "../common/block-tracker.ts";
import { amendStopReason, appendMarker, forEachItem } from "../common/format-helpers.ts";

const EVENT_TYPE = /^(?:message(?:Start|Stop)|contentBlock(?:Start|Delta|Stop)|\w+Exception)$/;

/** Amazon Bedrock's Converse API. Each event is an object with one key, its name. */
export const bedrockFormat: WireFormat = {
  name: "bedrock",
  framing: "aws",
  marksEnd: true,
  recognises: (event) => EVENT_TYPE.test(Object.keys(event)[0]),
  recognisesBody: (body) => isObject(getObjectOrEmpty(body.output).message) && "stopReason" in body,
  open: createReader,
};

function readBlock(block: JsonObject, index: unknown, fields: Fields, remove?: () => void): void {
  const name = `${index}`, tool = block.toolUse;
  const { reasoningText: reasoning = block.reasoningContent } = getObjectOrEmpty(
    block.reasoningContent,
  );
  fields.text(block, "text", name);
  for (const citedContent of filterObjects(getObjectOrEmpty(block.citationsContent).content)) {
    fields.text(citedContent, "text", name);
  }
  fields.text(getObjectOrEmpty(reasoning), "text", name, "reasoning");
  fields.signature(getObjectOrEmpty(reasoning), "signature", name);
  if (!isObject(tool)) return;
  const server = tool.type === "server_tool_use";
  fields.call(name, { id: tool.toolUseId, name: tool.name, server, index, remove });
  if (fields.whole) fields.wholeInput(tool, "input", name);
  else fields.input(tool, "input", name);
}

function createReader(): FormatReader {
  let hasStarted = false, hasStopped = false;
  const [recordBlock, finishBlocks] = createBlockTracker("text", "reasoningContent");

  return {
    read(event, fields) {
      if (fields.whole) {
        const message = getObjectOrEmpty(getObjectOrEmpty(event.output).message);
        forEachItem(message, "content", (block, index, remove) => {
          readBlock(block, index, fields, remove);
          fields.closeBlock(`${index}`);
        });
        return amendStopReason(fields, event, "stopReason", "end_turn");
      }
      const [type = ""] = Object.keys(event), body = getObjectOrEmpty(event[type]);
      const index = body.contentBlockIndex;
      if (type === "contentBlockStop") {
        if (fields.knows(`${index}`)) fields.call(`${index}`);
        fields.closeBlock(`${index}`);
      } else if (type === "messageStop") {
        amendStopReason(fields, body, "stopReason", "end_turn");
        fields.ends();
      } else if (/Exception$|Error$/.test(type)) fields.error();
      else readBlock(getObjectOrEmpty(body.delta ?? body.start), index, fields);
      fields.index(body, "contentBlockIndex");
    },
    delivered(event) {
      const { contentBlockIndex: index, delta, start } = getObjectOrEmpty(Object.values(event)[0]);
      hasStarted = true;
      hasStopped ||= "messageStop" in event;
      if (typeof index !== "number") return;
      const [kind] = Object.keys(getObjectOrEmpty(delta ?? start));
      recordBlock(index, kind === "citation" ? "text" : kind);
    },
    blocked({ marker }) {
      const usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
      return [
        ...hasStarted ? [] : [{ messageStart: { role: "assistant" } }],
        ...hasStopped ? [] : [
          ...finishBlocks(
            (_step, contentBlockIndex, delta) =>
              delta
                ? { contentBlockDelta: { contentBlockIndex, delta } }
                : { contentBlockStop: { contentBlockIndex } },
            { text: marker },
            undefined,
            { reasoningContent: { signature: EDITED_SIGNATURE } },
          ),
          { messageStop: { stopReason: "content_filtered" } },
        ],
        { metadata: { usage, metrics: { latencyMs: 0 } } },
      ];
    },
    blockedBody(body, marker) {
      const message = getObjectOrEmpty(getObjectOrEmpty(body.output).message);
      message.content = appendMarker(message.content, marker, {});
      body.stopReason = "content_filtered";
    },
  };
}
