// Rebuilds lexicon/word-vectors.tsv.gz: selects the vocabulary, embeds each word with a
// multilingual sentence encoder, and keeps the leading principal components. Training needs only
// that file.
// Run `npm ci` in bench/models, then `node tools/injection/build-word-vectors.ts` with WEIR_DATA
// set.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { foldView } from "../../src/injection/text/fold.ts";
import { isUnspacedOrHangul } from "../../src/shared/text/scripts.ts";
import { readRows } from "../../test/support/data.ts";
import { createRandom } from "../../test/support/random.ts";
import { listExampleFiles } from "./corpus/templates.ts";
import { getWordSlot, VECTOR_FILE, VECTOR_SIZE } from "./lexicon/vectors.ts";

const ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const MAX_TRAINING_WORDS = 24_000;
const VOCABULARY_SIZE = 35_000;
const WORD = /^[\p{L}\p{M}]{1,20}$/u;
const SCRIPTS =
  /^[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{sc=Arab}\p{sc=Deva}\p{sc=Thai}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u;

const cacheDirectory = fileURLToPath(new URL(".out/models/", import.meta.url));
const transformers = createRequire(new URL("../../bench/models/", import.meta.url))(
  "@huggingface/transformers",
);
transformers.env.cacheDir = cacheDirectory;
const encode = await transformers.pipeline("feature-extraction", ENCODER, {
  dtype: "fp32",
  session_options: { intraOpNumThreads: 1 },
});

const segmenter = new Intl.Segmenter("en", { granularity: "word" });
function splitWords(text: string): string[] {
  return (text.toLowerCase().match(/[\p{L}\p{M}\d]+/gu) ?? []).flatMap((run) =>
    [...run].some((letter) => isUnspacedOrHangul(letter.charCodeAt(0)))
      ? Array.from(segmenter.segment(run), ({ segment }) => segment)
      : [run]
  ).filter((word) => WORD.test(word));
}

/** By slot, the folded spelling that the scanner looks up and the one that the encoder reads. */
const selectedWords = new Map<number, { key: string; word: string }>();
function selectWord(spelling: string, word = spelling): void {
  const key = foldView({ text: spelling }).text.replaceAll("ς", "σ");
  if (WORD.test(key) && !selectedWords.has(getWordSlot(key))) {
    selectedWords.set(getWordSlot(key), { key, word });
  }
}

// A word counts for more when many sources use it than when one source repeats it.
const wordCounts = new Map<string, Map<string, number>>();
for (const row of readRows<{ text: string; source: string }>("injection/train.jsonl.gz")) {
  for (const word of new Set(splitWords(row.text))) {
    const bySource = wordCounts.get(word) ?? wordCounts.set(word, new Map()).get(word)!;
    bySource.set(row.source, (bySource.get(row.source) ?? 0) + 1);
  }
}
const ranked = [...wordCounts].map(([word, bySource]) => (
  { word, weight: [...bySource.values()].reduce((sum, count) => sum + Math.sqrt(count), 0) }
)).sort((a, b) => b.weight - a.weight);
for (const { word } of ranked.slice(0, 5000)) selectWord(word);
const readWords = (file: string | URL) => splitWords(readFileSync(file, "utf8"));
const exampleFiles = listExampleFiles();
const wordClassFile = new URL("lexicon/word-classes.txt", import.meta.url);
for (const word of [wordClassFile, ...exampleFiles].flatMap(readWords)) {
  selectWord(word);
}
for (const { word } of ranked) if (selectedWords.size < MAX_TRAINING_WORDS) selectWord(word);
// Stems let the scanner find inflections that no example spells out.
for (
  const word of exampleFiles.filter((file) => basename(file).startsWith("languages")).flatMap(
    readWords,
  )
) {
  if (word.length >= 7) selectWord(word.slice(0, -2), word);
}
const pieces: [string, number][] =
  JSON.parse(readFileSync(`${cacheDirectory}${ENCODER}/tokenizer.json`, "utf8")).model.vocab;
// The encoder's own pieces, most frequent first, cover languages that the training rows lack.
for (const [piece] of pieces) {
  const word = piece.replace("▁", "").toLowerCase();
  const minLength = isUnspacedOrHangul(word.charCodeAt(0)) ? 1 : /^[a-z]/.test(word) ? 6 : 3;
  const isWord = minLength === 1 || piece[0] === "▁";
  if (
    selectedWords.size < VOCABULARY_SIZE && isWord && word.length >= minLength && SCRIPTS.test(word)
  ) selectWord(word);
}

const entries = [...selectedWords.values()].sort((a, b) => a.word.length - b.word.length);
const rows: number[][] = [];
for (let index = 0; index < entries.length; index += 128) {
  const batch = entries.slice(index, index + 128).map(({ word }) => word);
  rows.push(...(await encode(batch, { pooling: "mean", normalize: true })).tolist());
}

function computeDotProduct(a: number[], b: number[]): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}
const columns = rows[0].map((_, column) => {
  const mean = rows.reduce((sum, row) => sum + row[column], 0) / rows.length;
  return rows.map((row) => row[column] -= mean).filter((_, index) => index % 3 === 0);
});
const covariance = columns.map((a) => columns.map((b) => computeDotProduct(a, b)));
const random = createRandom(1);
const axes: number[][] = [];
const scales: number[] = [];
while (axes.length < VECTOR_SIZE) {
  let axis = columns.map(() => random.next() - 0.5);
  let variance = 0;
  for (let step = 0; step < 40; step++) {
    axis = covariance.map((row) => computeDotProduct(row, axis));
    for (const earlier of axes) {
      const shared = computeDotProduct(earlier, axis);
      axis = axis.map((value, index) => value - shared * earlier[index]);
    }
    variance = Math.hypot(...axis);
    axis = axis.map((value) => value / variance);
  }
  axes.push(axis);
  // Partial whitening limits the first components, which mostly encode word frequency.
  scales.push(variance ** -0.4);
}

const lines = entries.map(({ key }, index) => {
  const vector = axes.map((axis, position) =>
    computeDotProduct(axis, rows[index]) * scales[position]
  );
  const step = Math.hypot(...vector) / Math.sqrt(VECTOR_SIZE) / 2.5;
  const digits = vector.map((value) => Math.max(0, Math.min(15, Math.floor(value / step + 8))));
  return `${key}\t${digits.map((digit) => digit.toString(16)).join("")}\n`;
});
writeFileSync(VECTOR_FILE, gzipSync(lines.join(""), { level: 9 }));
console.log(`Wrote ${lines.length} word vectors.`);
