import type { Policy } from "./policy/policy.ts";
import {
  ScanStage,
  type ScanStageOptions,
  type StageFinding,
  type StageResult,
} from "./scan-stage.ts";
import type { GuardSession } from "./session.ts";
import type { Channel, Finding } from "./types.ts";

/** Longer input is scanned in slices, so that a block ends the scan early and few hits are queued. */
const SLICE_LENGTH = 65_536;

/** How to scan a text, which depends on its position in a reply. */
export interface ScanConfig extends ScanStageOptions {
  channel: Channel;
  /** Added to the offsets of findings. */
  offset?: number;
  /** Reports no findings, because another copy of the text reports them. */
  suppressesFindings?: boolean;
  /** Omits the caller's scanners, which expect prose. */
  skipsScanners?: boolean;
  /** Leaves a vault's placeholders in the text. */
  skipsRestorer?: boolean;
  /** Another scan covers the same text, so a finding that it has just reported is omitted. */
  isRedundant?: boolean;
}

/**
 * Guards one text with a pipeline of stages. Each stage scans the output of the previous one, so
 * markup is checked as it will be delivered, and no secret reaches a caller's scanner.
 */
export class TextGuard {
  readonly policy: Policy;
  readonly channel: Channel;
  readonly blocksInPlace: boolean;
  /** Whether a finding has blocked the text. The caller appends the marker. */
  blocked = false;
  /** Whether a finding has changed the text. */
  edited = false;
  /** The number of edits by all stages, including restored values. */
  editCount = 0;
  /** The number of code units pushed so far. */
  length = 0;
  readonly #session: GuardSession;
  readonly #config: ScanConfig;
  readonly #stages: ScanStage[];
  #hasEnded = false;
  #isTruncated = false;
  /** Queued until no stage can find an earlier one, so their order never depends on chunking. */
  #findings: Finding[] = [];

  constructor(session: GuardSession, config: ScanConfig) {
    this.#session = session;
    this.#config = config;
    this.policy = session.policy;
    this.channel = config.channel;
    this.blocksInPlace = config.blocksInPlace ?? false;
    this.#stages = session.getStages(this, config.skipsScanners, config.skipsRestorer)
      .map((factories) => new ScanStage(session.policy, factories, config));
  }

  /** Whether all output has been returned. */
  get isFinished(): boolean {
    return this.#stages[this.#stages.length - 1].state === "finished";
  }

  /** Whether an async scanner is running. Push an empty string to collect its output. */
  get isBusy(): boolean {
    return this.#stages.some((stage) => stage.isBusy);
  }

  /** Whether the text so far ends inside a code block. */
  get isInCode(): boolean {
    return this.#stages.some((stage) => stage.isInCode);
  }

  /** The number of code units that the first stage holds back. */
  get heldLength(): number {
    return this.#stages[0].heldLength;
  }

  /** Whether the held text is well inside a candidate of a `secret` rule that edits. */
  get holdsLikelySecret(): boolean {
    return this.#stages[0].holdsLikelySecret;
  }

  /** The input offset at which the text was blocked, or `Infinity` if it was not. */
  get blockedOffset(): number {
    for (let index = this.#stages.length; index--;) {
      const { blockedOffset } = this.#stages[index];
      if (blockedOffset === undefined) continue;
      return this.#toInputOffset(index, blockedOffset, "toSourceStart");
    }
    return Infinity;
  }

  /** Scans `text`, and returns the output that became final. */
  push(text: string): string {
    if (text.length <= SLICE_LENGTH) return this.#runStages(text);
    let output = "";
    for (let offset = 0; offset < text.length; offset += SLICE_LENGTH) {
      output += this.#runStages(text.slice(offset, offset + SLICE_LENGTH));
    }
    return output;
  }

  end(): string {
    this.#hasEnded = true;
    return this.#runStages("");
  }

  /** Ends the text like `end`, but redacts the held text if `holdsLikelySecret` is true. */
  endTruncated(): string {
    this.#isTruncated = true;
    return this.end();
  }

