import { isPlainObject, toText, validateDepth } from "../json.ts";
import { appendAuditEntry } from "../tool-guard/invoke-tool.ts";
import { joinLabels } from "../tool-guard/labels.ts";
import type { ConversationState } from "../tool-guard/state.ts";

/** A shorter value also occurs by chance, and cannot hold an instruction. */
const MIN_VALUE_LENGTH = 12;
const FRAGMENT_LENGTH = 32;
const TEXT_KEYS = new Set(["content", "text", "parts"]);

/**
 * A streamed answer returns to the model as history. This copies `request` with each streamed value
 * in an assistant's text replaced by its reference. If an edited value remains, the model is tainted.
 */
export function maskStreamedValues(conversation: ConversationState, request: unknown): unknown {
  const values = Array.from(conversation.streamedReferences, (reference) => {
    const { variable, suffix } = conversation.variables.lookUp(reference, true);
    const name = reference.slice(0, reference.length - suffix.length);
    return { name, text: toText(variable.value).trim(), label: variable.label };
  }).filter(({ text }) => text.length >= MIN_VALUE_LENGTH)
    .sort((a, b) => b.text.length - a.text.length);
  if (!values.length) return request;

  function maskText(text: string): string {
    for (const value of values) {
      for (const spelling of [value.text, JSON.stringify(value.text).slice(1, -1)]) {
        text = text.replaceAll(spelling, () => value.name);
      }
    }
    for (const value of values) {
      if (!containsFragment(text, value.text)) continue;
      conversation.context = joinLabels(conversation.context, value.label);
      appendAuditEntry(conversation, "reveal", "allow", "the history holds part of a variable");
    }
    return text;
  }

  function maskValue(value: unknown, isAnswer: boolean, depth: number): unknown {
    if (typeof value === "string") return isAnswer ? maskText(value) : value;
    if (!Array.isArray(value) && !isPlainObject(value)) return value;
    validateDepth(depth, "The request");
    const { role } = value as { role?: unknown };
    const hasAnswer = isAnswer || role === "assistant" || role === "model";
    let copy = value as Record<string, unknown>;
    for (const [key, item] of Object.entries(value)) {
      const isText = hasAnswer && (Array.isArray(value) || TEXT_KEYS.has(key));
      const masked = maskValue(item, isText, depth + 1);
      if (masked === item) continue;
      if (copy === value) copy = Object.assign(Array.isArray(value) ? [] : {}, copy);
      copy[key] = masked;
    }
    return copy;
  }
  return maskValue(request, false, 0);
}

function containsFragment(text: string, value: string): boolean {
  if (text.length < MIN_VALUE_LENGTH) return false;
  const length = Math.min(FRAGMENT_LENGTH, Math.max(MIN_VALUE_LENGTH, value.length >> 2));
  const fragments = new Set<string>();
  for (let offset = 0; offset + length <= value.length; offset += length) {
    fragments.add(value.slice(offset, offset + length));
  }
  for (let offset = 0; offset + length <= text.length; offset++) {
    if (fragments.has(text.slice(offset, offset + length))) return true;
  }
  return false;
}
