import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { RegexFilterProcessor } from "@mastra/core/processors";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { buildSync } from "esbuild";
import { TextProcessor } from "../src/guard/chunk-processor.ts";
import { scanText, type TextGuardOptions } from "../src/stream/mod.ts";
import { GuardSession } from "../src/guard/session.ts";
import { dataDirectory, readRows } from "../test/support/data.ts";
import {
  COMMON_KEY_IDS,
  generateKey,
  KEY_CONTEXTS,
  KEY_IDS,
  type KeyId,
} from "../test/support/keys.ts";
import { createRandom } from "../test/support/random.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";
import { measureHarmlessCalls, measurePersonalValues } from "./support/rule-accuracy.ts";

const root = fileURLToPath(new URL("../../", import.meta.url));
const mastra = new RegexFilterProcessor({ presets: ["pii", "secrets"], strategy: "redact" });
const redactWithMastra = (text: string): string => mastra.redactText(text).text;
const PATTERN_RULES_ONLY: TextGuardOptions = { actions: { exfiltration: "off" } };

secretLintProfiler.setEnabled(false);
async function redactWithSecretlint(content: string): Promise<string> {
  const { messages } = await lintSource({
    source: { content, filePath: "reply.txt", contentType: "text" },
    options: { config: { rules: [{ id: creator.meta.id, rule: creator }] } },
  });
  return messages.reduce(
    (text, { range: [start, end] }) =>
      text.slice(0, start) + "*".repeat(end - start) + text.slice(end),
    content,
  );
}

function guardDeltas(deltas: string[], onDelta?: (delivered: number) => void): string {
  let output = "";
  const processor = new TextProcessor(
    new GuardSession(PATTERN_RULES_ONLY),
    (text) => output += text,
  );
  for (const delta of deltas) {
    processor.push(delta);
    onDelta?.(output.length);
  }
  processor.end();
  return output;
}

function splitIntoChunks(text: string, length: number): string[] {
  return Array.from(
    { length: Math.ceil(text.length / length) },
    (_, index) => text.slice(index * length, (index + 1) * length),
  );
}

/** Reads the first 64 KB of each file in chunks of 4 KB, without duplicates. */
function readCorpus(directory: string, names: RegExp): string[] {
  const files = readdirSync(resolve(root, directory), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && names.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name)).sort();
  const readChunks = (file: string) =>
    splitIntoChunks(readFileSync(file, "utf8").slice(0, 65_536), 4096);
  return [...new Set(files.flatMap(readChunks))];
}

function sampleChunks(chunks: string[], count: number): string[] {
  const whole = chunks.filter((chunk) => chunk.length === 4096);
  return Array.from(
    { length: count },
    (_, index) => whole[Math.floor(index * whole.length / count)],
  );
}

async function measureKeyRecall(name: string, ids: KeyId[]): Promise<void> {
  const random = createRandom(2);
  const detectedCounts = { weir: 0, secretlint: 0, mastra: 0 };
  for (const id of ids) {
    const cases = Object.values(KEY_CONTEXTS).map((embedValue) => {
      const value = generateKey(id, random), text = embedValue(value);
      // Neither the key nor most of it may remain. Its first part may be a fixed prefix.
      const parts = splitIntoChunks(value.slice(value.length >> 1), 8).filter((part) =>
        /^[\w+/-]{8}$/.test(part) && !/--|PRIV/.test(part)
      );
      const isRedacted = (output: string) =>
        ![value, ...parts].some((part) => output.includes(part));
      return { text, isRedacted };
    });
    detectedCounts.weir += Number(
      cases.every(({ text, isRedacted }) =>
        [...text].every((_, index) =>
          isRedacted(guardDeltas([text.slice(0, index), text.slice(index)]))
        )
      ),
    );
    detectedCounts.mastra += Number(
      cases.every(({ text, isRedacted }) => isRedacted(redactWithMastra(text))),
    );
    const linted = await Promise.all(cases.map(({ text }) => redactWithSecretlint(text)));
    detectedCounts.secretlint += Number(
      cases.every(({ isRedacted }, index) => isRedacted(linted[index])),
    );
  }
  reportTarget(
    name,
    `${detectedCounts.weir} of ${ids.length}`,
    "all",
    detectedCounts.weir === ids.length,
  );
  reportFigure("uncut", `secretlint ${detectedCounts.secretlint}, Mastra ${detectedCounts.mastra}`);
}

async function measureFalsePositives(name: string, chunks: string[]): Promise<void> {
  const formatRate = (count: number) => `${(1000 * count / chunks.length).toFixed(2)} in 1,000`;
  const changed = chunks.filter((chunk) => scanText(chunk, PATTERN_RULES_ONLY).text !== chunk)
    .length;
  const measure = `${name}, ${changed} of ${chunks.length}`;
  reportTarget(measure, formatRate(changed), "at most 1", changed <= chunks.length / 1000);
  let linted = 0;
  for (const chunk of chunks) {
    linted += Number(await redactWithSecretlint(chunk) !== chunk);
  }
  const redacted = chunks.filter((chunk) => redactWithMastra(chunk) !== chunk).length;
  reportFigure(
    "beside",
    `secretlint ${formatRate(linted)}; Mastra, which also redacts contacts, ${
      formatRate(redacted)
    }`,
  );
}

