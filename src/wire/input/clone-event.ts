import { checkDepth, isContainer, type JsonObject, MAX_DEPTH } from "../../shared/json/values.ts";

/** Deep-copies `value` and preserves prototypes, so that the getters of SDK events still work. */
export function cloneEvent(value: unknown, depth = 0): unknown {
  if (!isContainer(value)) return value;
  // Throws a RangeError, which also stops a cyclic reference.
  if (depth >= MAX_DEPTH) checkDepth(value, depth + 1);
  if (Array.isArray(value)) return value.map((item) => cloneEvent(item, depth + 1));
  const prototype = Object.getPrototypeOf(value);
  const copy: JsonObject = { ...value };
  if (prototype !== Object.prototype) {
    if (value instanceof Error) Object.assign(copy, { message: value.message, stack: value.stack });
    // Built-ins such as Date and URL keep their state in internal slots, which cannot be copied.
    else if (Object.prototype.toString.call(value) !== "[object Object]") return value;
  }
  for (const key in copy) {
    if (typeof copy[key] === "object") copy[key] = cloneEvent(copy[key], depth + 1);
  }
  return prototype === Object.prototype ? copy : Object.setPrototypeOf(copy, prototype);
}
