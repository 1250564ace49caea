import type { JsonObject } from "../../shared/json/values.ts";

/** A key with this many distinct values and no repeat identifies events, not streams. */
const MAX_DISTINCT_VALUES = 64;
const MAX_TRACKED_KEYS = 256;
const ID_KEY = /(?:^|_)(?:(?:uu)?id|index|type|agent|author|node)$|[a-z](?:Id|Index)$/;

interface IdField {
  firstValue: unknown;
  /** The last event in which each value occurred. Undefined once the field's role is known. */
  eventsByValue: Map<unknown, number> | undefined;
  identifiesStreams: boolean;
}

/** Which texts a string belongs to, given the ids beside it. */
export interface StreamNames {
  /** Includes every id that may identify a stream. Undefined if any id identifies events. */
  separate: string | undefined;
  /** Includes only the ids that are known to identify streams. Undefined if that is all of them. */
  joined: string | undefined;
}

/**
 * Learns which ids in events of unknown shape identify parallel streams, and which change with each
 * event. Until that is known, text must be scanned under both assumptions.
 */
export class StreamIdTracker {
  readonly #knownStreamIdKey: RegExp;
  readonly #fields = new Map<string, IdField>();

  constructor(knownStreamIdKey: RegExp) {
    this.#knownStreamIdKey = knownStreamIdKey;
  }

  /** Whether a change in the value of `key` may select another stream. */
  isStreamKey(key: string, value: unknown): boolean {
    // A numeric `id` is a token's id, or a counter.
    if (!ID_KEY.test(key) || (key === "id" && typeof value === "number")) return false;
    const field = this.#fields.get(key);
    return !field || field.identifiesStreams || field.eventsByValue !== undefined;
  }

  /** Returns the names for a string inside `ancestors`, in the event `sequenceNumber`. */
  resolveNames(ancestors: readonly JsonObject[], sequenceNumber: number): StreamNames {
    let separate: string | undefined = "", joined = "", areAllStreamIds = true;
    for (const parent of ancestors) {
      for (const key in parent) {
        const value = parent[key];
        if (typeof value === "object" || !ID_KEY.test(key)) continue;
        if (key === "id" && typeof value === "number") continue;
        const field = this.#recordValue(key, value, sequenceNumber);
        // The first value is omitted, so that a name stays the same when a role becomes known.
        const segment = value === field.firstValue ? "" : ` ${key} ${`${value}`.slice(-128)}`;
        if (field.identifiesStreams) joined += segment;
        else areAllStreamIds = false;
        if (!field.identifiesStreams && !field.eventsByValue) separate = undefined;
        if (separate !== undefined) separate += segment;
      }
    }
    return { separate, joined: areAllStreamIds ? undefined : `${joined} joined` };
  }

  #recordValue(key: string, value: unknown, sequenceNumber: number): IdField {
    let field = this.#fields.get(key);
    if (!field) {
      field = { firstValue: value, identifiesStreams: false, eventsByValue: undefined };
      if (this.#fields.size === MAX_TRACKED_KEYS) return field;
      field.eventsByValue = new Map();
      this.#fields.set(key, field);
    }
    const { eventsByValue } = field;
    if (!eventsByValue) return field;
    field.identifiesStreams = eventsByValue.get(value)! < sequenceNumber;
    eventsByValue.set(value, sequenceNumber);
    if (field.identifiesStreams) field.eventsByValue = undefined;
    else if (eventsByValue.size > MAX_DISTINCT_VALUES) {
      // A key such as `message_id` may change with each event now, and identify streams later.
      field.eventsByValue = this.#knownStreamIdKey.test(key) ? new Map() : undefined;
    }
    return field;
  }
}
