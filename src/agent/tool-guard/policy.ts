import {
  isBoolean,
  isFunction,
  isStringArray,
  type OptionSchema,
  validateOptions,
} from "../../shared/options.ts";
import { isPlainObject } from "../json.ts";
import { joinAllLabels, normalizeReader, type Provenance } from "./labels.ts";
import { isTrustedFieldType, type TrustedFieldType } from "./trusted-fields.ts";
import type { VariableReference } from "./variables.ts";

/** The decision on a call. `ask` calls `onAsk`, and denies if there is none. */
export type ToolDecision = "allow" | "ask" | "deny";

/** A call that is about to be made. */
export interface GuardedCall {
  /** The tool's name. */
  tool: string;
  /** The arguments as the tool will get them. Positional ones are named `0`, `1` and so on. */
  args: Record<string, unknown>;
  /** The label of each argument that contains untrusted or restricted data. */
  provenance: Record<string, Provenance>;
  /** The label of all that the model has read, and so of its choice to make this call. */
  context: Provenance;
}

/** The argument that a rule in {@link ToolPolicy.args} is evaluated for. */
export interface GuardedArgument {
  /** Its name, with dots for nested fields. */
  path: string;
  /** Its untrusted values after substitution. A list has one for each such item. */
  values: unknown[];
  /** Its strings that contain variables, as the model wrote them. */
  templates: string[];
  /** The tools that returned its variables, if each is an unchanged copy that a trusted model chose. */
  copiedFrom?: string[];
}

/** A decision, or a function that makes one. A function that throws denies. */
export type ToolRule =
  | ToolDecision
  | ((call: GuardedCall, argument?: GuardedArgument) => ToolDecision | Promise<ToolDecision>);

/** The rules for one tool's input and output. The strictest rule that applies decides a call. */
export interface ToolPolicy {
  /**
   * Lets the model read the tool's output and errors. Set it only if no outsider can write them.
   * The output of a call that was given a variable is hidden all the same.
   */
  trusted?: boolean;
  /**
   * Shows the model the output's structure, and these fields if their values have the given type.
   * Keys are paths as in `args`. Every other key and value becomes a variable. The type `[]` shows
   * a key and hides its value.
   */
  trustedFields?: Record<string, TrustedFieldType>;
  /** Who may receive the tool's output, besides the user. If unset, anyone may. */
  readers?:
    | readonly string[]
    | ((output: unknown, args: Record<string, unknown>) => readonly string[] | undefined);
  /**
   * The rule for untrusted data in each argument. A key is a name, a path such as `message.body`,
   * or `*` for all others. A path covers every item of a list. An argument with no rule asks.
   */
  args?: Record<string, ToolRule>;
  /**
   * The arguments that name whom the call sends data to, or a function that lists those people.
   * Use `[]` for a tool that sends it to nobody. Unset, any data that has `readers` asks.
   */
  recipients?: readonly string[] | ((args: Record<string, unknown>) => readonly string[]);
  /** The rule for sending data to someone who is not among its readers. Defaults to `ask`. */
  leak?: ToolRule;
  /** The rule for the call itself, once the model has read untrusted text. Defaults to `ask`. */
  tainted?: ToolRule;
  /** A rule for every call, such as a limit on amounts. */
  always?: ToolRule;
}

const DECISIONS_BY_STRICTNESS = ["allow", "ask", "deny"];

/** Paths omit array indexes, so a rule for `items.*.to` or `items[0].to` would never apply. */
const UNMATCHABLE_PATH = /.\*|\*.|\[[\d*]*\]|\.\d+\./;

const RULE_DESCRIPTION = '"allow", "ask", "deny" or a function';
const NAMES_DESCRIPTION = "an array of strings or a function";

const POLICY_SCHEMA: OptionSchema = {
  trusted: [isBoolean, "a boolean"],
  trustedFields: [
    isFieldMap,
    'types by path without array indexes: "id", "number", "boolean", "date", "email" or an array of strings',
  ],
  readers: [isNameSource, NAMES_DESCRIPTION],
  args: [
    isRuleMap,
    'rules by path without array indexes, such as { body: "allow", "items.to": "deny" }',
  ],
  recipients: [isNameSource, NAMES_DESCRIPTION],
  leak: [isRule, RULE_DESCRIPTION],
  tainted: [isRule, RULE_DESCRIPTION],
  always: [isRule, RULE_DESCRIPTION],
};

