// The options that all adapters share, and the guards that they apply to a model's request.
import { GuardSession } from "../../guard/session.ts";
import type { Finding } from "../../guard/types.ts";
import { createInputGuard } from "../../input/input-guard.ts";
import type { InputGuard } from "../../input/types.ts";
import { dropEditedReasoning } from "../../providers/edited-reasoning.ts";
import { isObject } from "../../shared/json/values.ts";
import {
  combineAbortSignals,
  guardModelInput,
  resolveVault,
  validateGuardOptions,
} from "../../stream/call-options.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { type AdapterToolGuard, getToolRunner, type ToolRunner } from "./tool-runner.ts";

/** The options of every adapter: those of the stream guard, and two more. */
export interface AdapterOptions<Context = never>
  extends Omit<GuardOptions, "format" | "input" | "toolGuard"> {
  /** Guards each request. Defaults to `createInputGuard()`, and `false` turns it off. */
  input?: InputGuard | false;
  /**
   * The tool guard of one conversation. An agent that serves several conversations needs a function
   * that returns the guard of the current run.
   */
  toolGuard?:
    | AdapterToolGuard
    | ((context: Context) => AdapterToolGuard | PromiseLike<AdapterToolGuard>);
}

/** Validated {@link AdapterOptions}. */
export interface AdapterConfig<Context> {
  options: GuardOptions;
  /** Whether the adapter has to intercept tool calls. */
  interceptsTools: boolean;
  resolveRunner(context: Context): Promise<ToolRunner | undefined>;
}

/** Applies the defaults. Throws a `TypeError` if an option is unknown or invalid. */
export function createAdapterConfig<Context>(
  adapterOptions: AdapterOptions<Context>,
): AdapterConfig<Context> {
  if (!isObject(adapterOptions as unknown)) {
    throw new TypeError("Invalid options: expected an object.");
  }
  const { toolGuard, input = createInputGuard(), ...streamOptions } = adapterOptions;
  const options = { ...streamOptions, input: input === false ? undefined : input };
  validateGuardOptions(options);
  const runner = toolGuard === undefined || typeof toolGuard === "function"
    ? undefined
    : getToolRunner(toolGuard);
  return {
    options,
    interceptsTools: !!(toolGuard ?? options.onToolCall),
    resolveRunner: async (context) =>
      typeof toolGuard === "function" ? getToolRunner(await toolGuard(context)) : runner,
  };
}

/**
 * Applies the input guard and the vault to `request`, and returns it with the options for its reply.
 * Throws `input-blocked` if the input guard blocks it.
 */
export async function guardRequest<Request extends { messages: unknown[] }>(
  request: Request,
  options: GuardOptions,
  signal?: AbortSignal,
  usesServerState = false,
): Promise<{ request: Request; replyOptions: GuardOptions }> {
  const vault = resolveVault(options);
  const replyOptions = { ...options, vault, signal: combineAbortSignals(signal, options.signal) };
  const cleaned = dropEditedReasoning(request);
  const result = await guardModelInput(cleaned, vault, replyOptions, usesServerState);
  if ("blocked" in result) throw result.blocked;
  return { request: result.request as Request, replyOptions };
}

/**
 * Returns the options of one model call. The calls of `toolNames` are exempt from `onToolCall` in
 * the stream. The adapter asks when it runs them, so that the model gets a denial as the result.
 */
export function createCallOptions(
  options: GuardOptions,
  toolNames: readonly string[],
  runner: ToolRunner | undefined,
): GuardOptions {
  const { onToolCall } = options;
  return {
    ...options,
    toolGuard: runner?.guard,
    onToolCall: onToolCall && ((call) => toolNames.includes(call.name) || onToolCall(call)),
  };
}

/** Reports a finding about a tool. Returns whether to enforce it, which `observe` mode does not. */
export function reportToolFinding(
  options: GuardOptions,
  details: Pick<Finding, "rule" | "message"> & { toolName: string; toolCallId?: string },
): boolean {
  const { request, model, onFinding } = options;
  const isEnforced = options.enforcementMode !== "observe";
  const finding: Finding = {
    category: "tool-call",
    severity: "high",
    action: isEnforced ? "block" : "report",
    ...!isEnforced && { intendedAction: "block" as const },
    start: 0,
    end: 0,
    ...details,
  };
  new GuardSession({ request, model, onFinding }).reportFinding(finding, "tool-call");
  return isEnforced;
}
