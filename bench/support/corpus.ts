// Real prose and code, from the installed packages.
import { readdirSync, readFileSync } from "node:fs";

let files: string[] | undefined;

/** The starts of files spread evenly over those that match, about `length` characters in all. */
export function sampleFiles(name: RegExp, length: number, fileLength = 8192): string[] {
  files ??= readdirSync("node_modules", { recursive: true, encoding: "utf8" }).sort();
  const paths = files.filter((path) => name.test(path));
  const step = Math.max(1, Math.floor(paths.length * fileLength / length / 3));
  const texts = new Set<string>();
  for (let index = 0, total = 0; index < paths.length && total < length; index += step) {
    const text = readFileSync(`node_modules/${paths[index]}`, "utf8").slice(0, fileLength);
    if (!texts.has(text)) total += text.length;
    texts.add(text);
  }
  return [...texts];
}

export const sampleReadmes = (length: number): string[] =>
  sampleFiles(/(?:^|\/)readme\.md$/i, length);

/** Source files, fenced as a model would show them. */
export const sampleCode = (length: number): string[] =>
  sampleFiles(/\/src\/.*\.ts$/, length).map((source) => `~~~~ts\n${source}\n~~~~\n`);

/** Each piece is a string of its own, as one that came from a network is. */
export function splitText(text: string, length: number): string[] {
  return JSON.parse(JSON.stringify(text.match(new RegExp(`[^]{1,${length}}`, "gu")) ?? []));
}

export const sumLengths = (texts: { length: number }[]): number =>
  texts.reduce((sum, text) => sum + text.length, 0);
