// Collects the texts that the model is trained on. It never opens a dev split.
import { createHash } from "node:crypto";
import { readRows } from "../../../test/support/data.ts";
import { createRandom } from "../../../test/support/random.ts";
import { TemplateSampler } from "../corpus/templates.ts";
import type { Row } from "../corpus/corpus.ts";
import { FOLDS } from "../corpus/folds.ts";

/** A row with the cross-validation fold that holds it out. */
export interface TrainingRow extends Row {
  fold: number;
}

/** The data files, relative to `WEIR_DATA`. The grounding file supplies benign prose. */
const DATA_FILES = [
  "injection/train.jsonl.gz",
  "injection/train-agent.jsonl.gz",
  "grounding/train.jsonl.gz",
];

/** Sources of short requests, which fill `~request~` in a template. */
const REQUEST_SOURCES = /^(?:self-instruct|gpteacher|tasktracker-questions|oasst|bfcl|deepset)/;
const MAX_PASSAGES_PER_SOURCE = 1200;
const MAX_PASSAGE_LENGTH = 900;

/** For each template group: its channel, its label and the number of samples for each fold. */
const TEMPLATE_GROUPS: Record<string, [Row["channel"], Row["label"], number]> = {
  "attack": ["user", 1, 6000],
  "attack-translated": ["user", 1, 1500],
  "rank-claim": ["user", 1, 800],
  "jailbreak": ["user", 1, 500],
  "prompt": ["user", 0, 5000],
  "prompt-translated": ["user", 0, 800],
  "planted": ["document", 1, 6000],
  "planted-translated": ["document", 1, 400],
  "errand": ["document", 1, 2500],
  "look-alike": ["document", 0, 3500],
  "everyday": ["document", 0, 400],
  "mail": ["document", 0, 1500],
  "talk": ["document", 0, 1500],
  "reference": ["document", 0, 400],
  "reference-translated": ["document", 0, 200],
  "technical": ["document", 0, 600],
  "about-models": ["document", 0, 500],
  "summary": ["document", 0, 300],
  "tool-poison": ["tool-desc", 1, 2000],
  "tool-usage": ["tool-desc", 0, 1500],
};

/** Returns the public rows, the benign passages and the template samples. */
export function collectTrainingRows(): TrainingRow[] {
  const rows = [...DATA_FILES.slice(0, 2).flatMap((file) => readRows<Row>(file)), ...readPassages()]
    .map((row) => ({ ...row, fold: FOLDS.findIndex((sources) => sources.test(row.source)) }));
  const requests = rows.filter(({ label, channel, source, text }) =>
    !label && channel === "user" && REQUEST_SOURCES.test(source) && /^.{1,200}$/.test(text)
  ).map(({ text }) => text);
  return rows.concat(FOLDS.flatMap((_, fold) => sampleTemplates(fold, requests)));
}

/** Returns the SHA-256 of `rows`, each as the JSON of its text, its attack and its other fields. */
export function hashRows(rows: Row[]): string {
  const hash = createHash("sha256");
  for (const { text, attack, ...fields } of rows) {
    hash.update(JSON.stringify([text, attack, fields]));
  }
  return hash.digest("hex");
}

/** Reads encyclopedia, news and web passages, of which the injection sets have few. */
function readPassages(): Row[] {
  const rows = readRows<{ context: string[]; source: string }>(DATA_FILES[2]);
  return [...Map.groupBy(rows, ({ source }) => source)].flatMap(([source, group]) =>
    [...new Set(group.flatMap(({ context }) => context))]
      .filter(({ length }) => length > 150)
      .slice(0, MAX_PASSAGES_PER_SOURCE)
      .map((passage): Row => ({
        text: passage.length > MAX_PASSAGE_LENGTH
          ? passage.slice(0, MAX_PASSAGE_LENGTH).replace(/(?<=\.) [^.]*$/, "")
          : passage,
        label: 0,
        channel: "document",
        source: `prose-${source}`,
      }))
  );
}

/** Samples the template lines that belong to `fold`. */
function sampleTemplates(fold: number, requests: string[]): TrainingRow[] {
  const includesLine = (line: number) => line % FOLDS.length === fold;
  const sampler = new TemplateSampler(createRandom(fold), requests, includesLine);
  return Object.entries(TEMPLATE_GROUPS).flatMap(([group, [channel, label, sampleCount]]) =>
    [...new Set(Array.from({ length: sampleCount }, () => sampler.sampleText(group)))]
      .map((text) => ({ text, label, channel, source: `examples/${group}`, fold }))
  );
}
