import type { Channel } from "../../guard/types.ts";
import { isContainer, type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import type { BufferedEvent } from "./buffered-event.ts";
import type { ChannelBuffer } from "../channels/channel-buffer.ts";
import {
  type GuardedString,
  isBase64File,
  type KeyKind,
  type StandaloneStringGuard,
} from "../channels/standalone-string-guard.ts";
import type { ReplyState } from "./reply-state.ts";

/** A delta of streamed text, and every field of its event that contains it. */
export interface TextDelta {
  buffer: ChannelBuffer;
  text: string;
  fields: [JsonObject, string][];
}

/** An event with more deltas is a complete response, where duplicates are not fragments. */
const MAX_DUPLICATE_CHECK_DELTAS = 16;
/** An event that is an array of up to this length has a separate text at each index. */
const MAX_TUPLE_LENGTH = 4;

/** A string `parent[key]` that may be a delta of streamed text. */
export interface UnclaimedField {
  parent: JsonObject;
  key: string;
  /** The key of the string, or of the array that contains it. */
  name: string;
  path: string;
  /** The objects that contain it, from the event inwards. */
  ancestors: readonly JsonObject[];
}

/** Returns true if it handles `field`. */
export type UnclaimedTextHandler = (field: UnclaimedField) => boolean;

/** Scans the strings of an event that its format has not claimed. */
export class UnclaimedFieldScanner {
  /** Whether an event of unknown format appears to contain a tool call. */
  hasToolCall = false;
  /** Scanned as tool call input, since editing a tool's name changes the call. */
  #toolNames: Set<unknown> | undefined;
  #onStreamedText: UnclaimedTextHandler | undefined;
  readonly #event: BufferedEvent<unknown>;
  readonly #stringGuard: StandaloneStringGuard;
  readonly #reply: ReplyState;
  readonly #ancestors: JsonObject[] = [];
  readonly #deltas: readonly TextDelta[];
  /** The channel of each field, or null for a field that is claimed and not scanned here. */
  readonly #channelsByParent = new Map<JsonObject, Record<string, Channel | null>>();

  constructor(event: BufferedEvent<unknown>, reply: ReplyState, deltas: readonly TextDelta[]) {
    this.#event = event;
    this.#stringGuard = reply.stringGuard;
    this.#reply = reply;
    this.#deltas = deltas;
  }

  /** Scans all unclaimed strings of `value`. Without `onStreamedText`, none is treated as a delta. */
  scanEvent(value: JsonObject, onStreamedText: UnclaimedTextHandler | undefined): void {
    this.#onStreamedText = onStreamedText;
    this.#scanObject(value, "other", onStreamedText && "unclaimed ");
  }

  addToolName(name: unknown): void {
    (this.#toolNames ??= new Set()).add(name);
  }

  claimField(parent: JsonObject, key: string): void {
    this.assignChannel(parent, key, null);
  }

  assignChannel(parent: JsonObject, key: string, channel: Channel | null): void {
    if (parent[key] === undefined) return;
    let channels = this.#channelsByParent.get(parent);
    if (!channels) this.#channelsByParent.set(parent, channels = Object.create(null));
    channels![key] = channel;
  }

  /** Scans an application value as JSON text, so that its keys and numbers are included. */
  scanJsonValue(parent: JsonObject, key: string, channel: Channel): void {
    const value = parent[key];
    if (!isContainer(value)) return this.assignChannel(parent, key, channel);
    this.claimField(parent, key);
    const guarded = this.#stringGuard.guardJson(JSON.stringify(value), channel);
    if (guarded) parent[key] = tryParseJson(this.#recordEdit(guarded)) ?? null;
  }

  /** Scans `parent[key]` immediately, for a caller that then claims it. */
  scanString(parent: JsonObject, key: string): void {
    const guarded = this.#stringGuard.guardField(key, "other", parent[key] as string, "other");
    if (guarded) parent[key] = this.#recordEdit(guarded);
  }

  /** `path` identifies `parent` across events, or is undefined if its strings cannot be deltas. */
  #scanObject(parent: JsonObject, channel: Channel, path: string | undefined): void {
    const assignedChannels = this.#channelsByParent.get(parent);
    this.#ancestors.push(parent);
    for (const key in parent) {
      let assignedChannel = assignedChannels?.[key];
      if (this.#reply.isGeneric) assignedChannel = this.#classifyGenericField(parent, key);
      if (assignedChannel === null) continue;
      const kind = this.#stringGuard.classifyKey(key);
      if (!kind) {
        this.#recordEdit(this.#stringGuard.guardProtocolValue(key)!);
        delete parent[key];
      } else {
        const isCitation = kind === "citation" && channel === "other";
        const mayStream = kind === "other" ||
          (this.#reply.isGeneric &&
            (kind === "citation" || key === "title" || isContainer(parent[key])));
        const streamPath = mayStream && !assignedChannel ? path : undefined;
        this.#scanField(
          parent,
          key,
          key,
          kind,
          assignedChannel ?? (isCitation ? "citation" : channel),
          streamPath,
        );
      }
    }
    this.#ancestors.pop();
  }

  /** Notes a tool call, and returns the channel of a field that repeats the request. */
  #classifyGenericField(parent: JsonObject, key: string): Channel | undefined {
    const { keys } = this.#reply.conventions, value = parent[key];
    const isPresent = Array.isArray(value) ? value.length > 0 : isContainer(value);
    this.hasToolCall ||= keys.toolCall.test(
      isPresent ? key : /^(?:event|(?:event_)?type)$/.test(key) ? `${value}` : "",
    );
    const role = parent.role ?? parent.type;
    const isPrompt = role === "system" || role === "user" || role === "human";
    return isPrompt || keys.echo.test(key) ? "echo" : undefined;
  }

  #scanField(
    parent: JsonObject,
    key: string,
    fieldName: string,
    kind: KeyKind,
    channel: Channel,
    path: string | undefined,
  ): void {
    const value = parent[key];
    if (typeof value === "string") {
      if (
        value === "" || (kind !== "protocol" && this.#attachToMatchingDelta(parent, key, value))
      ) return;
      if (this.#toolNames?.has(value)) channel = "tool-call";
      else if (
        path && !isSelfContained(value) &&
        this.#onStreamedText!({
          parent,
          key,
          name: fieldName,
          path: `${path}.${fieldName}`,
          ancestors: this.#ancestors,
        })
      ) return;
      const guarded = this.#stringGuard.guardField(fieldName, kind, value, channel);
      if (guarded) parent[key] = this.#recordEdit(guarded);
    } else if (Array.isArray(value)) {
      const list = value as unknown as JsonObject,
        assignedChannels = this.#channelsByParent.get(list);
      for (let index = 0; index < value.length; index++) {
        if (typeof value[index] === "number" || assignedChannels?.[index] === null) continue;
        // Items of a longer array are complete values, unless they have an id or an index.
        const item = value[index], hasId = (item?.index ?? item?.id) !== undefined;
        const isTopLevel = this.#reply.isGeneric && this.#ancestors.length === 1;
        const isStream = value.length === 1 || hasId || fieldName === "tokens" ||
          (isTopLevel && isContainer(item));
        const isTuple = isTopLevel && fieldName === "data" && value.length <= MAX_TUPLE_LENGTH;
        const streamPath = path && (isStream ? path : isTuple ? path + index : undefined);
        this.#scanField(list, `${index}`, fieldName, kind, channel, streamPath);
      }
    } else if (isContainer(value)) this.#scanObject(value, channel, path && `${path}.${fieldName}`);
  }

  /** A field that duplicates a delta contains a fragment, so it must receive the same edits. */
  #attachToMatchingDelta(parent: JsonObject, key: string, text: string): boolean {
    if (this.#deltas.length > MAX_DUPLICATE_CHECK_DELTAS) return false;
    for (const delta of this.#deltas) {
      if (delta.text === text) return delta.fields.push([parent, key]) > 0;
    }
    return false;
  }

  #recordEdit({ text, blocked }: GuardedString): string {
    this.#event.isModified = this.#event.hasChangedField = true;
    this.#event.blocksReply ||= blocked;
    return text;
  }
}

function isSelfContained(text: string): boolean {
  return isBase64File(text) || (/^[[{]"/.test(text) && tryParseJson(text) !== undefined);
}
