// Handles the fields that encode an event's text a second time: tokens and embedded events.
import { isContainer, type JsonObject, visitStrings } from "../../shared/json/values.ts";
import { DUPLICATE_TEXT_CONFIG } from "../channels/scan-configs.ts";
import type { KeyPatterns } from "../conventions.ts";
import type { Outcome } from "../format.ts";
import type { TextFieldRecorder } from "./text-field-recorder.ts";

/** Records the log probabilities in `parent[key]`, which are dropped if their text is edited. */
export function recordLogProbabilities(
  recorder: TextFieldRecorder,
  parent: JsonObject,
  key: string,
  partName: string | undefined,
): void {
  const { event, reply: { stringGuard, textParts, conventions } } = recorder;
  let sampledText = "", mustDrop = false, hasTokens = false;
  visitStrings(parent, key, (_parent, _key, text, path) => {
    hasTokens = true;
    const isSampled = !conventions.keys.alternativeToken.test(path);
    if (isSampled) sampledText += text;
    if (!isSampled || partName === undefined) mustDrop ||= stringGuard.wouldChange(text);
  });
  if (!hasTokens) return;
  recorder.unclaimedFields.claimField(parent, key);
  recorder.isTextOnly = false;
  const dropField = ({ set }: Outcome) => set(parent, key, Array.isArray(parent[key]) ? [] : null);
  if (partName === undefined) mustDrop ||= stringGuard.wouldChange(sampledText);
  else if (sampledText) {
    const { buffer } = textParts.openPart(`tokens ${partName}`, DUPLICATE_TEXT_CONFIG);
    textParts.push(buffer, sampledText);
    const end = buffer.input.length;
    const apply = (outcome: Outcome) => {
      if (buffer.consumeOutput(end) !== sampledText) dropField(outcome);
    };
    event.edits.push({ buffer, end, kind: "reference", apply });
  }
  event.isModified ||= mustDrop;
  (event.amendments ??= []).push((outcome) => {
    if (event.isModified || outcome.blocked) dropField(outcome);
  });
}

/** Records the text fields of the provider event that is embedded in `root[rootKey]`. */
export function recordEmbeddedEvent(
  recorder: TextFieldRecorder,
  root: JsonObject,
  rootKey: string,
): void {
  const { unclaimedFields, reply: { textParts, conventions } } = recorder;
  unclaimedFields.assignChannel(root, rootKey, "other");
  const deltaTexts = recorder.deltas.map((delta) => delta.text);
  visitStrings(root, rootKey, (parent, key, text, path) => {
    if (!text || !conventions.keys.text.test(key) || deltaTexts.includes(text)) return;
    // A complete value is reported here. A value split across events is redacted without a report.
    unclaimedFields.scanString(parent, key);
    const { buffer } = textParts.openPart(`nested ${path}`, DUPLICATE_TEXT_CONFIG);
    recorder.recordDelta(parent, key, buffer, "reference");
    recorder.isTextOnly = false;
  });
}

/** Deletes the token ids in `value`, since they encode the unedited text. */
export function dropTokenIds(value: unknown, keys: KeyPatterns): void {
  if (!isContainer(value)) return;
  for (const key in value) {
    if (keys.tokenId.test(key)) delete value[key];
    else if (keys.tokenIdParent.test(key) || /^\d+$/.test(key)) dropTokenIds(value[key], keys);
  }
}
