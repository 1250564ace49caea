import { isObject, type JsonObject } from "../../shared/json/values.ts";
import { getStringOrUndefined, pickFields } from "../values.ts";
import { createInvalidPartRejection } from "./content.ts";
import type { HistoryFormat } from "./entry.ts";

/** The parts of the AI SDK's `ModelMessage`. */
export const modelMessageFormat: HistoryFormat = {
  container: ["tool", "content"],
  // The SDK adds the result itself only for a decision in the last message.
  writeDenial: ({ part }, approvalId) => [
    {
      type: "tool-approval-response",
      approvalId,
      approved: false,
      ...pickFields(part, "providerExecuted"),
    },
    {
      type: "tool-result",
      ...pickFields(part, "toolCallId toolName"),
      output: { type: "execution-denied" },
    },
  ],
  read(part, addEntry) {
    const { type, toolCallId: id, toolName: name } = part;
    const output = part.output as JsonObject | undefined;
    if (type === "tool-call") {
      addEntry("call", part.input, id, name).isRemote = !!part.providerExecuted;
    }
    if (type === "tool-result") {
      addEntry("result", output?.value, id, name).isError = /error|denied/.test(
        output?.type as string,
      );
    }
    if (type === "tool-approval-request") {
      addEntry("approval-request", undefined, id, name, part.approvalId);
    }
    if (type === "tool-approval-response") {
      addEntry("decision", part.approved, id, name, part.approvalId);
    }
  },
  write({ kind, part, messageIndex }, call) {
    if (kind === "decision") {
      return {
        ...pickFields(part, "type approvalId approved reason"),
        ...pickFields(call.part, "providerExecuted"),
      };
    }
    if (!isObject(part.output)) throw createInvalidPartRejection(messageIndex);
    const output = pickFields(part.output, "type value reason");
    return { type: "tool-result", ...pickFields(call.part, "toolCallId toolName"), output };
  },
};

/** The tool parts of the AI SDK's `UIMessage`. Each contains a call and its responses. */
export const uiMessageFormat: HistoryFormat = {
  updatesInPlace: true,
  writeDenial: ({ part }) => [
    { state: "output-denied", approval: { ...part.approval as JsonObject, approved: false } },
  ],
  read(part, addEntry) {
    const { type, state, toolCallId: id, approval } = part;
    const tool = /^(?:dynamic-tool$|tool-(.*))/.exec(getStringOrUndefined(type) ?? "");
    if (!state || !tool) return;
    if (state === "input-streaming") return addEntry("unfinished");

    const name = tool[1] ?? part.toolName;
    addEntry("call", part.input ?? part.rawInput, id, name).isRemote =
      !!(part.providerExecuted || part.preliminary);
    if (isObject(approval)) {
      addEntry("approval-request", undefined, id, name, approval.id);
      if (approval.approved !== undefined) {
        addEntry("decision", approval.approved, id, name, approval.id);
      }
    }
    if (part.preliminary) addEntry("unfinished");
    else if (/^output-(?:available|error|denied)$/.test(state as string)) {
      addEntry("result", [state, part.output, part.errorText], id);
    }
  },
  write({ kind, part, messageIndex }, call) {
    if (kind === "decision") {
      const decision = pickFields(part.approval as JsonObject, "approved reason");
      const approval = { ...call.part.approval as JsonObject, ...decision };
      return { state: "approval-responded", approval };
    }
    if (part.state === "output-denied") throw createInvalidPartRejection(messageIndex);
    return pickFields(part, "state output errorText");
  },
};
