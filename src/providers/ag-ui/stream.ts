import { getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { Fields, FormatReader, WireFormat } from "../../wire/format.ts";
import { forEachItem, pickFields } from "../common/format-helpers.ts";

const EVENT_TYPE =
  /^(?:RUN|STEP|TEXT_MESSAGE|TOOL_CALL|REASONING|THINKING|STATE|SUBAGENT|MESSAGES|ACTIVITY)_[A-Z_]+$/;

/** The AG-UI protocol between agents and front ends. */
export const agUiFormat: WireFormat = {
  name: "ag-ui",
  repeats: true,
  marksEnd: true,
  recognises: ({ type }) => EVENT_TYPE.test(`${type}`) || type === "RAW" || type === "CUSTOM",
  open: createReader,
};

function createReader(): FormatReader {
  /** The closing event for each message, call or step that is open on the client. */
  const closingEvents = new Map<string, JsonObject>();
  /** A `*_CHUNK` event may omit its id, and any other kind of event closes its message or call. */
  let openChunkName: string | undefined;
  let activeRun: JsonObject | undefined;

  function readStreamingEvent(event: JsonObject, kind: string, step: string, fields: Fields): void {
    const id = event.toolCallId ?? event.messageId;
    const name = step === "CHUNK" && id === undefined && openChunkName
      ? openChunkName
      : `${kind} ${id}`;
    if (openChunkName && openChunkName !== name) fields.close(openChunkName);
    openChunkName = step === "CHUNK" ? name : undefined;
    if (kind !== "TOOL_CALL") {
      fields.text(event, "delta", name, kind === "TEXT_MESSAGE" ? "text" : "reasoning");
    } else if (step !== "RESULT" || fields.knows(name)) {
      fields.call(name, { id, name: event.toolCallName });
      fields.input(event, "delta", name);
    }
    if (step === "END") fields.close(name);
  }

  return {
    read(event, fields) {
      const type = `${event.type}`;
      const [, kind, step] = /^(.*MESSAGE|TOOL_CALL)_([A-Z]+)$/.exec(type) ?? [];
      if (kind) readStreamingEvent(event, kind, step, fields);
      else if (type === "RUN_FINISHED") fields.ends();
      else if (type === "RUN_ERROR") fields.error();
      else if (type === "RUN_STARTED") fields.echo(event, "input");
      else if (type === "RAW" || type === "CUSTOM") {
        fields.nested(event, type === "RAW" ? "event" : "value");
      } else if (type === "MESSAGES_SNAPSHOT") readSnapshot(event, fields);
      else for (const key of ["snapshot", "delta", "content", "patch"]) fields.data(event, key);
      fields.nested(event, "rawEvent");
    },
    delivered(event) {
      const [, kind, step] = /^(.+)_(START|STARTED|END|FINISHED|ERROR)$/.exec(`${event.type}`) ??
        [];
      if (kind === "RUN") return void (activeRun = pickFields(event, "threadId", "runId"));
      if (!kind) return;
      const ids = pickFields(event, "messageId", "toolCallId", "stepName", "subagentRunId");
      const key = `${kind} ${Object.values(ids)[0]}`;
      if (!step.startsWith("START")) closingEvents.delete(key);
      else {closingEvents.set(key, {
          type: `${kind}_${step === "START" ? "END" : "FINISHED"}`,
          ...ids,
        });}
    },
    blocked({ marker, cause }) {
      const ids = activeRun ??
        { threadId: "", runId: "", ...pickFields(cause, "threadId", "runId") };
      const open = [...closingEvents.values()].reverse();
      const openTextEnd = open.find(({ type }) => type === "TEXT_MESSAGE_END");
      const messageId = openTextEnd?.messageId ?? `${ids.runId}-blocked`;
      const isScopeEnd = ({ type }: JsonObject) => `${type}`.endsWith("_FINISHED");
      return [
        ...activeRun ? [] : [{ type: "RUN_STARTED", ...ids }],
        ...open.filter((closingEvent) => closingEvent !== openTextEnd && !isScopeEnd(closingEvent)),
        ...openTextEnd ? [] : [{ type: "TEXT_MESSAGE_START", messageId, role: "assistant" }],
        { ...openTextEnd, type: "TEXT_MESSAGE_CONTENT", messageId, delta: marker },
        { ...openTextEnd, type: "TEXT_MESSAGE_END", messageId },
        ...open.filter(isScopeEnd),
        { type: "RUN_FINISHED", ...ids },
      ];
    },
  };
}

/** A snapshot must not restore edited text, a denied call, or the result of a denied call. */
function readSnapshot(event: JsonObject, fields: Fields): void {
  const linkToCall = (id: unknown, remove: () => void, tool?: unknown) => {
    const call = `TOOL_CALL ${id}`;
    if (!fields.knows(call)) return;
    fields.call(call, { remove });
    fields.wholeInput(getObjectOrEmpty(tool), "arguments", call);
    if (tool) fields.close(call);
  };
  forEachItem(event, "messages", (message, _index, removeMessage) => {
    const part = `${message.role === "reasoning" ? "REASONING" : "TEXT"}_MESSAGE ${message.id}`;
    if (/^(?:system|developer|user)$/.test(`${message.role}`)) fields.echo(message, "content");
    else fields.copy(message, "content", part, false);
    linkToCall(message.toolCallId, removeMessage);
    forEachItem(
      message,
      "toolCalls",
      (call, _index, remove) => linkToCall(call.id, remove, call.function),
    );
  });
}
