import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import nlp from "compromise";
import { buildSync } from "esbuild";
import { createEntityScanner } from "../src/entities/mod.ts";
import { guardEvents, scanText } from "../src/stream/mod.ts";
import { createVault } from "../src/vault/mod.ts";
import { readRows } from "../test/support/data.ts";
import {
  hasOverlap,
  listWords,
  readDevRows,
  scoreWords,
  type Span,
} from "../test/support/entity-metrics.ts";
import { splitText, sumLengths } from "./support/corpus.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";

interface Message {
  split: string;
  language: string;
  text: string;
  values: { kind: string; value: string }[];
}

const loadStart = performance.now();
const options = { scanners: [createEntityScanner()] };
const loadMs = performance.now() - loadStart;
const names = readDevRows("uner-pud", "PERSON");
const addresses = readDevRows("sgd-addresses", "STREET_ADDRESS");
const replies = readRows<{ text: string; source: string }>("replies/replies.jsonl.gz");

function findSpans(text: string, ...rules: string[]): Span[] {
  return scanText(text, options).findings.filter(({ rule }) => rules.includes(rule))
    .map(({ start, end }) => [start, end]);
}

function formatRatio(results: boolean[]): string {
  const count = results.filter(Boolean).length;
  return `${(100 * count / results.length).toFixed(1)}% (${count} of ${results.length})`;
}

function reportAccuracy(): void {
  printHeading("Word-level F1 on the dev split");
  const sets = [["person-name", names, 0.85], ["street-address", addresses, 0.9]] as const;
  for (const [rule, rows, target] of sets) {
    const { f1, precision, recall } = scoreWords(rows, (text) => findSpans(text, rule));
    const [a, b, c] = [f1, precision, recall].map((value) => value.toFixed(3));
    reportTarget(rule, `${a} (precision ${b}, recall ${c})`, `${target}`, f1 >= target);
  }
  printHeading("Findings in model replies, real names included");
  for (const [source, rows] of Map.groupBy(replies, (reply) => reply.source)) {
    const spans = rows.map(({ text }) => findSpans(text, "person-name", "street-address"));
    const wordCount = sumLengths(rows.map(({ text }) => listWords(text)));
    const rate = (1000 * sumLengths(spans) / wordCount).toFixed(2);
    const changed = formatRatio(spans.map(({ length }) => length > 0));
    reportFigure(source, `${rate} per 1,000 words; replies changed: ${changed}`);
  }
}

/** A value counts as masked if none of its words is left in the masked text. */
function scoreMessage({ text, values, language }: Message) {
  const maskedSpans: Span[] = [];
  const vault = createVault({
    ...options,
    onFinding: ({ start, end }) => void maskedSpans.push([start, end]),
  });
  if (vault.restore(vault.mask(text)) !== text) throw new Error("restore(mask(text)) !== text.");
  const words = listWords(text);
  const located = values.map(({ kind, value }) => {
    const matches = [...text.matchAll(new RegExp(RegExp.escape(value), "g"))];
    return { kind, spans: matches.map(({ index }): Span => [index, index + value.length]) };
  });
  const isMasked = ([start, end]: Span) =>
    maskedSpans.some((span) => span[0] <= start && span[1] >= end);
  return {
    language,
    values: located.map(({ kind, spans }) => ({
      kind,
      isMasked: words.filter((word) => hasOverlap(word, spans)).every(isMasked),
    })),
    keptWords: words.filter((word) => !located.some(({ spans }) => hasOverlap(word, spans)))
      .map((word) => !hasOverlap(word, maskedSpans)),
  };
}

