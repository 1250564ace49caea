// Detects a tool whose definition changes after it was first seen.
import { isObject } from "../../shared/json/values.ts";

/** The fields of an MCP tool that a model or a policy reads. */
export interface McpTool {
  /** The tool's name. */
  name: string;
  /** The name to display. */
  title?: string;
  /** What it does, for the model. */
  description?: string;
  /** A JSON Schema of its arguments. */
  inputSchema: object;
  /** A JSON Schema of its structured result. */
  outputSchema?: object;
  /** The server's hints, such as `destructiveHint`. */
  annotations?: object;
}

/** Users store digests, so a change to the hashed text needs a new version and a migration. */
const DIGEST_VERSION = 1;

/** Returns a digest of `tool` that does not depend on the order of keys. */
export async function computeDigest(tool: McpTool): Promise<string> {
  const { title, description, inputSchema, outputSchema, annotations } = tool;
  const text = JSON.stringify(
    [title, description, inputSchema, outputSchema, annotations],
    (_key, value) =>
      isObject(value)
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1))
        : value,
  );
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return `${DIGEST_VERSION}:${new Uint8Array(digest).toBase64()}`;
}