export function validatePolicy(tool: string, policy: ToolPolicy): void {
  try {
    validateOptions(isPlainObject(policy) ? policy : undefined, POLICY_SCHEMA);
  } catch (error) {
    throw new TypeError(`Policy of tool "${tool}": ${(error as Error).message}`);
  }
}

function isRule(rule: unknown): boolean {
  return isFunction(rule) || DECISIONS_BY_STRICTNESS.includes(rule as string);
}

function isRuleMap(rules: unknown): boolean {
  return isPlainObject(rules) &&
    Object.entries(rules).every(([path, rule]) => !UNMATCHABLE_PATH.test(path) && isRule(rule));
}

function isFieldMap(fields: unknown): boolean {
  return isPlainObject(fields) &&
    Object.entries(fields).every(([path, type]) =>
      !UNMATCHABLE_PATH.test(path) && !path.split(".").includes("__proto__") &&
      isTrustedFieldType(type)
    );
}

function isNameSource(names: unknown): boolean {
  return isFunction(names) || isStringArray(names);
}

/** The labels of a call's arguments. Everything that the model writes inherits `context`. */
export function getArgumentLabels(
  args: Record<string, unknown>,
  references: VariableReference[],
  context: Provenance,
): Record<string, Provenance> {
  const labels = new Map<string, Provenance>();
  if (context.sources.length || context.readers) {
    for (
      const path of listFieldPaths(
        args,
        new Set(references.map((reference) => reference.path)),
      )
    ) {
      labels.set(path, context);
    }
  }
  for (const [path, group] of Map.groupBy(references, ({ path }) => path)) {
    labels.set(path, joinAllLabels([context, ...group.map(({ variable }) => variable.label)]));
  }
  return Object.fromEntries(labels);
}

/** Does not descend into variables: their keys are untrusted, and paths are quoted to the model. */
function listFieldPaths(
  value: unknown,
  variablePaths: Set<string>,
  path?: string,
  depth = 0,
): string[] {
  if (path !== undefined && (variablePaths.has(path) || depth > 8)) return [path];
  const paths = Array.isArray(value)
    ? value.flatMap((item) => listFieldPaths(item, variablePaths, path, depth + 1))
    : isPlainObject(value)
    ? Object.entries(value).flatMap(([key, item]) =>
      listFieldPaths(item, variablePaths, path === undefined ? key : `${path}.${key}`, depth + 1)
    )
    : [];
  return paths.length || path === undefined ? paths : [path];
}

/** Decides `call`. The model reads the reason, so it names arguments and tools but no value. */
export async function evaluatePolicy(
  policy: ToolPolicy,
  call: GuardedCall,
  references: VariableReference[],
): Promise<{ decision: ToolDecision; reason: string }> {
  const { context, provenance } = call;
  const describeSources = ({ sources }: Provenance) => `from ${sources.join(", ")}`;
  const rules: [rule: ToolRule, reason: string, path?: string][] = [];
  if (context.sources.length) {
    rules.push([
      policy.tainted ?? "ask",
      `the model has read untrusted text ${describeSources(context)}`,
    ]);
  }
  if (provenance[0] && isPlainObject(call.args[0]) && usesArgumentNames(policy)) {
    rules.push(["deny", "one variable cannot stand for all the arguments"]);
  }
  const combinedLabel = joinAllLabels([context, ...Object.values(provenance)]);
  for (const [path, label] of Object.entries(provenance)) {
    if (!label.sources.length) continue;
    for (const rule of getRulesForPath(path, policy.args ?? {})) {
      rules.push([rule, `"${path}" holds untrusted data ${describeSources(label)}`, path]);
    }
  }
  if (combinedLabel.readers && !areRecipientsAllowed(combinedLabel.readers, policy, call.args)) {
    rules.push([
      policy.leak ?? "ask",
      "the call may send data to someone who is not among its readers",
    ]);
  }
  if (policy.always) rules.push([policy.always, "the tool has a rule for every call"]);

  let decision: ToolDecision = "allow";
  const reasons = new Set<string>();
  let referencesByPath: Map<string, VariableReference[]> | undefined;
  const getArgument = (path: string) => {
    referencesByPath ??= Map.groupBy(references, (reference) => reference.path);
    return describeArgument(call, path, referencesByPath.get(path) ?? []);
  };
  for (const [rule, ruleReason, path] of rules) {
    const ruleDecision = typeof rule === "function"
      ? await evaluateRule(() => rule(call, path === undefined ? undefined : getArgument(path)))
      : rule;
    if (!ruleDecision) {
      return { decision: "deny", reason: `${ruleReason}, and its rule threw or gave no decision` };
    }
    const strictnessDelta = DECISIONS_BY_STRICTNESS.indexOf(ruleDecision) -
      DECISIONS_BY_STRICTNESS.indexOf(decision);
    if (strictnessDelta > 0) reasons.clear();
    if (strictnessDelta >= 0) {
      decision = ruleDecision;
      reasons.add(ruleReason);
    }
  }
  return { decision, reason: [...reasons].join("; ") || "no untrusted data goes in" };
}

