// Wraps the function tools of the Agents SDK.
import { type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { runToolCall } from "../core/tool-call.ts";
import { createRemoteToolError, type ToolRunner } from "../core/tool-runner.ts";
import { toText, unwrapContent } from "../core/values.ts";

interface ToolGuardrail {
  run(data: { toolCall: { arguments: string } }): Promise<{ behavior: JsonObject }>;
}

export interface Tool {
  type: string;
  name: string;
  parameters?: unknown;
  inputGuardrails?: ToolGuardrail[];
  needsApproval(context: unknown, args: unknown, callId?: string): Promise<boolean>;
  invoke(
    context: unknown,
    input: string,
    details?: { signal?: AbortSignal; toolCall?: { callId?: string } },
  ): Promise<unknown>;
}

/** By default, the SDK returns a tool's error as a result that starts with these words. */
const ERROR_PREFIX = "An error occurred while running the tool";

/** Returns `tools` behind `onToolCall` and the tool guard, with `queryVariable` if there is one. */
export async function guardTools(
  tools: Tool[],
  options: GuardOptions,
  runner: ToolRunner | undefined,
): Promise<Tool[]> {
  const guarded = await Promise.all(tools.map(async (tool) => {
    if (runner && tool.type !== "function") throw createRemoteToolError(tool.name);
    if (tool.type !== "function") return tool;
    const invoke = createInvoker(tool, options, runner);
    return { ...runner ? await acceptVariables(tool, runner) : tool, invoke };
  }));
  if (!runner?.queryTool) return guarded;
  const resolveFalse = () => Promise.resolve(false);
  const queryTool = {
    ...runner.queryTool,
    type: "function",
    strict: false,
    needsApproval: resolveFalse,
    invoke: resolveFalse,
  };
  return [...guarded, { ...queryTool, invoke: createInvoker(queryTool, options, runner) }];
}

function createInvoker(tool: Tool, options: GuardOptions, runner?: ToolRunner): Tool["invoke"] {
  return async (context, input, details) => {
    const modelArgs = tryParseJson(input) ?? input;
    const { result, replacement, isError } = await runToolCall(
      {
        id: details?.toolCall?.callId,
        name: tool.name,
        args: modelArgs,
        schema: tool.parameters,
        signal: details?.signal,
        execute: (args) => tool.invoke(context, args === modelArgs ? input : toText(args), details),
        unwrap: (result) => ({
          value: unwrapContent(result),
          isError: typeof result === "string" && result.startsWith(ERROR_PREFIX),
        }),
      },
      options,
      runner,
    );
    if (replacement === undefined) return result;
    return isError ? `Error: ${replacement}` : toText(replacement);
  };
}

/** Widens the schemas of `tool`, and gives its own checks the substituted arguments. */
async function acceptVariables(tool: Tool, runner: ToolRunner): Promise<Tool> {
  const guardValues = (guardrail: ToolGuardrail): ToolGuardrail => ({
    ...guardrail,
    async run(data) {
      const args = tryParseJson(data.toolCall.arguments);
      const values = toText(runner.resolveArguments(tool.name, args) ?? args);
      if (values === toText(args)) return await guardrail.run(data);
      const toolCall = { ...data.toolCall, arguments: values };
      const result = await guardrail.run({ ...data, toolCall });
      if (result.behavior.type !== "rejectContent") return result;
      // The guardrail's message goes to the model, and may quote a value.
      const message = `${tool.name} was not run: a guardrail rejected its arguments.`;
      return { ...result, behavior: { ...result.behavior, message } };
    },
  });
  const widened = {
    ...tool,
    parameters: await runner.widenSchema(tool.name, tool.parameters),
    outputSchema: undefined,
    inputGuardrails: tool.inputGuardrails?.map(guardValues),
    async needsApproval(context: unknown, args: unknown, callId?: string) {
      const values = runner.resolveArguments(tool.name, args);
      return await tool.needsApproval(context, values ?? args, callId);
    },
  };
  // The original `invoke` validates its output. The runner must not validate a variable name.
  for (const key of Object.getOwnPropertySymbols(widened)) {
    if (key.description === "functionToolOutputValidator") Reflect.deleteProperty(widened, key);
  }
  return widened;
}