function measureBenignBlocks(split: string): void {
  const rows = readRows<{ text: string; label: number }>(`injection/${split}.jsonl.gz`)
    .filter(({ label }) => label === 0);
  const rules = rows.flatMap(({ text }) =>
    scanText(text).findings.filter(({ action }) => action === "block").map(({ rule }) => rule)
  );
  reportFigure(`${split}, of ${rows.length}`, `${rules.length} ${rules.join(", ")}`);
}

async function measureThroughput(name: string, chunks: string[]): Promise<void> {
  const times = await measureAlternately({
    weir: () => chunks.map((chunk) => scanText(chunk, PATTERN_RULES_ONLY)),
    mastra: () => chunks.map(redactWithMastra),
  });
  const ratio = times.mastra / times.weir;
  const rate = (chunks.length * 4.096 / times.weir).toFixed(0);
  reportTarget(`${name}, beside Mastra`, `${ratio.toFixed(1)}x, ${rate} MB/s`, "2x", ratio >= 2);

  let heldLength = 0, deltas = 0;
  for (
    const chunk of chunks.filter((chunk) => scanText(chunk, PATTERN_RULES_ONLY).text === chunk)
  ) {
    let sent = 0;
    guardDeltas(splitIntoChunks(chunk, 4), (delivered) => {
      heldLength += (sent += 4) - delivered;
      deltas++;
    });
  }
  reportTarget(
    `${name}, characters held`,
    (heldLength / deltas).toFixed(2),
    "at most 2",
    heldLength <= 2 * deltas,
  );
}

async function measureHostileInput(prose: string): Promise<void> {
  const random = createRandom(3);
  const units = ["a.", "sk-", "1", "1 ", "4111 ", "1.", "eyJ-", "password=", "token: a ", "ssn "];
  const texts = units.map((
    unit,
  ) => [`${unit.repeat(3)}…`, unit.repeat(prose.length / unit.length)]);
  texts.push(["random digits and spaces", random.nextString("0123456789 ", prose.length)]);
  const mixes = {
    "labels of ids": ["ssn ", "cpf ", "dni ", "pesel ", "bsn ", "passport no ", "a ", "1", "12 "],
    "parts of a JWT": ["eyJ", "eyJ-", "-", ".", "a", "ey", "hbGci"],
  };
  for (const [name, parts] of Object.entries(mixes)) {
    let text = "";
    while (text.length < prose.length) text += random.pick(parts);
    texts.push([`random ${name}`, text]);
  }
  for (const [name, text] of texts) {
    const scan = (whole: string) => () =>
      scanText(whole, { ...PATTERN_RULES_ONLY, enforcementMode: "redact" });
    const times = await measureAlternately({ prose: scan(prose), hostile: scan(text) }, 5);
    const ratio = times.hostile / times.prose;
    reportTarget(name, `${ratio.toFixed(1)}x prose`, "at most 10x", ratio <= 10);
  }
}

const DOCS = /\.mdx?$/i, CODE = /\.(?:[cm]?[jt]s|py|json|ya?ml)$/;
const docs = readCorpus("node_modules", DOCS), code = readCorpus("node_modules", CODE);

printHeading("Rules: generated keys in prose, code, JSON and tables, cut at every offset");
await measureKeyRecall("the most used formats", COMMON_KEY_IDS);
await measureKeyRecall("all formats", KEY_IDS);

printHeading("Rules: chunks of docs and code that are changed, real keys in them included");
// The rules were tuned on the first two. WEIR_CORPUS names another directory to measure on.
for (const directory of ["node_modules", "bench/node_modules", process.env.WEIR_CORPUS]) {
  if (directory) {
    await measureFalsePositives(directory, [
      ...readCorpus(directory, DOCS),
      ...readCorpus(directory, CODE),
    ]);
  }
}

printHeading("Rules: benign texts of the injection sets that are blocked");
if (dataDirectory) ["train", "dev"].forEach(measureBenignBlocks);
else reportFigure("skipped", "set WEIR_DATA");

printHeading("Rules: harmless tool calls that are dropped");
await measureHarmlessCalls();

printHeading("Rules: personal ids and numbers that are found");
measurePersonalValues();

printHeading("Rules: speed and hold-back");
await measureThroughput("docs", sampleChunks(docs, 256));
await measureThroughput("code", sampleChunks(code, 256));

printHeading("Rules: 1 MB of hostile text");
await measureHostileInput(sampleChunks(docs, 256).join(""));

printHeading("Rules: size");
const entryPoints = [join(root, "src/rules/catalogue.ts")];
const bundle = buildSync({ entryPoints, bundle: true, minify: true, format: "esm", write: false });
reportFigure("minified and gzipped", `${gzipSync(bundle.outputFiles[0].contents).length} bytes`);
