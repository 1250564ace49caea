import { getObjectOrEmpty, isObject, type JsonObject } from "../../shared/json/values.ts";
import type { FormatReader, WireFormat } from "../../wire/format.ts";
import { anthropicFormat } from "../anthropic/stream.ts";
import { declareEchoes } from "../common/format-helpers.ts";
import { geminiFormat } from "../gemini/stream.ts";
import { openaiChatFormat } from "../openai/chat-stream.ts";
import { openaiResponsesFormat } from "../openai/responses-stream.ts";
import type { Provider } from "../provider.ts";

function isResultRow(row: JsonObject): boolean {
  const { key, request, response, result, modelOutput, error } = row;
  // Gemini's and Vertex AI's rows have less specific ids than the others.
  return (row.custom_id ?? row.recordId) === undefined
    ? (key ?? request) !== undefined &&
      (isObject(error) || "candidates" in getObjectOrEmpty(response))
    : isObject(response ?? result ?? modelOutput ?? error);
}

function getReply({ response, result, modelOutput }: JsonObject): JsonObject {
  return getObjectOrEmpty(
    getObjectOrEmpty(response).body ?? getObjectOrEmpty(result).message ?? response ?? modelOutput,
  );
}

const batchResultsFormat: WireFormat = {
  name: "batch-results",
  framing: "ndjson",
  hasIndependentEvents: true,
  recognises: isResultRow,
  open() {
    let reader: FormatReader | undefined;
    return {
      read(row, fields) {
        const reply = getReply(row);
        declareEchoes(fields, row, "request", "modelInput");
        reader = [openaiChatFormat, openaiResponsesFormat, anthropicFormat, geminiFormat]
          .find((format) => format.recognisesBody!(reply))?.open();
        reader?.read(reply, fields);
      },
      blocked: () => [],
      blockedBody: (row, marker) => reader?.blockedBody?.(getReply(row), marker),
    };
  },
};

/** The results of a batch job: one complete reply in each line. */
export const batch: Provider = {
  formats: [batchResultsFormat],
};
