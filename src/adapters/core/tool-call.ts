// Runs one tool call of any framework through `onToolCall` and the tool guard.
import type { ToolCallVerdict } from "../../guard/types.ts";
import { getObjectOrEmpty } from "../../shared/json/values.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { allowsToolCall } from "../../wire/channels/tool-call-tracker.ts";
import { reportToolFinding } from "./options.ts";
import type { ToolRunner } from "./tool-runner.ts";
import { toText } from "./values.ts";

export interface FrameworkCall<Result> {
  id?: string;
  name: string;
  args: unknown;
  /** The JSON Schema of `args`. */
  schema?: unknown;
  signal?: AbortSignal;
  execute(args: unknown): Result | PromiseLike<Result>;
  /** Returns the data in `result`, and whether it describes a failure. */
  unwrap(result: Result): { value: unknown; isError?: boolean };
  /** Whether `error` is the framework's control flow, such as an interrupt, and must propagate. */
  isInterrupt?(error: unknown): boolean;
}

export interface CallOutcome<Result> {
  /** What the tool returned, if it did. */
  result?: Result;
  /** What the model gets instead of `result`. `undefined` if it may read `result`. */
  replacement?: unknown;
  isError?: boolean;
}

/** Rejects with the tool's own error only if the model may read it. */
export async function runToolCall<Result>(
  call: FrameworkCall<Result>,
  options: GuardOptions,
  runner: ToolRunner | undefined,
): Promise<CallOutcome<Result>> {
  const denial = await findDenial(call, options);
  if (denial) return { replacement: denial, isError: true };
  if (!runner) return { result: await call.execute(call.args) };

  let returned: { result: Result; value: unknown } | undefined;
  let thrown: { error: unknown } | undefined;
  async function run(args: unknown): Promise<unknown> {
    let result: Result;
    try {
      result = await call.execute(args);
    } catch (error) {
      thrown = { error };
      throw error;
    }
    const { value, isError } = call.unwrap(result);
    returned = { result, value };
    if (isError) throw value;
    return value;
  }
  let output: unknown, isError = false;
  try {
    const delegate = { run, abortSignal: call.signal };
    output = await runner.execute(call.name, call.args, call.schema, delegate);
  } catch (error) {
    if (thrown && (thrown.error === error || call.isInterrupt?.(thrown.error))) throw thrown.error;
    [output, isError] = [error, true];
  }
  if (returned && Object.is(output, returned.value)) return { result: returned.result };
  const replacement = isError ? getObjectOrEmpty(output).message ?? `${call.name} failed.` : output;
  return { result: returned?.result, replacement, isError };
}

/** Returns the message for the model if `onToolCall` denies the call or throws. */
async function findDenial(
  { id, name, args }: FrameworkCall<unknown>,
  options: GuardOptions,
): Promise<string | undefined> {
  if (!options.onToolCall) return;
  let verdict: ToolCallVerdict;
  try {
    verdict = await options.onToolCall({ id, name, arguments: toText(args) });
  } catch {
    verdict = false;
  }
  if (allowsToolCall(verdict)) return;
  const { reason } = getObjectOrEmpty(verdict);
  const message = `${name} was not run: ${reason ?? "the application denied the call."}`;
  const finding = { rule: "tool-call-denied", message, toolName: name, toolCallId: id };
  return reportToolFinding(options, finding) ? message : undefined;
}
