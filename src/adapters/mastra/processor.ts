import type { JsonObject } from "../../shared/json/values.ts";
import { guardMiddleware, type MiddlewareParams } from "../../stream/guard-middleware.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { type AdapterOptions, createAdapterConfig, createCallOptions } from "../core/options.ts";
import { guardTools, listExecutableTools } from "./tools.ts";

/** What a `toolGuard` function gets. */
export interface MastraContext {
  /** The run's `requestContext`. */
  requestContext?: { get(key: string): unknown };
}

/** A processor for an agent's `inputProcessors`. */
export interface MastraProcessor {
  /** Identifies the processor in Mastra's traces. */
  readonly id: "weir";
  /** Replaces the step's model and tools by guarded ones. */
  processInputStep<Step extends MastraContext & { model: object; tools?: Record<string, unknown> }>(
    step: Step,
  ): Promise<{ model: Step["model"]; tools?: Record<string, unknown> }>;
  /** Guards the tools of a resumed run, which executes a call before its first step. */
  getLoadedToolsForRequestContext(
    run: MastraContext & { tools?: Record<string, unknown> },
  ): Promise<Record<string, unknown>>;
}

/** Mastra's models return a stream from both methods, and Mastra reads only that. */
type Model = Record<
  "doGenerate" | "doStream",
  (params: MiddlewareParams) => PromiseLike<JsonObject & { stream: ReadableStream<unknown> }>
>;

/**
 * Creates a processor that guards an agent's requests, replies and tools. It wraps the model of
 * each step, so no output processor and no memory sees an unguarded reply.
 *
 * @param options The guards' options.
 * @returns The last item of `inputProcessors`.
 * @throws {TypeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { createGuardProcessor } from "@weir/guard/mastra";
 *
 * export const inputProcessors = [createGuardProcessor({ protect: ["The discount code is ALPHA-7."] })];
 * ```
 */
export function createGuardProcessor(options: AdapterOptions<MastraContext> = {}): MastraProcessor {
  const config = createAdapterConfig(options);
  /** A step may be given the model that the previous step returned. */
  const originalModels = new WeakMap<object, object>();

  return {
    id: "weir",
    async processInputStep({ model, tools = {}, requestContext }) {
      const runner = await config.resolveRunner({ requestContext });
      const original = originalModels.get(model) ?? model;
      const guarded = guardModel(
        original as Model,
        createCallOptions(config.options, listExecutableTools(tools), runner),
        runner?.guard.instructions,
      );
      originalModels.set(guarded, original);
      if (!config.interceptsTools) return { model: guarded };
      return { model: guarded, tools: await guardTools(tools, config, runner) };
    },
    async getLoadedToolsForRequestContext({ tools = {}, requestContext }) {
      if (!config.interceptsTools) return {};
      return await guardTools(tools, config, await config.resolveRunner({ requestContext }));
    },
  };
}

function guardModel(model: Model, options: GuardOptions, instructions?: string): Model {
  const middleware = guardMiddleware(options);

  async function callModel(method: keyof Model, original: MiddlewareParams) {
    const prompt = instructions
      ? [{ role: "system", content: instructions }, ...original.prompt as unknown[]]
      : original.prompt;
    const params = await middleware.transformParams({ params: { ...original, prompt } });
    const { stream, request, warnings, response } = await middleware
      .wrapStream({ doStream: () => model[method](params), params });
    // The result's `content` and the response's `body` are unguarded copies of the reply.
    return { stream, request, warnings, response: { ...response as object, body: undefined } };
  }

  // A proxy keeps the model's class. Mastra would wrap any other object again.
  return new Proxy(model, {
    get(target, key) {
      if (key === "doGenerate" || key === "doStream") return callModel.bind(undefined, key);
      const value = Reflect.get(target, key);
      return typeof value === "function" && key !== "constructor" ? value.bind(target) : value;
    },
  });
}
