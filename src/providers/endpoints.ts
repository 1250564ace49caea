import type { PayloadHints } from "../wire/input/detect-payload.ts";
import { getMergedPattern } from "./merge-patterns.ts";
import { PROVIDERS } from "./registry.ts";

/** These are specific enough to be trusted on any server. */
const NO_TEXT_PATH =
  /(?:\/(?:(?:access_)?token|embeddings|api\/(?:embed|tags|ps|show))|:generate\w+Token)$/;
/** The body of an OAuth token exchange or client registration. */
const OAUTH_REQUEST =
  /^(?=\S*$)(?:.*&)?grant_type=|^\s*\{[^{]*"(?:grant_type|redirect_uris)"\s*:\s*["[]/;
/** Without an SDK, a POST to any other path may be an application's call to a model. */
const ADMINISTRATIVE_PATH = /(?:\/v\d\w*\/[^/]+|:\w+|(?:key|secret|token|account|session)s?)$/;
const DOWNLOAD_PATH = /(?:\/content|:download)$/;
const MODEL_PATH = /\/(?:tunedM|m)odels(?:\/.*)?$/;

/**
 * Returns the exemption of a call whose successful reply is known not to be model output. An
 * application's route may have any name, so most paths count only in a provider's API.
 */
export function findExemption(
  url: string,
  method: string,
  headers: Headers,
  body: string,
): PayloadHints["exemption"] {
  const path = url.replace(/^[a-z]+:\/\/[^/]*|\/?[?#][^]*|\/$/gi, "");
  if (NO_TEXT_PATH.test(path) || (body.length < 65_536 && OAUTH_REQUEST.test(body))) {
    return "document";
  }
  const isPost = method.toUpperCase() === "POST";
  const isProviderCall =
    (/^(?:\/(?:up|down)load)?\/v\d/.test(path) && (!isPost || ADMINISTRATIVE_PATH.test(path))) ||
    PROVIDERS.some(({ header }) => header && headers.has(header));
  if (!isProviderCall) return undefined;
  if (DOWNLOAD_PATH.test(path)) return "file";
  const isModelList = MODEL_PATH.test(path) && !isPost;
  return isModelList || getMergedPattern("noText", "[/:]").test(path) ? "document" : undefined;
}
