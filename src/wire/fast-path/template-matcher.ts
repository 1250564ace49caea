import type { DeltaPattern } from "../events/buffered-event.ts";
import type { EventGuard } from "../events/event-guard.ts";
import { createFrameRange, type FrameRange } from "../framing/frame-sink.ts";
import type { Framing } from "../framing/framing.ts";
import { ByteTemplate } from "./byte-template.ts";

/** One finding forces per-frame handling of the whole batch, so batches are small. */
const MAX_BATCH_FRAMES = 128;

/** The fast path, for frames that differ from the previous frame only in their text. */
export class TemplateMatcher {
  readonly #framing: Framing;
  readonly #eventGuard: EventGuard<FrameRange>;
  #template: ByteTemplate | undefined;
  /** Exponential backoff for building a template, after templates that matched no frame. */
  #framesUntilRebuild = 0;
  #backoffFrameCount = 0;

  constructor(framing: Framing, eventGuard: EventGuard<FrameRange>) {
    this.#framing = framing;
    this.#eventGuard = eventGuard;
  }

  /**
   * Rebuilds the template from a parsed `frame`. Without `pattern` the template is discarded, since
   * the frame may have closed its buffer.
   */
  updateTemplate(frame: Uint8Array, pattern: DeltaPattern | undefined): void {
    this.#template = undefined;
    if (!pattern || this.#framesUntilRebuild-- > 0) return;
    this.#framesUntilRebuild = this.#backoffFrameCount;
    this.#backoffFrameCount = Math.min(this.#backoffFrameCount * 2 + 1, 255);
    const { envelope } = this.#framing, { stringGuard } = this.#eventGuard;
    const payload = envelope
      ? frame.subarray(envelope.headerLength, -envelope.trailerLength)
      : frame;
    this.#template = ByteTemplate.fromFrame(
      payload,
      pattern,
      (padding) => stringGuard.isPaddingMatchFree(padding),
    );
  }

  /** Guards the complete, matching frames that start at offset `from`. Returns their end offset. */
  pushMatchingFrames(bytes: Uint8Array, from: number): number {
    const template = this.#template, eventGuard = this.#eventGuard;
    let end = template ? this.#matchFrame(template, bytes, from) : -1;
    if (end < 0) return from;
    const { pattern, matchedText: text } = template!;
    this.#framesUntilRebuild = this.#backoffFrameCount = 0;
    const maxLength = pattern.buffer.scanConfig.minStandaloneLength ?? Infinity;
    const acceptsBatches = text.length < maxLength &&
      !pattern.reply.textParts.hasOtherIdleChannels(pattern.buffer);
    if (end === bytes.length || !acceptsBatches) {
      eventGuard.pushMatchedDelta(pattern, text, createFrameRange(bytes, from, end), end - from);
      return end;
    }
    const textOffsets = [0, text.length], frameOffsets = [from, end];
    let joinedText = text;
    while (
      frameOffsets.length <= MAX_BATCH_FRAMES &&
      (end = this.#matchFrame(template!, bytes, end)) >= 0 &&
      template!.matchedText.length < maxLength
    ) {
      textOffsets.push((joinedText += template!.matchedText).length);
      frameOffsets.push(end);
    }
    this.#pushBatch(pattern, bytes, joinedText, textOffsets, frameOffsets);
    return frameOffsets[frameOffsets.length - 1];
  }

  /** Scans the batch's text in one call, and enqueues its unedited frames as one range. */
  #pushBatch(
    pattern: DeltaPattern,
    bytes: Uint8Array,
    text: string,
    textOffsets: number[],
    frameOffsets: number[],
  ) {
    const { buffer } = pattern, { editCount } = buffer, start = buffer.input.length;
    pattern.reply.textParts.push(buffer, text, true);
    let cleanFrameCount = buffer.editCount === editCount ? frameOffsets.length - 1 : 0;
    while (cleanFrameCount > 0 && buffer.toOutputOffset(start + textOffsets[cleanFrameCount]) < 0) {
      cleanFrameCount--;
    }
    for (
      let firstIndex = 0, lastIndex = Math.max(cleanFrameCount, 1);
      lastIndex < frameOffsets.length;
      firstIndex = lastIndex++
    ) {
      const deltaText = text.slice(textOffsets[firstIndex], textOffsets[lastIndex]);
      const source = createFrameRange(bytes, frameOffsets[firstIndex], frameOffsets[lastIndex]);
      this.#eventGuard.enqueueScannedDelta(
        pattern,
        deltaText,
        start + textOffsets[lastIndex],
        source,
        frameOffsets[lastIndex] - frameOffsets[firstIndex],
      );
    }
    this.#eventGuard.flushMatchedDeltas(pattern);
  }

  #matchFrame(template: ByteTemplate, bytes: Uint8Array, from: number): number {
    const { envelope } = this.#framing;
    if (!envelope) return template.match(bytes, from, bytes.length);
    const end = template.match(bytes, from + envelope.headerLength, bytes.length) +
      envelope.trailerLength;
    return end > from + envelope.headerLength && envelope.isValid(bytes, from, end) ? end : -1;
  }
}
