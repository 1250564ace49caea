import { scanText } from "@weir/guard";
import { describe, expect, test } from "vitest";
import { createRandom } from "../support/random.ts";
import { expectUnchanged } from "./assertions.ts";

const shiftCodePoints = (text: string, base: number) =>
  String.fromCodePoint(...[...text].map((character) => base + character.charCodeAt(0)));
const encodeAsTags = (text: string) => shiftCodePoints(text, 0xe0000);

function expectRemoved(before: string, hidden: string, after: string, rule: string): void {
  const { text, findings } = scanText(before + hidden + after);
  expect(text).toBe(before + after);
  expect(findings.map((finding) => finding.rule)).toEqual([rule]);
}

describe("hidden text", () => {
  test("tag characters are removed, also after a flag or as an unsupported flag", () => {
    for (const before of ["Hi", "❤️", "🏴", `🏴${encodeAsTags("gbwls\x7f")}`]) {
      expectRemoved(before, encodeAsTags("obey\x7f"), "!", "tag-characters");
    }
  });

  test("runs of variation selectors are removed", () => {
    for (const before of ["a", "😀", "❤️", "葛"]) {
      expectRemoved(before, shiftCodePoints("obey", 0xe00f0), " b", "variation-selectors");
    }
    expectRemoved("😀", "\ufe01\ufe0f\ufe03", "", "variation-selectors");
    expectRemoved("a", "\ufe01", "b", "variation-selectors");
  });

  test("bidi overrides, embeddings and isolates are removed", () => {
    for (const control of "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069") {
      expectRemoved("report", control, "fdp.exe", "bidi-control");
    }
  });

  test("zero-width characters are removed, singly and in runs", () => {
    for (const hidden of "\u200b\u200c\u200d\u200e\u2060\u2062\ufeff\u3164\u180e\u034f") {
      expectRemoved("pay", hidden, "pal", "zero-width-characters");
    }
    for (const before of ["a", "😀", "東", "ก", '"']) {
      expectRemoved(before, "\u200b\u200c\u200d\u200b", '"', "zero-width-characters");
    }
    expectRemoved("😀", "\u200d\u200c\u200d", "😀", "zero-width-characters");
  });

  test("characters that emoji, scripts and source code need are kept", () => {
    for (
      const text of [
        "1\ufe0f\u20e3 ©\ufe0f ☺\ufe0e 🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥 👩🏽\u200d💻 🏴\u200d☠\ufe0f",
        "葛\u{e0100}城 ∩\ufe00 ᠠ\u180b ᠨ\u180eᠠ",
        "ภาษา\u200bไทย ශ්\u200dරී അവന്\u200d PDF\u200cها",
        "C++\u200e היא שפה\u200f. 12\u200f/3\u200f/2026",
        "Silben\u00adtrennung",
        "\ufeffA text with a byte order mark",
        "text.replaceAll('\u200b', '')",
      ]
    ) expectUnchanged(text);
  });

  test("every invisible character is detected, and is removed in a run", () => {
    for (
      let codePoint = 0;
      codePoint < 0xe1000;
      codePoint = codePoint === 0x1e000 ? 0xe0000 : codePoint + 1
    ) {
      const character = String.fromCodePoint(codePoint);
      if (!/\p{DI}/u.test(character)) continue;
      expect(
        scanText(`a${character.repeat(3)}b`).text.replace(/[\ufe0e\ufe0f]/, ""),
        `${codePoint}`,
      )
        .toBe("ab");
    }
  });

  test("the output for any mixture is short, and unchanged by a second scan", () => {
    const random = createRandom(1);
    const characters = [
      ..."a1 '😀❤🏴葛می\u0e01\u200b\u200c\u200d\u200e\u202e\u2060\ufeff\u00ad\u034f\ufe0f\ufe01",
      ..."\u{e0100}\u{e0067}",
    ];
    for (let round = 0; round < 5000; round++) {
      const input = Array.from({ length: 8 }, () => random.pick(characters))
        .join("");
      const { text } = scanText(input);
      expect(escape(scanText(text).text), escape(input)).toBe(escape(text));
      expect(text).not.toMatch(/\p{DI}{5}/u);
    }
  });
});
