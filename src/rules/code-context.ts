import { createRuleFactory } from "./rule-factory.ts";
import type { PatternRule } from "./types.ts";

/** The category of the rules whose matches update a {@link CodeContext} and are never findings. */
export const CONTEXT_CATEGORY = "[context]";
/** A card label applies to a number that starts within this many code units. */
const MAX_LABEL_DISTANCE = 100;

let contextRules: PatternRule[] | undefined;

/** Returns the rules that match code fences and card labels. They hold back no text. */
export function getContextRules(): PatternRule[] {
  const createRule = createRuleFactory(CONTEXT_CATEGORY, "low");
  return contextRules ??= [
    createRule("", /```+|~~~+/, { after: /^[ \t>]*/m }),
    createRule("", /card|visa|amex|karte|tarjeta|carte|(?<![a-z])(?:pan|ccn?)(?![a-z])/i),
  ];
}

/** Tracks the context that decides whether a match is only a fixture in source code. */
export class CodeContext {
  /** The fence that opened the current code block, or an empty string outside one. */
  openFence = "";
  #labelEnd = -Infinity;

  /** Records a match of a context rule. Matches must be passed in text order. */
  recordMatch(match: string, end: number): void {
    if (/\w/.test(match)) this.#labelEnd = end;
    else if (!this.openFence) this.openFence = match;
    else if (match.startsWith(this.openFence)) this.openFence = "";
  }

  hasCardLabel(offset: number): boolean {
    return offset - this.#labelEnd < MAX_LABEL_DISTANCE;
  }
}
