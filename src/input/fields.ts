// A text of a request, with the means to write an edited text back.
import type { InputSource } from "../providers/common/input.ts";
import { isContainer, type JsonObject, tryParseJson } from "../shared/json/values.ts";

/** A path as a linked list from its last key. `undefined` is the request itself. */
export type PathNode = { parent: PathNode; key: string | number; depth: number } | undefined;

export interface DecodedText {
  text: string;
  /** Converts an edited text to the field's value. Absent if the value is the text itself. */
  encode?: (text: string) => unknown;
}

export interface TextField extends DecodedText {
  source: InputSource;
  node: PathNode;
  messageIndex: number | undefined;
  /** False if a later block of the same model turn has a signature that covers the text. */
  isEditable: boolean;
}

const TEXT_MEDIA_TYPE = /^text\b|[/+](?:json|xml|(?:x-)?yaml|javascript|x-sh|sql|rfc822)\b/i;
const DATA_URL = /^data:([^,]{0,200}?)(;base64)?,/i;

export function toPath(node: PathNode): (string | number)[] {
  const path = [];
  for (; node; node = node.parent) path.push(node.key);
  return path.reverse();
}

/** Reads free-form data as one JSON text, so that each value is scanned with its key. */
export function serializeData(data: object): DecodedText {
  return {
    text: JSON.stringify(data),
    // A scanner's span can cover JSON syntax. The provider still expects an object.
    encode: (text) => tryParseJson(text) ?? { content: text },
  };
}

/** Decodes `content` if it is a text file, given as bytes, base64 or a data URL. */
export function decodeAttachment(content: unknown, mediaType: unknown): DecodedText | undefined {
  const dataUrl = typeof content === "string" ? DATA_URL.exec(content) : null;
  if (!TEXT_MEDIA_TYPE.test(dataUrl?.[1] || `${mediaType}`)) return;
  const encodeUtf8 = (text: string) => new TextEncoder().encode(text);
  if (content instanceof Uint8Array) return { text: decodeBytes(content), encode: encodeUtf8 };
  // What remains with a scheme is a link, which the provider fetches.
  if (typeof content !== "string" || (!dataUrl && /^[a-z][\w+.-]{0,15}:\/\//i.test(content))) {
    return;
  }
  const payload = content.slice(dataUrl?.[0].length);
  const prefix = dataUrl ? `data:${dataUrl[1]};base64,` : "";
  const encode = (text: string) => prefix + encodeUtf8(text).toBase64();
  try {
    const text = dataUrl && !dataUrl[2]
      ? decodeURIComponent(payload)
      : decodeBytes(Uint8Array.fromBase64(payload.replaceAll("-", "+").replaceAll("_", "/")));
    return { text, encode };
  } catch {
    // The content is not encoded after all.
    return { text: content };
  }
}

function decodeBytes(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe
    ? "utf-16le"
    : bytes[0] === 0xfe && bytes[1] === 0xff
    ? "utf-16be"
    : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

/** Returns a copy of `request` with the edited texts. It shares every other value. */
export function applyEdits(request: unknown, edits: [field: TextField, text: string][]): unknown {
  const copies = new Set<unknown>();
  const setValue = (parent: unknown, path: (string | number)[], index: number, value: unknown) => {
    if (index === path.length || !isContainer(parent)) return value;
    const copy = copies.has(parent) ? parent : Array.isArray(parent) ? [...parent] : { ...parent };
    copies.add(copy);
    (copy as JsonObject)[path[index]] = setValue(parent[path[index]], path, index + 1, value);
    return copy;
  };
  for (const [{ node, encode }, text] of edits) {
    request = setValue(request, toPath(node), 0, encode ? encode(text) : text);
  }
  return request;
}
