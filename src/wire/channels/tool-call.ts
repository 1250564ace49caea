import type { ToolCall } from "../../guard/types.ts";
import { type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import type { CallDetails } from "../format.ts";
import type { ChannelBuffer } from "./channel-buffer.ts";

/** The `inputBuffers` key for input that arrived as a parsed value instead of a string. */
export const PARSED_INPUT_PATH = "\0";

/** The state of one tool call, from its first event to its verdict. */
export class TrackedToolCall {
  id: string | undefined;
  name = "";
  isServerExecuted = false;
  scope = "";
  index: number = NaN;
  /** Input by argument path. The key "" holds the entire input. */
  readonly inputBuffers: Map<string, ChannelBuffer> = new Map();
  /** The paths whose buffers contain JSON. */
  readonly jsonPaths: Set<string> = new Set();
  /** The number of distinct parsed values received as input. */
  inputVersionCount = 0;
  isClosed = false;
  verdict: "unrequested" | "requested" | "allowed" | "dropped" = "unrequested";
  /** Whether any event of this call has been delivered. */
  hasDeliveredEvents = false;
  /** The sequence number of the last event of this call. */
  lastSequenceNumber = 0;

  mergeDetails({ id, name, server: isServerExecuted, scope, index }: CallDetails): void {
    if (id && typeof id === "string") this.id ??= id;
    if (typeof name === "string" && name !== this.name) this.name += name;
    if (typeof index === "number") this.index = index;
    this.isServerExecuted ||= isServerExecuted ?? false;
    this.scope = scope ?? this.scope;
  }

  /** Assembles the call that the client would execute. */
  toToolCall(): ToolCall {
    const readInput = (path: string) => {
      const fullText = this.inputBuffers.has(path)
        ? this.inputBuffers.get(path)!.output.slice()
        : "";
      if (fullText !== undefined) return fullText;
      throw new RangeError(
        'The input of a tool call passed to "onToolCall" must be at most 16 MiB.',
      );
    };
    const assembledInput: JsonObject = {};
    for (const path of this.inputBuffers.keys()) {
      if (path === "" || path === PARSED_INPUT_PATH) continue;
      setPath(
        assembledInput,
        path,
        this.jsonPaths.has(path) ? tryParseJson(readInput(path)) : readInput(path),
      );
    }
    const input = readInput(PARSED_INPUT_PATH) || readInput("") || JSON.stringify(assembledInput);
    return { ...(this.id && { id: this.id }), name: this.name, arguments: input };
  }
}

function setPath(root: JsonObject, path: string, value: unknown): void {
  const segments = path.match(/[^.[\]'"$]+/g) ?? [path];
  const isIndex = (segment: string) => /^\d{1,4}$/.test(segment);
  const lastSegment = segments.pop()!;
  let parent = root;
  segments.forEach((segment, index) => {
    const next = Object.hasOwn(parent, segment) ? parent[segment] : undefined;
    const emptyContainer = isIndex(segments[index + 1] ?? lastSegment) ? [] : {};
    parent = (typeof next === "object" && next
      ? next
      : defineOwnProperty(parent, segment, emptyContainer)) as JsonObject;
  });
  defineOwnProperty(parent, lastSegment, value);
}

/** Assigning to a key named `__proto__` would change the prototype. */
function defineOwnProperty(parent: JsonObject, key: string, value: unknown): unknown {
  Reflect.defineProperty(parent, key, { value, enumerable: true, configurable: true });
  return value;
}
