import { type JsonObject, MAX_DEPTH } from "../../shared/json/values.ts";
import type { Entry } from "../formats/entry.ts";
import { getContentField, readEntries } from "../formats/read-entries.ts";
import type { AcceptedContinuation } from "../types.ts";
import { getCommonPrefixLength, getStringOrUndefined, isDeepEqual } from "../values.ts";
import { createMixedFormatDetector } from "./mixed-formats.ts";

/** Client-side fields that no provider passes to a model. */
const METADATA_FIELD =
  /^(?:metadata|createdAt|cache_control|parsed|parsed_arguments|parsed_output|usage|stop_reason|finishReason)$/;

/** Fields through which some provider or adapter lets text reach a model or a tool. */
const CONTENT_FIELD =
  /content|parts|text|name|reason|refusal|think|summary|call(?!er|_?id)|input|arg|output|result|response|citation|audio|image|file|url|data|provider|signature/i;

/** An id, state or timestamp. In any other field, only strings of this form are accepted. */
const TOKEN = /^[\w.:+-]{0,100}$/;

/** Fields whose text validation compares. A client may split the text differently. */
const COMPARED_FIELD = /^(?:content|text|thinking|refusal|arguments|input|output|value)$/;

/** Fields that contain parts or calls. Each nested field is classified by its own name. */
const CONTAINER_FIELD =
  /^(?:|content|parts|tool_calls|toolCalls|output|function(?:Call|Response|_call|_response)?)$/;

/** `topLevelField` is the field of the message that contains `value`. */
type LeafPredicate = (
  leafKey: string,
  value: unknown,
  field: string,
  inContent: boolean,
  topLevelField: string,
) => boolean;

const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

/**
 * Returns the index of the first message of an accepted `incoming` that has unvalidated content.
 * Validation compares the fields that each format defines and ignores the rest, which is safe only
 * if the caller continues with the verdict's `messages`.
 */
export function findUncheckedMessage(
  persisted: readonly unknown[],
  incoming: readonly unknown[],
  { messages, approvals }: AcceptedContinuation<unknown>,
): number | undefined {
  const startIndex = getCommonPrefixLength(persisted, incoming);
  let knownLeaves: Set<string> | undefined;
  const isKnownLeaf = (leafKey: string) => {
    if (!knownLeaves) {
      const leafKeys = knownLeaves = new Set();
      for (const message of [...persisted.slice(startIndex), ...messages.slice(startIndex)]) {
        checkEveryLeaf(message as JsonObject, (recorded) => !!leafKeys.add(recorded));
      }
    }
    return knownLeaves.has(leafKey);
  };

  /** The message index of each old approval that an SDK would apply again if given `incoming`. */
  const replayedApprovals = new Map<string | undefined, number>();
  const newApprovalIds = new Set(approvals.map((approval) => approval.approvalId));
  const callIdsByApprovalId = new Map<string | undefined, string | undefined>();

  let hasMixedFormats: ReturnType<typeof createMixedFormatDetector> | undefined;

  for (let index = startIndex; index < incoming.length; index++) {
    const message = incoming[index] as JsonObject;
    const entries = readEntries([message], 0);
    for (const { kind, id, approvalId, value } of entries) {
      if (kind === "user") replayedApprovals.clear();
      else if (kind === "approval-request") callIdsByApprovalId.set(approvalId, id);
      else if (kind === "result") replayedApprovals.delete(id);
      else if (kind === "decision" && value && !newApprovalIds.has(approvalId)) {
        replayedApprovals.set(id ?? callIdsByApprovalId.get(approvalId), index);
      }
    }
    const changed = getChangedFields(message, messages[index] as JsonObject | undefined);
    if (changed !== message && message.role && hasOnlyMetadata(changed)) continue;
    if ((hasMixedFormats ??= createMixedFormatDetector(persisted, startIndex))(message, entries)) {
      return index;
    }
    let wasCompared: ((substring: string) => boolean) | undefined;
    const isVerifiedLeaf: LeafPredicate = (leafKey, value, field, inContent, topLevelField) => {
      if (!inContent && (typeof value !== "string" || TOKEN.test(value))) return true;
      // Validation has already matched a result's name with that of its call.
      if (field === "name" && entries[0]?.kind === "result" && entries[0].name === value) {
        return true;
      }
      return COMPARED_FIELD.test(field) && isParsedField(message, topLevelField) &&
          (wasCompared ??= createSubstringMatcher(joinComparedText(entries)))(`${value}`) ||
        isKnownLeaf(leafKey);
    };
    const callArguments = new Set(entries.map((entry) => entry.kind === "call" && entry.value));
    if (!checkEveryLeaf(changed, isVerifiedLeaf, callArguments)) return index;
  }
  return replayedApprovals.values().next().value;
}

