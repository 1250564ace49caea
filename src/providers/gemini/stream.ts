import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import {
  appendMarker,
  forEachItem,
  pickFields,
  replaceIfBlocked,
  replaceIfEdited,
} from "../common/format-helpers.ts";

/** The placeholder that Google accepts instead of an invalidated signature. */
const SKIP_VALIDATION_SIGNATURE = "skip_thought_signature_validator";
const SEGMENT_KEYS = { start: "startIndex", end: "endIndex", text: "text", bytes: true };

/** Gemini's `generateContent`, on Google AI and on Vertex. */
export const geminiFormat: WireFormat = {
  name: "gemini",
  repeats: true,
  marksEnd: true,
  recognises: (event) =>
    Array.isArray(event.candidates) || isObject(event.promptFeedback) ||
    isObject(event.usageMetadata) || "modelVersion" in event,
  recognisesBody: (body) =>
    filterObjects(body.candidates).some((candidate) => candidate.finishReason) ||
    Boolean(getObjectOrEmpty(body.promptFeedback).blockReason),
  open: createReader,
};

function createReader(): FormatReader {
  const deliveredChoices = new Set<unknown>();
  /** The call whose arguments are still streaming, by candidate. */
  const openCalls = new Map<string, string>();
  let callCount = 0, hasDroppedSignature = false;

  function readCall(
    part: JsonObject,
    removePart: () => void,
    choiceKey: string,
    fields: Fields,
  ): void {
    const server = !part.functionCall,
      tool = getObjectOrEmpty(part.functionCall ?? part.executableCode);
    const call = (tool.name || server ? undefined : openCalls.get(choiceKey)) ??
      `call ${callCount++}`;
    const remove = () => {
      hasDroppedSignature ||= Boolean(part.thoughtSignature);
      removePart();
    };
    fields.call(call, { id: tool.id, name: tool.name, server, remove });
    fields.wholeInput(tool, server ? "code" : "args", call);
    for (const argument of filterObjects(tool.partialArgs)) {
      fields.input(argument, "stringValue", call, `${argument.jsonPath}`);
      for (const key of ["numberValue", "boolValue"]) {
        fields.wholeInput(argument, key, call, `${argument.jsonPath}`);
      }
    }
    if (tool.name) {
      fields.amend(({ set }) =>
        hasDroppedSignature && set(part, "thoughtSignature", SKIP_VALIDATION_SIGNATURE)
      );
    }
    if (tool.willContinue) return void openCalls.set(choiceKey, call);
    openCalls.delete(choiceKey);
    fields.close(call);
  }

  function readCandidate(candidate: JsonObject, choiceKey: string, fields: Fields): void {
    const content = getObjectOrEmpty(candidate.content);
    const text = `${choiceKey} text`, reasoning = `${choiceKey} reasoning`;
    // The SDK's chat drops the turn from its history if any chunk has no parts.
    const emptyParts = [{ text: "" }];
    forEachItem(content, "parts", (part, _index, remove) => {
      if (part.thought) fields.text(part, "text", reasoning, "reasoning");
      else if (part.text) {
        fields.leave(reasoning);
        fields.text(part, "text", text);
      } else if (part.functionCall || part.executableCode || part.toolCall) {
        fields.leave(reasoning);
        fields.leave(text);
      }
      if (isObject(part.functionCall ?? part.executableCode)) {
        readCall(part, remove, choiceKey, fields);
      }
      fields.text(getObjectOrEmpty(part.audioTranscription), "text", `${choiceKey} transcript`);
      if (part.thoughtSignature) {
        replaceIfEdited(fields, part, "thoughtSignature", SKIP_VALIDATION_SIGNATURE);
      }
    }, emptyParts);
    fields.tokens(candidate, "logprobsResult", choiceKey);
    const { citationSources, citations } = getObjectOrEmpty(candidate.citationMetadata);
    for (const source of filterObjects(citationSources ?? citations)) {
      fields.span(source, SEGMENT_KEYS, text);
    }
    for (
      const { segment } of filterObjects(
        getObjectOrEmpty(candidate.groundingMetadata).groundingSupports,
      )
    ) {
      fields.span(getObjectOrEmpty(segment), SEGMENT_KEYS, text);
    }
    fields.checkpoint(candidate.continuationToken);
    if (!candidate.finishReason) return;
    // Some models send a finish reason in every chunk, so it closes no part.
    fields.ends(true);
    replaceIfBlocked(fields, candidate, "finishReason");
  }

  return {
    read(event, fields) {
      filterObjects(event.candidates).forEach((candidate, position) => {
        readCandidate(candidate, `${candidate.index ?? position}`, fields);
      });
      if (getObjectOrEmpty(event.promptFeedback).blockReason) fields.ends();
    },
    delivered(event) {
      for (const { index = 0 } of filterObjects(event.candidates)) deliveredChoices.add(index);
    },
    blocked({ marker, cause }) {
      const candidates = [...deliveredChoices.size > 0 ? deliveredChoices : [0]].map((index) => {
        return {
          index,
          content: { role: "model", parts: [{ text: marker }] },
          finishReason: "SAFETY",
        };
      });
      return [{ candidates, ...pickFields(cause, "modelVersion", "responseId") }];
    },
    blockedBody(body, marker) {
      for (const candidate of filterObjects(body.candidates)) {
        const parts = appendMarker(getObjectOrEmpty(candidate.content).parts, marker, {});
        Object.assign(candidate, { content: { role: "model", parts }, finishReason: "SAFETY" });
      }
    },
  };
}