  /** Marks the start of a new content block, where a match may end or start. */
  markBlockBoundary(): void {
    this.#stages[0].markBlockBoundary();
  }

  /** Ends a truncated text, and drops the part that could still have become a match. */
  truncate(): string {
    this.#stages[0].stop();
    return this.end();
  }

  /** Maps input `offset` to the output, or returns -1 if the text there is not final. */
  toOutputOffset(offset: number): number {
    for (const stage of this.#stages) {
      offset = stage.toOutputOffset(offset);
      if (offset === -1) break;
    }
    return offset;
  }

  /** Frees mappings. The caller must not pass `toOutputOffset` an offset before `offset` again. */
  discardBefore(offset: number): void {
    if (!this.edited && !this.#session.hasRestorer) return;
    offset = Math.min(offset, this.#getFirstPendingOffset());
    for (const { offsets } of this.#stages) {
      const outputOffset = offsets.toTarget(offset);
      offsets.discardBefore(offset);
      offset = outputOffset;
    }
  }

  /** Reports the queued findings and then `finding`, because the reply is about to fail. */
  reportImmediately(finding: Finding): void {
    this.#reportFindingsBefore(Infinity);
    this.#session.reportFinding(finding, this.channel);
  }

  #runStages(text: string): string {
    this.length += text.length;
    let hasInputEnded = this.#hasEnded;
    for (let index = 0; index < this.#stages.length; index++) {
      const stage = this.#stages[index];
      text = this.#collectResult(index, stage.push(text));
      if (hasInputEnded) text += this.#collectResult(index, stage.end(this.#isTruncated));
      hasInputEnded = stage.state === "finished";
    }
    if (this.#findings.length > 0) this.#reportFindingsBefore(this.#getFirstPendingOffset());
    return text;
  }

  #collectResult(stageIndex: number, { output, findings, editCount }: StageResult): string {
    this.editCount += editCount;
    if (findings) this.#queueFindings(stageIndex, findings);
    return output;
  }

  #queueFindings(stageIndex: number, findings: StageFinding[]): void {
    for (const { hit: { rule, start, end }, action } of findings) {
      if (action !== "report") this.edited = this.#session.isEdited = true;
      this.blocked ||= action === "block";
      if (this.#config.suppressesFindings) continue;
      this.#findings.push({
        rule: rule.id,
        category: rule.category,
        severity: rule.severity,
        action,
        start: this.#toInputOffset(stageIndex, start, "toSourceStart"),
        end: Math.min(this.#toInputOffset(stageIndex, end, "toSourceEnd"), this.length),
        message: rule.message,
      });
    }
  }

  #toInputOffset(
    stageIndex: number,
    offset: number,
    method: "toSourceStart" | "toSourceEnd",
  ): number {
    while (stageIndex--) offset = this.#stages[stageIndex].offsets[method](offset);
    return offset;
  }

  #getFirstPendingOffset(): number {
    if (this.isFinished) return Infinity;
    return this.#stages.reduce((minOffset, { firstPendingOffset }, index) => {
      if (firstPendingOffset === undefined) return minOffset;
      return Math.min(minOffset, this.#toInputOffset(index, firstPendingOffset, "toSourceStart"));
    }, Infinity);
  }

  #reportFindingsBefore(endOffset: number): void {
    const findings = this.#findings.sort((a, b) => a.start - b.start || b.end - a.end);
    const pendingIndex = findings.findIndex((finding) => finding.start >= endOffset);
    this.#findings = pendingIndex < 0 ? [] : findings.splice(pendingIndex);
    const { blockedOffset } = this, baseOffset = this.#config.offset ?? 0;
    for (const finding of findings) {
      // An earlier stage may have scanned past the offset at which a later one blocked.
      if (finding.start > blockedOffset) break;
      finding.start += baseOffset;
      finding.end += baseOffset;
      this.#session.reportFinding(finding, this.channel, this.#config.isRedundant);
    }
  }
}
