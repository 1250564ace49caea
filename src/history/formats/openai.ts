import { isObject } from "../../shared/json/values.ts";
import { pickFields } from "../values.ts";
import {
  createInvalidPartRejection,
  normalizeContent,
  omitIgnoredFields,
  sanitizeContent,
} from "./content.ts";
import type { HistoryFormat } from "./entry.ts";

/** OpenAI chat and `AiMessage`. `read` receives a tool message or one of an assistant's calls. */
export const openAIChatFormat: HistoryFormat = {
  read(part, addEntry) {
    if (part.role === "tool" || part.role === "function") {
      return addEntry(
        "result",
        normalizeContent(part.content),
        part.tool_call_id ?? part.toolCallId,
        part.name,
      );
    }
    const nestedCall = part.function ?? part.custom;
    const call = isObject(nestedCall) ? nestedCall : part;
    return addEntry("call", call.arguments ?? call.input, part.id, call.name);
  },
  write: ({ part, messageIndex, id }) => ({
    role: id ? "tool" : "function",
    ...pickFields(part, part.tool_call_id ? "name tool_call_id" : "name toolCallId"),
    content: sanitizeContent(part.content ?? "", messageIndex),
  }),
};

/** The items of OpenAI's Responses API, other than messages. */
export const openAIResponsesFormat: HistoryFormat = {
  read(item, addEntry) {
    const type = item.type as string;
    // Clients may omit its id, summary or encrypted content.
    if (type === "reasoning") return addEntry("other", [type]);
    if (type === "mcp_approval_request") {
      addEntry("call", item.arguments, item.id, item.name).isRemote = true;
      return addEntry("approval-request", undefined, item.id, item.name, item.id);
    }
    if (type === "mcp_approval_response") {
      const id = item.approval_request_id;
      return addEntry("decision", item.approve, id, undefined, id);
    }
    if (type === "mcp_call" && item.approval_request_id) {
      return addEntry("result", [item.output, item.error], item.approval_request_id);
    }
    if (type.endsWith("_output")) {
      return addEntry(
        "result",
        normalizeContent(item.output ?? item.tools),
        item.call_id ?? item.id,
      );
    }
    if (!item.call_id) return addEntry("other", omitIgnoredFields(item));
    const input = item.arguments ?? item.input ?? item.action ?? item.operation;
    addEntry("call", input, item.call_id, item.name ?? type);
  },
  writeDenial: (
    _call,
    id,
  ) => [{ type: "mcp_approval_response", approval_request_id: id, approve: false }],
  write({ kind, part, messageIndex }, call) {
    if (kind === "decision") return pickFields(part, "type approval_request_id approve reason");
    if (!`${part.type}`.startsWith(`${call.part.type}`.replace("_call", ""))) {
      throw createInvalidPartRejection(messageIndex);
    }
    // A named call is the application's. Built-in tools have their own output fields.
    if (call.part.name) {
      return {
        ...pickFields(part, "type call_id status caller"),
        output: sanitizeContent(part.output, messageIndex),
      };
    }
    return pickFields(
      part,
      "type id call_id output status caller tools execution acknowledged_safety_checks",
    );
  },
};
