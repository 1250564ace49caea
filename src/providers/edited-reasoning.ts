import { BLOCKED_MARKER } from "../guard/scan-stage.ts";
import { filterObjects, isObject, type JsonObject } from "../shared/json/values.ts";
import { EDITED_SIGNATURE } from "../wire/edited-signature.ts";
import { getSignature, isSignedSummary } from "./signatures.ts";

/**
 * Removes signed reasoning that a guard has edited, which the provider would reject. An edited
 * compaction summary becomes a user message instead. `guardFetch` and `guardMiddleware` do this
 * automatically.
 *
 * @param request A request body or its array of messages. It is not mutated.
 * @returns `request` without the edited reasoning.
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { dropEditedReasoning } from "@weir/guard";
 *
 * const edited = { type: "thinking", thinking: "[REDACTED:jwt]", signature: "WeirEditedReason" };
 * const answer = { type: "text", text: "Done." };
 * const messages = dropEditedReasoning([{ role: "assistant", content: [edited, answer] }]);
 * assert.deepEqual(messages, [{ role: "assistant", content: [answer] }]);
 * ```
 */
export function dropEditedReasoning<Request>(request: Request): Request {
  if (Array.isArray(request)) return request.flatMap(dropEditedBlocks) as Request;
  if (!isObject(request)) return request;
  const result: JsonObject = { ...request };
  // A batch has a request at each `requests[].params`.
  for (const key of ["messages", "requests", "params"]) {
    if (result[key]) result[key] = dropEditedReasoning(result[key]);
  }
  return result as Request;
}

/** Returns `message` without its edited blocks, or no message if no content remains. */
function dropEditedBlocks(message: unknown): unknown[] {
  if (!isObject(message)) return [message];
  if (!message.role) return [dropEditedReasoning(message)];
  const { content, reasoning_details: details } = message;
  let result = message;
  // OpenRouter splits one reasoning block into many entries, and signs only the last.
  if (filterObjects(details).some(isEdited)) delete (result = { ...message }).reasoning_details;
  const editedBlocks = filterObjects(content).filter(isEdited);
  if (!editedBlocks.length) return [result];
  const summaries = editedBlocks.filter(isSignedSummary)
    .map((block) => block.content ?? block.text).filter(Boolean)
    .map((text) => ({ role: "user", content: [{ type: "text", text }] }));
  const blocks = (content as unknown[]).filter((block) => !isEdited(block));
  return blocks.length > 0 ? [...summaries, { ...result, content: blocks }] : summaries;
}

function isEdited(block: unknown): boolean {
  // A block ends the reply before the end of a summary can be marked.
  return getSignature(block)?.includes(EDITED_SIGNATURE) ||
    isSignedSummary(block) && `${(block as JsonObject).text}`.endsWith(BLOCKED_MARKER);
}
