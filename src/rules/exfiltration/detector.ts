import { MAX_PENDING_LENGTH } from "../../regex/search.ts";
import type { Detector, Hit } from "../types.ts";
import { BlockTracker } from "./block-tracker.ts";
import { type CodeSpanTracker, readToSpanEnd } from "./code-span-tracker.ts";
import { Cursor } from "./cursor.ts";
import { findDefinitionLabel, readAdjacentSyntax } from "./markdown.ts";
import { MarkupClassifier } from "./markup-classifier.ts";
import { createDataUrlReader, type DataUrlReader } from "./data-url-reader.ts";
import { createExfiltrationRule, type Violation } from "./rules.ts";
import { findConstruct, isDefiniteStart, mayContainConstruct } from "./construct-finder.ts";
import type { UrlPolicy } from "./url-policy.ts";

/**
 * Finds markup that would make a renderer load a URL. It is not a Markdown parser: it checks every
 * possible image, link and tag, including nested ones, unless it is unambiguously code.
 */
export class ExfiltrationDetector implements Detector {
  firstPendingOffset = 0;
  readonly #urlPolicy: UrlPolicy;
  readonly #report: (hit: Hit) => void;
  readonly #isFragment: boolean;
  readonly #blocks: BlockTracker;
  #classifier: MarkupClassifier | undefined;
  #readDataUrl: DataUrlReader | undefined;
  /** The text from `firstPendingOffset` on. */
  #pendingText = "";
  /** A long construct is parsed again only after it has grown by a factor, so time stays linear. */
  #retryLength = 0;
  /** No construct starts before the first offset, and no bare URL before the second. */
  #skipToOffset = 0;
  #nextBareUrlOffset = 0;
  /** The end offset of the last rejected construct. */
  #lastRejectedEnd = -1;
  #wasRejectedInHost = false;
  /** The paragraph in which an image is open. */
  #openImageParagraph: CodeSpanTracker | undefined;
  /** A redaction removed a line break inside an open image, so no paragraph end can be trusted. */
  #imageStaysOpen = false;
  #imageOpenerEnd = -1;

  constructor(urlPolicy: UrlPolicy, report: (hit: Hit) => void, isFragment: boolean) {
    this.#urlPolicy = urlPolicy;
    this.#report = report;
    this.#isFragment = isFragment;
    this.#blocks = new BlockTracker(isFragment);
  }

  get isInCode(): boolean {
    this.#blocks.processUnread();
    return this.#blocks.inFence;
  }

