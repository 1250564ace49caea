import { describe, expect, test } from "vitest";
import { MAX_PENDING_LENGTH, StreamingSearch } from "../../src/regex/search.ts";
import { splitRandomly } from "../support/split.ts";
import { createRandom } from "../support/random.ts";
import {
  compileAutomaton,
  findNativeSpans,
  generatePatternSource,
  runSearch,
  toSpans,
} from "./oracle.ts";

describe("the streaming search agrees with RegExp", () => {
  test("on random patterns and texts, however they are chunked", () => {
    const random = createRandom(1);
    for (let round = 0; round < 400; round++) {
      const patterns = [0, 1, 2].map(() =>
        new RegExp(generatePatternSource(random, 1), random.pick(["", "i", "u", "iu", "m", "s"]))
      );
      const automaton = compileAutomaton(patterns);
      for (let sample = 0; sample < 6; sample++) {
        const text = random.nextString("aaabbcAB1 \néÉ", random.nextInteger(14));
        const matches = runSearch(automaton, splitRandomly(text, random, 4));
        patterns.forEach((pattern, index) => {
          const label = `${pattern} on ${JSON.stringify(text)}`;
          expect([label, toSpans(matches, index)]).toEqual([label, findNativeSpans(pattern, text)]);
        });
        expect(automaton.hasMatch(text)).toBe(matches.length > 0);
      }
    }
  });

  test("on long texts, which are scanned speculatively", () => {
    const random = createRandom(2);
    const patterns = [/\bab+c\b/, /<[^>]{0,90}>/, /c{3,}/i, /é[^1]*11/];
    const automaton = compileAutomaton(patterns);
    for (let round = 0; round < 60; round++) {
      const text = random.nextString(
        `abc1 <${"x".repeat(round * round)}>${round % 3 ? "é" : ""}`,
        200 + random.nextInteger(9000),
      );
      const matches = runSearch(automaton, splitRandomly(text, random, 6000));
      patterns.forEach((pattern, offset) =>
        expect(toSpans(matches, offset)).toEqual(findNativeSpans(pattern, text))
      );
    }
  });

  const rows: [RegExp, string][] = [
    [/😀+/u, "a😀😀b😀"],
    [/😀+/, "😀😀\ude00"],
    [/.b/u, "😀b"],
    [/..b/, "😀b"],
    [/(?<=😀)a(?=😁)/u, "😀a😁 😁a😀"],
    [/\u{1F600}\ud83d\ude01/u, "😀😁"],
    [/\p{Script=Greek}{2}/u, "aβγδ"],
    [/\ud83d/u, "😀 \ud83d"],
    [/[а-я]+/i, "Привет, МИР"],
    [/a.*z|a/, "aaaa"],
    [/(?:|a)+b/, "aab"],
    [/(?:a?b??)*/, "ab"],
    [/foo|foobar/, "foobar"],
    [/<.+?>/, "<a><b>"],
    [/(?<name>a){2}x{,2}\x41\cJ[\]]/, "aax{,2}A\n]"],
  ];
  for (const [pattern, text] of rows) {
    test(`on ${pattern}, split at every offset`, () => {
      const automaton = compileAutomaton([pattern]);
      expect(findNativeSpans(pattern, text)).not.toEqual([]);
      for (let offset = 0; offset <= text.length; offset++) {
        const matches = runSearch(automaton, [text.slice(0, offset), text.slice(offset)]);
        expect(toSpans(matches)).toEqual(findNativeSpans(pattern, text));
      }
    });
  }

  test("when the table overflows and two searches share it", () => {
    const random = createRandom(2);
    const pattern = /a[ab]{15}c/;
    const automaton = compileAutomaton([pattern]);
    const pendingSearch = new StreamingSearch(automaton);
    pendingSearch.push("ab".repeat(8));
    const text = random.nextString("ab".repeat(30) + "c", 40_000);
    expect(toSpans(runSearch(automaton, splitRandomly(text, random, 500))))
      .toEqual(findNativeSpans(pattern, text));
    expect(toSpans(pendingSearch.push("c ") ?? [])).toEqual([[0, 17]]);
  });

  test("with more input classes than a row has columns", () => {
    const words = Array.from(
      { length: 200 },
      (_, n) => String.fromCharCode(0x4e00 + n, 0x5e00 + n),
    );
    const pattern = new RegExp(words.join("|"));
    const text = words.join("文");
    expect(toSpans(runSearch(compileAutomaton([pattern]), [text]))).toEqual(
      findNativeSpans(pattern, text),
    );
  });
});

describe("beyond RegExp", () => {
  test("a prefix is neither held nor part of the match", () => {
    const search = new StreamingSearch(compileAutomaton([/\d+/], { after: /pin\s*=\s*/ }));
    search.push("1 pin = ");
    expect(search.holdbackOffset).toBe(8);
    expect(toSpans(search.push("123 4") ?? [])).toEqual([[8, 11]]);
  });

  test("a pattern can skip invisible characters", () => {
    const automaton = compileAutomaton([/\babc\b/], { skipsInvisible: true });
    expect(toSpans(runSearch(automaton, ["a\u200bb\u{e0041}c x\u200babc"])))
      .toEqual([[0, 6]]);
  });

  test("an oversized candidate is reported at the same offsets however it is chunked", () => {
    const automaton = compileAutomaton([/<[a-z]*>/]);
    const text = `..<${"a".repeat(MAX_PENDING_LENGTH + 10)}>`;
    const expected = [[2, 2 + MAX_PENDING_LENGTH], [2 + MAX_PENDING_LENGTH, text.length]];
    for (const maxChunkLength of [3, 5000, 100_000]) {
      expect(
        toSpans(
          runSearch(automaton, splitRandomly(text, createRandom(maxChunkLength), maxChunkLength)),
        ),
      )
        .toEqual(expected);
    }
  });

  const unsupportedPatterns: [RegExp, RegExp][] = [
    [/(a)\1/, /backreference/],
    [/(?<x>a)\k<x>/, /backreference/],
    [/a(?=bc)/, /lookahead/],
    [/(?<!a+)b/, /lookbehind/],
    [/(?:a{200}){200}/, /counted repeats/],
    [/a/y, /flag y/],
  ];
  for (const [pattern, construct] of unsupportedPatterns) {
    test(`${pattern} is rejected`, () =>
      expect(() => compileAutomaton([pattern])).toThrow(construct));
  }
});
