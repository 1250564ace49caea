import { getObjectOrEmpty, isObject, type JsonObject } from "../../shared/json/values.ts";
import type { InputFormat } from "../common/input.ts";

/** The call parameters of a language model, `ModelMessage` and `UIMessage`. */
export const aiSdkInput: InputFormat = {
  types: { "tool-result": "tool-result", file: "document", "reasoning-file": "unread" },
  keys: { providerOptions: "unread", providerMetadata: "unread", errorText: "tool-result" },
  dataKeys: ["value"],
  schemaKeys: ["inputSchema"],
  isSigned: ({ providerOptions, providerMetadata }) => {
    const metadata = providerOptions ?? providerMetadata;
    return isObject(metadata) && Object.values(metadata).some(hasSignature);
  },
  findAttachment({ mediaType, data, url }: JsonObject) {
    if (typeof mediaType !== "string") return;
    if (data === undefined) return url === undefined ? undefined : { path: ["url"], mediaType };
    // Version 7 tags the content. Inline text needs no decoding.
    const { type } = getObjectOrEmpty(data);
    if (type === "text") return;
    return { path: type ? ["data", type === "url" ? "url" : "data"] : ["data"], mediaType };
  },
};

function hasSignature(options: unknown): boolean {
  const { signature, thoughtSignature, redactedData } = getObjectOrEmpty(options);
  return !!(signature ?? thoughtSignature ?? redactedData);
}
