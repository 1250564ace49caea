import { isObject } from "../../shared/json/values.ts";
import {
  isBoolean,
  isFunction,
  isPositiveInteger,
  isString,
  isStringArray,
  type OptionSchema,
  validateOptions,
} from "../../shared/options.ts";
import type { Rule, Scanner, TextGuardOptions } from "../types.ts";

const SEVERITIES = ["low", "medium", "high", "critical"];
const ACTIONS = ["block", "redact", "report", "off"];
const RULE_KEYS = ["id", "pattern", "category", "severity", "validate", "compiled"];
const RULE_ID = /^[\p{L}\p{N}_.-]{1,64}$/u;

/** Describes a valid `rules` option in error messages. */
export const EXPECTED_RULES = 'an array such as [{ id: "ticket", pattern: /T-\\d{6}/ }]';

const EXPECTED_STRINGS = "an array of strings";

/** Every entry point accepts every option. */
const GUARD_OPTIONS: OptionSchema = {
  enforcementMode: [
    (mode) => ["block", "redact", "observe"].includes(mode),
    '"block", "redact" or "observe"',
  ],
  actions: [
    (actions: unknown) =>
      isObject(actions) && Object.values(actions).every((action) => ACTIONS.includes(`${action}`)),
    'an object such as { contact: "redact" }, with values "block", "redact", "report" or "off"',
  ],
  rules: [Array.isArray, EXPECTED_RULES],
  allow: [isStringArray, EXPECTED_STRINGS],
  protect: [isStringArray, EXPECTED_STRINGS],
  allowedImages: [isStringArray, EXPECTED_STRINGS],
  allowedLinks: [isStringArray, EXPECTED_STRINGS],
  scanners: [
    (scanners: Scanner[]) => Array.isArray(scanners) && scanners.every(isScanner),
    'an array such as [{ id: "tone", scan: (text) => [], unit: "sentence" }]',
  ],
  scanWindowTokens: [isPositiveInteger, "an integer above 0"],
  failOpen: [isBoolean, "a boolean"],
  onFinding: [isFunction, "a function"],
  onToolCall: [isFunction, "a function"],
  streamToolCalls: [isBoolean, "a boolean"],
  vault: [
    (vault) => isBoolean(vault) || isObject(vault),
    "true, options or the result of createVault()",
  ],
  input: [
    (input: Record<string, unknown>) => isFunction(input?.["~guardRequest"]),
    "the result of createInputGuard()",
  ],
  toolGuard: [
    (guard: Record<string, unknown>) => isFunction(guard?.["~wrapStages"]),
    "the result of createToolGuard()",
  ],
  format: [(format) => isString(format) || isObject(format), 'a format such as "openai-chat"'],
  extraFormats: [Array.isArray, "an array"],
  signal: [(signal: AbortSignal) => isFunction(signal?.addEventListener), "an AbortSignal"],
  request: [isObject, 'an object such as { id: "r1" }'],
  model: [isObject, 'an object such as { name: "gpt-5" }'],
  fetch: [isFunction, "a function"],
};

/** Throws a `TypeError` if an option is unknown or invalid. */
export function validateGuardOptions(options: TextGuardOptions): void {
  validateOptions(options, GUARD_OPTIONS);
}

/** Throws a `TypeError` if `rule`, the element of `rules` at `index`, is invalid. */
export function validateRule(rule: Rule, index: number): void {
  const problem = findRuleProblem(rule);
  if (!problem) return;
  const name = isString(rule?.id) ? `"${rule.id}"` : `at index ${index}`;
  throw new TypeError(`The rule ${name} ${problem}. Expected "rules" to be ${EXPECTED_RULES}.`);
}

/** Returns the first key of `rule` that a rule does not have. */
export function findUnknownKey(rule: Rule): string | undefined {
  for (const key in rule) if (!RULE_KEYS.includes(key)) return key;
}

function findRuleProblem(rule: Rule): string | undefined {
  if (!isObject(rule as unknown)) return "must be an object";
  const unknownKey = findUnknownKey(rule);
  if (unknownKey) return `has the unknown key "${unknownKey}", not one of: ${RULE_KEYS.join(", ")}`;
  if (!isString(rule.id) || !RULE_ID.test(rule.id)) {
    return 'needs an "id" of up to 64 letters, digits, dots, dashes or underscores';
  }
  if (!(rule.pattern instanceof RegExp)) return 'needs a RegExp as its "pattern"';
  if (!SEVERITIES.includes(rule.severity ?? "high")) {
    return `needs one of ${SEVERITIES.join(", ")} as its "severity"`;
  }
  if (!isString(rule.category ?? "")) return 'needs a string as its "category"';
  const validate = rule.validate ?? isFunction;
  if (!isFunction(validate) || validate.constructor.name === "AsyncFunction") {
    return 'needs a synchronous function as its "validate"';
  }
}

function isScanner(scanner: Scanner): boolean {
  return isObject(scanner as unknown) && isString(scanner.id) && isFunction(scanner.scan) &&
    [undefined, "window", "sentence", "chunk"].includes(scanner.unit) &&
    isPositiveInteger(scanner.timeoutMs ?? 1) && isStringArray(scanner.channels ?? []);
}
