import type { Channel } from "../guard/types.ts";
import type { JsonObject } from "../shared/json/values.ts";

export type { JsonObject };

/** Describes a protocol of JSON events. The guard handles framing, buffering and rewriting. */
export interface WireFormat {
  /** Shown in errors. */
  name: string;
  /** How event objects are serialized. Byte input keeps its original framing. */
  framing?: "sse" | "named-sse" | "ndjson" | "aws";
  /** Whether a stream closes with `data: [DONE]`. */
  endsWithDone?: boolean;
  /** Whether later events repeat or refer to earlier text, which must then be retained. */
  repeats?: boolean;
  /**
   * Whether it is an error if text is buffered when a stream ends before `Fields.ends` or `[DONE]`.
   */
  marksEnd?: boolean;
  /** Whether each event is a complete response, so that a block affects no other event. */
  hasIndependentEvents?: boolean;
  /**
   * For a connection that carries several replies: creates a function that returns the id of an
   * event's reply. A block ends only that reply, unless its id is undefined.
   */
  createRouter?(): (event: JsonObject) => unknown;
  /** Whether a stream can begin with `event`. `isExplicit` is set if `format` names this one. */
  recognises(event: JsonObject, isExplicit?: boolean): boolean;
  /** Whether `body` is a complete, non-streamed response. */
  recognisesBody?(body: JsonObject): boolean;
  /** Creates the reader for one reply. */
  open(): FormatReader;
}

/** Reads the events of one reply. */
export interface FormatReader {
  /**
   * Declares the text fields of `event` to `fields`. Undeclared strings are scanned too. An event
   * that only appends text, and differs from the previous event only in its text, padding,
   * timestamps and counters, may be handled without a call to `read` or `delivered`.
   */
  read(event: JsonObject, fields: Fields): void;
  /** Called with each event as it is delivered, to track what is open on the client. */
  delivered?(event: JsonObject): void;
  /**
   * Returns the events that show `block.marker` as text and end the stream validly. An event of the
   * form `{ event, data }` is written as a named SSE event.
   */
  blocked(block: Block): JsonObject[];
  /** Mutates `body`, whose text is already truncated, to show `marker` and the stop reason. */
  blockedBody?(body: JsonObject, marker: string): void;
}

/** The input for building a blocked ending. */
export interface Block {
  /** The text to show. */
  marker: string;
  /** The event at which the stream stopped, for its ids. It may hold unguarded text. */
  cause: JsonObject;
  /** Returns the delivered text of `part`, in a format that sets `repeats`. */
  sent(part: string): string;
}

/** The details of a tool call that one event provides. */
export interface CallDetails {
  /** The provider's id. */
  id?: unknown;
  /** The tool's name, or its next fragment. */
  name?: unknown;
  /** Whether the provider executes the call, in which case `onToolCall` is not invoked. */
  server?: boolean;
  /** The index space of the call, for `Fields.index`. */
  scope?: string;
  /** The index of the call within `scope`. */
  index?: unknown;
  /** Removes the call from this event. If absent, dropping the call drops the event. */
  remove?(): void;
}

/** The names of a citation's fields. */
export interface SpanKeys {
  /** The key of the start offset. */
  start: string;
  /** The key of the exclusive end offset. */
  end?: string;
  /** The key of the quoted text. */
  text?: string;
  /** Offsets count UTF-8 bytes, not UTF-16 code units. */
  bytes?: boolean;
}

/** The state of the reply up to and including an event. */
export interface Outcome {
  /** The reply is blocked at this event, and its ending will follow. */
  blocked: boolean;
  /** Whether the provider would no longer recognize the reply before this event as its own. */
  followsEdit: boolean;
  /** Whether a finding has edited `part`, or any part if it is omitted. */
  edited(part?: string): boolean;
  /** Whether `scope` had calls and all of them were dropped. */
  lostAllCalls(scope?: string): boolean;
  /** Sets `parent[key]` to `value`, or deletes it if `value` is undefined. */
  set(parent: JsonObject, key: string, value: unknown): void;
}

/**
 * The methods with which a format declares the fields of one event. A field is `parent[key]`, and
 * is ignored if it is missing or has another type. A part is one streamed text, identified by any
 * name.
 */
export interface Fields {
  /** Whether the event is a complete, non-streamed response. */
  readonly whole: boolean;
  /** The event's name in SSE, or an empty string. */
  readonly eventName: string;
  /** Declares the next delta of `part`. */
  text(parent: JsonObject, key: string, part: string, channel?: Channel): void;
  /**
   * Declares the text of `part` from its start. Any new suffix is treated as its next delta. If
   * `channel` is false, the field is a copy only if `part` exists and already contains that text.
   */
  copy(parent: JsonObject, key: string, part: string, channel?: Channel | false): void;
  /** Declares a citation whose offsets refer to `part`. */
  span(parent: JsonObject, keys: SpanKeys, part: string): void;
  /**
   * Declares log probabilities, which are dropped if their text is edited. They are the next tokens
   * of `part`, or a copy if it is omitted.
   */
  tokens(parent: JsonObject, key: string, part?: string): void;
  /** Declares an embedded provider event, which may duplicate the text in any structure. */
  nested(parent: JsonObject, key: string): void;
  /** Declares an application value, such as a tool's output. */
  data(parent: JsonObject, key: string, channel?: Channel): void;
  /** Declares an echo of the request, which is redacted in place and never blocks. */
  echo(parent: JsonObject, key: string): void;
  /** Declares encrypted or binary data, which is not scanned. */
  opaque(parent: JsonObject, key: string): void;
  /** Declares a signature, which is replaced if `part` or anything before it is edited. */
  signature(parent: JsonObject, key: string, part: string): void;
  /** Declares that `part` summarizes the conversation for the provider, so no value is restored. */
  summary(part: string): void;
  /** Assigns the event to the tool call `call`. It is buffered until the whole call is allowed. */
  call(call: string, details?: CallDetails): void;
  /** Whether `call` has been declared. */
  knows(call: string): boolean;
  /** Declares the next delta of a call's input, or of the argument at `path`. */
  input(parent: JsonObject, key: string, call: string, path?: string): void;
  /** Declares a call's complete input, or the argument at `path`, as a string or a parsed value. */
  wholeInput(parent: JsonObject, key: string, call: string, path?: string): void;
  /** Declares an index that is decremented for each earlier call of `scope` that is dropped. */
  index(parent: JsonObject, key: string, scope?: string): void;
  /** Marks the part or call `name` as complete. */
  close(name: string): void;
  /** Like `close`, but a client may concatenate the next text part to this one. */
  closeBlock(name: string): void;
  /** Marks `part` as idle: other content has started, but the protocol has not closed the part. */
  leave(part: string): void;
  /** Marks the reply as complete. With `soFar`, more events may follow but are not required. */
  ends(soFar?: boolean): void;
  /** Marks the event as a provider error. It is scanned, and delivered regardless of findings. */
  error(): void;
  /** Declares a token with which a later request continues the text so far. */
  checkpoint(token: unknown): void;
  /** Marks the event as a keep-alive. */
  keepAlive(): void;
  /** Runs `callback` just before delivery, if the guard has edited anything in the reply. */
  amend(callback: (outcome: Outcome) => void): void;
}
