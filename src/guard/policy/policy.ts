import { getPatternRules } from "../../rules/catalogue.ts";
import { createPatternFactory } from "../detectors/pattern-detector.ts";
import type { Pattern } from "../../regex/nfa.ts";
import { getContextRules } from "../../rules/code-context.ts";
import type { PatternRule, RuleInfo } from "../../rules/types.ts";
import { createBuiltInDetectors } from "../detectors/built-in.ts";
import type { DetectorFactory } from "../detectors/factory.ts";
import type { Action, TextGuardOptions } from "../types.ts";
import { createMarkerRule, MARKER_RULE_ID, toPatternRule } from "./custom-rules.ts";
import { copySettings, type PolicySettings } from "./cache-key.ts";
import { validateRule } from "./validate-options.ts";

const CATEGORIES = [
  "secret",
  "protected",
  "identity",
  "personal",
  "exfiltration",
  "hidden-text",
  "contact",
];
const DEFAULT_ACTIONS = {
  low: "report",
  medium: "redact",
  high: "redact",
  critical: "block",
} as const;

/** Compiled settings: the detectors to run, and the action for each rule. */
export class Policy {
  readonly settings: PolicySettings;
  /** The detector factories of each stage. */
  readonly stages: readonly (readonly DetectorFactory[])[];
  readonly allowedValues: ReadonlySet<string>;
  readonly isObserveMode: boolean;
  readonly isRedactMode: boolean;
  readonly #actions: ReadonlyMap<string, Action>;
  /** Maps every rule id and category to its index in the order of precedence. */
  readonly #ranks = new Map<string, number>();
  readonly #holdbackCache = new WeakMap<readonly RuleInfo[], boolean>();

  constructor(options: PolicySettings) {
    options.rules?.forEach(validateRule);
    const settings = this.settings = copySettings(options);
    this.#actions = new Map(Object.entries(settings.actions ?? {}));
    this.allowedValues = new Set(settings.allow);
    this.isObserveMode = settings.enforcementMode === "observe";
    this.isRedactMode = settings.enforcementMode === "redact";

    const listedRules = settings.rules?.map(toPatternRule) ?? [];
    const customRules = listedRules.filter((rule) => !rule.isBuiltIn);
    const builtInRules = [...getPatternRules(), ...listedRules.filter((rule) => rule.isBuiltIn)];
    const { rules: detectorRules, inputStage, outputStage } = createBuiltInDetectors(settings);
    for (const { id } of [...customRules, ...builtInRules, ...detectorRules]) this.#addRank(id);
    for (const name of [...CATEGORIES, ...customRules.map((rule) => rule.category)]) {
      this.#addRank(name);
    }

    const isEnabled = (rule: RuleInfo) => this.resolveAction(rule) !== "off";
    const rules = [
      ...customRules.filter(isEnabled),
      ...builtInRules.filter((rule) => rule.suppressesNestedMatches || isEnabled(rule)),
      ...getContextRules(),
    ];
    const patterns = rules.map((rule) => this.#toPattern(rule, !builtInRules.includes(rule)));
    if (customRules.length > 0) {
      const markerRule = createMarkerRule((id) => this.#ranks.has(id));
      rules.push(markerRule);
      patterns.push({ name: "", pattern: markerRule.pattern, holdsBack: false });
    }
    const filterEnabled = (factories: DetectorFactory[]) =>
      factories.filter((factory) => factory.rules.some(isEnabled));
    this.stages = [
      [createPatternFactory(rules, patterns), ...filterEnabled(inputStage)],
      filterEnabled(outputStage),
    ].filter((factories) => factories.length > 0);
  }

  /** Returns the action for a finding of `rule`, ignoring the observe mode. */
  resolveAction(rule: RuleInfo): Action {
    if (rule.id === MARKER_RULE_ID) return "off";
    const actions = this.#actions;
    const override = actions.size === 0 ? undefined : actions.get(rule.id) ??
      actions.get(rule.scanner!) ??
      // A suppressing rule matches harmless values, so a stricter category action does not apply.
      (rule.suppressesNestedMatches && actions.get(rule.category) !== "off"
        ? undefined
        : actions.get(rule.category));
    const action = override ?? DEFAULT_ACTIONS[rule.severity] ?? "redact";
    return action === "block" && this.isRedactMode ? "redact" : action;
  }

  /** Of two hits with the same span and action, the rule with the lower rank is reported. */
  getRank(rule: RuleInfo): number {
    return this.#ranks.get(rule.id) ?? this.#ranks.size;
  }

  /** Whether text must be held back until the detectors of a factory have scanned it. */
  holdsBack({ rules, isRestorer }: DetectorFactory): boolean {
    let holdsBack = isRestorer ?? this.#holdbackCache.get(rules);
    if (holdsBack === undefined) {
      holdsBack = !this.isObserveMode && rules.some((rule) => this.#editsText(rule));
      this.#holdbackCache.set(rules, holdsBack);
    }
    return holdsBack;
  }

  /** Returns true only if no rule matches the complete `text`. Much faster than a full scan. */
  isMatchFree(text: string): boolean {
    return !text.includes("\\") &&
      this.stages.every((factories) => factories.every((factory) => factory.isMatchFree?.(text)));
  }

  /** Throws a `TypeError` if a key of `actions` is not a rule id, scanner id or category. */
  validateActions({ scanners }: TextGuardOptions): void {
    for (const name of this.#actions.keys()) {
      if (this.#ranks.has(name) || scanners?.some(({ id }) => name === id || name === "custom")) {
        continue;
      }
      throw new TypeError(
        `Unknown key "${name}" in "actions": expected a rule id, a scanner id, or one of: ` +
          `${CATEGORIES.join(", ")}.`,
      );
    }
  }

  #addRank(name: string): void {
    if (!this.#ranks.has(name)) this.#ranks.set(name, this.#ranks.size);
  }

  #editsText(rule: RuleInfo): boolean {
    const action = this.resolveAction(rule);
    return action === "block" || action === "redact";
  }

  #toPattern(rule: PatternRule, isCustom: boolean): Pattern {
    const holdsBack = this.#editsText(rule);
    return {
      name: `The rule "${rule.id}"`,
      pattern: rule.pattern,
      after: rule.after,
      holdsBack,
      skipsInvisible: !rule.matchesInvisible,
      isReplaced: holdsBack && !rule.omitsMarker && !rule.isSpeculative &&
        !(isCustom && rule.validate),
      startsAfterEscapes: !isCustom,
    };
  }
}
