import type { Hit } from "../rules/types.ts";
import { OffsetMap } from "../shared/text/offset-map.ts";
import { isHighSurrogate } from "../shared/text/surrogates.ts";
import { DetectorGroup } from "./detector-group.ts";
import type { DetectorFactory } from "./detectors/factory.ts";
import { type ActionAdjuster, HitResolver } from "./hit-resolver.ts";
import type { Policy } from "./policy/policy.ts";
import { RewriteBuffer } from "./rewrite-buffer.ts";
import type { Finding } from "./types.ts";

/** Terminates the text of a blocked reply. */
export const BLOCKED_MARKER = "[BLOCKED]";

/** The options of a {@link ScanStage}. */
export interface ScanStageOptions {
  /** Preceding text, in which a match may start. It is scanned, but not edited or returned. */
  precedingText?: string;
  /** The text follows another that may have left a code block open. */
  isFragment?: boolean;
  /** The text is code or data, in which test values and stock passwords are low findings. */
  isCode?: boolean;
  /** Overrides the action that the policy assigns to a rule. */
  adjustAction?: ActionAdjuster;
  /** A block replaces its span and the text continues, so that a JSON body stays valid. */
  blocksInPlace?: boolean;
}

/**
 * A stage is `open` while it accepts input, `draining` after the input has ended and until every
 * async scanner has resolved, and `finished` once it has returned all of its output.
 */
export type ScanStageState = "open" | "draining" | "finished";

/** A hit and the action that was applied to it. */
export interface StageFinding {
  hit: Hit;
  action: Finding["action"];
}

/** The result of one call. A stage reuses the object, so it is valid until the next call. */
export interface StageResult {
  /** The text that became final. */
  output: string;
  /** The new findings, if any, with input offsets. */
  findings: StageFinding[] | undefined;
  /** The number of new edits, including restored values and atomic spans. */
  editCount: number;
}

/** Runs detectors over a text, applies the action for each hit, and returns the final text. */
export class ScanStage {
  state: ScanStageState = "open";
  /** The input offset at which a finding blocked the text. */
  blockedOffset: number | undefined;
  readonly #buffer = new RewriteBuffer();
  readonly #resolver: HitResolver;
  readonly #detectors: DetectorGroup;
  readonly #blocksInPlace: boolean;
  readonly #result: StageResult = { output: "", findings: undefined, editCount: 0 };
  #findings: StageFinding[] | undefined;
  #editCount = 0;
  /** Maps an input offset inside an atomic span to the end of that span. */
  #atomicSpans: OffsetMap | undefined;
  /** No future hit changes the input before this offset. */
  #committedOffset = 0;
  #lastMarkerEnd = 0;

