import { isObject, type JsonObject } from "../../shared/json/values.ts";
import { createMalformedRejection, type Rejection } from "../rejection.ts";
import { pickFields } from "../values.ts";

/** The types of part that a user or a tool may supply, in any format. */
const CLIENT_PART_TYPE =
  /^(?:(?:input_)?(?:image|audio|video|file)(?:_url)?|document|search_result|container_upload|tool_reference|browser_state|data-.+)$/;

// Provider options are excluded: some adapters spread them over the message, including its role.
const CLIENT_PART_FIELDS =
  "type id text title context content citations source data url image image_url video_url input_audio detail file file_id file_data file_url filename fileData inlineData mediaType mimeType videoMetadata tool_name cache_control inline_data mime_type video_metadata uri resolution providerReference tabs state_changes";

/** Fields that clients and SDK helpers legitimately add to a part or remove from it. */
const IGNORED_FIELD =
  /^(?:id|stat(?:e|us)|detail|cache_control|created_by|provider(?:Options|Metadata)|thought(?:S|_s)ignature)$/;

/** The text of a plain text part. */
export function getPartText(part: JsonObject): string | undefined {
  const { type, text } = part;
  const isText = !type || type === "text" || type === "input_text" || type === "output_text";
  return isText && typeof text === "string" ? text : undefined;
}

export function omitIgnoredFields(part: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(part).filter(([name, value]) => value != null && !IGNORED_FIELD.test(name)),
  );
}

/** Converts `content` to a form that is equal for a string and for the same text in parts. */
export function normalizeContent(content: unknown): unknown {
  if (!Array.isArray(content)) return content ?? "";
  let text = "";
  let segments: unknown[] | undefined;
  for (const part of content) {
    const partText = isObject(part) ? getPartText(part) : undefined;
    if (partText !== undefined) text += partText;
    else {
      (segments ??= []).push(text, isObject(part) ? omitIgnoredFields(part) : part);
      text = "";
    }
  }
  return segments ? [...segments, text] : text;
}

/** Copies a client's `content` with only the fields that a user or tool may supply. */
export function sanitizeContent(content: unknown, index: number): string | JsonObject[] {
  if (typeof content === "string") return content;
  const isAllowed = (part: unknown) => {
    if (!isObject(part)) return false;
    if (part.type && !/text$/.test(part.type as string)) {
      return CLIENT_PART_TYPE.test(part.type as string);
    }
    return getPartText(part) !== undefined ||
      !part.text && (part.inlineData || part.fileData || part.inline_data || part.file_data);
  };
  if (!Array.isArray(content) || !content.every(isAllowed)) throw createInvalidPartRejection(index);
  return content.map((part) => pickFields(part, CLIENT_PART_FIELDS));
}

export function createInvalidPartRejection(index: number): Rejection {
  return createMalformedRejection("has an invalid field or part for its role", index);
}
