// Generates random patterns, and runs them through the streaming search and through RegExp.
import { LazyDfa } from "../../src/regex/lazy-dfa.ts";
import type { Pattern } from "../../src/regex/nfa.ts";
import { type Match, StreamingSearch } from "../../src/regex/search.ts";
import type { Random } from "../support/random.ts";

export function compileAutomaton(patterns: RegExp[], overrides: Partial<Pattern> = {}): LazyDfa {
  return new LazyDfa(
    patterns.map((pattern) => ({ name: "It", pattern, holdsBack: true, ...overrides })),
  );
}

export function runSearch(automaton: LazyDfa, chunks: string[]): Match[] {
  const search = new StreamingSearch(automaton);
  return [...chunks.flatMap((chunk) => search.push(chunk) ?? []), ...search.end() ?? []].sort((
    a,
    b,
  ) => a.start - b.start);
}

export const toSpans = (matches: Match[], pattern = 0) =>
  matches.filter((match) => match.pattern === pattern).map(({ start, end }) => [start, end]);

export const findNativeSpans = (pattern: RegExp, text: string) =>
  [...text.matchAll(new RegExp(pattern, `${pattern.flags}g`))].filter((match) => match[0]).map((
    match,
  ) => [match.index, match.index + match[0].length]);

const CHARACTERS = ["a", "b", "c", "A", "1", " ", "é", ".", "[ab]", "[^a]", "\\w", "\\d", "\\s"];
const ASSERTIONS = ["\\b", "\\B", "^", "$", "(?=a)", "(?![bc])", "(?<=b)", "(?<!\\w)", "(?=a|$)"];
const REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,3}", "{2,}", "*?", "+?", "??", "{0,2}?"];

export function generatePatternSource(random: Random, depth: number): string {
  const generateTerm = () => {
    const kind = random.nextInteger(10);
    if (kind === 0) return random.pick(ASSERTIONS);
    const group = kind < 3 && depth > 0;
    return (group ? `(?:${generatePatternSource(random, depth - 1)})` : random.pick(CHARACTERS)) +
      random.pick(REPEATS);
  };
  const generateBranch = () =>
    Array.from({ length: 1 + random.nextInteger(3) }, generateTerm).join("");
  return Array.from({ length: random.pick([1, 1, 2, 3]) }, generateBranch).join("|");
}
