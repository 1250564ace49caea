// Wraps the tools that Mastra has built for a run.
import { filterObjects, getObjectOrEmpty } from "../../shared/json/values.ts";
import type { AdapterConfig } from "../core/options.ts";
import { runToolCall } from "../core/tool-call.ts";
import { createRemoteToolError, type ToolRunner } from "../core/tool-runner.ts";
import { toText, unwrapContent, unwrapMcpResult } from "../core/values.ts";

/** Holds the configuration that has wrapped a tool. Mastra copies tools, so it is a property. */
const GUARDED_BY = /* @__PURE__ */ Symbol("guardedBy");

type ApprovalRule = (args: unknown, context: unknown) => unknown;

interface BuiltTool {
  [GUARDED_BY]?: unknown;
  parameters?: { jsonSchema?: unknown };
  execute?(args: unknown, context?: { toolCallId?: string; abortSignal?: AbortSignal }): unknown;
  needsApprovalFn?: ApprovalRule;
  /** A function on a tool that an earlier processor added, which Mastra has not built yet. */
  requireApproval?: boolean | ApprovalRule;
  toModelOutput?(output: unknown): unknown;
}

/** Returns the names of the tools that Mastra executes, as opposed to the client or the provider. */
export function listExecutableTools(tools: Record<string, unknown>): string[] {
  return Object.keys(tools).filter((name) => (tools[name] as BuiltTool).execute);
}

/** Returns `tools` behind `onToolCall` and the tool guard, with `queryVariable` if there is one. */
export async function guardTools(
  tools: Record<string, unknown>,
  config: AdapterConfig<never>,
  runner: ToolRunner | undefined,
): Promise<Record<string, unknown>> {
  const guarded: Record<string, unknown> = {};
  for (const [name, tool] of Object.entries(tools as Record<string, BuiltTool>)) {
    if (runner && !tool.execute) throw createRemoteToolError(name);
    const isGuardable = tool.execute && tool[GUARDED_BY] !== config;
    guarded[name] = isGuardable ? await guardTool(name, tool, config, runner) : tool;
  }
  if (runner?.queryTool) {
    const { name, description, parameters } = runner.queryTool;
    const tool = { description, parameters: createSchema(parameters), execute() {} };
    guarded[name] ??= await guardTool(name, tool, config, runner);
  }
  return guarded;
}

async function guardTool(
  name: string,
  tool: BuiltTool,
  config: AdapterConfig<never>,
  runner: ToolRunner | undefined,
): Promise<object> {
  const schema = await tool.parameters?.jsonSchema;
  const execute: BuiltTool["execute"] = async (args, context) => {
    const { result, replacement, isError } = await runToolCall(
      {
        id: context?.toolCallId,
        name,
        args,
        schema,
        signal: context?.abortSignal,
        execute: (args) => tool.execute!(args, context),
        unwrap: unwrapResult,
      },
      config.options,
      runner,
    );
    if (isError) throw new Error(`${replacement}`);
    return replacement ?? result;
  };
  if (!runner) return { ...tool, [GUARDED_BY]: config, execute };

  const { toModelOutput } = tool;
  const wrapRule = (rule: BuiltTool["requireApproval"]) =>
    typeof rule !== "function" ? rule : (args: unknown, context: unknown) => {
      const values = runner.resolveArguments(name, args);
      return values === undefined || rule(values, context);
    };
  return {
    ...tool,
    [GUARDED_BY]: config,
    execute,
    parameters: name === runner.queryTool?.name
      ? tool.parameters
      : createSchema(await runner.widenSchema(name, schema)),
    outputSchema: undefined,
    // The original `execute` validates the substituted arguments.
    validateInput: undefined,
    needsApprovalFn: wrapRule(tool.needsApprovalFn),
    requireApproval: wrapRule(tool.requireApproval),
    toModelOutput: toModelOutput && ((output: unknown) => {
      const value = toText(output);
      return value.includes("$weir_") ? { type: "text", value } : toModelOutput(output);
    }),
  };
}

/** Mastra returns a validation error as a result, and an MCP result with its envelope. */
function unwrapResult(result: unknown): { value: unknown; isError: boolean } {
  const fields = getObjectOrEmpty(result);
  const isEnvelope = filterObjects(fields.content).some(({ type }) => typeof type === "string") &&
    Object.keys(fields).every((key) => /^(?:content|structuredContent|isError|_meta)$/.test(key));
  if (isEnvelope) return unwrapMcpResult(fields);
  return { value: unwrapContent(result), isError: fields.error === true };
}

/** Creates what the AI SDK's `jsonSchema()` returns, with no validation. */
function createSchema(jsonSchema: unknown): { jsonSchema: unknown } {
  const markers = ["vercel.ai.schema", "vercel.ai.validator"].map((key) => [Symbol.for(key), true]);
  return { ...Object.fromEntries(markers), jsonSchema, validate: undefined };
}
