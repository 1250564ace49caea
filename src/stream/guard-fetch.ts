import { findExemption } from "../providers/endpoints.ts";
import { resolveProtocols } from "../providers/protocols.ts";
import { createRequestContext } from "../providers/request-context.ts";
import { combineAbortSignals, validateGuardOptions } from "./call-options.ts";
import { createGuardedResponse } from "./guard-response.ts";
import type { GuardOptions } from "./options.ts";
import { Pump } from "./pump/pump.ts";
import { trackDenials } from "./denials.ts";
import { prepareRequest } from "./request-body.ts";

/** The options of {@link guardFetch}. */
export interface GuardFetchOptions extends GuardOptions {
  /** Sends the requests. Defaults to the global `fetch`. */
  fetch?: typeof fetch;
}

/**
 * Creates a `fetch` that guards every reply, for any SDK that accepts one.
 *
 * @param options The rules, actions and callbacks.
 * @returns A function with the signature of `fetch`.
 * @example
 * ```ts
 * import OpenAI from "openai";
 * import { guardFetch } from "@weir/guard";
 *
 * const client = new OpenAI({ fetch: guardFetch() });
 * const messages = [{ role: "user" as const, content: "Hello" }];
 * const stream = await client.chat.completions.create({ model: "gpt-5", messages, stream: true });
 * for await (const chunk of stream) console.log(chunk.choices[0]?.delta.content ?? "");
 * ```
 */
export function guardFetch(options: GuardFetchOptions = {}): typeof fetch {
  validateGuardOptions(options);
  const getProtocols = createRequestContext(resolveProtocols(options.format, options.extraFormats));
  // Captured now, so that the result can replace the global `fetch` without recursing.
  const upstreamFetch = options.fetch ?? globalThis.fetch.bind(globalThis);
  const notesByRequest = new Map<string, [string, number]>();

  return async (input, init) => {
    const request = typeof input === "object" && "url" in input ? input : undefined;
    const [appendNote, onToolCall] = trackDenials(notesByRequest, options);
    const prepared = await prepareRequest(input, init, options, appendNote);
    if (prepared instanceof Response) return prepared;
    const { vault, text = init?.body instanceof URLSearchParams ? `${init.body}` : "" } = prepared;

    // Cancelling a body does not close the connection in every runtime, but aborting does.
    const upstreamController = new AbortController();
    const signal = combineAbortSignals(init?.signal ?? request?.signal, options.signal);
    const response = await upstreamFetch(input, {
      ...prepared.init,
      signal: combineAbortSignals(upstreamController.signal, signal),
    });
    const exemption = findExemption(
      request?.url ?? `${input}`,
      init?.method ?? request?.method ?? "GET",
      new Headers(init?.headers ?? request?.headers),
      text,
    );
    return createGuardedResponse(
      response,
      new Pump({ ...options, vault, signal, onToolCall }),
      { protocols: getProtocols(text), exemption },
      () => upstreamController.abort(),
    );
  };
}