/** Fast path: many clients add only an id or a timestamp to each message. */
function hasOnlyMetadata(changed: JsonObject): boolean {
  for (const name in changed) {
    const isId = name === "id" && typeof changed.id === "string" && TOKEN.test(changed.id);
    if (!isId && name !== "role" && !METADATA_FIELD.test(name)) return false;
  }
  return true;
}

/** Whether validation parsed `field` of `message`. */
function isParsedField(message: JsonObject, field: string): boolean {
  if (!message.role && !message.parts) return true;
  return field === getContentField(message) ||
    /^(?:content|refusal|tool_calls|toolCalls|function_call)$/.test(field);
}

/** The role of `message`, and the fields in which it differs from the server's copy. */
function getChangedFields(message: JsonObject, recorded: JsonObject | undefined): JsonObject {
  if (!recorded || recorded.role !== message.role) return message;
  const changed: JsonObject = Object.create(null);
  try {
    for (const name in message) {
      if (name === "role" || !isDeepEqual(recorded[name], message[name])) {
        changed[name] = message[name];
      }
    }
    return changed;
  } catch {
    return message;
  }
}

/** Joins the texts and arguments that validation has matched with the record. */
function joinComparedText(entries: Entry[]): string {
  const isFullyCompared = (value: unknown, { kind }: Entry) =>
    typeof value === "string" &&
    !((kind === "call" || kind === "result") && hasShadowedStrings(value));
  return entries.flatMap((entry) =>
    [entry.value].flat(2).filter((value) => isFullyCompared(value, entry))
  )
    .join("\0");
}

/**
 * Creates a substring test for `text`. Substrings are in order within a field, so the number of
 * restarts from offset 0 is limited.
 */
function createSubstringMatcher(text: string): (substring: string) => boolean {
  let offset = 0;
  let remainingRestarts = 16;
  return (substring) => {
    if (remainingRestarts < 0) return false;
    let matchOffset = text.indexOf(substring, offset);
    if (matchOffset < 0 && remainingRestarts-- > 0) matchOffset = text.indexOf(substring);
    if (matchOffset >= 0) offset = matchOffset + substring.length;
    return matchOffset >= 0;
  };
}

/** Whether parsing `text` loses strings, as with a duplicate key. A model would still read them. */
function hasShadowedStrings(text: string): boolean {
  try {
    const countStrings = (json: string) => json.match(JSON_STRING)?.length;
    return countStrings(JSON.stringify(JSON.parse(text))) !== countStrings(text);
  } catch {
    return false;
  }
}

/** Whether `predicate` accepts every leaf. A leaf's key combines its role, field and value. */
function checkEveryLeaf(
  message: JsonObject,
  predicate: LeafPredicate,
  skippedValues?: Set<unknown>,
): boolean {
  // Validation writes a Gemini client's turn with the role "user", whatever its original role.
  const isGeminiClient = message.parts && (message.role ?? "function") === "function";
  const role = isGeminiClient ? "user" : getStringOrUndefined(message.role) ?? "";
  let topLevelField = "";
  const visitValue = (
    value: unknown,
    field: string,
    inContent: boolean,
    depth: number,
  ): boolean => {
    if (value == null || value === "" || typeof value === "boolean") return true;
    if (typeof value !== "object") {
      return predicate(
        `${role}\0${field}\0${String(value)}`,
        value,
        field,
        inContent,
        topLevelField,
      );
    }
    if (depth > MAX_DEPTH) return false;
    if (skippedValues?.has(value) || ArrayBuffer.isView(value)) return true;
    if (Array.isArray(value)) {
      return value.every((item) => visitValue(item, field, inContent, depth + 1));
    }
    const isContainerField = CONTAINER_FIELD.test(field);
    return Object.entries(value).every(([name, item]) => {
      if (!depth) topLevelField = name;
      if (isContainerField && METADATA_FIELD.test(name) || name === "cacheControl") return true;
      // A key is text too, and in content it carries meaning even if its value is a boolean.
      const isKeyContent = !TOKEN.test(name) ||
        inContent && !isContainerField && typeof item === "boolean";
      if (
        isKeyContent && !predicate(`${role}\0${field}\0${name}\0`, name, "", true, topLevelField)
      ) return false;
      return visitValue(
        item,
        name,
        CONTENT_FIELD.test(name) || inContent && !isContainerField,
        depth + 1,
      );
    });
  };
  return visitValue(message, "", false, 0);
}
