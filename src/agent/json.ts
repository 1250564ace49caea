import { MAX_DEPTH } from "../shared/json/values.ts";

/** A value that JSON can represent. */
export type JsonValue = null | boolean | number | string | JsonValue[] | {
  [key: string]: JsonValue;
};

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function validateDepth(depth: number, subject: string): void {
  if (depth > MAX_DEPTH) {
    throw new RangeError(`${subject} is cyclic, or nested over ${MAX_DEPTH} deep.`);
  }
}

/**
 * Copies `value` as JSON data. Unlike `JSON.stringify`, it throws instead of losing data. Its
 * errors name no key, since they may be sent to a model that must not read `value`.
 */
export function toJsonValue(value: unknown, subject: string, depth = 0): JsonValue {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "bigint") return `${value}`;
  if (typeof value !== "object" || value === null) return null;
  validateDepth(depth, subject);
  const convertChild = (item: unknown) => toJsonValue(item, subject, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, convertChild);
  if (value instanceof Map) return convertChild(Object.fromEntries(value));
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if ("toJSON" in value && typeof value.toJSON === "function") return convertChild(value.toJSON());
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(`${subject} contains binary data, a stream or another non-JSON object.`);
  }
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(fields.map(([key, item]) => [key, convertChild(item)]));
}

export function toText(value: JsonValue): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Lists the unescaped keys and primitive values in `value`. */
export function listKeysAndValues(value: JsonValue): string[] {
  if (typeof value !== "object" || value === null) return [`${value}`];
  if (Array.isArray(value)) return value.flatMap(listKeysAndValues);
  return Object.entries(value).flatMap(([key, item]) => [key, ...listKeysAndValues(item)]);
}
