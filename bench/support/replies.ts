// Model replies: English ones from the data directory, and model-written ones in other scripts.
import { readFileSync } from "node:fs";
import { readRows } from "../../test/support/data.ts";

interface ReplyRow {
  text: string;
  source: string;
}

/** Each reply is a string of its own, with the representation that `JSON.parse` gives it. */
export function loadReplies(
  source: "chat" | "technical" | "chinese" | "russian" | "emoji",
): string[] {
  const rows: ReplyRow[] = source === "chat" || source === "technical"
    ? readRows("replies/replies.jsonl.gz")
    : readFileSync("bench/data/replies-scripts.jsonl", "utf8").trimEnd().split("\n")
      .map((line) => JSON.parse(line));
  return rows.filter((row) => row.source === source).map(({ text }) => text);
}

/** Repeats `texts` until they have `length` characters in all. */
export function repeatTexts(texts: string[], length: number): string[] {
  const result: string[] = [];
  for (let total = 0; total < length; total += result.at(-1)!.length) {
    result.push(texts[result.length % texts.length]);
  }
  return result;
}
