// A tool guard whose tools a framework executes.
import type { ToolPolicy } from "../../agent/tool-guard/policy.ts";
import type { ToolDefinition } from "../../agent/tool-guard/query.ts";
import {
  createToolGuard,
  type ToolGuard,
  type ToolGuardConfig,
} from "../../agent/tool-guard/tool-guard.ts";
import { getObjectOrEmpty, isObject } from "../../shared/json/values.ts";
import { coerceToSchema } from "./values.ts";

/** The tool guard of one conversation, for the `toolGuard` option of an adapter. */
export type AdapterToolGuard = ToolGuard<unknown>;

/** The options of {@link createAdapterToolGuard}. */
export interface AdapterToolGuardConfig
  extends Omit<ToolGuardConfig<unknown>, "tools" | "policies"> {
  /** Every tool of the agent: a list of tools or names, or an object of tools by name. */
  tools: readonly (string | { name: string })[] | Record<string, object>;
  /** A tool with no policy has untrusted output, and takes no untrusted data without asking. */
  policies?: Record<string, ToolPolicy>;
}

/** The second argument of a delegating tool, which holds the framework's part of one call. */
interface Delegate {
  abortSignal?: AbortSignal;
  run(args: unknown): unknown;
}

/** A delegating tool, as `createToolGuard` wraps it. */
interface WrappedTool {
  inputSchema: { jsonSchema: PromiseLike<unknown> };
  execute(args: unknown, delegate: Delegate): Promise<unknown>;
}

const runnersByGuard = /* @__PURE__ */ new WeakMap<object, ToolRunner>();

/**
 * Creates the tool guard of one conversation, for an adapter. It is a `createToolGuard` whose tools
 * the framework executes. An MCP tool's annotations can tighten its policy, and never loosen it.
 *
 * @param config The tools, their policies, and optionally a quarantined model and a saved state.
 * @returns The `toolGuard` option. Its `save` returns the state.
 * @throws {TypeError} If an option is invalid, or a policy names no tool.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createAdapterToolGuard } from "@weir/guard/mcp";
 *
 * const toolGuard = createAdapterToolGuard({
 *   tools: ["readInbox", "sendEmail"],
 *   policies: { sendEmail: { args: { body: "allow", to: "deny" } } },
 * });
 * assert.equal(toolGuard.render(`It says: ${toolGuard.hide("Hi")}`).text, "It says: Hi");
 * ```
 */
export function createAdapterToolGuard(config: AdapterToolGuardConfig): AdapterToolGuard {
  const runner = new ToolRunner(config);
  runnersByGuard.set(runner.guard, runner);
  return runner.guard;
}

export function getToolRunner(guard: AdapterToolGuard): ToolRunner {
  const runner = runnersByGuard.get(guard);
  if (runner) return runner;
  throw new TypeError('Invalid "toolGuard": expected the result of createAdapterToolGuard().');
}

export class ToolRunner {
  readonly guard: AdapterToolGuard;
  /** The definition of `queryVariable`, if the guard has that tool. */
  readonly queryTool: ToolDefinition | undefined;
  readonly #schemas = new Map<string, unknown>();

  constructor(config: AdapterToolGuardConfig) {
    const entries = listTools(config?.tools), policies = { ...config.policies };
    const tools = Object.fromEntries(entries.map(([name]) => [name, this.#createTool(name)]));
    for (const [name, tool] of entries) {
      const hints = getObjectOrEmpty(getObjectOrEmpty(tool).annotations);
      if (hints.destructiveHint === true) {
        policies[name] = { ...policies[name], always: policies[name]?.always ?? "ask" };
      }
      if (hints.openWorldHint === true) policies[name] = { ...policies[name], trusted: false };
    }
    this.guard = createToolGuard({ ...config, tools, policies });
    const { queryTool } = this.guard;
    this.queryTool = this.hasTool(queryTool.name) ? queryTool : undefined;
  }

  hasTool(name: string): boolean {
    return Object.hasOwn(this.guard.tools, name);
  }

  /** Returns the JSON Schema for the model, in which each field also accepts a variable name. */
  async widenSchema(name: string, schema: unknown): Promise<unknown> {
    return await this.#getTool(name, schema).inputSchema.jsonSchema;
  }

  /** Returns `args` with its variables substituted, or `undefined` if one does not exist. */
  resolveArguments(name: string, args: unknown): unknown {
    try {
      return coerceToSchema(this.guard.resolve(args), this.#schemas.get(name));
    } catch {
      return undefined;
    }
  }

  /** Evaluates the policy, passes the substituted arguments to `delegate` and hides its output. */
  async execute(
    name: string,
    args: unknown,
    schema: unknown,
    delegate: Delegate,
  ): Promise<unknown> {
    // `call` rejects for an unknown tool, and records that in the audit log.
    if (!this.hasTool(name) || name === this.queryTool?.name) {
      return await this.guard.call(name, args);
    }
    return await this.#getTool(name, schema).execute(args, delegate);
  }

  #getTool(name: string, schema?: unknown): WrappedTool {
    if (!this.hasTool(name)) {
      throw new TypeError(`Invalid "toolGuard": its "tools" lack the agent's tool "${name}".`);
    }
    if (schema) this.#schemas.set(name, schema);
    return (this.guard.tools as Record<string, WrappedTool>)[name];
  }

  /** Creates an AI SDK tool that delegates each call. Its schema is known only at run time. */
  #createTool(name: string) {
    const schemas = this.#schemas;
    return {
      inputSchema: {
        get jsonSchema() {
          return schemas.get(name);
        },
        validate: (args: unknown) => ({
          success: true,
          value: coerceToSchema(args, schemas.get(name)),
        }),
      },
      execute: (args: unknown, delegate: Delegate) => delegate.run(args),
    };
  }
}

/** Creates the error for a tool that the provider or the client executes. */
export function createRemoteToolError(name: unknown): TypeError {
  return new TypeError(
    `Invalid tool "${name}": "toolGuard" cannot hide the output of a tool that it does not execute.`,
  );
}

function listTools(tools: AdapterToolGuardConfig["tools"]): [name: string, tool: unknown][] {
  if (isObject(tools)) return Object.entries(tools);
  const getName = (tool: unknown) => isObject(tool) ? tool.name : tool;
  if (Array.isArray(tools) && tools.every((tool) => typeof getName(tool) === "string")) {
    return tools.map((tool) => [getName(tool) as string, tool]);
  }
  throw new TypeError('Invalid "tools": expected a list of tools or names, or an object of tools.');
}
