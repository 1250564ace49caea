import { createExfiltrationRules } from "../../rules/exfiltration/rules.ts";
import { mayContainConstruct } from "../../rules/exfiltration/construct-finder.ts";
import { UrlPolicy } from "../../rules/exfiltration/url-policy.ts";
import { extractPassages } from "../../rules/protected-text/passages.ts";
import type { RuleInfo } from "../../rules/types.ts";
import type { DetectorFactory } from "./factory.ts";
import type { TextGuardOptions } from "../types.ts";
import { ExfiltrationDetector } from "../../rules/exfiltration/detector.ts";
import { PROTECTED_TEXT_RULE, ProtectedTextDetector } from "../../rules/protected-text/detector.ts";
import { createPassageSets } from "../../rules/protected-text/passage-set.ts";

/** The factories of the built-in detectors that are not pattern rules. */
export interface BuiltInDetectors {
  /** All their rules, including those of detectors that the options omit. */
  rules: readonly RuleInfo[];
  /** Run in the first stage, with the pattern rules. */
  inputStage: DetectorFactory[];
  /** Run in the second stage, on the output of the first. */
  outputStage: DetectorFactory[];
}

export function createBuiltInDetectors(
  options: Pick<TextGuardOptions, "protect" | "allowedImages" | "allowedLinks">,
): BuiltInDetectors {
  const urlPolicy = new UrlPolicy(options.allowedImages, options.allowedLinks);
  const exfiltration: DetectorFactory = {
    rules: createExfiltrationRules(),
    jsonMode: "both",
    open: (report, isFragment) => new ExfiltrationDetector(urlPolicy, report, isFragment),
    isMatchFree: (text) => !mayContainConstruct(text, urlPolicy.limitsLinks),
  };
  const texts = options.protect?.filter((text) => text.trim()) ?? [];
  return {
    rules: [PROTECTED_TEXT_RULE, ...exfiltration.rules],
    inputStage: texts.length > 0 ? [createProtectedTextFactory(texts)] : [],
    outputStage: [exfiltration],
  };
}

function createProtectedTextFactory(texts: string[]): DetectorFactory {
  const passages = texts.map(extractPassages);
  if (passages.some(([plain]) => !plain.text)) {
    throw new TypeError(
      'Invalid "protect": each text needs a letter or a digit. To match symbols, use "rules".',
    );
  }
  const sets = createPassageSets(passages.flat());
  return {
    rules: [PROTECTED_TEXT_RULE],
    jsonMode: "decoded",
    open: (report) => new ProtectedTextDetector(sets, report),
    isMatchFree(text) {
      let hitCount = 0;
      const detector = new ProtectedTextDetector(sets, () => hitCount++);
      detector.push(text);
      detector.end();
      return hitCount === 0;
    },
  };
}
