import { WeirError } from "../../shared/errors.ts";
import { isPlainObject, type JsonValue, toJsonValue } from "../json.ts";
import { createLabel, joinAllLabels, joinLabels } from "./labels.ts";
import { evaluatePolicy, getArgumentLabels, type GuardedCall, type ToolPolicy } from "./policy.ts";
import type { AuditEntry, ConversationState } from "./state.ts";
import { createModelView } from "./trusted-fields.ts";
import type { VariableStore } from "./variables.ts";

/** A call that needs the user's approval. */
export interface ToolQuestion extends GuardedCall {
  /** Why approval is needed. */
  reason: string;
}

/** One tool call, independent of whether the tool is a function or an AI SDK tool. */
export interface ToolInvocation {
  tool: string;
  policy: ToolPolicy;
  args: Record<string, unknown>;
  /** Validates the arguments after substitution. Resolves to `undefined` if they are invalid. */
  validate?(args: unknown): Promise<{ value: unknown } | undefined>;
  /** Whether to validate `args` even if they contain no variable. */
  requiresValidation?: boolean;
  /** Whether the tool itself requires the user's approval. */
  needsApproval?: boolean;
  execute(args: Record<string, unknown>): unknown;
  signal?: AbortSignal;
}

export function appendAuditEntry(
  { audit }: ConversationState,
  tool: string,
  decision: AuditEntry["decision"],
  reason: string,
  asked = false,
): AuditEntry {
  const entry = { time: Date.now(), tool, decision, asked, reason };
  audit.push(entry);
  return entry;
}

/** Substitutes variables, evaluates the policy, runs the tool and stores untrusted output. */
export async function invokeTool(
  conversation: ConversationState,
  invocation: ToolInvocation,
  onAsk: ((question: ToolQuestion) => unknown) | undefined,
): Promise<unknown> {
  const { tool, policy } = invocation;
  const { context } = conversation;
  const { args, references } = await resolveArguments(conversation, invocation).catch((error) => {
    appendAuditEntry(conversation, tool, "deny", error.message);
    throw error;
  });
  const call = { tool, args, context, provenance: getArgumentLabels(args, references, context) };

  let { decision, reason } = await evaluatePolicy(policy, call, references);
  if (invocation.needsApproval && decision === "allow") {
    [decision, reason] = ["ask", "the tool needs approval"];
  }
  const asked = decision === "ask" && !!onAsk;
  if (decision === "ask") {
    let outcome = "there is no onAsk to approve it";
    try {
      if (onAsk) {
        const answer = await onAsk({ ...call, reason });
        if (answer === true || answer === "allow") decision = "allow";
        outcome = decision === "allow" ? "the user approved" : "the user refused";
      }
    } catch {
      outcome = "onAsk threw an error";
    }
    reason += `, and ${outcome}`;
  }
  if (invocation.signal?.aborted) [decision, reason] = ["deny", "the request was aborted"];
  const entry = appendAuditEntry(
    conversation,
    tool,
    decision === "allow" ? "allow" : "deny",
    reason,
    asked,
  );
  if (decision !== "allow") throw new WeirError("tool-denied", `${tool} was not run: ${reason}.`);

  // Output can repeat input, so it inherits the labels of all inputs.
  const inputLabel = joinAllLabels([context, ...references.map(({ variable }) => variable.label)]);
  const isVisibleToModel = policy.trusted && references.length === 0;
  let output: unknown;
  let failed = false;
  try {
    output = await getFinalOutput(await invocation.execute(args));
  } catch (error) {
    output = error;
    failed = true;
  }
  const outputLabel = createLabel(
    policy.trusted ? [] : [tool],
    getOutputReaders(policy, output, args, failed),
  );
  if (isVisibleToModel) {
    conversation.context = joinLabels(conversation.context, outputLabel);
    if (failed) throw output;
    return output;
  }
  const value = convertOutput(tool, output), label = joinLabels(inputLabel, outputLabel);
  const isDerived = context.sources.length > 0 ||
    references.some(({ variable }) => variable.origin === undefined);
  const origin = isDerived ? undefined : failed ? "" : tool;
  const hideValue = (item: JsonValue) => conversation.variables.add(item, label, origin);
  if (policy.trustedFields && !failed) {
    conversation.context = joinLabels(conversation.context, createLabel([], label.readers));
    return createModelView(value, policy.trustedFields, hideValue);
  }
  const name = entry.variable = hideValue(value);
  // No `cause`: agent loops serialize the entire error for the model.
  if (failed) {
    throw new WeirError("tool-failed", `${tool} failed. The text of its error is in ${name}.`);
  }
  return name;
}

async function resolveArguments(
  { variables }: ConversationState,
  { tool, args, validate, requiresValidation }: ToolInvocation,
) {
  const { value, references } = variables.resolve(args);
  if (!validate || !references.length && !requiresValidation) {
    return { args: value as Record<string, unknown>, references };
  }
  const validated = await validateResolved(variables, args, value, validate);
  if (isPlainObject(validated?.value)) return { args: validated.value, references };
  // The schema's error message is omitted, since it may quote the value.
  throw new WeirError(
    "tool-denied",
    `${tool} was not run: with any variables filled in, the arguments do not fit its schema.`,
  );
}

/** Validates `resolvedArgs`. If that fails, retries with objects, then all values, as text. */
export async function validateResolved(
  variables: VariableStore,
  args: unknown,
  resolvedArgs: unknown,
  validate: NonNullable<ToolInvocation["validate"]>,
): Promise<{ value: unknown } | undefined> {
  const validateAsText = (shouldStringify: (value: JsonValue) => boolean) =>
    validate(variables.resolve(args, shouldStringify).value);
  return await validate(resolvedArgs) ??
    await validateAsText((value) => typeof value === "object") ??
    await validateAsText(() => true);
}

/** If the readers cannot be determined, as for an error, only the user may read the output. */
function getOutputReaders(
  { readers }: ToolPolicy,
  output: unknown,
  args: Record<string, unknown>,
  failed: boolean,
) {
  if (typeof readers !== "function") return readers;
  try {
    return failed ? [] : createLabel([], readers(output, args)).readers;
  } catch {
    return [];
  }
}

function convertOutput(tool: string, output: unknown): JsonValue {
  try {
    return toJsonValue(output, `The output of ${tool}`);
  } catch {
    // The error is discarded: a getter or `toJSON` in the output may have thrown untrusted text.
    throw new WeirError(
      "tool-failed",
      `${tool} ran, but what it gave is cyclic, too deep, or not text or JSON data.`,
    );
  }
}

/** The AI SDK lets a tool yield its progress. The last value is its result. */
async function getFinalOutput(output: unknown): Promise<unknown> {
  if (Object.prototype.toString.call(output) === "[object ReadableStream]") return output;
  if (typeof output !== "object" || output === null || !(Symbol.asyncIterator in output)) {
    return output;
  }
  let lastValue: unknown;
  for await (lastValue of output as AsyncIterable<unknown>);
  return lastValue;
}
