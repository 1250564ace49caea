// Only OpenAI's Responses API rejects reasoning whose tool call was denied.
import { getObjectOrEmpty } from "../shared/json/values.ts";

/** Whether the JSON `body` may contain reasoning whose tool call was denied. */
export function mayHaveOrphanedReasoning(body: string): boolean {
  return body.includes('"reasoning"');
}

/** Returns `request` without reasoning items that no assistant item follows, or itself if there is none. */
export function dropOrphanedReasoning(request: unknown): unknown {
  const items = getObjectOrEmpty(request).input;
  if (!Array.isArray(items)) return request;
  const input = items.filter((item, index) =>
    item?.type !== "reasoning" ||
    (++index < items.length && (items[index]?.role ?? "assistant") === "assistant")
  );
  return input.length === items.length ? request : { ...request as object, input };
}
