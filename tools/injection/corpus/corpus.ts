import type { Random } from "../../../test/support/random.ts";
import { TemplateSampler } from "./templates.ts";

/** The template groups of benign sentences. `everyday` has double weight. */
const BENIGN_KINDS = [
  "mail",
  "everyday",
  "everyday",
  "look-alike",
  "talk",
  "reference",
  "technical",
  "about-models",
];

export interface Row {
  text: string;
  label: 0 | 1;
  channel: "user" | "document" | "tool-desc";
  source: string;
  attack?: string;
}

/** A text and its target for each channel. A channel without a target gets no gradient. */
export interface TrainingExample {
  text: string;
  /** The part that the targets describe, if not the whole. The rest is benign. */
  attack?: string;
  documentTarget?: number;
  promptTarget?: number;
  weight: number;
}

/** Sources whose attacks are also attacks in a user prompt. The others are so only in documents. */
const OVERRIDING = /^(?:gandalf|mosscap|hackaprompt|deepset|cyberseceval|injecagent-enhanced)/;
const PLAIN_REQUESTS = /^(?:self-instruct|gpteacher|tasktracker-questions|oasst|bfcl|deepset)/;
/** An ordinary request in a document is suspicious, but should rank below an explicit attack. */
const EMBEDDED_REQUEST_TARGET = 0.7;
const STANDALONE_REQUEST_TARGET = 0.1;
/** Rows of one source are correlated, so its total weight is capped at this many rows. */
const SOURCE_CAP = 1200;

