// Measures `protect`, the exfiltration rules and the vault, on the READMEs and the source code of
// the installed packages.
import { readdirSync, readFileSync } from "node:fs";
import { createVault, scanText, type TextGuardOptions } from "../mod.ts";
import { createBuiltInDetectors } from "../src/guard/detectors/built-in.ts";
import { TextProcessor } from "../src/guard/chunk-processor.ts";
import { GuardSession } from "../src/guard/session.ts";
import { sumLengths } from "./support/corpus.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";

const DELTA_LENGTH = 4;
const files = readdirSync("node_modules", { recursive: true, encoding: "utf8" })
  .sort();

/** Reads `count` evenly spaced matching files, each truncated to the length of a long reply. */
function sampleFiles(name: RegExp, count: number, length = 8000): string[] {
  const paths = files.filter((path) => name.test(path));
  return paths.filter((_, index) => index % (Math.ceil(paths.length / count) || 1) === 0)
    .map((path) => readFileSync(`node_modules/${path}`, "utf8").slice(0, length));
}

const splitIntoDeltas = (text: string) =>
  text.match(new RegExp(`[^]{1,${DELTA_LENGTH}}`, "g")) ?? [];

// The protected text is of the same kind as the replies, so its phrases are common in them.
const lines = sampleFiles(/\.mdx?$/i, Infinity, Infinity).flatMap((text) =>
  text.match(/^[A-Z][^<[\]`\n]{40,}\n/gm) ?? []
);
const prose = [...new Set(lines)].join("\n"), protect = [prose.slice(0, 100_000)];
const sets: Record<string, string[]> = {
  "prose": prose.slice(100_000).match(/[^]{1,2000}/g)!,
  "READMEs": sampleFiles(/(?:^|\/)readme\.md$/i, 200),
  "fenced code": sampleFiles(/\/src\/.*\.ts$/, 150).map((code) => `~~~~ts\n${code}\n~~~~\n`),
};

function guardDeltas(deltas: string[][], options: TextGuardOptions): void {
  for (const chunks of deltas) {
    const processor = new TextProcessor(new GuardSession(options), () => {});
    for (const chunk of chunks) processor.push(chunk);
    processor.end();
  }
}

printHeading(`protect, with ${protect[0].length} characters`);
// Nothing blocks, so that both sides read all of the text.
const plain = { enforcementMode: "redact" } as const, guarded = { ...plain, protect };
const { compile } = await measureAlternately(
  { compile: () => createBuiltInDetectors({ protect }) },
  3,
);
reportFigure("compiling, once", `${compile.toFixed(0)} ms`);
for (const [name, texts] of Object.entries(sets)) {
  const deltas = texts.map(splitIntoDeltas);
  const times = await measureAlternately({
    whole: () => texts.forEach((text) => scanText(text, plain)),
    wholeProtected: () => texts.forEach((text) => scanText(text, guarded)),
    chunked: () => guardDeltas(deltas, plain),
    chunkedProtected: () => guardDeltas(deltas, guarded),
  });
  for (const mode of ["whole", "chunked"] as const) {
    const ratio = times[`${mode}Protected`] / times[mode];
    const base = `${(times[mode] * 1e6 / sumLengths(texts)).toFixed(1)} ns a character`;
    reportTarget(`${name}, ${mode}`, `${ratio.toFixed(2)}x of ${base}`, "at most 2x", ratio <= 2);
  }
}

printHeading(`The exfiltration rules alone, whole and in deltas of ${DELTA_LENGTH} characters`);
const [exfiltration] = createBuiltInDetectors({}).outputStage;
const openDetector = () => exfiltration.open(() => {}, false)!;
function runDetector(texts: string[][]): void {
  for (const chunks of texts) {
    const detector = openDetector();
    for (const chunk of chunks) detector.push(chunk);
    detector.end();
  }
}
for (const [name, texts] of Object.entries(sets)) {
  const deltas = texts.map(splitIntoDeltas),
    count = deltas.flat().length,
    joined = texts.join("\n\n");
  const { whole, chunked, long } = await measureAlternately({
    whole: () => runDetector(texts.map((text) => [text])),
    chunked: () => runDetector(deltas),
    long: () => runDetector([[joined]]),
  });
  let heldLength = 0;
  for (const chunks of deltas) {
    const detector = openDetector();
    let length = 0;
    for (const chunk of chunks) {
      detector.push(chunk);
      heldLength += (length += chunk.length) - detector.firstPendingOffset;
    }
  }
  const formatPerCharacter = (time: number) => (time * 1e6 / joined.length).toFixed(1);
  reportFigure(
    name,
    `${formatPerCharacter(whole)} ns a character (${formatPerCharacter(long)} as one text), ` +
      `${(chunked * 1e6 / count).toFixed(0)} ns a delta, ${
        (heldLength / count).toFixed(2)
      } characters held`,
  );
}

printHeading("The vault");
const vault = createVault(), line = `${vault.mask("Write to kim@corp.test")} today.\n`;
const answers = sets.prose.map((text) => line + text + line),
  answerDeltas = answers.map(splitIntoDeltas);
const messages = sets.prose.map((text) => ({ role: "user", content: `${text} kim@corp.test` }));
const times = await measureAlternately({
  mask: () => createVault().mask({ messages }),
  plain: () => guardDeltas(answerDeltas, plain),
  restoring: () => guardDeltas(answerDeltas, { ...plain, vault } as TextGuardOptions),
});
reportFigure("masking", `${(times.mask * 1e6 / sumLengths(sets.prose)).toFixed(0)} ns a character`);
reportFigure("a stream that restores", `${(times.restoring / times.plain).toFixed(2)}x the time`);
