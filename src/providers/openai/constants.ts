import type { JsonObject, SpanKeys } from "../../wire/format.ts";

export const CITATION_KEYS: SpanKeys = { start: "start_index", end: "end_index" };

export const CONTENT_FILTER_STATUS: JsonObject = {
  status: "incomplete",
  incomplete_details: { reason: "content_filter" },
};
