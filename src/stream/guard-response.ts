import type { PayloadHints } from "../wire/input/detect-payload.ts";
import { resolveProtocols } from "../providers/protocols.ts";
import type { GuardOptions } from "./options.ts";
import { Pump, pumpToStream } from "./pump/pump.ts";
import { createByteProcessor } from "./pump/byte-processor.ts";

const MEDIA_TYPE =
  /^(?:image\/(?!svg)|audio\/|video\/|font\/|application\/(?:pdf|zip|gzip|x-tar|wasm)\b)/;
const DECLARED_KINDS = [
  ["text", /^text\/plain/],
  ["sse", /^text\/event-stream/],
  ["lines", /^[^;]*(?:ndjson|jsonl|json-seq|stream\+json)/],
  ["json", /^[^;]*json/],
] as const;
/** Headers that describe the original bytes, and are invalid for the guarded body. */
const STALE_HEADERS = [
  "content-length",
  "content-encoding",
  "content-md5",
  "content-digest",
  "etag",
];

/**
 * Guards the body of a streamed, non-streamed or error response. Images, audio, other media and
 * attachments are passed through, unless their bytes are a reply.
 *
 * @param response The provider's response, with its body unread.
 * @param options The rules, actions and callbacks.
 * @returns A response with the same status and a guarded body.
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { guardResponse } from "@weir/guard";
 *
 * const message = { role: "assistant", content: "Card 4111111111111111." };
 * const guarded = await guardResponse(Response.json({ choices: [{ message }] }));
 * assert.equal((await guarded.json()).choices[0].message.content, "Card [REDACTED:payment-card].");
 * ```
 */
// deno-lint-ignore require-await
export async function guardResponse(
  response: Response,
  options: GuardOptions = {},
): Promise<Response> {
  if (typeof response?.headers?.get !== "function") {
    throw new TypeError(
      "Invalid response: expected a Response, as in guardResponse(await fetch(url)).",
    );
  }
  const pump = new Pump<Uint8Array>(options);
  return createGuardedResponse(response, pump, {
    protocols: resolveProtocols(options.format, options.extraFormats),
  });
}

/** `onCancel` is called when the rest of the upstream body is not needed. */
export function createGuardedResponse(
  response: Response,
  pump: Pump<Uint8Array>,
  requestHints: PayloadHints,
  onCancel?: (reason: unknown) => void,
): Response {
  if (!response.body) return response;
  const { session } = pump, hints = addResponseHints(requestHints, response);
  if (session.options.format === "text") hints.declaredKind = "text";
  const reader = response.body.getReader();
  const source = {
    read: () => reader.read(),
    cancel: (reason: unknown) => {
      const cancelled = reader.cancel(reason);
      onCancel?.(reason);
      return cancelled;
    },
  };
  const body = pumpToStream(pump, source, (emit) => createByteProcessor(session, hints, emit));
  const headers = new Headers(response.headers), { status, statusText } = response;
  if (!hints.exemption) { for (const name of STALE_HEADERS) headers.delete(name); }
  // A server can send a status that the constructor refuses.
  const init = { status: Math.min(status, 599), statusText, headers };
  return copyResponseOrigin(new Response(allowByobReads(body), init), response);
}

function addResponseHints(hints: PayloadHints, { headers, ok }: Response): PayloadHints {
  const contentType = headers.get("content-type")?.trim().toLowerCase() ?? "";
  const isAttachment = /^attachment/i.test(headers.get("content-disposition") ?? "");
  const exemption = (ok && hints.exemption) ||
    (MEDIA_TYPE.test(contentType) ? "document" : undefined);
  return {
    protocols: hints.protocols,
    exemption: isAttachment ? "file" : exemption,
    declaredKind: DECLARED_KINDS.find(([, pattern]) => pattern.test(contentType))?.[0],
    isError: !ok,
    mayBeBinary: !/^$|^text\/|json|xml|eventstream/.test(contentType),
    charset: /charset="?([\w-]+)/.exec(contentType)?.[1],
  };
}

/** Copies what the constructor cannot set and `clone` would lose. */
function copyResponseOrigin(response: Response, origin: Response): Response {
  return Object.defineProperties(response, {
    url: { value: origin.url },
    redirected: { value: origin.redirected },
    status: { value: origin.status },
    type: { value: origin.type },
    clone: { value: () => copyResponseOrigin(Response.prototype.clone.call(response), origin) },
  });
}

/** A byte stream must copy each chunk, so one is created only for a reader that needs it. */
function allowByobReads(stream: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const getDefaultReader = stream.getReader.bind(stream) as () => ReadableStreamDefaultReader;
  function getReader(options?: ReadableStreamGetReaderOptions) {
    const reader = getDefaultReader();
    if (!options?.mode) return reader;
    return new ReadableStream({
      type: "bytes",
      async pull(controller) {
        const { done, value } = await reader.read();
        if (!done) return controller.enqueue(new Uint8Array(value));
        controller.close();
        controller.byobRequest?.respond(0);
      },
      cancel: (reason) => reader.cancel(reason),
    }).getReader(options);
  }
  return Object.assign(stream, { getReader });
}
