// Guards a chat model below its callbacks, so that no stream mode and no tracer sees unguarded text.
import { getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { type AdapterOptions, createAdapterConfig } from "../core/options.ts";
import { guardReply } from "../core/reply.ts";
import { eventFormat, messageFormat, omitArgumentDeltas } from "./formats.ts";
import { guardMessages, type Message } from "./messages.ts";

/** A `ChatGeneration`, or a `ChatGenerationChunk`. */
interface Generation {
  text: string;
  message: Message;
  generationInfo?: unknown;
  concat(chunk: Generation): Generation;
}

type CallOptions = JsonObject & { signal?: AbortSignal };
type RunManager = { handleLLMNewToken(token: string, ...details: unknown[]): unknown };
type ModelMethod<Result> = (messages: Message[], options: CallOptions, run?: RunManager) => Result;

/** A `BaseChatModel`, a `RunnableBinding` of one, or the result of `initChatModel`. */
interface ChatModel {
  bound?: object;
  streaming?: boolean;
  defaultOptions?: JsonObject;
  bindTools?(...args: unknown[]): object;
  withConfig(...args: unknown[]): object;
  withStructuredOutput?(...args: unknown[]): object;
  _getModelInstance?(...args: unknown[]): Promise<object>;
  _generate: ModelMethod<Promise<{ generations: Generation[] }>>;
  _streamResponseChunks: ModelMethod<AsyncIterable<Generation>>;
  _streamChatModelEvents: ModelMethod<AsyncIterable<JsonObject>>;
}

/** Returns the messages to send, and the options for the reply. */
type CallPreparer = (
  messages: Message[],
  signal?: AbortSignal,
) => Promise<{ messages: Message[]; replyOptions: GuardOptions }>;

/**
 * Applies the input guard and the stream guard to a chat model, for a LangGraph node or a chain.
 *
 * @param model A chat model. It is not mutated.
 * @param options The guards' options. The tool guard needs {@link createGuardMiddleware}.
 * @returns A model of the same type.
 * @throws {TypeError} If `model` is no chat model, or an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { ChatOpenAI } from "@langchain/openai";
 * import { guardChatModel } from "@weir/guard/langchain";
 *
 * const model = guardChatModel(new ChatOpenAI("gpt-5-mini", { useResponsesApi: false }));
 * console.log((await model.invoke("Where is my order?")).text);
 * ```
 */
export function guardChatModel<Model extends object>(
  model: Model,
  options: Omit<AdapterOptions, "toolGuard"> = {},
): Model {
  const config = createAdapterConfig(options);
  if ("toolGuard" in options) {
    throw new TypeError('Invalid "toolGuard": a model runs no tools. Use createGuardMiddleware().');
  }
  return wrapChatModel(
    model,
    (messages, signal) => guardMessages(messages, [], config.options, signal),
  );
}

/** Returns an object that inherits from `original`, and guards each of its calls. */
export function wrapChatModel<Model extends object>(original: Model, prepare: CallPreparer): Model {
  const model = original as unknown as ChatModel, guarded: ChatModel = Object.create(model);
  const wrap = (inner: object) => wrapChatModel(inner, prepare);
  // These construct a new model, which would not inherit from `guarded`.
  guarded.withConfig = (...args) => wrap(model.withConfig(...args));
  if (model.bindTools) guarded.bindTools = (...args) => wrap(model.bindTools!(...args));

  if (model.bound) guarded.bound = wrap(model.bound);
  else if (model._getModelInstance) {
    guarded._getModelInstance = async (...args) => wrap(await model._getModelInstance!(...args));
    guarded.withStructuredOutput = (...args) => wrap(model.withStructuredOutput!(...args));
  } else if (typeof model._generate === "function") {
    Object.assign(guarded, createGuardedMethods(model, prepare));
  } else throw new TypeError('Invalid "model": expected a LangChain chat model.');
  return guarded as unknown as Model;
}

/** The originals never get the run manager, through which they would emit unguarded tokens. */
function createGuardedMethods(model: ChatModel, prepare: CallPreparer): Partial<ChatModel> {
  const isJson = (options: CallOptions) => requestsJson({ ...model.defaultOptions, ...options });

  const streamChunks: ChatModel["_streamResponseChunks"] = async function* (input, options, run) {
    const { messages, replyOptions } = await prepare(input, options.signal);
    let template!: Generation;
    async function* readChunks() {
      for await (template of model._streamResponseChunks(messages, options)) {
        yield toFields(template, false);
      }
    }
    const guardedChunks = guardReply(readChunks(), messageFormat, replyOptions, isJson(options));
    for await (const fields of guardedChunks) {
      const chunk: Generation = Reflect.construct(template.constructor, [
        toGeneration(fields, template),
      ]);
      yield chunk;
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, {
        chunk,
      });
    }
  };

  const streamEvents: ChatModel["_streamChatModelEvents"] = async function* (input, options) {
    const { messages, replyOptions } = await prepare(input, options.signal);
    const events = omitArgumentDeltas(model._streamChatModelEvents(messages, options));
    yield* guardReply(events, eventFormat, replyOptions, isJson(options));
  };

  const canStream = overridesBaseMethod(model, "_streamResponseChunks");
  const generate: ChatModel["_generate"] = async (input, options, run) => {
    if (model.streaming && canStream) {
      let total: Generation | undefined;
      for await (const chunk of streamChunks(input, options, run)) {
        total = total?.concat(chunk) ?? chunk;
      }
      return { generations: total ? [total] : [] };
    }
    const { messages, replyOptions } = await prepare(input, options.signal);
    const result = await model._generate(messages, options), generations: Generation[] = [];
    for (const generation of result.generations) {
      const source = [toFields(generation, true)];
      for await (const fields of guardReply(source, messageFormat, replyOptions, isJson(options))) {
        generations.push(toGeneration(fields, generation));
      }
    }
    return { ...result, generations };
  };

  return {
    _generate: generate,
    ...canStream && { _streamResponseChunks: streamChunks },
    // The base class derives its events from `_streamResponseChunks`, which is guarded already.
    ...overridesBaseMethod(model, "_streamChatModelEvents") &&
      { _streamChatModelEvents: streamEvents },
  };
}

