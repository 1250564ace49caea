import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";
import type { Block, FormatReader } from "../../wire/format.ts";
import { appendMarker, pickFields } from "../common/format-helpers.ts";
import { CONTENT_FILTER_STATUS } from "./constants.ts";

const REALTIME_STATUS = {
  status: "incomplete",
  status_details: { type: "incomplete", reason: "content_filter" },
};

export function getPartName(
  index: unknown,
  list: "summary" | "content",
  position: unknown,
): string {
  return `${index} ${list} ${position}`;
}

type DeliveredItem = [
  item: JsonObject,
  /** The provider's index, before renumbering. */
  originalIndex: unknown,
  isDone: boolean,
  /** The index of the text part that is still open. */
  openTextIndex?: unknown,
];

/**
 * Tracks the delivered state of a response, which a blocked ending must repeat in full.
 * `originalIndexes` has the index of each event before it was renumbered.
 */
export function createEndingBuilder(
  isRealtime: boolean,
  originalIndexes: WeakMap<JsonObject, unknown>,
): Omit<FormatReader, "read"> {
  const itemsByIndex = new Map<number, DeliveredItem>();
  let lastResponse: JsonObject | undefined, hasDeliveredEvents = false;

  function recordDelivery(event: JsonObject): void {
    const index = event.output_index as number, type = `${event.type}`;
    if (type.startsWith("conversation.")) return;
    const deliveredItem = itemsByIndex.get(index);
    hasDeliveredEvents = true;
    if (isObject(event.response)) lastResponse = event.response;
    else if (isObject(event.item)) {
      itemsByIndex.set(index, [
        { ...event.item },
        originalIndexes.get(event),
        type.endsWith(".done"),
      ]);
    } else if (deliveredItem && isObject(event.part)) {
      const list = event.summary_index === undefined ? "content" : "summary",
        [item] = deliveredItem;
      const parts = item[list] = filterObjects(item[list]);
      parts[Math.min(Number(event[`${list}_index`] ?? 0), parts.length)] = event.part;
      const opensText = type.endsWith(".added") && /^(?:output_)?text$/.test(`${event.part.type}`);
      deliveredItem[3] = opensText ? event.content_index : undefined;
    } else if (deliveredItem && type === "response.output_text.done") deliveredItem[3] = undefined;
  }

  function createEvents({ marker, cause, sent }: Block): JsonObject[] {
    const events: JsonObject[] = [], output: JsonObject[] = [];
    let sequence = Number(cause.sequence_number ?? -1);
    const ids = pickFields(cause, "stream_id", "response_id", "event_id");
    const addEvent = (name: string, fields: JsonObject) =>
      events.push({ type: `response.${name}`, ...ids, sequence_number: ++sequence, ...fields });
    const closeItem = (output_index: number, item: JsonObject) => {
      item.status = "incomplete";
      addEvent("output_item.done", { output_index, item });
    };
    const response: JsonObject = {
      object: "response",
      ...lastResponse ?? getObjectOrEmpty(cause.response),
    };
    delete response.output_text;
    if (!hasDeliveredEvents) {
      addEvent("created", { response: { ...response, status: "in_progress", output: [] } });
    }

    // The marker continues the last item if its text is open, and otherwise starts a new item.
    const newItem = createMessageItem();
    let item = newItem, output_index = 0, content_index: unknown = 0;
    for (const [index, [deliveredItem, originalIndex, isDone, openTextIndex]] of itemsByIndex) {
      const isLast = output.push(deliveredItem) === itemsByIndex.size;
      output_index = index + 1;
      if (isDone) continue;
      fillDeliveredText(deliveredItem, originalIndex, sent);
      if (isLast && openTextIndex !== undefined && filterObjects(deliveredItem.content).length) {
        [item, output_index, content_index] = [deliveredItem, index, openTextIndex];
      } else closeItem(index, deliveredItem);
    }
    const position = { item_id: item.id, output_index, content_index };
    if (item === newItem) {
      addEvent("output_item.added", { output_index, item: { ...item, status: "in_progress" } });
      addEvent("content_part.added", { ...position, part: { ...createTextPart(), text: "" } });
      item.content = [{ ...createTextPart(), text: "" }];
      output.push(item);
    }
    const part = filterObjects(item.content).at(-1)!;
    part.text += marker;
    addEvent("output_text.delta", { ...position, delta: marker, logprobs: [] });
    addEvent("output_text.done", { ...position, text: part.text, logprobs: [] });
    addEvent("content_part.done", { ...position, part });
    closeItem(output_index, item);
    addEvent(isRealtime ? "done" : "incomplete", {
      response: { ...response, ...isRealtime ? REALTIME_STATUS : CONTENT_FILTER_STATUS, output },
    });
    return events;
  }

  return { delivered: recordDelivery, blocked: createEvents, blockedBody: markBodyBlocked };
}

function markBodyBlocked(response: JsonObject, marker: string): void {
  const output = filterObjects(response.output);
  if (output.at(-1)?.type !== "message") output.push(createMessageItem());
  const lastItem = output.at(-1)!;
  Object.assign(lastItem, {
    status: "incomplete",
    content: appendMarker(lastItem.content, marker, createTextPart()),
  });
  if (typeof response.output_text === "string") response.output_text += marker;
  Object.assign(response, CONTENT_FILTER_STATUS, { output });
}

/** Sets the text of each part of the open `item` to the text delivered so far. */
function fillDeliveredText(item: JsonObject, originalIndex: unknown, sent: Block["sent"]): void {
  for (const list of ["summary", "content"] as const) {
    if (!Array.isArray(item[list])) continue;
    item[list] = filterObjects(item[list]).map((part, position) => ({
      ...part,
      [["refusal", "transcript"].find((key) => key in part) ?? "text"]: sent(
        getPartName(originalIndex, list, position),
      ),
    }));
  }
}

function createMessageItem(): JsonObject {
  return { id: "msg_blocked", type: "message", role: "assistant", content: [] };
}

function createTextPart(): JsonObject {
  return { type: "output_text", annotations: [] };
}
