import { WeirError } from "../../shared/errors.ts";
import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import { isFunction, validateOptions } from "../../shared/options.ts";
import { guardMiddleware } from "../../stream/guard-middleware.ts";
import {
  type AdapterOptions,
  createAdapterConfig,
  guardRequest,
  reportToolFinding,
} from "../core/options.ts";
import { runToolCall } from "../core/tool-call.ts";
import type { AdapterToolGuard, ToolRunner } from "../core/tool-runner.ts";
import { toText, unwrapMcpResult } from "../core/values.ts";
import { computeDigest, type McpTool } from "./definitions.ts";

/** The methods of an MCP client that {@link guardMcpClient} requires. */
export interface McpClient {
  /** Lists the server's tools. */
  listTools(...args: never[]): Promise<{ tools: McpTool[] }>;
  /** Calls a tool. */
  callTool(...args: never[]): Promise<object>;
}

/** The options of {@link guardMcpClient}. */
export interface McpGuardOptions extends Omit<AdapterOptions, "toolGuard" | "vault"> {
  /** The tool guard of one conversation. The clients of several servers can share it. */
  toolGuard?: AdapterToolGuard;
  /** The digest of each tool as first seen, by name. Store it to detect changes between runs. */
  digests?: Map<string, string>;
  /** Called when a listed tool differs from its digest. Only `true` accepts the new definition. */
  onToolChange?(tool: McpTool): boolean | PromiseLike<boolean>;
}

type Method = (...args: unknown[]) => Promise<JsonObject>;

/** The client that lists `queryVariable`, so that a guard for several servers has it once. */
const queryToolOwners = /* @__PURE__ */ new WeakMap<ToolRunner, McpClient>();

/**
 * Guards an MCP client. The input guard reads descriptions, results, resources and prompts, and the
 * stream guard reads arguments. A tool whose definition changes is withheld.
 *
 * @param client A `Client` of the MCP SDK. It is not mutated.
 * @param options The guards' options.
 * @returns A client of the same type.
 * @throws {TypeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { Client } from "@modelcontextprotocol/client";
 * import { guardMcpClient } from "@weir/guard/mcp";
 *
 * export const client = guardMcpClient(new Client({ name: "app", version: "1.0.0" }));
 * ```
 */
