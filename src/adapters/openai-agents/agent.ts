import { isFunction } from "../../shared/options.ts";
import { type AdapterOptions, createAdapterConfig } from "../core/options.ts";
import { guardModel, type Model } from "./model.ts";
import { tagPrompt } from "./prompt-tag.ts";
import { guardTools, type Tool } from "./tools.ts";

/** What a `toolGuard` function gets: the SDK's `RunContext`. */
export interface AgentRunContext<Context = unknown> {
  /** The run's `context`. */
  context: Context;
}

/** The options of {@link guardAgent}. */
export interface AgentGuardOptions<Context = unknown>
  extends AdapterOptions<AgentRunContext<Context>> {
  /** Resolves the agent's model if that is a name or is unset, such as `new OpenAIProvider()`. */
  modelProvider?: { getModel(name?: string): object | Promise<object> };
}

/** The members of the SDK's `Agent` that {@link guardAgent} requires. */
export interface GuardableAgent<Context = unknown> {
  /** A model, or its name. */
  model: string | object;
  /** Returns a copy with other settings. */
  clone(config: never): object;
  /** Returns the instructions for a run. */
  getSystemPrompt(runContext: AgentRunContext<Context>): Promise<string | undefined>;
}

interface Agent<Context> extends GuardableAgent<Context> {
  modelSettings: object;
  clone(config: object): Agent<Context>;
  getAllTools(runContext: AgentRunContext<Context>, ...rest: unknown[]): Promise<Tool[]>;
}

/**
 * Guards an agent's requests, replies and function tools, including those of its MCP servers.
 *
 * @param agent An `Agent`. It is not mutated. Each agent that it hands off to needs its own guard.
 * @param options The guards' options, and a `modelProvider` if the agent names its model.
 * @returns A guarded clone of `agent`.
 * @throws {TypeError} If an option is unknown or invalid, or `modelProvider` is missing.
 *
 * @example
 * ```ts
 * import { Agent, OpenAIProvider } from "@openai/agents";
 * import { guardAgent } from "@weir/guard/openai-agents";
 *
 * const agent = new Agent({ name: "Support", model: "gpt-5-mini" });
 * export const guarded = guardAgent(agent, { modelProvider: new OpenAIProvider() });
 * ```
 */
export function guardAgent<Original extends GuardableAgent<Context>, Context = unknown>(
  agent: Original & GuardableAgent<Context>,
  options: AgentGuardOptions<Context> = {},
): Original {
  const original = agent as unknown as Agent<Context>;
  if (!isFunction(original?.getAllTools)) {
    throw new TypeError('Invalid "agent": expected an Agent of the OpenAI Agents SDK.');
  }
  const { modelProvider, ...adapterOptions } = options, { model, modelSettings } = original;
  const config = createAdapterConfig(adapterOptions);
  if (typeof model === "string" && !isFunction(modelProvider?.getModel)) {
    throw new TypeError(
      'Invalid "modelProvider": an agent that names its model needs one, such as new OpenAIProvider().',
    );
  }
  const resolveModel = async () =>
    (typeof model === "string"
      ? await modelProvider!.getModel(model || undefined)
      : model) as Model;
  const guarded = original.clone({
    model: guardModel(resolveModel, config.options, !!options.toolGuard),
    modelSettings,
  });
  const { getAllTools, getSystemPrompt } = guarded;

  guarded.clone = (changes) => guardAgent(original.clone(changes), options);
  if (config.interceptsTools) {
    guarded.getAllTools = async (runContext, ...rest) => {
      const tools = await getAllTools.call(guarded, runContext, ...rest);
      return await guardTools(tools, config.options, await config.resolveRunner(runContext));
    };
    guarded.getSystemPrompt = async (runContext) => {
      const prompt = await getSystemPrompt.call(guarded, runContext);
      const runner = await config.resolveRunner(runContext);
      return runner ? tagPrompt(prompt, runner) : prompt;
    };
  }
  return guarded as unknown as Original;
}
