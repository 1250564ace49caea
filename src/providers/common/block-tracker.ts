import type { JsonObject } from "../../shared/json/values.ts";

/** Creates the event for one step of a block. */
type EventFactory = (
  step: "start" | "delta" | "stop",
  index: unknown,
  fields?: JsonObject,
) => JsonObject;

/** Tracks the open block of a protocol that delivers numbered blocks one after another. */
export type BlockTracker = [
  /** Records that the block `index` is open, or that it is closed if `type` is absent. */
  recordBlock: (index: unknown, type?: unknown) => void,
  /** Returns the events that append a marker to the open text block or to a new one, and close it. */
  finishBlocks: (
    createEvent: EventFactory,
    markerFields: JsonObject,
    startFields?: JsonObject,
    signatureFields?: JsonObject,
  ) => JsonObject[],
];

/** `textType` and `reasoningType` are the protocol's names for these kinds of block. */
export function createBlockTracker(textType: string, reasoningType?: string): BlockTracker {
  let index: unknown = -1, openType: unknown;
  return [
    (newIndex, type) => {
      index = newIndex;
      openType = type;
    },
    (createEvent, markerFields, startFields, signatureFields) => {
      const isTextOpen = openType === textType;
      const textIndex = isTextOpen ? index : Number(index) + 1;
      return [
        signatureFields && openType === reasoningType
          ? createEvent("delta", index, signatureFields)
          : [],
        openType && !isTextOpen ? createEvent("stop", index) : [],
        isTextOpen || !startFields ? [] : createEvent("start", textIndex, startFields),
        createEvent("delta", textIndex, markerFields),
        createEvent("stop", textIndex),
      ].flat();
    },
  ];
}