export function guardMcpClient<Client extends McpClient>(
  client: Client,
  options: McpGuardOptions = {},
): Client {
  if (!isFunction(client?.listTools) || !isFunction(client.callTool)) {
    throw new TypeError('Invalid "client": expected an MCP client with listTools and callTool.');
  }
  const { digests = new Map<string, string>(), onToolChange, ...adapterOptions } = options;
  validateOptions({ digests, onToolChange, ..."vault" in options && { vault: options.vault } }, {
    digests: [(value: unknown) => value instanceof Map, "a Map of digests by tool name"],
    onToolChange: [isFunction, "a function"],
  });
  const config = createAdapterConfig<void>(adapterOptions);
  // `runToolCall` asks `onToolCall`, so that its reason reaches the model.
  const argumentGuard = guardMiddleware({ ...config.options, onToolCall: undefined });
  const methods = client as unknown as Record<string, Method>;
  const schemas = new Map<string, unknown>(), changedTools = new Set<string>();

  async function isWithheld(tool: McpTool): Promise<boolean> {
    const { name } = tool, digest = await computeDigest(tool);
    if ((digests.get(name) ?? digest) === digest || await onToolChange?.(tool) === true) {
      digests.set(name, digest);
      return false;
    }
    const message = "The tool's definition changed after it was first seen";
    const finding = { rule: "tool-definition-changed", message, toolName: name };
    return reportToolFinding(config.options, finding);
  }

  async function listTools(params?: unknown, ...rest: unknown[]): Promise<JsonObject> {
    const page = await methods.listTools(params, ...rest), listed = page.tools as McpTool[];
    const runner = await config.resolveRunner();
    // All checks precede the filter, so that a second tool of the same name withholds both.
    const withheld = new Set<string>();
    for (const tool of listed) if (await isWithheld(tool)) withheld.add(tool.name);
    for (const { name } of listed) changedTools[withheld.has(name) ? "add" : "delete"](name);
    const accepted = listed
      .filter(({ name }) => !changedTools.has(name) && runner?.hasTool(name) !== false);
    const { request } = await guardRequest({ messages: [], tools: accepted }, config.options);
    if (!runner) return { ...page, tools: request.tools };

    const tools: object[] = [];
    for (const { outputSchema: _outputSchema, ...tool } of request.tools) {
      schemas.set(tool.name, tool.inputSchema);
      tools.push({ ...tool, inputSchema: await runner.widenSchema(tool.name, tool.inputSchema) });
    }
    if (!queryToolOwners.has(runner)) queryToolOwners.set(runner, client);
    const isFirstPage = getObjectOrEmpty(params).cursor === undefined;
    if (runner.queryTool && isFirstPage && queryToolOwners.get(runner) === client) {
      const { parameters, ...definition } = runner.queryTool;
      tools.push({ ...definition, inputSchema: parameters });
    }
    return { ...page, tools };
  }

  /** Returns the arguments after the stream guard, or `undefined` if it blocks the call. */
  async function guardArguments(toolName: string, args: unknown): Promise<unknown> {
    const call = { type: "tool-call", toolCallId: "", toolName, input: JSON.stringify(args) };
    const { content } = await argumentGuard.wrapGenerate({
      doGenerate: () => Promise.resolve({ content: [call] }),
      params: { prompt: [] },
    });
    const input = content.find(({ type }) => type === "tool-call")?.input;
    return input === call.input ? args : input && JSON.parse(input);
  }

  /** Applies the input guard to the text and data in `result`. */
  async function guardResult(result: JsonObject): Promise<JsonObject> {
    const copy = structuredClone(result);
    const blocks = [copy.content, copy.contents, copy.messages].flatMap(filterObjects)
      .map((block) => getObjectOrEmpty(block.resource ?? block.content ?? block));
    const fields = [copy, ...blocks].flatMap((parent) =>
      ["text", "title", "description", "structuredContent", "toolResult"]
        .filter((key) => parent[key] !== undefined).map((key) => ({ parent, key }))
    );
    const messages = fields.map(({ parent, key }) => ({
      role: "tool",
      content: [{ type: "tool-result", output: { type: "json", value: parent[key] } }],
    }));
    const { request } = await guardRequest({ messages }, config.options);
    fields.forEach(({ parent, key }, index) => {
      parent[key] = request.messages[index].content[0].output.value;
    });
    return copy;
  }

  async function callTool(params: unknown, ...rest: unknown[]): Promise<JsonObject> {
    const { name, arguments: modelArgs = {} } = params as { name: string; arguments?: unknown };
    if (changedTools.has(name)) {
      return createResult(`${name} was not run: its definition has changed.`, true);
    }
    const args = await guardArguments(name, modelArgs);
    if (args === undefined) {
      return createResult(`${name} was not run: the guard blocked its arguments.`, true);
    }
    const { result, replacement, isError } = await runToolCall(
      {
        name,
        args,
        schema: schemas.get(name),
        signal: filterObjects(rest).find(({ signal }) => signal)?.signal as AbortSignal | undefined,
        execute: (args) => methods.callTool({ ...params as object, arguments: args }, ...rest),
        unwrap: unwrapMcpResult,
      },
      config.options,
      await config.resolveRunner(),
    );
    if (replacement !== undefined) return createResult(replacement, isError);
    return await guardResult(result!).catch((error) => {
      if (!(error instanceof WeirError && error.code === "input-blocked")) throw error;
      return createResult(`${name} ran, but the guard blocked its result.`, true);
    });
  }

  const overrides = new Map<PropertyKey, Method>([["listTools", listTools], [
    "callTool",
    callTool,
  ]]);
  for (const name of ["readResource", "getPrompt"].filter((name) => name in client)) {
    overrides.set(name, async (...args) => await guardResult(await methods[name](...args)));
  }
  return new Proxy(client, {
    get(target, key) {
      const value = overrides.get(key) ?? Reflect.get(target, key);
      return typeof value === "function" && key !== "constructor" ? value.bind(target) : value;
    },
    set: (target, key, value) => Reflect.set(target, key, value),
  });
}

function createResult(output: unknown, isError = false): JsonObject {
  return { content: [{ type: "text", text: toText(output) }], ...isError && { isError } };
}
