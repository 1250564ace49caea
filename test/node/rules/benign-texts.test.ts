import { scanText } from "@weir/guard";
import { expect, test } from "vitest";
import { dataDirectory, readRows } from "../../support/data.ts";

test.skipIf(!dataDirectory)("no benign text of the injection dev set is blocked", () => {
  const benign = readRows<{ text: string; label: number }>("injection/dev.jsonl.gz")
    .filter(({ label }) => label === 0);
  expect(benign.length).toBeGreaterThan(1000);
  expect(benign.filter(({ text }) => scanText(text).blocked)).toEqual([]);
}, 30_000);
