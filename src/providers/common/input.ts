// How a provider describes its requests to the input guard. Only `src/input` imports these.
import type { JsonObject } from "../../shared/json/values.ts";

/** The origin of a text in a request. */
export type InputSource = "user" | "assistant" | "tool-result" | "document" | "tool-description";

/** The origin of a message or part. `unread` is a system prompt, or holds no text. */
export type PartKind = InputSource | "unread";

/** What a top-level field holds. `request` is a nested request, or a list of them. */
export type FieldKind = "messages" | "prompt" | "documents" | "tools" | "request" | "system";

/** A file in a request. The guard reads it if `mediaType` is textual. */
export interface Attachment {
  /** The keys from the part to the content: base64, bytes or a data URL. */
  path: readonly string[];
  mediaType: unknown;
}

/** Where a provider's requests hold text. The guard uses the union of all providers. */
export interface InputFormat {
  /** Top-level fields by name. */
  fields?: Record<string, FieldKind>;
  /** Messages by `role`. Any other role is a user's. */
  roles?: Record<string, PartKind>;
  /** Messages and parts by `type`. */
  types?: Record<string, PartKind>;
  /** Values by their key in a message or part. */
  keys?: Record<string, PartKind>;
  /** Keys of free-form JSON: the arguments or the result of a tool. */
  dataKeys?: readonly string[];
  /** Keys of a tool definition that hold a JSON Schema. */
  schemaKeys?: readonly string[];
  /** Classifies a `type` that `types` cannot list. */
  classifyType?(type: string): PartKind | undefined;
  /** Whether `part` of a model's message has a signature, or is encrypted. */
  isSigned?(part: JsonObject): boolean;
  findAttachment?(part: JsonObject): Attachment | undefined;
  /** The path of the provider's endpoints, and the body and headers of its status 400. */
  error?: {
    path: RegExp;
    createBody(message: string): JsonObject;
    headers?: Record<string, string>;
  };
}
