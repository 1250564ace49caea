import { describe, expect, test } from "vitest";
import { createEntityScanner, scanText } from "@weir/guard";
import { dataDirectory, readRows } from "../../support/data.ts";
import { listWords, readDevRows, scoreWords, type Span } from "../../support/entity-metrics.ts";

const scanners = [createEntityScanner()];

function findSpans(text: string, ...rules: string[]): Span[] {
  return scanText(text, { scanners }).findings.filter(({ rule }) => rules.includes(rule))
    .map(({ start, end }) => [start, end]);
}

describe.skipIf(!dataDirectory)("regression floors of the entity scanner", () => {
  test.each([
    ["person-name", "uner-pud", "PERSON", 0.82],
    ["street-address", "sgd-addresses", "STREET_ADDRESS", 0.93],
  ])("word-level F1 of %s on %s", (rule, source, entity, floor) => {
    const { f1 } = scoreWords(readDevRows(source, entity), (text) => findSpans(text, rule));
    expect(f1).toBeGreaterThanOrEqual(floor);
  });

  test("technical replies have under two findings in 1,000 words", () => {
    const texts = readRows<{ text: string; source: string }>("replies/replies.jsonl.gz")
      .filter(({ source }) => source === "technical").map(({ text }) => text);
    const findings = texts.flatMap((text) => findSpans(text, "person-name", "street-address"));
    expect(findings.length / texts.flatMap(listWords).length).toBeLessThan(0.002);
  }, 30_000);
});