/** Reads the options with which LangChain asks OpenAI, Anthropic and Google for structured output. */
function requestsJson(
  { response_format: format, outputConfig, responseSchema }: JsonObject,
): boolean {
  return `${getObjectOrEmpty(format).type}`.startsWith("json") ||
    !!(getObjectOrEmpty(outputConfig).format ?? responseSchema);
}

function overridesBaseMethod(model: ChatModel, name: keyof ChatModel): boolean {
  let baseMethod: unknown;
  for (let parent = model; parent; parent = Object.getPrototypeOf(parent)) {
    baseMethod = parent[name] ?? baseMethod;
  }
  return model[name] !== baseMethod;
}

/** A chunk's `tool_calls` are derived from its `tool_call_chunks`, if it has any. */
function toFields({ message, generationInfo }: Generation, isComplete: boolean): JsonObject {
  const callKeys = (message.tool_call_chunks as unknown[] | undefined)?.length && !isComplete
    ? ["tool_call_chunks"]
    : ["tool_calls", "invalid_tool_calls"];
  const fields: JsonObject = { isComplete, generationInfo };
  const keys = ["id", "name", "role", "content", "additional_kwargs", "response_metadata"];
  for (const key of [...keys, "usage_metadata", ...callKeys]) fields[key] = message[key];
  return fields;
}

function toGeneration(fields: JsonObject, template: Generation): Generation {
  const { isComplete: _isComplete, generationInfo, ...messageFields } = fields;
  const message: Message = Reflect.construct(template.message.constructor, [
    { ...messageFields, id: "id" in fields ? fields.id : template.message.id },
  ]);
  return { text: message.text, message, generationInfo } as Generation;
}
