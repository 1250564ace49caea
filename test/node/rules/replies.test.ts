import { scanText } from "@weir/guard";
import { expect, test } from "vitest";
import { dataDirectory, readRows } from "../../support/data.ts";

test.skipIf(!dataDirectory)("no recorded reply is changed", () => {
  const replies = readRows<{ text: string }>("replies/replies.jsonl.gz");
  expect(replies.length).toBeGreaterThan(1000);
  expect(replies.filter(({ text }) => scanText(text).text !== text)).toEqual([]);
}, 30_000);
