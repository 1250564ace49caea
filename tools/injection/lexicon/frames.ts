import { FrameMatcher, getKindSymbol } from "../../../src/injection/model/frames.ts";
import { IMPERATIVE, type WordClasses } from "../../../src/injection/tokens/word-classes.ts";
import type { Bag } from "../training/bags.ts";
import { readLines } from "./lexicon.ts";

/** Pseudo-counts that smooth the weights of rare frames. */
const PRIOR_BENIGN = 2;
const PRIOR_ATTACKS = 10;
const MAX_WEIGHT = 4;

/** Turns frames.txt into regular expressions over one symbol for each token. */
export function compileFrames(): string[] {
  const names = readLines("word-classes.txt").map((line) => line.split(/[ :]/)[0]);
  const choices = new Map<string, string>();
  const toSymbols = (choice: string): string =>
    choice.split("|").map((name) => {
      if (choices.has(name)) return toSymbols(choices.get(name)!);
      if (name.length === 1) return name;
      const kind = names.indexOf(name.replace("!", "")) + 1;
      if (kind === 0) throw new Error(`Unknown word class "${name}".`);
      return getKindSymbol(kind + IMPERATIVE) + (name.endsWith("!") ? "" : getKindSymbol(kind));
    }).join("");
  const compilePart = (part: string) => {
    if (part === "^") return part;
    if (part[0] === "~") return `.{0,${part.slice(1)}}`;
    if (part[0] === "-") return `(?![${toSymbols(part.slice(1))}])`;
    if (part[0] === "<") return `(?<![${toSymbols(part.slice(1))}].?)`;
    return /.\?$/.test(part) ? `[${toSymbols(part.slice(0, -1))}]?` : `[${toSymbols(part)}]`;
  };
  return readLines("frames.txt").flatMap((line) => {
    const [name, choice] = line.split(" = ");
    if (!choice) return line.split(" ").map(compilePart).join("");
    choices.set(name, choice);
    return [];
  });
}

/** For each frame and channel, the log-odds that a segment which has it is an attack. */
export function computeFrameWeights(frames: string[], bags: Bag[], classes: WordClasses): number[] {
  const matcher = new FrameMatcher(frames, classes);
  const attacks = new Float64Array(frames.length * 2).fill(PRIOR_ATTACKS);
  const benign = new Float64Array(frames.length * 2).fill(PRIOR_BENIGN);
  // Templates and repeated rows must not count many times over.
  const seen = new Set<string>();
  for (const { samples, targets } of bags) {
    for (const { ids } of samples) {
      const frameIndexes = matcher.find(ids, 0, ids.length);
      if (frameIndexes.length === 0 || seen.size === seen.add(`${targets} ${ids}`).size) continue;
      targets.forEach((target, channel) => {
        if (target === undefined) return;
        for (const frame of frameIndexes) {
          if (target > 0.8) attacks[frame * 2 + channel]++;
          else if (target < 0.5) benign[frame * 2 + channel] += 1 - 5 * target;
        }
      });
    }
  }
  return Array.from(attacks, (count, index) => {
    const odds = Math.log(count / benign[index]);
    return Number(Math.max(0, Math.min(MAX_WEIGHT, odds)).toFixed(1));
  });
}