  constructor(
    policy: Policy,
    factories: readonly DetectorFactory[],
    {
      precedingText: context = "",
      isFragment: fragments = false,
      isCode,
      adjustAction,
      blocksInPlace = false,
    }: ScanStageOptions = {},
  ) {
    this.#blocksInPlace = blocksInPlace;
    this.#resolver = new HitResolver(policy, adjustAction);
    this.#detectors = new DetectorGroup(policy, factories, context, fragments, (hit) => {
      if (isCode) hit.rule = hit.ruleInCode ?? hit.rule;
      if (hit.isAtomic) this.#addAtomicSpan(hit);
      else this.#resolver.addHit(hit);
    });
  }

  /** Maps input offsets to output offsets. */
  get offsets(): OffsetMap {
    return this.#buffer.offsets;
  }

  /** The input offset before which every hit has been applied, or `undefined` if none can follow. */
  get firstPendingOffset(): number | undefined {
    const offset = this.#detectors.firstPendingOffset;
    return this.state === "finished" || offset === Infinity ? undefined : offset;
  }

  /** The number of input code units that are held back. */
  get heldLength(): number {
    const { inputLength, releasedOffset } = this.#buffer;
    return this.state === "finished" ? 0 : Math.max(0, inputLength - releasedOffset);
  }

  get isBusy(): boolean {
    return this.state !== "finished" && this.#detectors.isBusy;
  }

  get isInCode(): boolean {
    return this.#detectors.isInCode;
  }

  get holdsLikelySecret(): boolean {
    const hit = this.state === "open" && this.#detectors.findLikelySecret();
    return !!hit && this.#resolver.editsText(hit);
  }

  /** Scans `text`. An empty string collects the output of async scanners that have resolved. */
  push(text: string): StageResult {
    if (this.state !== "finished") {
      if (text) {
        const offset = this.#buffer.inputLength;
        this.#buffer.appendText(text);
        this.#detectors.push(text, offset);
      }
      this.#commitText();
    }
    return this.#takeResult();
  }

  /** Ends the input. Call it again for more output while the stage is `draining`. */
  end(isTruncated?: boolean): StageResult {
    if (this.state === "open") {
      this.state = "draining";
      this.#detectors.end(isTruncated);
    }
    return this.push("");
  }

  /** Finishes the stage, and drops the held text and all later input. */
  stop(): void {
    if (this.state === "finished") return;
    this.state = "finished";
    this.#editCount++;
    this.#buffer.discardRemainder();
  }

  markBlockBoundary(): void {
    this.#detectors.markBlockBoundary();
  }

  /** Maps input `offset` to the output, or returns -1 if the text there is not final. */
  toOutputOffset(offset: number): number {
    if (this.#atomicSpans) offset = this.#atomicSpans.toTarget(offset);
    if (offset > this.#committedOffset && this.state !== "finished") return -1;
    return this.offsets.toTarget(offset);
  }

  #takeResult(): StageResult {
    const result = this.#result;
    result.output = this.#buffer.takeOutput();
    result.findings = this.#findings;
    result.editCount = this.#editCount;
    this.#findings = undefined;
    this.#editCount = 0;
    return result;
  }

  #addAtomicSpan(hit: Hit): void {
    const { jsonDecoder } = this.#detectors;
    if ((jsonDecoder && hit.start < jsonDecoder.invalidOffset) || !this.#resolver.editsText(hit)) {
      return;
    }
    const spans = this.#atomicSpans ??= new OffsetMap(), start = spans.toTarget(hit.start);
    this.#editCount++;
    spans.discardBefore(this.#buffer.releasedOffset);
    if (start < hit.end) spans.replace(start, hit.end, hit.end - start);
  }

  /** Applies the hits that no future hit can precede, and releases the text that is final. */
  #commitText(): void {
    const detectors = this.#detectors, resolver = this.#resolver, buffer = this.#buffer;
    const hasEnded = this.state === "draining";
    detectors.updateOffsets(hasEnded);
    const { firstPendingOffset, jsonDecoder } = detectors;
    if (resolver.firstHitOffset < firstPendingOffset) {
      for (const hit of resolver.takeHitsBefore(firstPendingOffset)) {
        this.#applyHit(hit);
        if (this.state === "finished") return;
      }
    }
    let { holdbackOffset } = detectors;
    if (resolver.firstHitOffset < holdbackOffset) {
      holdbackOffset = Math.min(holdbackOffset, resolver.findFirstEditOffset());
    }
    if (jsonDecoder) holdbackOffset = jsonDecoder.findUnitStart(holdbackOffset);

    const isComplete = hasEnded && !detectors.isBusy;
    if (isComplete) this.state = "finished";
    let endOffset = Math.min(holdbackOffset, buffer.inputLength);
    // A lone high surrogate cannot be encoded, so it is held until its low surrogate arrives.
    if (
      !isComplete && holdbackOffset < Infinity &&
      isHighSurrogate(buffer.getCodeUnitAt(endOffset - 1))
    ) {
      endOffset--;
    }
    buffer.releaseBefore(endOffset);
    if (endOffset > this.#committedOffset) this.#committedOffset = endOffset;
    jsonDecoder?.discardBefore(Math.min(buffer.releasedOffset, firstPendingOffset));
  }

  #applyHit(hit: Hit): void {
    if (hit.replacement !== undefined) return this.#replaceHit(hit, hit.replacement);
    const action = this.#resolver.resolveHit(hit);
    if (action === "off") return;
    if (!hit.isContinuation) (this.#findings ??= []).push({ hit, action });
    if (action === "report") return;
    if (action === "block" && !this.#blocksInPlace) {
      this.#buffer.releaseBefore(hit.start);
      this.blockedOffset = Math.max(hit.start, 0);
      return this.stop();
    }
    const marker = action === "block" ? BLOCKED_MARKER : `[REDACTED:${hit.rule.id}]`;
    // A hit that overlaps an earlier redaction extends it, under the same marker.
    const extendsMarker = hit.isContinuation ||
      (hit.start < this.#lastMarkerEnd && this.#lastMarkerEnd > 0);
    this.#replaceHit(hit, hit.rule.omitsMarker || extendsMarker ? "" : marker);
    if (!hit.rule.omitsMarker) this.#lastMarkerEnd = hit.end;
  }

  /** Replaces the span of a hit with `text`. JSON is edited token by token, so it stays valid. */
  #replaceHit({ start, end }: Hit, text: string): void {
    const buffer = this.#buffer;
    const tokens = this.#detectors.jsonDecoder
      ?.findTokens(Math.max(start, buffer.releasedOffset), end);
    if (!tokens) {
      if (buffer.replaceSpan(start, end, text)) this.#editCount++;
      return;
    }
    const literal = JSON.stringify(text);
    for (const token of tokens) {
      const replacement = token.quoted ? literal.slice(1, -1) : literal;
      if (buffer.replaceSpan(token.start, token.end, replacement)) this.#editCount++;
    }
  }
}
