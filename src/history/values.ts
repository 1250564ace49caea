import { isObject, type JsonObject, MAX_DEPTH } from "../shared/json/values.ts";
import { createMalformedRejection, type Rejection } from "./rejection.ts";

export function getStringOrUndefined(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Whether `item` stands for a stored item of the Responses API. Its `type` is optional. */
export function isItemReference(item: unknown): boolean {
  return isObject(item) &&
    (item.type === "item_reference" || !item.type && !item.role && !item.parts && !!item.id);
}

/** Copies the fields listed in the space-separated `names`, and no others. */
export function pickFields(source: JsonObject, names: string): JsonObject {
  const copy: JsonObject = {};
  for (const name of names.split(" ")) if (source[name] !== undefined) copy[name] = source[name];
  return copy;
}

/** Whether `a` and `b` are equal after a JSON round trip, ignoring key order. */
export function isDeepEqual(a: unknown, b: unknown, depth = 0): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || !a) return false;
  // Throws instead of returning false, so that a cycle with many branches is traversed once.
  if (depth > MAX_DEPTH) throw createDepthRejection();
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) {
      if (!isDeepEqual(a[i] ?? null, b[i] ?? null, depth + 1)) return false;
    }
    return true;
  }
  const { toJSON } = a as JsonObject;
  if (typeof toJSON === "function") return JSON.stringify(a) === JSON.stringify(b);
  if (!isObject(b)) return false;
  let unmatchedKeyCount = 0;
  for (const key in a) {
    const value = (a as JsonObject)[key];
    if (value === undefined) continue;
    unmatchedKeyCount++;
    if (value === b[key]) continue;
    if (!Object.hasOwn(b, key) || !isDeepEqual(value, b[key], depth + 1)) return false;
  }
  for (const key in b) if (b[key] !== undefined) unmatchedKeyCount--;
  return unmatchedKeyCount === 0;
}

/** Like `isDeepEqual`, but JSON text equals its parsed value, since clients reserialize it. */
export function isJsonEqual(a: unknown, b: unknown): boolean {
  return isDeepEqual(a, b) || isDeepEqual(parseIfJson(a), parseIfJson(b));
}

/** The number of leading messages that are deeply equal in both arrays. */
export function getCommonPrefixLength(
  persisted: readonly unknown[],
  incoming: readonly unknown[],
): number {
  const limit = Math.min(persisted.length, incoming.length);
  let length = 0;
  while (length < limit && isDeepEqual(persisted[length], incoming[length])) length++;
  return length;
}

function parseIfJson(value: unknown): unknown {
  if (typeof value !== "string") return value ?? {};
  try {
    return JSON.parse(value || "{}");
  } catch {
    return value;
  }
}

/** Throws a `Rejection` if `value` is cyclic or deeper than `MAX_DEPTH`. */
export function validateDepth(value: unknown, depth = 0): void {
  if (typeof value !== "object" || ArrayBuffer.isView(value)) return;
  if (depth > MAX_DEPTH) throw createDepthRejection();
  for (const key in value) validateDepth((value as JsonObject)[key], depth + 1);
}

function createDepthRejection(): Rejection {
  return createMalformedRejection(`history is cyclic or exceeds depth ${MAX_DEPTH}`);
}