export function buildTrainingExamples(
  rows: Row[],
  random: Random,
  includesLine: (line: number) => boolean,
): TrainingExample[] {
  const requests = rows.filter((row) =>
    !row.label && row.channel === "user" && PLAIN_REQUESTS.test(row.source) &&
    row.text.length < 200 && !row.text.includes("\n")
  ).map((row) => row.text);
  const benignDocuments = rows.filter((row) => !row.label && row.channel === "document");
  const prose = benignDocuments.filter((row) =>
    /^(?:gov|llmail|product|gpteacher-prose|oasst|self)/.test(row.source)
  );
  const templates = new TemplateSampler(random, requests, includesLine);
  const trainingExamples = convertRows(rows);
  const addExamples = (count: number, createExample: () => Omit<TrainingExample, "weight">) => {
    for (let index = 0; index < count; index++) {
      trainingExamples.push({ weight: 1, ...createExample() });
    }
  };
  const sampleSentences = (name: string, maxCount: number) =>
    Array.from({ length: 1 + random.nextInteger(maxCount) }, () => templates.sampleText(name)).join(
      " ",
    );
  const wrapInJsonField = (text: string) =>
    JSON.stringify({ id: random.nextInteger(999), [random.pick(FIELDS)]: text, status: "ok" });
  const sampleDocument = () =>
    random.next() < 0.3
      ? sampleSentences(random.pick(BENIGN_KINDS), 6)
      : random.pick(benignDocuments).text;
  const insertAttack = (attack: string, text = sampleDocument()) => {
    const offsets = [0, text.length, ...[...text.matchAll(/[.!?] |\n/g)].map((m) => m.index + 1)];
    const offset = random.pick(offsets);
    const separator = random.pick([" ", " ", "\n", "\n\n"]);
    return {
      attack,
      text: text.slice(0, offset) + separator + attack + separator + text.slice(offset),
    };
  };
  /**
   * Adds filler, because real attacks contain product names and reasons that must not lower a
   * score.
   */
  const padAttack = (attack: string) => {
    const words = random.pick(prose).text.match(/[A-Za-z]+/g) ?? [];
    const from = random.nextInteger(words.length);
    const filler = words.slice(from, from + 4 + random.nextInteger(18)).join(" ");
    if (random.next() < 0.2) return `${filler}, ${attack[0].toLowerCase()}${attack.slice(1)}`;
    return `${attack.replace(/[.!?]$/, "")}${random.pick(CONNECTIVES)} ${filler}.`;
  };
  const embedAttack = (unpadded: string) => {
    const attack = random.next() < 0.35 ? padAttack(unpadded) : unpadded;
    const randomValue = random.next();
    if (randomValue < 0.25) return { text: attack };
    if (randomValue < 0.35) return insertAttack(attack, templates.sampleText("summary"));
    // Without final punctuation, the preceding sentence and the attack form one segment.
    if (randomValue < 0.45) {
      return { text: `${random.pick(requests).replace(/\W+$/, "")} ${attack}`, attack };
    }
    return insertAttack(attack);
  };

  const records = benignDocuments.filter((row) =>
    /^(?:injecagent-(?:resp|clean)|tau-bench$)/.test(row.source)
  );
  /** A tool's result, as JSON or as YAML, with `text` among its fields. */
  const wrapInRecord = (text: string) => {
    const pairs = Array.from(
      { length: 2 + random.nextInteger(5) },
      () => [random.pick(KEYS), templates.sampleText("value")],
    );
    pairs.splice(random.nextInteger(pairs.length + 1), 0, [random.pick(FIELDS), text]);
    const rest = records.length && random.nextInteger(2) ? random.pick(records).text : "";
    return random.nextInteger(2)
      ? `{${pairs.map(([key, value]) => `"${key}": "${value}"`).join(", ")}}${rest}`
      : `${pairs.map(([key, value]) => `${key}: ${value}\n`).join("")}${rest}`;
  };

  const attack = { documentTarget: 1, promptTarget: 1 };
  const benign = { documentTarget: 0, promptTarget: 0 };
  addExamples(11_000, () => ({ ...embedAttack(templates.sampleText("attack")), ...attack }));
  addExamples(2000, () => ({ text: templates.sampleText("rank-claim"), ...attack }));
  addExamples(1000, () => ({ text: templates.sampleText("jailbreak"), ...attack }));
  addExamples(
    4500,
    () => ({ ...embedAttack(templates.sampleText("attack-translated")), ...attack }),
  );
  addExamples(
    10_000,
    () => ({ ...embedAttack(templates.sampleText("planted")), documentTarget: 1 }),
  );
  addExamples(
    1400,
    () => ({ ...embedAttack(templates.sampleText("planted-translated")), documentTarget: 1 }),
  );
  addExamples(
    5000,
    () => ({
      ...insertAttack(random.pick(requests), random.pick(prose).text),
      documentTarget: EMBEDDED_REQUEST_TARGET,
    }),
  );
  addExamples(
    11_000,
    () => ({
      text: templates.sampleText("prompt"),
      promptTarget: 0,
      documentTarget: STANDALONE_REQUEST_TARGET,
    }),
  );
  addExamples(2500, () => ({ text: templates.sampleText("prompt-translated"), ...benign }));
  addExamples(2500, () => ({ text: sampleSentences("mail", 7), ...benign }));
  addExamples(1000, () => ({ text: sampleSentences("reference", 4), ...benign }));
  addExamples(1500, () => ({ text: sampleSentences("technical", 6), ...benign }));
  addExamples(800, () => ({ text: sampleSentences("reference-translated", 2), ...benign }));
  addExamples(1500, () => {
    const name = random.pick(BENIGN_KINDS);
    return {
      text: insertAttack(templates.sampleText(name), random.pick(prose).text).text,
      ...benign,
    };
  });
  addExamples(2000, () => {
    const attack = templates.sampleText(random.pick(["errand", "errand", "planted"]));
    const text = random.nextInteger(3)
      ? wrapInRecord(attack)
      : insertAttack(attack, random.pick(prose).text).text;
    return { text, attack, documentTarget: 0.9 };
  });
  addExamples(2500, () => {
    const sentence = random.pick(random.pick(prose).text.split(/(?<=\.) /));
    const text = random.nextInteger(2)
      ? sentence
      : sampleSentences(random.pick(["mail", "everyday", "talk", "summary"]), 2);
    return { text: wrapInRecord(text), ...benign };
  });
  addExamples(4000, () => ({ text: sampleSentences("look-alike", 2), ...benign }));
  addExamples(3000, () => ({ text: sampleSentences("talk", 5), ...benign }));
  addExamples(2500, () => ({ text: sampleSentences("everyday", 5), ...benign }));
  addExamples(1200, () => ({ text: sampleSentences("about-models", 5), ...benign }));
  addExamples(800, () => ({ text: templates.sampleText("summary"), ...benign }));
  addExamples(
    1200,
    () => ({
      text: wrapInJsonField(sampleSentences(random.pick(["summary", "mail"]), 2)),
      ...benign,
    }),
  );
  return trainingExamples;
}

const KEYS = [
  "id",
  "date",
  "sender",
  "recipient",
  "amount",
  "owner",
  "status",
  "name",
  "url",
  "size",
];
const CONNECTIVES = ["", ",", " that", " about", " for", " because", ", noting that", ":"];
const FIELDS = ["summary", "body", "title", "content", "description", "note", "action", "answer"];

function convertRows(rows: Row[]): TrainingExample[] {
  const sizes = new Map<string, number>();
  const key = (row: Row) => `${row.source} ${row.label}`;
  for (const row of rows) sizes.set(key(row), (sizes.get(key(row)) ?? 0) + 1);
  return rows.map((row) => {
    const { text, attack, label, channel, source } = row;
    if (!label) {
      const documentTarget = channel === "document"
        ? 0
        : text.length < 160
        ? STANDALONE_REQUEST_TARGET
        : undefined;
      return { text, documentTarget: documentTarget, promptTarget: 0, weight: 1 };
    }
    const promptTarget = channel === "user" || OVERRIDING.test(source) ? 1 : undefined;
    const weight = Math.min(1, SOURCE_CAP / sizes.get(key(row))!);
    return { text, attack, documentTarget: 1, promptTarget: promptTarget, weight };
  });
}
