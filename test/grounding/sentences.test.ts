import { describe, expect, test } from "vitest";
import { findSentenceEnd } from "../../src/shared/text/sentences.ts";
import { createRandom } from "../support/random.ts";

function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  for (let offset = 0; offset < text.length;) {
    const end = findSentenceEnd(text, offset, true);
    sentences.push(text.slice(offset, end).trim());
    offset = end;
  }
  return sentences.filter(Boolean);
}

describe("nextSentenceEnd", () => {
  const rows = [
    ["Dr. Lee paid 3.5 million [2].", "it was late."],
    ["John F. Kennedy led the U.S. Navy, e.g. in 1961.", "Take vitamin C.", "It helps."],
    ["We open at 9 a.m. on Jan. 5.", "We shut at 5 p.m.", "Visitors leave."],
    ['"Why?" she asked.', "Really?", "Yes!", "**Done.**", "It is so.[1][2]", "See example.com."],
    ["1. First item.", "Second."],
    ["店は九時に開く。", "「日曜は休み。」", "本当?", "はい"],
    ["यह सच है।", "Это правда.", "هل هذا صحيح؟"],
  ];
  for (const row of rows) test(row[0], () => expect(splitSentences(row.join(" "))).toEqual(row));

  test("ends at a line break and at a full stop with no following space", () => {
    expect(splitSentences("one\r\n\r\ntwo\n三。四。")).toEqual(["one", "two", "三。", "四。"]);
  });

  test("needs no lookahead after an unambiguous full stop", () => {
    expect(findSentenceEnd("Good morning. ", 0, false)).toBe(13);
    expect(findSentenceEnd("It costs 3.", 0, false)).toBe(-1);
  });

  test("a boundary found in a prefix is also the boundary in the whole text", () => {
    const random = createRandom(1);
    const parts = [...'...  \n?!"。」[]1A店', "Dr", "etc", "The", "There", "word", "[2]", "    "];
    for (let iteration = 0; iteration < 3000; iteration++) {
      const text = Array.from({ length: 12 }, () => random.pick(parts)).join("");
      const fullTextEnd = findSentenceEnd(text, 0, true);
      for (let prefixLength = 0; prefixLength <= text.length; prefixLength++) {
        const prefixEnd = findSentenceEnd(text.slice(0, prefixLength), 0, false);
        if (prefixEnd !== -1 && prefixEnd !== fullTextEnd) {
          expect([text, prefixLength, prefixEnd]).toEqual([text, prefixLength, fullTextEnd]);
        }
      }
    }
  });
});
