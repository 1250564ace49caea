import { getObjectOrEmpty } from "../../shared/json/values.ts";
import type { InputFormat } from "../common/input.ts";

/** The Converse API. */
export const bedrockInput: InputFormat = {
  fields: { toolConfig: "tools", inputText: "prompt" },
  keys: { toolResult: "tool-result", document: "document", image: "unread", video: "unread" },
  dataKeys: ["json"],
  isSigned: (part) => part.reasoningContent !== undefined,
  findAttachment: ({ format, source }) =>
    format && getObjectOrEmpty(source).bytes
      ? {
        path: ["source", "bytes"],
        mediaType: /^(?:txt|md|csv|html)$/.test(`${format}`) && "text",
      }
      : undefined,
  error: {
    path: /\/model\/.+\/(?:converse|invoke)/,
    createBody: (message) => ({ message }),
    headers: { "x-amzn-errortype": "ValidationException" },
  },
};
