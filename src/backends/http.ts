import type { NexusResponse } from "../grounding/types.ts";
import { getObjectOrEmpty, isObject, tryParseJson } from "../shared/json/values.ts";
import { isFunction, isString, validateOptions } from "../shared/options.ts";
import {
  AttemptError,
  type BackendOptions,
  createBackend,
  createBackendSchema,
  type ModelBackend,
  type RequestBody,
} from "./backend.ts";

/** The options of the backends that use `fetch`. */
export interface HttpBackendOptions extends BackendOptions {
  /** The provider's key. A local server may need none. */
  apiKey?: string;
  /** The base URL of the API, as its SDK takes it. Defaults to the provider's. */
  baseURL?: string;
  /** More headers for each request. */
  headers?: Record<string, string>;
  /** Replaces the global `fetch`. */
  fetch?: typeof fetch;
}

export interface Protocol {
  baseURL: string;
  path: string;
  headers(apiKey: string | undefined): Record<string, string>;
  createBody(body: RequestBody): object;
  parseReply(reply: never): NexusResponse;
}

const MAX_DETAIL_LENGTH = 300;

export function createHttpBackend(options: HttpBackendOptions, protocol: Protocol): ModelBackend {
  // A misspelled baseURL must not send the key and the prompt to the default host.
  validateOptions(options, {
    ...createBackendSchema(),
    apiKey: [(apiKey) => isString(apiKey) || apiKey === null, "a string"],
    baseURL: [(baseURL) => isString(baseURL) || baseURL === null, "a string"],
    headers: [isObject, "an object of strings"],
    fetch: [isFunction, "a function like fetch"],
  }, ["model"]);
  const apiKey = options.apiKey?.trim() || undefined;
  const url = resolveEndpoint(options.baseURL ?? protocol.baseURL, protocol.path);
  const headers = new Headers({ "content-type": "application/json" });
  try {
    for (
      const [name, value] of Object.entries({ ...protocol.headers(apiKey), ...options.headers })
    ) headers.set(name, value);
  } catch {
    // The runtime's own message quotes the value.
    throw new TypeError('Invalid "apiKey" or "headers": a character is not allowed in a header.');
  }
  const secrets = [
    apiKey ?? "",
    ...Object.values(options.headers ?? {}),
    ...url.searchParams.values(),
  ];
  const formatDetail = (text: unknown) =>
    typeof text === "string" && text ? `: ${removeSecrets(text, secrets)}` : "";

  return createBackend(url.host, options, async (body, signal) => {
    const json = JSON.stringify(protocol.createBody(body));
    const send = options.fetch ?? fetch;
    let response: Response;
    let text: string;
    try {
      // A redirect would carry an x-api-key header to another host.
      response = await send(url.href, {
        method: "POST",
        headers,
        body: json,
        signal,
        redirect: "manual",
      });
      text = await response.text();
    } catch (error) {
      const { message, cause } = (error ?? {}) as { message?: string; cause?: { code?: string } };
      throw new AttemptError(`could not be reached${formatDetail(cause?.code ?? message)}`, {
        isRetryable: true,
      });
    }
    const reply = tryParseJson(text);
    const { status } = response;
    if (response.ok && !reply) {
      throw new AttemptError("returned a body other than JSON; check baseURL", { status });
    }
    if (response.ok && !getObjectOrEmpty(reply).error) return protocol.parseReply(reply as never);
    // Providers quote the first and last characters of an invalid key.
    if (status === 401) {
      throw new AttemptError("returned 401: the key is missing or invalid", { status });
    }
    if (status < 400 && !response.ok) {
      throw new AttemptError("returned a redirect; set baseURL to its target", { status });
    }
    const isRetryable = status >= 500 || [408, 409, 429].includes(status);
    throw new AttemptError(
      `returned ${status}${formatDetail(extractErrorMessage(reply, text))}`,
      { isRetryable, status, retryAfterMs: parseRetryAfter(response.headers) },
    );
  });
}

function resolveEndpoint(base: string, path: string): URL {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new TypeError(
      'Invalid "baseURL": expected an HTTP URL without credentials, such as "http://localhost:8080/v1".',
    );
  }
  // The base may already end in the version, or in the whole path.
  const basePath = url.pathname.replace(/\/+$/, "");
  url.pathname = basePath.endsWith(path)
    ? basePath
    : basePath + (basePath.endsWith("/v1") ? path.replace("/v1", "") : path);
  return url;
}

/** Returns the error message of `reply`. Compatible servers nest it differently, or send plain `text`. */
function extractErrorMessage(reply: unknown, text: string): unknown {
  if (reply === undefined) return text.includes("<") ? undefined : text.trim();
  const { error, message, detail } = getObjectOrEmpty(Array.isArray(reply) ? reply[0] : reply);
  return getObjectOrEmpty(error).message ?? error ?? message ?? detail;
}

/** Removes each secret, and each word that contains eight characters of one. */
function removeSecrets(text: string, secrets: string[]): string {
  const containsSecret = (word: string) =>
    secrets.some((secret) => {
      const size = Math.min(8, secret.length);
      for (let offset = 0; size > 3 && offset + size <= secret.length; offset++) {
        if (word.includes(secret.slice(offset, offset + size))) return true;
      }
      return false;
    });
  const words = text.slice(0, 10 * MAX_DETAIL_LENGTH).split(/\s+/).map((word) =>
    containsSecret(word) ? "[REDACTED]" : word
  );
  return words.join(" ").slice(0, MAX_DETAIL_LENGTH).replace(/\.$/, "");
}

function parseRetryAfter(headers: Headers): number | undefined {
  const seconds = headers.get("retry-after") ?? "";
  const ms = [
    parseFloat(headers.get("retry-after-ms") ?? ""),
    seconds ? Number(seconds) * 1000 : NaN,
    Date.parse(seconds) - Date.now(),
  ]
    .find((value) => !Number.isNaN(value));
  return ms === undefined ? undefined : Math.max(0, ms);
}
