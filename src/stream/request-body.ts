// Reads and rewrites the body of an outgoing request.
import { dropEditedReasoning } from "../providers/edited-reasoning.ts";
import {
  dropOrphanedReasoning,
  mayHaveOrphanedReasoning,
} from "../providers/orphaned-reasoning.ts";
import { getRequestSchema } from "../providers/request-schema.ts";
import { patchJsonText } from "../shared/json/patch-text.ts";
import { getObjectOrEmpty, tryParseJson } from "../shared/json/values.ts";
import type { Vault } from "../vault/types.ts";
import { EDITED_SIGNATURE } from "../wire/edited-signature.ts";
import { combineAbortSignals, guardModelInput, resolveVault } from "./call-options.ts";
import type { GuardOptions } from "./options.ts";

/** A request that is ready to be sent. */
export interface PreparedRequest {
  /** The caller's `init`, with the rewritten body if there is one. */
  init: RequestInit;
  /** Restores the values that were masked. */
  vault?: Vault;
  /** The body as it is sent, if it is text and could be read. */
  text?: string;
}

/** The paths to which the providers' SDKs send a file. It is sent as it is, even if it is JSON. */
const UPLOAD_PATH = /\/(?:(?:files|uploads)$|upload\/v\d|blobs\/sha256)/;
/** The paths of conversations that the provider stores. */
const SERVER_STATE_PATH = /\/(?:thread|session|conversation)s\//;
/** Keys that show model input, in an application's route that resembles an admin call. */
const INPUT_KEY = /^(?:messages?|input|prompt|contents|question|query|text)$/;

/** Returns what to send for a call of `fetch`, or the response if nothing may be sent. */
export async function prepareRequest(
  input: RequestInfo | URL,
  init: RequestInit | null | undefined,
  options: GuardOptions,
  editBody?: (body: string, url: string, headers: Headers) => string,
): Promise<PreparedRequest | Response> {
  init ??= {};
  const request = typeof input === "object" && "url" in input ? input : undefined;
  const url = request?.url ?? `${input}`, path = url.split(/[?#]/)[0];
  const headers = new Headers(init.headers ?? request?.headers);
  const vault = resolveVault(options), isGuarded = !!(vault || options.input || options.toolGuard);
  const isUpload = UPLOAD_PATH.test(path);
  let body = await readRequestBody(request, init, headers, isGuarded && !isUpload);
  const originalBody = body;

  if (typeof body === "string" && body) {
    if (body.includes(EDITED_SIGNATURE)) body = editJsonText(body, dropEditedReasoning);
    if (options.onToolCall && mayHaveOrphanedReasoning(body)) {
      body = editJsonText(body, dropOrphanedReasoning);
    }
    body = editBody?.(body, url, headers) ?? body;
  }
  if (body && isGuarded) {
    // In a form, as in an image edit or a transcription, a model reads only the prompt.
    const original = typeof body === "string"
      ? tryParseJson(body.trimStart()) ?? body
      : { prompt: body.get("prompt") };
    if (isModelInput(original, path, isUpload)) {
      const signal = combineAbortSignals(init.signal ?? request?.signal, options.signal);
      const context = { ...options, signal, url };
      const result = await guardModelInput(original, vault, context, SERVER_STATE_PATH.test(path));
      if ("blocked" in result) return result.blocked as Response;
      body = applyEdits(body, original, result.request);
    }
  }
  const text = typeof body === "string" ? body : undefined;
  if (body === originalBody) return { init, vault, text };
  headers.delete("content-length");
  // A new form has a new boundary.
  if (text === undefined) headers.delete("content-type");
  return { init: { ...init, body, headers }, vault, text };
}

/** Returns false only for what is known not to reach a model: token exchanges, admin calls, files. */
function isModelInput(body: unknown, path: string, isUpload: boolean): boolean {
  const fields = getObjectOrEmpty(body);
  if (Object.keys(fields).some((key) => fields[key] && INPUT_KEY.test(key))) return true;
  const isTokenExchange = typeof body === "string"
    ? /^(?:\S*&)?grant_type=/.test(body)
    : fields.grant_type;
  return !isTokenExchange && !isUpload && !getRequestSchema().adminPath.test(path);
}

function editJsonText(text: string, edit: (request: unknown) => unknown): string {
  const original = tryParseJson(text);
  return patchJsonText(text, original, edit(original));
}

function applyEdits(
  body: string | FormData,
  original: unknown,
  edited: unknown,
): string | FormData {
  if (edited === original) return body;
  if (typeof body === "string") {
    return body === original ? edited as string : patchJsonText(body, original, edited);
  }
  const form = new FormData();
  for (const [name, value] of body) form.append(name, value);
  form.set("prompt", (edited as { prompt: string }).prompt);
  return form;
}

/**
 * Returns the body if it is text or a form, without consuming it. With `mustRead`, it throws for
 * text that it cannot read, which would otherwise be sent unguarded.
 */
async function readRequestBody(
  request: Request | undefined,
  { body }: RequestInit,
  headers: Headers,
  mustRead: boolean,
): Promise<string | FormData | undefined> {
  // Google's SDK labels the bytes of a file as JSON.
  if (headers.has("x-goog-upload-command")) return;
  if (typeof body === "string") return body;
  if (body instanceof FormData) return body.has("prompt") ? body : undefined;
  const type = headers.get("content-type") ?? "", isText = /json|^text/i.test(type);
  if (mustRead ? /^(?:image|audio|video)/i.test(type) : !/json/i.test(type)) return;
  if (body instanceof URLSearchParams) return;
  if (!(body instanceof ReadableStream)) {
    // Firefox does not implement `request.body`, so it cannot be checked first.
    const source = body ? new Response(body, { headers }) : request?.clone();
    if (/^multipart/i.test(type)) return source?.formData();
    const text = await source?.text() ?? "";
    // A NUL indicates compression, another encoding or a binary file.
    const isEncoded = headers.has("content-encoding");
    if (!isEncoded && !text.includes("\0")) {
      return isText || !text.includes("\ufffd") ? text : undefined;
    }
    if (!isText && !isEncoded) return;
  } else if (type && !isText) return;
  if (mustRead) {
    throw new TypeError(
      'With "vault" or "input", a request body cannot be streamed, compressed or other than UTF-8. ' +
        "Send the JSON as a string.",
    );
  }
}
