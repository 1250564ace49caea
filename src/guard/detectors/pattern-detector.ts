import { LazyDfa } from "../../regex/lazy-dfa.ts";
import type { Pattern } from "../../regex/nfa.ts";
import { type Match, StreamingSearch } from "../../regex/search.ts";
import { CodeContext, CONTEXT_CATEGORY } from "../../rules/code-context.ts";
import type { Detector, Hit, PatternRule, RuleInfo } from "../../rules/types.ts";
import { isInvisible, removeInvisible } from "../../shared/text/invisible.ts";
import type { DetectorFactory } from "./factory.ts";

/** The size of the LRU cache of DFAs. The table of each may grow to several megabytes. */
const MAX_CACHED_DFAS = 16;
/** Scanned text is discarded in batches of this length. */
const DISCARD_BATCH_LENGTH = 256;
let dfaCache: Map<string, LazyDfa> | undefined;

/** Creates a factory that runs `rules` in one DFA. `patterns[i]` is the pattern of `rules[i]`. */
export function createPatternFactory(
  rules: readonly PatternRule[],
  patterns: readonly Pattern[],
): DetectorFactory {
  const key = JSON.stringify(
    patterns.map((entry) => [`${entry.pattern}${entry.after}`, entry.holdsBack, entry.isReplaced]),
  );
  dfaCache ??= new Map();
  const dfa = dfaCache.get(key) ?? new LazyDfa(patterns);
  dfaCache.delete(key);
  dfaCache.set(key, dfa);
  if (dfaCache.size > MAX_CACHED_DFAS) {
    dfaCache.delete(dfaCache.keys().next().value!);
  }
  return {
    rules,
    jsonMode: "decoded",
    open: (report) => new PatternDetector(dfa, rules, report),
    isMatchFree: (text) => !dfa.hasMatch(text),
  };
}

class PatternDetector implements Detector {
  firstPendingOffset = 0;
  holdbackOffset = 0;
  readonly #search: StreamingSearch;
  readonly #rules: readonly PatternRule[];
  readonly #report: (hit: Hit) => void;
  /** The text from `#textOffset` on, which is needed to validate pending matches. */
  #text = "";
  #textOffset = 0;
  #length = 0;
  #context: CodeContext | undefined;

  constructor(dfa: LazyDfa, rules: readonly PatternRule[], report: (hit: Hit) => void) {
    this.#search = new StreamingSearch(dfa);
    this.#rules = rules;
    this.#report = report;
  }

  push(text: string): void {
    const matches = this.#search.push(text);
    const { firstPendingOffset, holdbackOffset } = this.#search;
    const chunkOffset = this.#length;
    this.#length += text.length;
    if (!matches && firstPendingOffset >= chunkOffset) {
      // Every pending match starts in this chunk, so no concatenation is needed.
      this.#text = text;
      this.#textOffset = chunkOffset;
    } else {
      this.#text += text;
      if (matches) { for (const match of matches) this.#reportMatch(match); }
      if (firstPendingOffset - this.#textOffset > DISCARD_BATCH_LENGTH) {
        this.#text = this.#text.slice(firstPendingOffset - this.#textOffset);
        this.#textOffset = firstPendingOffset;
      }
    }
    this.firstPendingOffset = firstPendingOffset;
    this.holdbackOffset = holdbackOffset;
  }

  markBlockBoundary(): void {
    this.#search.markBlockBoundary();
  }

  end(isTruncated?: boolean): void {
    const hit = isTruncated && this.findLikelySecret();
    for (const match of this.#search.end() ?? []) this.#reportMatch(match);
    if (hit) this.#report(hit);
  }

  findLikelySecret(): Hit | undefined {
    for (const [pattern, offset] of this.#search.getCandidates()) {
      const rule = this.#rules[pattern];
      if (!rule.isLikelySecret) continue;
      const raw = this.#text.slice(Math.max(0, offset - this.#textOffset)).replace(/^["'`]/, "");
      const value = removeInvisible(raw), end = this.#length;
      if (rule.isLikelySecret(value)) {
        return { rule: { ...rule, isTruncated: true }, start: end - raw.length, end, value };
      }
    }
  }

  #reportMatch({ pattern, start, end, overflow }: Match): void {
    const rule = this.#rules[pattern];
    if (overflow && !rule.isSpeculative) {
      const message = "A possible match that exceeded the limit of 32,768 characters";
      return this.#report({
        rule: { ...rule, message },
        start,
        end,
        isContinuation: overflow === "later",
      });
    }
    const raw = this.#text.slice(start - this.#textOffset, end - this.#textOffset);
    const value = rule.matchesInvisible ? raw : removeInvisible(raw);
    if (rule.validate && !rule.validate(value)) return;
    const context = this.#context ??= new CodeContext();
    if (rule.category === CONTEXT_CATEGORY) return context.recordMatch(value, end);
    const offsets = value === raw ? undefined : getVisibleOffsets(raw);
    for (const [from, to] of rule.locateSpans?.(value) ?? [[0, value.length]]) {
      const span = value.slice(from, to);
      const ruleInCode: RuleInfo = rule.isHarmlessInCode?.(span, context.hasCardLabel(start))
        ? { ...rule, severity: "low" }
        : rule;
      this.#report({
        rule: context.openFence ? ruleInCode : rule,
        ruleInCode,
        start: start + (offsets ? offsets[from] : from),
        end: start + (offsets ? offsets[to - 1] + 1 : to),
        value: span,
      });
    }
  }
}

/** Returns the offset in `text` of each code unit that is not part of an invisible character. */
function getVisibleOffsets(text: string): number[] {
  const offsets: number[] = [];
  let offset = 0;
  for (const character of text) {
    if (!isInvisible(character)) {
      for (let unit = 0; unit < character.length; unit++) {
        offsets.push(offset + unit);
      }
    }
    offset += character.length;
  }
  return offsets;
}
