import { getJsonSchema, type StandardSchema } from "../../agent/standard-schema.ts";
import { getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import {
  type AdapterConfig,
  type AdapterOptions,
  createAdapterConfig,
  createCallOptions,
} from "../core/options.ts";
import { runToolCall } from "../core/tool-call.ts";
import { createRemoteToolError } from "../core/tool-runner.ts";
import { toText, unwrapContent } from "../core/values.ts";
import { wrapChatModel } from "./chat-model.ts";
import { copyMessage, guardMessages, type Message } from "./messages.ts";

/** What a `toolGuard` function gets. */
export interface LangChainRuntime {
  /** The run's `context`. */
  context?: unknown;
  /** The run's `configurable`, with its `thread_id`. */
  configurable?: { thread_id?: string; [key: string]: unknown };
  /** Aborts the run. */
  signal?: AbortSignal;
}

/** Middleware for LangChain's `createAgent`. */
export interface LangChainMiddleware {
  /** Identifies the middleware in errors and traces. */
  name: "weir";
  /** Guards the request and the reply. */
  wrapModelCall<Request, Reply>(
    request: Request,
    handler: (request: Request) => Reply | Promise<Reply>,
  ): Promise<Reply>;
  /** Guards a tool call. Present with `toolGuard` or `onToolCall`. */
  wrapToolCall?<Request, Result>(
    request: Request,
    handler: (request: Request) => Result | Promise<Result>,
  ): Promise<Result>;
}

interface Tool extends JsonObject {
  name: string;
}

interface ModelRequest {
  model: object;
  messages: Message[];
  systemMessage: Message & { concat(text: string): Message };
  tools: Tool[];
  runtime: LangChainRuntime;
}

interface ToolRequest {
  toolCall: { id?: string; name: string; args: unknown };
  tool?: Tool;
  runtime: LangChainRuntime;
}

/** A `ToolMessage`, or a `Command` whose update may contain one. */
type ToolResult = Message & { update?: { messages?: Message[] } };

/**
 * Creates middleware that guards an agent's requests, replies and tools, in every stream mode.
 *
 * @param options The guards' options.
 * @returns The last item of `middleware`.
 * @throws {TypeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { createGuardMiddleware } from "@weir/guard/langchain";
 * import { createAgent } from "langchain";
 *
 * export const agent = createAgent({ model: "openai:gpt-5-mini", middleware: [createGuardMiddleware()] });
 * ```
 */
export function createGuardMiddleware(
  options: AdapterOptions<LangChainRuntime> = {},
): LangChainMiddleware {
  const config = createAdapterConfig(options);
  return {
    name: "weir",
    wrapModelCall: async (request, handler) =>
      await handler(await guardModelRequest(request as ModelRequest, config) as typeof request),
    ...config.interceptsTools && {
      wrapToolCall: (request: unknown, handler: unknown) =>
        guardToolCall(request as ToolRequest, handler as never, config) as never,
    },
  };
}

async function guardModelRequest(
  request: ModelRequest,
  config: AdapterConfig<LangChainRuntime>,
): Promise<ModelRequest> {
  const runner = await config.resolveRunner(request.runtime);
  const localTools = request.tools.filter((tool) => typeof tool.invoke === "function");
  const remoteTool = request.tools.find((tool) => !localTools.includes(tool));
  if (runner && remoteTool) throw createRemoteToolError(remoteTool.name ?? remoteTool.type);

  const definitions = localTools.map((tool) => ({
    name: tool.name,
    description: tool.description,
    parameters: getToolSchema(tool),
  }));
  const { systemMessage } = request;
  const system = runner
    ? systemMessage.concat(`${systemMessage.text ? "\n\n" : ""}${runner.guard.instructions}`)
    : systemMessage;
  const { messages: [guardedSystem, ...messages], tools: guardedDefinitions, replyOptions } =
    await guardMessages(
      [system, ...request.messages],
      definitions,
      createCallOptions(config.options, localTools.map(({ name }) => name), runner),
      request.runtime.signal,
    );

  // LangChain refuses a replaced tool, but accepts a plain definition and runs the registered tool.
  const tools = await Promise.all(request.tools.map(async (tool): Promise<Tool> => {
    const index = localTools.indexOf(tool);
    if (!runner && guardedDefinitions[index] === definitions[index]) return tool;
    const { name, description, parameters } = guardedDefinitions[index];
    const schema = await runner?.widenSchema(name, parameters) ?? parameters ?? tool.schema;
    return { name, description, schema, extras: tool.extras };
  }));
  if (runner?.queryTool) {
    const { parameters, ...definition } = runner.queryTool;
    tools.push({ ...definition, schema: parameters });
  }
  const model = wrapChatModel(
    request.model,
    (messages) => Promise.resolve({ messages, replyOptions }),
  );
  return {
    ...request,
    model,
    messages,
    tools,
    systemMessage: guardedSystem as typeof systemMessage,
  };
}

/** Returns `undefined` for a schema that only LangChain can convert, such as one of zod 3. */
function getToolSchema(tool: Tool | undefined): unknown {
  const schema = getObjectOrEmpty(tool?.schema);
  return "~standard" in schema ? getJsonSchema(schema as unknown as StandardSchema) : tool?.schema;
}

async function guardToolCall(
  request: ToolRequest,
  handler: (request: ToolRequest) => Promise<ToolResult>,
  config: AdapterConfig<LangChainRuntime>,
): Promise<ToolResult> {
  const { toolCall, runtime } = request;
  const runner = await config.resolveRunner(runtime);
  const isInterrupt = (error: unknown) => getObjectOrEmpty(error).is_bubble_up === true;
  const findMessage = (result: ToolResult) =>
    [result, result.update?.messages ?? []].flat()
      .find((message) => message.tool_call_id === toolCall.id);

  /** The handler constructs the `ToolMessage`, whose class this package does not import. */
  async function createMessage(content: string, isError?: boolean): Promise<Message> {
    const tool = { name: toolCall.name, invoke: () => content };
    return copyMessage(await handler({ ...request, tool }), {
      status: isError ? "error" : "success",
    });
  }

  let toolError: unknown;
  const outcome = await runToolCall<ToolResult>(
    {
      ...toolCall,
      schema: getToolSchema(request.tool),
      signal: runtime.signal,
      execute: (args) =>
        handler({ ...request, toolCall: { ...toolCall, args } }).catch((error) => {
          throw toolError = error;
        }),
      unwrap(result) {
        const message = findMessage(result);
        return { value: unwrapContent(message?.content), isError: message?.status === "error" };
      },
      isInterrupt,
    },
    config.options,
    runner,
  ).catch((error) => {
    if (error !== toolError || isInterrupt(error) || runtime.signal?.aborted) throw error;
    // Without `wrapToolCall`, LangChain gives a tool's error to the model in these words.
    return {
      result: undefined,
      replacement: `${error}\n Please fix your mistakes.`,
      isError: true,
    };
  });

  const { result, replacement, isError } = outcome;
  if (replacement === undefined) return result!;
  if (!result) return await createMessage(toText(replacement), isError);
  const message = findMessage(result);
  if (!message) return result;
  const hidden = copyMessage(message, { content: toText(replacement) });
  if (message === result) return hidden;
  const messages = [result.update!.messages!].flat().map((item) =>
    item === message ? hidden : item
  );
  return Object.assign(Object.create(Object.getPrototypeOf(result)), result, {
    update: { ...result.update, messages },
  });
}
