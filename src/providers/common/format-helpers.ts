// Helpers that several providers' formats share.
import { filterObjects, isObject, type JsonObject } from "../../shared/json/values.ts";
import type { Fields } from "../../wire/format.ts";

/** Returns the fields of `source` that are listed in `keys` and present. */
export function pickFields(source: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(keys.filter((key) => key in source).map((key) => [key, source[key]]));
}

/** Returns `key` in camel case if `parent` has it, as some SDKs' objects do. */
export function resolveKeyCasing(parent: JsonObject, key: string): string {
  const camel = key.replace(/_(.)/, (_, letter) => letter.toUpperCase());
  return camel in parent ? camel : key;
}

/**
 * Creates a function that removes `item` from the array `parent[key]`. If the array becomes empty,
 * it is replaced by `emptyListReplacement`, if given.
 */
export function createItemRemover(
  parent: JsonObject,
  key: string,
  item: unknown,
  ...emptyListReplacement: unknown[]
): () => void {
  return () => {
    const remainingItems = (parent[key] as unknown[]).filter((other) => other !== item);
    parent[key] = remainingItems.length || !emptyListReplacement.length
      ? remainingItems
      : emptyListReplacement[0];
  };
}

/** Calls `visit` for each object in the array `parent[key]`, with a function that removes it. */
export function forEachItem(
  parent: JsonObject,
  key: string,
  visit: (item: JsonObject, index: number, remove: () => void) => void,
  ...emptyListReplacement: unknown[]
): void {
  filterObjects(parent[key]).forEach((item, index) =>
    visit(item, index, createItemRemover(parent, key, item, ...emptyListReplacement))
  );
}

/** Sets `parent[key]` to `value` if a finding edits `part`, or any part if that is omitted. */
export function replaceIfEdited(
  fields: Fields,
  parent: JsonObject,
  key: string,
  value: unknown,
  part?: string,
): void {
  fields.amend(({ edited, set }) => edited(part) && set(parent, key, value));
}

/** Sets `parent[key]` to `value` if the reply is blocked at this event. */
export function replaceIfBlocked(
  fields: Fields,
  parent: JsonObject,
  key: string,
  value?: unknown,
): void {
  fields.amend(({ blocked, set }) => blocked && set(parent, key, value));
}

/** Declares each of `keys` as an echo of the request. */
export function declareEchoes(fields: Fields, parent: JsonObject, ...keys: string[]): void {
  for (const key of keys) fields.echo(parent, key);
}

/** Appends `marker` to the last text block, and omits the blocks whose text is empty. */
export function appendMarker(
  blocks: unknown,
  marker: string,
  newBlockFields: JsonObject,
): JsonObject[] {
  const keptBlocks = filterObjects(blocks).filter((block) => block.text !== "");
  const lastBlock = keptBlocks.at(-1);
  if (
    typeof lastBlock?.text === "string" && lastBlock.type === newBlockFields.type &&
    !lastBlock.thought
  ) {
    lastBlock.text += marker;
  } else keptBlocks.push({ ...newBlockFields, text: marker });
  return keptBlocks;
}

/** Replaces a tool-use stop reason with `defaultStopReason` if every call in `scope` is dropped. */
export function amendStopReason(
  fields: Fields,
  parent: JsonObject,
  key: string,
  defaultStopReason: string,
  scope?: string,
): void {
  if (!/tool|function/i.test(`${parent[key]}`)) return;
  fields.amend(({ lostAllCalls, set }) =>
    lostAllCalls(scope) && set(parent, key, defaultStopReason)
  );
}

/** Reads `tool_calls` in the shape of OpenAI's chat API, which other providers also use. */
export type ToolCallListReader = [
  /** With `isComplete`, each entry is a complete call. */
  readCalls: (parent: JsonObject, fields: Fields, scope: string, isComplete: boolean) => void,
  closeCalls: (fields: Fields, scope: string) => void,
];

export function createToolCallListReader(): ToolCallListReader {
  /** The name and id of the call that receives deltas, by scope and index. */
  const currentCallBySlot = new Map<string, [name: string, id: unknown]>();
  const openCallsByScope = new Map<string, string[]>();
  let callCount = 0;
  /** Google signs only the first of parallel calls, so the signature must outlive its call. */
  let orphanedContent: unknown;

  /** Some providers omit the index or reuse one. A new id with a name then starts a new call. */
  function resolveCallName(scope: string, index: unknown, id?: unknown, tool?: JsonObject): string {
    const slot = `${scope} ${index}`, current = currentCallBySlot.get(slot);
    const isNewCall = tool?.name && (id ? id !== current?.[1] : isObject(tool.arguments));
    if (current && !isNewCall) return current[0];
    const name = `call ${callCount++}`;
    currentCallBySlot.set(slot, [name, id]);
    if (!openCallsByScope.has(scope)) openCallsByScope.set(scope, []);
    openCallsByScope.get(scope)!.push(name);
    return name;
  }

  function readCalls(parent: JsonObject, fields: Fields, scope: string, isComplete: boolean): void {
    forEachItem(parent, "tool_calls", (entry, _position, removeEntry) => {
      const tool = [entry.function, entry.custom].find(isObject) ?? entry;
      const indexParent = "index" in tool ? tool : entry, { index } = indexParent;
      const call = isComplete
        ? `call ${callCount++}`
        : resolveCallName(scope, index, entry.id, tool);
      const key = entry.custom ? "input" : "arguments";
      const remove = () => {
        orphanedContent ??= entry.extra_content;
        removeEntry();
      };
      if (tool.name) {
        fields.amend(({ set }) => {
          if (!orphanedContent || !filterObjects(parent.tool_calls).includes(entry)) return;
          set(entry, "extra_content", entry.extra_content ?? orphanedContent);
          orphanedContent = undefined;
        });
      }
      fields.call(call, { scope, id: entry.id, name: tool.name, index, remove });
      fields.index(indexParent, "index", scope);
      if (typeof tool[key] === "string") fields.input(tool, key, call);
      else fields.wholeInput(tool, key, call);
      if (isComplete) fields.close(call);
    }, undefined);
    const tool = parent.function_call;
    if (isObject(tool)) {
      const call = resolveCallName(scope, "function_call");
      fields.call(call, { scope, name: tool.name, remove: () => delete parent.function_call });
      fields.input(tool, "arguments", call);
    }
  }

  function closeCalls(fields: Fields, scope: string): void {
    for (const call of openCallsByScope.get(scope)?.splice(0) ?? []) fields.close(call);
  }

  return [readCalls, closeCalls];
}
