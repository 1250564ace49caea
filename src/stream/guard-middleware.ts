import type { Vault } from "../vault/types.ts";
import { aiSdkModelFormat } from "../providers/ai-sdk/stream.ts";
import { createReplyProcessor } from "../guard/observer.ts";
import { resolveObjectProtocols } from "../providers/object-protocols.ts";
import { getRequestSchema } from "../providers/request-schema.ts";
import { ObjectGuard } from "../wire/input/object-guard.ts";
import type { GuardOptions } from "./options.ts";
import { dropEditedReasoning } from "../providers/edited-reasoning.ts";
import {
  combineAbortSignals,
  guardModelInput,
  resolveVault,
  validateGuardOptions,
} from "./call-options.ts";
import { type ProcessorFactory, Pump, pumpToStream } from "./pump/pump.ts";
import { PumpIterator } from "./pump/iterator.ts";
import { createSource } from "./pump/source.ts";

/** The call parameters that the middleware reads. */
export interface MiddlewareParams {
  /** The messages. */
  prompt: unknown;
  /** The options of each provider, which may refer to a conversation that it stores. */
  providerOptions?: object;
  /** With the type "json", a redaction in the answer blocks it. */
  responseFormat?: { type: string };
  /** Aborts the guard together with the call. */
  abortSignal?: AbortSignal;
}

/** Middleware for the AI SDK's `wrapLanguageModel`. */
export interface GuardMiddleware {
  /** The version of the AI SDK's middleware interface. Later SDK versions also accept it. */
  readonly specificationVersion: "v3";
  /** Removes edited reasoning, and then applies the `input` and `vault` options. */
  transformParams<Params extends MiddlewareParams>(call: { params: Params }): Promise<Params>;
  /** Guards a non-streamed result. */
  wrapGenerate<Result>(
    call: { doGenerate(): PromiseLike<Result>; params: MiddlewareParams },
  ): Promise<Result>;
  /** Guards a stream of parts. */
  wrapStream<Result extends { stream: ReadableStream<unknown> }>(
    call: { doStream(): PromiseLike<Result>; params: MiddlewareParams },
  ): Promise<Result>;
}

/**
 * Guards an AI SDK language model, before the SDK executes any tool call.
 *
 * @param options The rules, actions and callbacks.
 * @returns Middleware for `wrapLanguageModel`.
 * @example
 * ```ts
 * import { type LanguageModel, wrapLanguageModel } from "ai";
 * import { guardMiddleware } from "@weir/guard";
 *
 * export function guarded(model: Parameters<typeof wrapLanguageModel>[0]["model"]): LanguageModel {
 *   return wrapLanguageModel({ model, middleware: guardMiddleware() });
 * }
 * ```
 */
export function guardMiddleware(options: GuardOptions = {}): GuardMiddleware {
  validateGuardOptions(options);
  const modelProtocols = resolveObjectProtocols(aiSdkModelFormat);
  const vaultsByParams = new WeakMap<MiddlewareParams, Vault | undefined>();

  function createPump(params: MiddlewareParams): [Pump<unknown>, ProcessorFactory<unknown>] {
    const signal = combineAbortSignals(params.abortSignal, options.signal);
    const pump = new Pump({
      ...options,
      signal,
      vault: vaultsByParams.get(params) ?? resolveVault(options),
    });
    const { session } = pump, isStructuredOutput = params.responseFormat?.type === "json";
    const protocols = { ...modelProtocols, isStructuredOutput };
    return [
      pump,
      (emit) =>
        createReplyProcessor(session, emit, (emit) => new ObjectGuard(session, protocols, emit)),
    ];
  }

  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const vault = resolveVault(options);
      const result = await guardModelInput(
        { ...params, prompt: dropEditedReasoning(params.prompt) },
        vault,
        { ...options, signal: combineAbortSignals(params.abortSignal, options.signal) },
        Object.values(params.providerOptions ?? {}).some(getRequestSchema().usesServerState),
      );
      if ("blocked" in result) throw result.blocked;
      const transformed = result.request as typeof params;
      vaultsByParams.set(transformed, vault);
      return transformed;
    },
    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      const [pump, createProcessor] = createPump(params);
      const results = new PumpIterator(
        pump,
        createSource([result], "wrapGenerate"),
        createProcessor,
      );
      const { value } = await results.next();
      await results.return();
      return value as typeof result;
    },
    async wrapStream({ doStream, params }) {
      const result = await doStream();
      const [pump, createProcessor] = createPump(params);
      return {
        ...result,
        stream: pumpToStream(pump, createSource(result.stream, "wrapStream"), createProcessor),
      };
    },
  };
}
