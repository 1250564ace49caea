import type { Detector, Hit } from "../rules/types.ts";
import { StreamingJsonDecoder } from "../shared/json/streaming-decoder.ts";
import type { DetectorFactory } from "./detectors/factory.ts";
import type { Policy } from "./policy/policy.ts";

interface DetectorEntry {
  detector: Detector;
  /** Whether the detector receives JSON text with its escapes decoded. */
  isDecoded: boolean;
  holdsBack: boolean;
  /** Whether this is the second detector of a `both` factory, which runs while the text is JSON. */
  isJsonOnly: boolean;
  /** The input offset of the detector's first character. */
  baseOffset: number;
}

/** Feeds one text to several detectors, decoding it if it is JSON, and maps their offsets back. */
export class DetectorGroup {
  /** Set by `updateOffsets`: no future hit starts before it. `Infinity` if none can follow. */
  firstPendingOffset = 0;
  /** Set by `updateOffsets`: the same, for hits that would change the text. */
  holdbackOffset = 0;
  /** `undefined` before the first non-whitespace character, and `null` if the text is not JSON. */
  jsonDecoder: StreamingJsonDecoder | null | undefined;
  readonly #policy: Policy;
  readonly #factories: readonly DetectorFactory[];
  readonly #onHit: (hit: Hit) => void;
  #entries: DetectorEntry[] = [];

  /** `onHit` receives each hit, with input offsets. `precedingText` lies at negative offsets. */
  constructor(
    policy: Policy,
    factories: readonly DetectorFactory[],
    precedingText: string,
    isFragment: boolean,
    onHit: (hit: Hit) => void,
  ) {
    this.#policy = policy;
    this.#factories = factories;
    this.#onHit = onHit;
    for (const factory of factories) {
      this.#openDetector(factory, -precedingText.length, false, isFragment);
    }
    if (!precedingText) return;
    for (const { detector } of this.#entries) detector.push(precedingText);
    this.markBlockBoundary();
  }

  get isBusy(): boolean {
    return this.#entries.some(({ detector }) => detector.isBusy);
  }

  get isInCode(): boolean {
    return this.#entries.some(({ detector }) => detector.isInCode);
  }

  /** Scans `text`, which starts at input `offset`. */
  push(text: string, offset: number): void {
    if (this.jsonDecoder === undefined) this.#detectJson(text, offset);
    this.#feedDetectors(text, false);
  }

  end(isTruncated?: boolean): void {
    this.#feedDetectors("", true);
    for (const { detector } of this.#entries) detector.end(isTruncated);
  }

  /** Returns the unfinished match that is likely to be a secret. Its offsets are not mapped. */
  findLikelySecret(): Hit | undefined {
    return this.#entries.map(({ detector }) => detector.findLikelySecret?.()).find(Boolean);
  }

  markBlockBoundary(): void {
    for (const { detector } of this.#entries) detector.markBlockBoundary?.();
  }

  /** Recomputes both offsets. If `hasEnded`, only detectors that are still busy count. */
  updateOffsets(hasEnded: boolean): void {
    const { jsonDecoder } = this;
    let minPendingOffset = Infinity, minHoldbackOffset = Infinity;
    for (let index = 0; index < this.#entries.length; index++) {
      const { detector, isDecoded, holdsBack, baseOffset } = this.#entries[index];
      if (hasEnded && !detector.isBusy) continue;
      let pendingOffset = detector.firstPendingOffset + baseOffset;
      let holdbackOffset = holdsBack
        ? (detector.holdbackOffset ?? detector.firstPendingOffset) + baseOffset
        : Infinity;
      if (jsonDecoder && isDecoded) {
        pendingOffset = jsonDecoder.offsets.toSourceStart(pendingOffset);
        holdbackOffset = jsonDecoder.offsets.toSourceStart(holdbackOffset);
      }
      if (pendingOffset < minPendingOffset) minPendingOffset = pendingOffset;
      if (holdbackOffset < minHoldbackOffset) minHoldbackOffset = holdbackOffset;
    }
    this.firstPendingOffset = minPendingOffset;
    this.holdbackOffset = minHoldbackOffset;
  }

  #openDetector(
    factory: DetectorFactory,
    baseOffset: number,
    isJsonOnly: boolean,
    isFragment: boolean,
  ): void {
    const isDecoded = isJsonOnly || factory.jsonMode === "decoded";
    const reportHit = (hit: Hit) => {
      const offsets = isDecoded ? this.jsonDecoder?.offsets : undefined;
      hit.start = offsets ? offsets.toSourceStart(hit.start + baseOffset) : hit.start + baseOffset;
      hit.end = offsets ? offsets.toSourceEnd(hit.end + baseOffset) : hit.end + baseOffset;
      if (hit.end <= 0) return;
      if (hit.value !== undefined && this.#policy.allowedValues.has(hit.value)) return;
      // The factory's raw detector scans the text after the end of the JSON, as Markdown.
      if (isJsonOnly && hit.start >= this.jsonDecoder!.invalidOffset) return;
      this.#onHit(hit);
    };
    const detector = factory.open(reportHit, isFragment, baseOffset);
    if (!detector) return;
    const holdsBack = this.#policy.holdsBack(factory);
    this.#entries.push({ detector, isDecoded, holdsBack, isJsonOnly, baseOffset });
  }

  #detectJson(text: string, offset: number): void {
    let index = Number(offset === 0 && text[0] === "\ufeff");
    while (text[index] <= " ") index++;
    const firstCharacter = text[index];
    if (firstCharacter === undefined) return;
    if (firstCharacter !== "{" && firstCharacter !== "[") return void (this.jsonDecoder = null);
    this.jsonDecoder = new StreamingJsonDecoder(offset);
    for (const factory of this.#factories) {
      if (factory.jsonMode === "both") this.#openDetector(factory, offset, true, true);
    }
  }

  #feedDetectors(text: string, isFinal: boolean): void {
    const { jsonDecoder } = this;
    const decodedText = jsonDecoder ? jsonDecoder.decode(text, isFinal) : text;
    for (let index = 0; index < this.#entries.length; index++) {
      const entry = this.#entries[index], chunk = entry.isDecoded ? decodedText : text;
      if (chunk) entry.detector.push(chunk);
    }
    if (!jsonDecoder || jsonDecoder.invalidOffset === Infinity) return;
    if (!this.#entries.at(-1)?.isJsonOnly) return;
    const { offsets, invalidOffset } = jsonDecoder;
    this.#entries = this.#entries.filter(({ isJsonOnly, detector, baseOffset }) =>
      !isJsonOnly || offsets.toSourceStart(detector.firstPendingOffset + baseOffset) < invalidOffset
    );
  }
}
