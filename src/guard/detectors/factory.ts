import type { Detector, Hit, RuleInfo } from "../../rules/types.ts";

/** The key of the vault property that creates the factory of its placeholder restorer. */
export const RESTORER = "~restorer";

/** A compiled check, which opens one detector for each text. */
export interface DetectorFactory {
  /** The rules that it reports. It is skipped if all are off, and holds no text if none edits. */
  rules: readonly RuleInfo[];
  /** Its hits are replacements, which apply in every enforcement mode. */
  isRestorer?: true;
  /** How its detectors receive JSON text: with escapes decoded, raw, or one detector for each. */
  jsonMode: "decoded" | "raw" | "both";
  /**
   * Returns a detector that passes its hits to `report`, or `undefined` if none is needed. If
   * `isFragment`, parts of the text may be rendered alone or after unknown text, so no part can be
   * trusted to be code. It is always true for the decoded detector of `both`. A negative
   * `baseOffset` is the offset of the preceding text, which the detector receives first.
   */
  open(report: (hit: Hit) => void, isFragment: boolean, baseOffset?: number): Detector | undefined;
  /** A fast check of a complete short text. Returns true only if `text` has no hit. */
  isMatchFree?(text: string): boolean;
}
