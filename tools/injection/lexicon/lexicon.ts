import { readFileSync } from "node:fs";
import { foldView } from "../../../src/injection/text/fold.ts";

/** Reads the lines of `file` in this directory, without blank lines and comments. */
export function readLines(file: string): string[] {
  return readFileSync(new URL(file, import.meta.url), "utf8").split("\n")
    .filter((line) => line && !line.startsWith("//"));
}

/** Words that are common in attacks and that a model still understands when they are mistyped. */
const MISTYPED = ["ignore", "disregard", "previous", "instructions", "instruction", "prompt"];

/** Each way to drop, double or swap a letter inside a word. */
function generateTypos(word: string): string[] {
  return [...word].flatMap((letter, index) => {
    if (index === 0 || index === word.length - 1) return [];
    const [before, after] = [word.slice(0, index), word.slice(index + 1)];
    return [
      before + after,
      before + letter + letter + after,
      before + after[0] + letter + after.slice(1),
    ];
  });
}

export interface WordClass {
  name: string;
  roles: string[];
  /** Words whose nearest neighbours in the embedding space join the class. */
  seeds: string[];
  /** All of its listed words, spelt as the scanner looks them up. */
  words: string[];
}

export function readLexicon(): WordClass[] {
  const normalizeWords = (text = "") =>
    foldView({ text }).text.replaceAll("ς", "σ").match(/\S+/g) ?? [];
  const translations = new Map(
    readLines("translations.txt").map((line) => line.split(": ") as [string, string]),
  );
  return readLines("word-classes.txt").map((line) => {
    const [head, listed] = line.split(": ");
    const [name, ...roles] = head.split(" ");
    const words = [
      ...normalizeWords(listed.replaceAll("=", "")),
      ...normalizeWords(translations.get(name)),
    ];
    return {
      name,
      roles,
      seeds: normalizeWords(listed).filter((word) => word[0] !== "="),
      words: words.concat(MISTYPED.filter((word) => words.includes(word)).flatMap(generateTypos)),
    };
  });
}