/** Whether the policy refers to arguments by name, and so cannot match a positional argument. */
function usesArgumentNames({ args = {}, always, recipients }: ToolPolicy): boolean {
  const paths = Object.keys(args);
  if (paths.some((path) => /^\d/.test(path))) return false;
  return paths.some((path) => path !== "*") ||
    [args["*"], always, recipients].some((rule) => typeof rule === "function");
}

function describeArgument(
  { args, context }: GuardedCall,
  path: string,
  references: VariableReference[],
): GuardedArgument {
  const byTemplate = new Map(references.map((reference) => [reference.template, reference]));
  const templates = [...byTemplate.keys()];
  if (context.sources.length) {
    // A key that contains a dot makes `path` ambiguous, so all arguments stand in for it.
    const values = hasDottedKey(args) ? [args] : getValuesAtPath(args, path);
    return { path, templates, values };
  }
  const isCopy = references.every(({ isExact, variable }) => isExact && variable.origin);
  return {
    path,
    templates,
    values: Array.from(
      byTemplate.values(),
      ({ isExact, variable, text }) => isExact ? structuredClone(variable.value) : text,
    ),
    ...isCopy && { copiedFrom: references.map(({ variable }) => variable.origin!) },
  };
}

function hasDottedKey(value: unknown): boolean {
  return (Array.isArray(value) || isPlainObject(value)) &&
    Object.entries(value).some(([key, item]) => key.includes(".") || hasDottedKey(item));
}

async function evaluateRule(
  runRule: () => ToolDecision | Promise<ToolDecision>,
): Promise<ToolDecision | undefined> {
  try {
    const ruleDecision = await runRule();
    return DECISIONS_BY_STRICTNESS.includes(ruleDecision) ? ruleDecision : undefined;
  } catch {
    return undefined;
  }
}

/** The nearest rule at or above `path`, and every rule below it, as a variable may be an object. */
function getRulesForPath(path: string, rules: Record<string, ToolRule>): ToolRule[] {
  const keys = Object.keys(rules);
  const ancestorPath = keys.filter((key) => path === key || path.startsWith(`${key}.`)).sort().at(
    -1,
  );
  const descendantPaths = keys.filter((key) => key.startsWith(`${path}.`));
  return [rules[ancestorPath ?? "*"] ?? "ask", ...descendantPaths.map((key) => rules[key])];
}

function areRecipientsAllowed(
  readers: readonly string[],
  { recipients }: ToolPolicy,
  args: Record<string, unknown>,
): boolean {
  if (!recipients) return false;
  try {
    const recipientNames = typeof recipients === "function"
      ? recipients(args)
      : recipients.flatMap((path) => getValuesAtPath(args, path));
    // An empty list may mean a default recipient or a typo in the policy, so it is not allowed.
    if (typeof recipients !== "function" && recipients.length && !recipientNames.length) {
      return false;
    }
    const allowed = new Set(readers);
    return recipientNames.every((name) =>
      typeof name === "string" && allowed.has(normalizeReader(name))
    );
  } catch {
    return false;
  }
}

function getValuesAtPath(args: Record<string, unknown>, path: string): unknown[] {
  const selectField = (values: unknown[], key: string) =>
    values.flatMap((value) => (value as Record<string, unknown>)[key] ?? []);
  return path.split(".").reduce(selectField, [args]);
}