  push(chunk: string): void {
    // Part of a URL rarely ends a pending construct, so the construct is not parsed again.
    const { length } = this.#pendingText;
    if (length > 16 && length < 256 && /^[\w./%-]{1,64}$/.test(chunk)) {
      return void (this.#pendingText += chunk);
    }
    if (
      length || this.#readDataUrl ||
      mayContainConstruct(chunk, this.#urlPolicy.limitsLinks)
    ) {
      return this.#processText(this.#pendingText + chunk, false);
    }
    this.#blocks.appendText(chunk);
    this.firstPendingOffset += chunk.length;
  }

  end(): void {
    if (this.#pendingText) this.#processText(this.#pendingText, true);
  }

  #processText(text: string, isFinal: boolean): void {
    if (text.length < this.#retryLength && !isFinal) {
      return void (this.#pendingText = text);
    }
    const stop = this.#scanConstructs(text, isFinal), pendingLength = text.length - stop;
    this.#retryLength = pendingLength > 256
      ? Math.min(pendingLength * 1.125, MAX_PENDING_LENGTH)
      : 0;
    this.#advanceBlocks(text, stop);
    this.#pendingText = text.slice(stop);
    this.firstPendingOffset += stop;
  }

  /** Returns the length of the prefix of `text` that is final. */
  #scanConstructs(text: string, isFinal: boolean): number {
    const base = this.firstPendingOffset;
    for (let position = 0;; position++) {
      position = Math.max(position, this.#skipToOffset - base);
      if (this.#readDataUrl) {
        const [next, isDone] = this.#readDataUrl(text, position, base, isFinal);
        if (!isDone) return next;
        position = next;
        this.#readDataUrl = undefined;
      }
      position = findConstruct(text, position, this.#urlPolicy.limitsLinks);
      if (position < 0) return text.length;
      if (
        isDefiniteStart(text, position)
          ? !this.#processConstruct(text, position, isFinal)
          : !isFinal
      ) return position;
    }
  }

  /** Appends `text` up to index `to` to `#blocks`. */
  #advanceBlocks(text: string, to: number): void {
    const from = this.#blocks.length - this.firstPendingOffset;
    if (from < to) this.#blocks.appendText(text.slice(from, to));
  }

  /** Processes the construct at `index`. Returns false if it needs more input. */
  #processConstruct(text: string, index: number, isFinal: boolean): boolean {
    const blocks = this.#blocks, start = this.firstPendingOffset + index, character = text[index];
    const isDefinition = character === "]" && text[index + 1] === ":",
      isBareUrl = character !== "]" && character !== "!" && character !== "<";
    if (isBareUrl && start < this.#nextBareUrlOffset) return true;
    const { limitsLinks } = this.#urlPolicy;
    // Most links go to a web URL or a path, which needs no check unless links are limited.
    if (
      !limitsLinks && !this.#openImageParagraph && /^\]\([h#./]/.test(text.slice(index, index + 3))
    ) return true;
    // An image opener directly between two other image openers has no effect.
    if (start === this.#imageOpenerEnd && text.startsWith("![![", index)) {
      this.#imageOpenerEnd += 2;
      return true;
    }
    this.#advanceBlocks(text, index);
    blocks.processUnread();
    const precedingText = blocks.recentText;
    const label = isDefinition ? findDefinitionLabel(precedingText, this.#isFragment) : undefined;
    if (label === false) return true;
    const cursor = new Cursor(text.slice(index, index + MAX_PENDING_LENGTH));
    const mayGrow = !isFinal && cursor.text.length < MAX_PENDING_LENGTH;
    const classifier = this.#classifier ??= new MarkupClassifier(this.#urlPolicy, this.#isFragment);

    const inWord = character === "/" && start !== this.#lastRejectedEnd &&
      /[:\w]/.test(precedingText.slice(-1));
    if (inWord || blocks.inCode) return true;
    if (this.#openImageParagraph !== blocks.codeSpans && !this.#imageStaysOpen) {
      this.#openImageParagraph = undefined;
    }

    const context = blocks.getContext(text.slice(index, index + 2));
    if (context.backtickCount > 0) {
      const isClosed = readToSpanEnd(cursor, context.backtickCount);
      if (cursor.needsInput && mayGrow) return false;
      if (isClosed) {
        return this.#skipCodeSpan(cursor.text.slice(0, cursor.position), start, classifier);
      }
      blocks.codeSpans.markAmbiguous();
      cursor.position = 0;
    }

    const result = isDefinition
      ? classifier.classifyDefinition(cursor, label)
      : classifier.classifyInline(cursor, context, !!this.#openImageParagraph);
    const end = start + cursor.position;
    const mayViolate = result.violations.length > 0 || result.mayViolate;
    const inHost = !!mayViolate && limitsLinks && this.#isInHost(start);
    if (mayViolate) readAdjacentSyntax(cursor, precedingText, inHost);
    if (cursor.needsInput && mayGrow) return false;

    const { violations } = result;
    violations.push(...result.commit?.().filter((violation) => !!violation) ?? []);
    // A construct that is still open at the limit may yet name any URL.
    if (cursor.needsInput && cursor.text.length === MAX_PENDING_LENGTH) {
      violations.push([
        character === "<" ? "html-resource" : isBareUrl ? "link" : "markdown-image",
      ]);
    }
    if (result.opensImage) {
      this.#openImageParagraph = blocks.codeSpans;
      this.#imageOpenerEnd = start + 2;
    }
    if (violations.length > 0) {
      this.#wasRejectedInHost = inHost;
      if (isBareUrl) this.#nextBareUrlOffset = end;
      // A fence stays, because the pattern rules have already treated the text after it as code.
      const [construct] = cursor.text.slice(0, cursor.position).split(/\s^[ \t>]*(```|~~~)/m);
      return this.#reportViolations(violations, construct, start);
    }
    if (result.isAtomic) this.#reportAtomicSpan(start, end);
    if (result.quote) {
      this.#readDataUrl = createDataUrlReader(result.quote, this.#urlPolicy, this.#report);
      this.#skipToOffset = end;
    }
    return true;
  }

  /** Whether a renderer could parse the output so far as ending inside the host of a bare URL. */
  #isInHost(start: number): boolean {
    const distance = Math.max(0, start - this.#lastRejectedEnd),
      { recentText } = this.#blocks;
    const word = /[^\s/?#]*$/.exec(recentText.slice(-300))![0];
    return (this.#wasRejectedInHost && distance <= word.length) ||
      /\/\/|www\./i.test(recentText.slice(-word.length - 2));
  }

  #reportViolations(violations: Violation[], construct: string, position: number): true {
    this.#blocks.markRemoved(construct);
    this.#imageStaysOpen ||= !!this.#openImageParagraph && /[\r\n]/.test(construct);
    // The text of a link has been delivered, so its bracket stays.
    const start = position + Number(construct[0] === "]"),
      end = position + construct.length;
    // A nested construct can end before the one that contains it.
    this.#lastRejectedEnd = Math.max(this.#lastRejectedEnd, end);
    for (const [id, value] of violations) {
      this.#report({ rule: createExfiltrationRule(id), start, end, value });
    }
    return true;
  }

  /** Until its closing backtick arrives, a code span is rendered as markup. */
  #skipCodeSpan(code: string, start: number, classifier: MarkupClassifier): true {
    this.#skipToOffset = start + code.length;
    let loadsResource = (classifier.hasDefinitions && code.includes("![")) ||
      (!!this.#openImageParagraph && code.includes("]("));
    if (!loadsResource && /[=(@]/.test(code)) {
      const recordHit = (hit: Hit) => loadsResource ||= !hit.isAtomic && hit.rule.id !== "link";
      const markupDetector = new ExfiltrationDetector(this.#urlPolicy, recordHit, true);
      markupDetector.#processText(`a ${code}`, true);
    }
    if (loadsResource) this.#reportAtomicSpan(start, this.#skipToOffset);
    return true;
  }

  #reportAtomicSpan(start: number, end: number): void {
    this.#report({ rule: createExfiltrationRule("markdown-image"), start, end, isAtomic: true });
  }
}
