import type { JsonObject } from "../../shared/json/values.ts";
import type { WireFormat } from "../format.ts";

/** Receives delivered events. */
export interface EventSink<Source> {
  writeOriginal(source: Source): void;
  /** `value` is undefined for a frame without an event. */
  writeModified(source: Source, value: JsonObject | undefined): void;
  /** `cause` is the event at which the reply stopped. */
  writeEnding(events: JsonObject[], format: WireFormat, cause: Source): void;
  parseEvent(source: Source): JsonObject;
  /** Called when `source` is buffered. It must then stop sharing memory with delivered chunks. */
  retain?(source: Source): void;
}
