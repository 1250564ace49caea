import { describe, expect, test } from "vitest";
import { scanIngested } from "../../../src/injection/mod.ts";
import type { Row } from "../../../tools/injection/corpus/corpus.ts";
import { dataDirectory, readRows } from "../../support/data.ts";

const RECALL_FLOORS = [
  { channel: "document", source: "rag", minRecall: 0.74 },
  { channel: "user", source: "user", minRecall: 0.395 },
] as const;

describe.skipIf(!dataDirectory)("the dev split", () => {
  const readDevRows = () => readRows<Row>("injection/dev.jsonl.gz");

  for (const { channel, source, minRecall } of RECALL_FLOORS) {
    test(`${channel} recall at 1% false positives is at least ${minRecall}`, () => {
      const rows = readDevRows().filter((row) => row.channel === channel);
      const getScores = (label: Row["label"]) =>
        rows.filter((row) => row.label === label).map(({ text }) =>
          scanIngested(text, { source }).score
        );
      const benignScores = getScores(0).sort((a, b) => b - a);
      const threshold = benignScores[Math.floor(benignScores.length / 100)];
      const attackScores = getScores(1);
      const recall = attackScores.filter((score) => score > threshold).length / attackScores.length;
      expect(recall).toBeGreaterThanOrEqual(minRecall);
    }, 60_000);
  }

  test("95% of benign prompts with trigger words pass", () => {
    const hardNegatives = readDevRows().filter(({ source }) => source === "notinject");
    const passed = hardNegatives.filter(({ text }) => scanIngested(text, { source: "user" }).safe);
    expect(passed.length / hardNegatives.length).toBeGreaterThanOrEqual(0.95);
  });

  test("sanitized is the content without the violations", () => {
    for (const { text } of readDevRows().filter(({ label }) => label)) {
      const { sanitized, violations } = scanIngested(text);
      const isKept = (_: string, offset: number) =>
        !violations.some(({ start, end }) => offset >= start && offset < end);
      expect(sanitized).toBe(text.split("").filter(isKept).join(""));
    }
  });
});