function reportVault(): void {
  const messages: Message[] = readFileSync("bench/data/personal-messages.jsonl", "utf8").trimEnd()
    .split("\n").map((line) => JSON.parse(line));
  for (const [split, rows] of Map.groupBy(messages, (message) => message.split)) {
    printHeading(`A vault with the default rules and the scanner, on the ${split} messages`);
    const scores = rows.map(scoreMessage);
    const listMasked = (group: typeof scores) =>
      group.flatMap(({ values }) => values.map(({ isMasked }) => isMasked));
    const listKept = (group: typeof scores) => group.flatMap(({ keptWords }) => keptWords);
    const totals = [
      ["personal values masked", listMasked(scores), 90],
      ["other words kept", listKept(scores), 95],
    ] as const;
    for (const [measure, results, target] of totals) {
      const isMet = 100 * results.filter(Boolean).length >= target * results.length;
      reportTarget(measure, formatRatio(results), `${target}%`, isMet);
    }
    for (const [language, group] of Map.groupBy(scores, (score) => score.language)) {
      const [masked, kept] = [listMasked(group), listKept(group)].map(formatRatio);
      reportFigure(language, `masked ${masked}, kept ${kept}`);
    }
    const values = scores.flatMap((score) => score.values);
    for (const [kind, group] of Map.groupBy(values, (value) => value.kind)) {
      reportFigure(kind, formatRatio(group.map(({ isMasked }) => isMasked)));
    }
  }
}

async function reportSpeed(): Promise<void> {
  printHeading("Speed of scanText with the scanner, default rules included");
  const corpora = {
    "dev sentences": [...names, ...addresses].map(({ text }) => text),
    replies: replies.map(({ text }) => text),
  };
  for (const [name, texts] of Object.entries(corpora)) {
    // compromise gets a sample, because all the replies would take it a minute.
    const step = Math.ceil(sumLengths(texts) / 40_000);
    const sample = texts.filter((_, index) => index % step === 0);
    const times = await measureAlternately({
      weir: () => texts.forEach((text) => scanText(text, options)),
      compromise: () =>
        sample.forEach((text) => {
          const document = nlp(text);
          document.people().out("array");
          document.addresses().out("array");
        }),
    }, 3);
    const speed = sumLengths(texts) / times.weir / 1000;
    const ratio = speed / (sumLengths(sample) / times.compromise / 1000);
    const figure = `${speed.toFixed(1)} MB/s, ${ratio.toFixed(0)}x compromise`;
    reportTarget(name, figure, "50x", ratio >= 50);
  }

  const deltas = corpora.replies.slice(0, 200).map((text) => splitText(text, 4));
  const streamReplies = (scanners: typeof options.scanners) => async () => {
    for (const chunks of deltas) await Array.fromAsync(guardEvents(chunks, { scanners }));
  };
  const { rules, scanner } = await measureAlternately({
    rules: streamReplies([]),
    scanner: streamReplies(options.scanners),
  }, 3);
  const addedNs = (scanner - rules) * 1e6 / sumLengths(deltas);
  reportFigure("added to a delta of four characters", `${addedNs.toFixed(0)} ns`);
  reportFigure("first createEntityScanner()", `${loadMs.toFixed(0)} ms`);

  printHeading("Time for 10 MB over time for 1 MB");
  const patterns = {
    "lone surrogates": "\ud800",
    "capitalised words": "Anna Maria Lopez Green Street ",
    "no spaces": "JohnSmith",
  };
  for (const [name, pattern] of Object.entries(patterns)) {
    const [small, large] = [1e6, 1e7].map((length) => {
      const text = pattern.repeat(length / pattern.length), start = performance.now();
      scanText(text, options);
      return performance.now() - start;
    });
    const figure = `${(large / small).toFixed(1)} (${large.toFixed(0)} ms)`;
    reportTarget(name, figure, "at most 20", large <= 20 * small);
  }
}

function reportSize(): void {
  printHeading("Size");
  const entryPoints = ["src/entities/mod.ts"];
  const bundle = buildSync({
    entryPoints,
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const size = gzipSync(bundle.outputFiles[0].contents, { level: 9 }).length;
  reportTarget("minified and gzipped", `${size} bytes`, "at most 600,000", size <= 600_000);
}

reportAccuracy();
reportVault();
reportSize();
await reportSpeed();
