import { isObject } from "./json/values.ts";

/**
 * For each option: a predicate, a description of the expected value, and the error class if it is
 * not `TypeError`. Errors never quote the received value, which may be a secret.
 */
export type OptionSchema = Record<
  string,
  readonly [isValid: (value: never) => boolean, expected: string, errorClass?: ErrorConstructor]
>;

/**
 * Validates an options object against `schema`. An option set to `undefined` counts as absent.
 *
 * @param options The caller's options.
 * @param schema Every accepted option.
 * @param required The names of options that must be present.
 * @throws {TypeError} If `options` is not an object, or an option is unknown, missing or invalid.
 */
export function validateOptions(
  options: unknown,
  schema: OptionSchema,
  required: readonly string[] = [],
): void {
  const names = Object.keys(schema);
  if (!isObject(options)) {
    throw new TypeError(`Invalid options: expected an object with any of: ${names.join(", ")}.`);
  }
  rejectUnknownOptions(options, names);
  const validateOption = (name: string) => {
    const [isValid, expected, errorClass = TypeError] = schema[name];
    if (isValid(options[name] as never)) return;
    throw new errorClass(`Invalid "${name}": expected ${expected}.`);
  };
  for (const name in options) if (options[name] !== undefined) validateOption(name);
  required.forEach(validateOption);
}

/** Throws a `TypeError` if `options` has a key that is not in `names`. */
export function rejectUnknownOptions(options: unknown, names: readonly string[]): void {
  for (const name in isObject(options) ? options : {}) {
    if (names.includes(name)) continue;
    throw new TypeError(`Unknown option "${name}": expected one of: ${names.join(", ")}.`);
  }
}

export function isString(value: unknown): value is string {
  return typeof value === "string";
}

export function isBoolean(value: unknown): value is boolean {
  return typeof value === "boolean";
}

export function isFunction(value: unknown): boolean {
  return typeof value === "function";
}

/** Whether `value` is an array of strings with no empty slot. */
export function isStringArray(value: unknown): value is string[] {
  return Array.isArray(value) && value.findIndex((item) => typeof item !== "string") < 0;
}

/** Whether `value` is an integer from 1 to 2^31 - 1, the largest delay that a timer accepts. */
export function isPositiveInteger(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) > 0 && (value as number) < 2 ** 31;
}
