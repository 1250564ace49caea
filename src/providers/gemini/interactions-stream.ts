import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { createBlockTracker } from "../common/block-tracker.ts";
import { declareEchoes, forEachItem, pickFields } from "../common/format-helpers.ts";

/** Gemini's Interactions API. */
export const interactionsFormat: WireFormat = {
  name: "gemini-interactions",
  framing: "named-sse",
  repeats: true,
  marksEnd: true,
  recognises: ({ event_type }) => /^(?:interaction|step)\./.test(`${event_type}`),
  recognisesBody: ({ steps, status }) =>
    typeof status === "string" &&
    filterObjects(steps).some(({ type }) => /^(?:model_output|function_call)$/.test(`${type}`)),
  open: createReader,
};

function readStep(step: JsonObject, index: unknown, fields: Fields, remove?: () => void): void {
  const name = `${index}`;
  if (step.type === "user_input") fields.echo(step, "content");
  else if (step.type === "function_call") {
    fields.call(name, { id: step.id, name: step.name, index, remove });
    fields.wholeInput(step, "arguments", name);
  } else {
    const contents = filterObjects(step.content ?? step.summary);
    contents.forEach((content, position) => {
      const part = position ? `${name} ${position}` : name;
      fields.copy(content, "text", part, step.type === "thought" ? "reasoning" : "text");
    });
  }
}

function readInteraction(
  interaction: JsonObject,
  fields: Fields,
  indexesById: Map<unknown, unknown>,
): void {
  declareEchoes(fields, interaction, "input", "system_instruction", "tools");
  forEachItem(interaction, "steps", (step, position, remove) => {
    const index = indexesById.get(step.id) ?? position;
    readStep(step, index, fields, remove);
    fields.closeBlock(`${index}`);
  });
  fields.checkpoint(interaction.continuation_token);
  if (interaction.status !== "requires_action") return;
  fields.amend(({ lostAllCalls, set }) =>
    lostAllCalls() && set(interaction, "status", "completed")
  );
}

function createReader(): FormatReader {
  const indexesById = new Map<unknown, unknown>();
  const [recordBlock, finishBlocks] = createBlockTracker("model_output");
  let interaction: JsonObject = {};

  return {
    read(event, fields) {
      if (fields.whole) return readInteraction(event, fields, indexesById);
      const { index, step, event_type: type } = event, name = `${index}`;
      const delta = getObjectOrEmpty(event.delta);
      if (isObject(event.interaction)) readInteraction(event.interaction, fields, indexesById);
      else if (isObject(step)) {
        if (step.id) indexesById.set(step.id, index);
        readStep(step, index, fields);
      } else if (fields.knows(name) || delta.arguments) fields.call(name);
      fields.index(event, "index");
      fields.text(delta, "text", name);
      fields.text(getObjectOrEmpty(delta.content), "text", name, "reasoning");
      if (typeof delta.arguments === "string") fields.input(delta, "arguments", name);
      fields.checkpoint(event.continuation_token);
      if (type === "step.stop") fields.closeBlock(name);
      else if (type === "interaction.completed") fields.ends();
    },
    delivered({ event_type: type, index, step, interaction: current }) {
      if (current) interaction = pickFields(getObjectOrEmpty(current), "id", "object", "model");
      if (type === "step.start") recordBlock(index, getObjectOrEmpty(step).type);
      else if (type === "step.stop") recordBlock(index);
    },
    blocked({ marker }) {
      return [
        ...finishBlocks(
          (step, index, fields) => ({ event_type: `step.${step}`, index, ...fields }),
          { delta: { type: "text", text: marker } },
          { step: { type: "model_output" } },
        ),
        {
          event_type: "interaction.completed",
          interaction: { id: "", ...interaction, status: "incomplete" },
        },
      ];
    },
    blockedBody(body, marker) {
      const output = { type: "model_output", content: [{ type: "text", text: marker }] };
      Object.assign(body, { status: "incomplete", steps: [...filterObjects(body.steps), output] });
    },
  };
}
