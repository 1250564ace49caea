/** An object of unknown contents, as `JSON.parse` gives. */
export type JsonObject = Record<string, unknown>;

/** The maximum nesting depth of any event, body, history or tool value. */
export const MAX_DEPTH = 256;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns `value` if it is an object, and otherwise a new empty object. */
export function getObjectOrEmpty(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** Returns the objects in `value`, if it is an array. */
export function filterObjects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Whether `value` has fields that may hold text, which binary data has not. */
export function isContainer(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
}

/**
 * Returns the number of keys in `value` at all levels. Throws a `RangeError` if it nests deeper than
 * `MAX_DEPTH`, as a cycle does.
 */
export function checkDepth(value: unknown, depth = 1): number {
  if (!isContainer(value)) return 0;
  if (depth > MAX_DEPTH) throw new RangeError(`JSON may nest at most ${MAX_DEPTH} levels deep.`);
  let keyCount = 0;
  if (Array.isArray(value)) { for (const item of value) keyCount += checkDepth(item, depth + 1); }
  else for (const key in value) keyCount += 1 + checkDepth(value[key], depth + 1);
  // A field of this name hides the method, and converting the object to a string would then throw.
  if (typeof value.toString !== "function") {
    Reflect.defineProperty(value, Symbol.toPrimitive, { value: () => "" });
  }
  return keyCount;
}

/** Calls `visit` for each string under `parent[key]`, with the path of keys that leads to it. */
export function visitStrings(
  parent: JsonObject,
  key: string,
  visit: (parent: JsonObject, key: string, text: string, path: string) => void,
  path: string = key,
): void {
  const value = parent[key];
  if (typeof value === "string") visit(parent, key, value, path);
  else if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      if (typeof value[index] === "number") continue;
      visitStrings(value as unknown as JsonObject, `${index}`, visit, path);
    }
  } else if (isContainer(value)) {
    for (const childKey in value) visitStrings(value, childKey, visit, `${path}.${childKey}`);
  }
}

/** Parses `text`, or returns `undefined`. The engine's error would quote the text. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
