// Walks a request, and replaces each text that a model may read.
import { getMergedPattern } from "../providers/merge-patterns.ts";
import { getSignature, isSignedSummary } from "../providers/signatures.ts";
import { isObject, type JsonObject, MAX_DEPTH, tryParseJson } from "../shared/json/values.ts";

// The bit flags that describe the position of a value in a request.
/** The text is itself a key. */
export const IS_KEY = 1;
/** Inside the arguments or result of a tool, where no key is a protocol key. */
export const IN_TOOL_DATA = 2;
/** Inside a model turn, where a placeholder is one that was not restored. */
export const IN_MODEL_TURN = 4;
/** In or before a signed block of the same turn, which must be sent as the model wrote it. */
export const IS_SIGNED = 8;
/** Inside a signed summary, in which no value is restored. */
export const IN_SUMMARY = 16;

/** `path` has the keys that lead to `text`, each after a dot. Array indexes are omitted. */
export type TextVisitor<Result> = (
  text: string,
  flags: number,
  key: string,
  path: string,
) => Result;
/** Whether the caller has selected `path`, in which case no value there is skipped. */
export type PathMatcher = (path: string) => boolean;

const BASE64 = /^(?:data:[^,]{0,200};base64,[\w+/=-]*|(?=.{64})[\w+/-]*={0,2})$/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(?=(\s*:)?)|-?\d[\d.e+-]*|[{}]/gi;

/**
 * Returns a copy of `request` that shares every unchanged value, or `request` if none changed. It
 * calls `endSignedBlock` after the texts of each signed block.
 */
export function mapTexts(
  request: unknown,
  mapText: TextVisitor<string>,
  isSelected: PathMatcher,
  endSignedBlock?: (signature: string) => void,
): unknown {
  function mapValue(
    value: unknown,
    flags: number,
    key: string,
    path: string,
    depth: number,
  ): unknown {
    const isToolData = flags & IN_TOOL_DATA;
    if (depth++ > MAX_DEPTH) {
      throw new RangeError(
        `Cannot mask a value that is cyclic or nested over ${MAX_DEPTH} levels deep.`,
      );
    }
    if (typeof value === "string") {
      if (
        !isSelected(path) &&
        // Some applications use an email address as a user id.
        ((!isToolData && getMergedPattern("protocol").test(key) && !/^[^/]*@/.test(value)) ||
          (depth > 1 && BASE64.test(value)))
      ) return value;
      return /^\s*[[{"]/.test(value) && tryParseJson(value) !== undefined
        ? mapJsonText(value, flags | IN_TOOL_DATA, path, depth)
        : mapText(value, flags, key, path);
    }
    if (typeof value === "number" && (isToolData || isSelected(path))) {
      const text = mapText(`${value}`, flags, key, path);
      return text === `${value}` ? value : text;
    }
    if (Array.isArray(value)) {
      const lastSignedIndex = isToolData ? -1 : value.findLastIndex(getSignature);
      const items = value.map((item, index) =>
        mapValue(item, index < lastSignedIndex ? flags | IS_SIGNED : flags, key, path, depth)
      );
      return items.every((item, index) => Object.is(item, value[index])) ? value : items;
    }
    const isRecord = Object.prototype.toString.call(value) === "[object Object]";
    return isRecord ? mapObject(value as JsonObject, flags, path, depth) : value;
  }

  function mapObject(record: JsonObject, flags: number, path: string, depth: number): unknown {
    const isToolData = flags & IN_TOOL_DATA, entries = Object.entries(record);
    const signature = !isToolData && getSignature(record);
    if (
      !isToolData && typeof record.role === "string" && getMergedPattern("role").test(record.role)
    ) flags |= IN_MODEL_TURN;
    if (signature) {
      flags = isSignedSummary(record)
        ? flags | IS_SIGNED | IN_SUMMARY
        : (flags | IS_SIGNED) & ~IN_SUMMARY;
    }
    let hasChanged = false;
    // The history is numbered last, so that a new turn never renumbers the system prompt.
    for (const inHistory of [false, true]) {
      for (const entry of entries) {
        const [key, value] = entry;
        // The headers of a remote tool are credentials, which no model reads.
        if (
          getMergedPattern("history").test(key) !== inHistory || (key === "headers" && !isToolData)
        ) continue;
        if (isToolData || key.includes("@")) entry[0] = mapText(key, flags | IS_KEY, "", path);
        const startsToolData = isObject(value) && getMergedPattern("toolData").test(key);
        entry[1] = mapValue(
          value,
          startsToolData ? flags | IN_TOOL_DATA : flags,
          key,
          `${path}.${key}`,
          depth,
        );
        hasChanged ||= entry[0] !== key || !Object.is(entry[1], value);
      }
    }
    if (signature) endSignedBlock?.(signature);
    return hasChanged ? Object.fromEntries(entries) : record;
  }

  /** Rewrites individual tokens, so that whitespace and large numbers are preserved. */
  function mapJsonText(text: string, flags: number, path: string, depth: number): string {
    const parentPaths: string[] = [];
    let key = "";
    return text.replace(JSON_TOKEN, (token, colon?: string) => {
      if (token === "{") return parentPaths.push(path), token;
      if (token === "}") return path = parentPaths.pop()!, token;
      const value: string = token[0] === '"' ? JSON.parse(token) : token;
      if (colon) path = `${parentPaths.at(-1)}.${key = value}`;
      const mapped = colon
        ? mapText(value, flags | IS_KEY, "", path)
        : mapValue(value, flags, key, path, depth);
      return mapped === value ? token : JSON.stringify(mapped);
    });
  }

  return mapValue(request, 0, "", "", 0);
}
