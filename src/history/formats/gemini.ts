import { isObject, type JsonObject } from "../../shared/json/values.ts";
import { pickFields } from "../values.ts";
import { normalizeContent, sanitizeContent } from "./content.ts";
import type { HistoryFormat } from "./entry.ts";

/** Gemini's parts, in camel case or snake case. */
export const geminiFormat: HistoryFormat = {
  container: ["user", "parts"],
  matchesByName: true,
  read(part, addEntry) {
    const call = part.functionCall ?? part.function_call;
    const result = part.functionResponse ?? part.function_response;
    if (isObject(call)) return addEntry("call", call.args, call.id, call.name);
    if (isObject(result)) {
      return addEntry("result", [result.response, result.parts], result.id, result.name);
    }
  },
  write({ part }) {
    const key = part.functionResponse ? "functionResponse" : "function_response";
    return { [key]: pickFields(part[key] as JsonObject, "id name response parts") };
  },
};

/** The steps of Gemini's Interactions API, other than messages. */
export const interactionsFormat: HistoryFormat = {
  read(step, addEntry) {
    const { type, call_id: callId, name } = step;
    // Clients may omit its summary.
    if (type === "thought") addEntry("other", [type, step.signature]);
    if (type === "function_call" && !callId) addEntry("call", step.arguments, step.id, name);
    if (type === "function_result") {
      addEntry("result", normalizeContent(step.result), callId, name).isError = !!step.is_error;
    }
  },
  write({ part, messageIndex }) {
    const { result } = part;
    return {
      ...pickFields(part, "type call_id name is_error"),
      result: Array.isArray(result) ? sanitizeContent(result, messageIndex) : result,
    };
  },
};
