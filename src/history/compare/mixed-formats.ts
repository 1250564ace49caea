// A message can mix two formats, so that validation and the caller's provider parse it differently.
// The verdict's `messages` never do, but `incoming` may.
import type { JsonObject } from "../../shared/json/values.ts";
import { normalizeContent } from "../formats/content.ts";
import type { Entry } from "../formats/entry.ts";
import { readEntries } from "../formats/read-entries.ts";
import { isDeepEqual } from "../values.ts";

const ID_FIELDS = ["tool_call_id", "toolCallId", "tool_use_id", "call_id"];
const ARGUMENT_FIELDS = [
  "function",
  "custom",
  "functionCall",
  "function_call",
  "arguments",
  "input",
  "action",
  "operation",
];

/** The types of Responses items that are not messages, and so never have a role. */
const RESPONSES_ITEM_TYPE =
  /_(?:call|output|request|response|reference|result|input)$|^(?:reasoning|thought)$/;

/**
 * Creates a predicate for whether a message has content that its entries do not represent. It
 * compares with `persisted` from `startIndex` on.
 */
export function createMixedFormatDetector(
  persisted: readonly unknown[],
  startIndex: number,
): (message: JsonObject, entries: Entry[]) => boolean {
  const recordedParts = new Map<unknown, JsonObject>();
  for (const entry of readEntries(persisted, startIndex)) {
    recordedParts.set(getEntryKey(entry), entry.part);
  }

  function isUnambiguous(entry: Entry): boolean {
    const { kind, part } = entry;
    if (new Set(ID_FIELDS.map((name) => part[name]).filter(Boolean)).size > 1) return false;
    const recordedPart = recordedParts.get(getEntryKey(entry));
    if (kind === "call") return !!recordedPart || !listArgumentFields(part);
    // Validation ignores a tool's preliminary output.
    if (kind === "unfinished") {
      return part.output === undefined || isDeepEqual(recordedPart?.output, part.output);
    }
    // The provider would fetch whichever reasoning is stored under this id.
    return kind !== "other" || part.type !== "reasoning" || !part.id || !!recordedPart;
  }

  return (message, entries) =>
    !!message.role && typeof message.type === "string" && RESPONSES_ITEM_TYPE.test(message.type) ||
    !contentMatchesParts(message) || !entries.every(isUnambiguous);
}

/** A call's key includes its argument fields, because validation reads only one of them. */
function getEntryKey({ kind, name, part }: Entry): unknown {
  if (kind === "call") return `${listArgumentFields(part)} ${name}`;
  return kind === "unfinished" || kind === "other" ? part.toolCallId ?? part.id : undefined;
}

function listArgumentFields(call: JsonObject): string {
  return ARGUMENT_FIELDS.filter((name) => call[name] != null).join();
}

/**
 * If both are present, `content` must equal the text of `parts`, as older AI SDK clients send it.
 */
function contentMatchesParts({ parts, content }: JsonObject): boolean {
  if (!Array.isArray(parts) || !content) return true;
  return normalizeContent(content) ===
    normalizeContent(parts.filter((part) => part?.type === "text"));
}
