// Tokenizes the training rows with the scanner's own code, for `train.py`.
// Usage: node tools/injection/context/export-corpus.ts WORK_DIRECTORY
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { normalizeText } from "../../../src/injection/text/normalize.ts";
import { locateInOriginal } from "../../../src/injection/text/view.ts";
import { findDistinctSegments } from "../../../src/injection/tokens/distinct-segments.ts";
import { tokenizeText } from "../../../src/injection/tokens/tokenizer.ts";
import { MARKS, Vocabulary } from "../../../src/injection/tokens/vocabulary.ts";
import { collectTrainingRows } from "./rows.ts";
import { buildVocabulary } from "./vocabulary.ts";

/** What the encoder reads for the ids below `FIRST_WORD`. */
const RESERVED_SPELLINGS = ["<unk>", "<pad>", "12", "---", ...MARKS];

const directory = process.argv[2];
const rows = collectTrainingRows();
const wordLists = JSON.parse(readFileSync(join(directory, "word-lists.json"), "utf8"));
const { words, bucketSizes, fingerprints } = buildVocabulary(rows, wordLists);
const vocabulary = new Vocabulary(bucketSizes, fingerprints);

const lines = rows.map(({ text, attack, ...metadata }) => {
  const view = normalizeText(text), tokens = tokenizeText(view.text, vocabulary);
  const attackStart = attack ? text.indexOf(attack) : -1;
  const segments = findDistinctSegments(tokens).distinct.map((segment) => {
    const { start, end } = locateInOriginal(view, segment);
    const isAttack = metadata.label === 1 &&
      (attackStart < 0 || (start < attackStart + attack!.length && end > attackStart));
    return [+segment.isField, +isAttack, ...tokens.ids.subarray(segment.from, segment.to)];
  });
  return JSON.stringify({ ...metadata, hasSpan: attackStart >= 0, segments });
});
writeFileSync(join(directory, "corpus.jsonl"), lines.join("\n"));
writeFileSync(
  join(directory, "vocabulary.json"),
  JSON.stringify({
    spellings: [...RESERVED_SPELLINGS, ...words],
    bucketSizes,
    fingerprints,
  }),
);
console.log(`Exported ${rows.length} rows and ${words.length} words to ${directory}.`);
