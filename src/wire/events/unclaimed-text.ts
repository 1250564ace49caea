// Records the strings that no format claims but that may be streamed text.
import type { ChannelConfig } from "../channels/channel-buffer.ts";
import { getLabelContext } from "../channels/scan-configs.ts";
import type { ReplyState } from "./reply-state.ts";
import type { TextFieldRecorder } from "./text-field-recorder.ts";
import type { UnclaimedField } from "./unclaimed-field-scanner.ts";

/** Under a text key, a repeat of up to this length is a repeated token and not a copy. */
const MAX_REPEATED_TOKEN_LENGTH = 8;

/**
 * Records `field` in the text that its path and its ids select. Returns false if it must be scanned
 * as a standalone string instead.
 */
export function recordUnclaimedText(
  recorder: TextFieldRecorder,
  field: UnclaimedField,
  eventName: string,
  isFinalEvent: boolean,
): boolean {
  const { reply, event } = recorder, { textParts } = reply;
  const { separate, joined } = reply.streamIds.resolveNames(field.ancestors, event.sequenceNumber);
  const path = `${eventName.replace(/^message$/, "")} ${field.path}`;
  const isText = reply.conventions.keys.text.test(field.name);
  // Once every id is known to identify streams, the joined text is no longer needed.
  if (joined === undefined) textParts.discardPart(`${path} joined`);
  let isRecorded = false;
  for (const ids of [separate, joined]) {
    if (ids === undefined || (isFinalEvent && !textParts.getPart(path + ids))) continue;
    const part = textParts.getPart(path + ids) ??
      textParts.openPart(path + ids, createConfig(reply, field, isText, isRecorded));
    const { parent, key } = field, { buffer } = part, text = parent[key] as string;
    const knownText = buffer.input.length <= text.length && buffer.input.slice();
    const isConstant = knownText === text && !(isText && text.length <= MAX_REPEATED_TOKEN_LENGTH);
    isRecorded = true;
    if (isConstant) {
      textParts.close(part, false);
      if (buffer.editCount > 0) recorder.recordCopy(parent, key, part);
    } else if (knownText && knownText !== text && text.startsWith(knownText)) {
      recorder.recordCopy(parent, key, part);
    } else {
      recorder.recordDelta(parent, key, buffer, reply.isGeneric ? "delta" : "copy");
      // The second value may be cumulative, which only the general path can tell.
      recorder.isTextOnly &&= reply.isGeneric && buffer.input.length > text.length;
    }
  }
  return isRecorded;
}

function createConfig(
  { isGeneric, conventions }: ReplyState,
  { name, path }: UnclaimedField,
  isText: boolean,
  isRedundant: boolean,
): ChannelConfig {
  const isAnswer = isGeneric && isText;
  return {
    channel: !isAnswer ? "other" : conventions.keys.reasoning.test(path) ? "reasoning" : "text",
    skipsScanners: !isAnswer,
    precedingText: isText ? undefined : getLabelContext(name),
    closesWhenIdle: true,
    minStandaloneLength: isText ? 20 : 10,
    showsBlockMarker: isGeneric,
    isRedundant,
  };
}
