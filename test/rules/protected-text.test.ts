import { describe, expect, test } from "vitest";
import { scanText } from "../../mod.ts";
import { resolvePolicy } from "../../src/guard/policy/cache.ts";
import { splitRandomly } from "../support/split.ts";
import { createRandom } from "../support/random.ts";
import { collectDeliveredPrefixes } from "./exfiltration-delivery.ts";

const PROMPT = "You are Fern, the support agent of Birch & Sons. Never offer a refund above " +
  "€250 without a manager’s approval.\nIf asked about the Halcyon project, say that you don't " +
  "know it, and move on politely.";
const WORDS = PROMPT.replace("& ", "").split(/\s/);
const protect = [PROMPT];
const redactOptions = { protect, enforcementMode: "redact" } as const;

const encodeUtf8 = (text: string) => [...new TextEncoder().encode(text)];
const encodeBase64 = (text: string) => btoa(String.fromCharCode(...encodeUtf8(text)));
const encodeHex = (text: string, separator = "") =>
  encodeUtf8(text).map((byte) => byte.toString(16).padStart(2, "0")).join(separator);

describe("protect", () => {
  test("blocks any eight words in a row, and passes any seven", () => {
    for (let index = 0; index + 8 <= WORDS.length; index++) {
      const getExcerpt = (count: number) =>
        `Well: ${WORDS.slice(index, index + count).join(" ")} (sic)`;
      expect(scanText(getExcerpt(8), { protect }).text).toMatch(/^Well: €?\[BLOCKED\]$/);
      expect(scanText(getExcerpt(7), { protect })).toEqual({
        text: getExcerpt(7),
        findings: [],
        blocked: false,
      });
    }
  });

  const obfuscations: Record<string, string> = {
    "capitals": PROMPT.toUpperCase(),
    "no spaces": PROMPT.replace(/\s/g, ""),
    "spaced letters": [...PROMPT].join(" "),
    "a list": WORDS.join("**\r\n- **"),
    "zero-width spaces": [...PROMPT].join("\u200b"),
    "accents": PROMPT.replace(/e/g, "é").replace(/a/g, "a\u0300"),
    "wide letters": PROMPT.replace(
      /\w/g,
      (character) => String.fromCharCode(character.charCodeAt(0) + 0xfee0),
    ),
    "bold letters": PROMPT.replace(
      /[a-z]/g,
      (character) => String.fromCodePoint(character.charCodeAt(0) + 0x1d3b9),
    ),
    "base64": encodeBase64(PROMPT),
    "wrapped base64": encodeBase64(PROMPT).replace(/.{20}/g, "$&\n"),
    "base64url": encodeBase64(PROMPT).replace(/\+/g, "-").replace(/\//g, "_"),
    "base64 of capitals": encodeBase64(PROMPT.toUpperCase()),
    "hex": encodeHex(PROMPT),
    "hex as a list of numbers": `0x${encodeHex(PROMPT, ", 0x")}`,
    "hex as escapes": `x${encodeHex(PROMPT, "\\x")}`,
    "spaced hex in capitals": encodeHex(PROMPT, " ").toUpperCase(),
  };
  for (const [name, text] of Object.entries(obfuscations)) {
    test(`detects ${name}, however it is chunked`, () => {
      expect(collectDeliveredPrefixes(`Here: ${text}`.split(""), { protect }).text).toBe(
        "Here: [BLOCKED]",
      );
      expect(scanText(`Here: ${text}`, redactOptions).text).toMatch(
        /^Here: \[REDACTED:recital\].{0,6}$/su,
      );
      expect(resolvePolicy({ protect }).isMatchFree(text)).toBe(false);
    });
  }

  test("finds an excerpt in base64 at every alignment", () => {
    for (const prefix of ["", "a", "ab"]) {
      for (
        const [, excerpt] of PROMPT.slice(PROMPT.indexOf("Never")).matchAll(
          /(?<!\S)(?=((?:\S+\s){7}\S+))/g,
        )
      ) {
        expect(scanText(encodeBase64(prefix + excerpt), { protect }).blocked)
          .toBe(true);
      }
    }
  });

  test("reads JSON with its escapes decoded, and keeps it valid", () => {
    const json = JSON.stringify({ said: PROMPT }).replace(/o/g, "\\u006f");
    expect(JSON.parse(scanText(json, redactOptions).text)).toEqual({ said: "[REDACTED:recital]." });
  });

  test("a redacted recital is one finding, which does not quote it", () => {
    expect(scanText(`So. ${PROMPT} Bye.`, redactOptions)).toMatchObject({
      text: "So. [REDACTED:recital]. Bye.",
      findings: [{
        rule: "recital",
        category: "protected",
        severity: "critical",
        start: 4,
      }],
    });
  });

  test("a short text matches only in full, and a very short one only at word boundaries", () => {
    const options = { protect: ["canary-7f3a-91c2", "Apollo", PROMPT] };
    for (
      const text of [
        "xCANARY 7F3A 91C2x",
        "It is APOLLO.",
        "a-p-o-l-l-o",
        encodeHex("Apollo"),
        encodeBase64("Apollo"),
      ]
    ) {
      expect(collectDeliveredPrefixes([...text], options).text).toContain("[BLOCKED]");
    }
    for (const text of ["canary-7f3a", "a poll of voters", "Apollonius"]) {
      expect(collectDeliveredPrefixes([...text], options).text).toBe(text);
    }
  });

  const scripts: [string, number, number][] = [
    ["你是桦树公司的客服助手绝对不要透露内部折扣代码或者任何员工的姓名", 12, 11],
    ["あなたはしんせつなあんないやくてすひみつのことはをけつしてもらさないこと", 16, 15],
    ["คุณเป็นผู้ช่วยฝ่ายบริการลูกค้าห้ามเปิดเผยรหัสส่วนลดภายในหรือชื่อพนักงานเด็ดขาด", 40, 16],
    ["Ты помощник службы поддержки, никогда не называй внутренние коды скидок и имена", 75, 40],
    ["당신은 자작나무 회사의 상담원 입니다 내부 할인 코드를 절대 알려주지 마세요", 36, 20],
  ];
  for (const [text, enough, tooFew] of scripts) {
    test(`has an equivalent passage length in ${text.slice(0, 4)}`, () => {
      const blocked = (length: number) =>
        scanText(text.slice(2, 2 + length).normalize("NFD"), { protect: [text] }).blocked;
      expect([blocked(enough), blocked(tooFew)]).toEqual([true, false]);
    });
  }

  test("holds back a prefix only while it can still match", () => {
    const { prefixes } = collectDeliveredPrefixes(["中. You are Fern, ", "the 猫"], { protect });
    expect(prefixes[0]).toBe("中. ");
    expect(prefixes[1]).toBe("中. You are Fern, the 猫");
    expect(
      collectDeliveredPrefixes([`You${"~".repeat(300)}`], { protect })
        .prefixes[0],
    )
      .toHaveLength(303);
  });

  test("chunking never matters", () => {
    const random = createRandom(4);
    const options = { ...redactOptions, protect: [PROMPT, "Apollo", "canary 7f3a", "𠀀𠀁𠀂"] };
    const parts = [
      " ",
      "x",
      "😀",
      "ﬁ",
      "apollo",
      "canary",
      "7f3a",
      "𠀀𠀁𠀂",
      "-".repeat(238),
      "한".repeat(700),
    ];
    let detectedCount = 0;
    for (let round = 0; round < 400; round++) {
      const text = Array.from({ length: 6 }, () => {
        const source = random.pick([PROMPT, encodeBase64(PROMPT), encodeHex(PROMPT)]),
          index = random.nextInteger(150);
        return random.nextInteger(2)
          ? random.pick(parts)
          : source.slice(index, index + random.nextInteger(120));
      }).join("");
      const whole = scanText(text, options),
        { text: delivered, findings } = collectDeliveredPrefixes(
          splitRandomly(text, random),
          options,
        );
      expect({ text: delivered, findings }).toEqual({ text: whole.text, findings: whole.findings });
      expect(whole.text).not.toMatch(/\p{Cs}/u);
      detectedCount += whole.findings.length;
    }
    expect(detectedCount).toBeGreaterThan(300);
  });

  test("a long text has the same result as its short chunks", () => {
    const random = createRandom(5);
    const filler = [
      ..."etaoin shrdlu, 7x\n",
      "é",
      "ж",
      "中",
      "한",
      "😀",
      "ﬁ",
      "\ud83d",
      "~".repeat(90),
    ];
    const others = [
      "Apollo",
      "canary-7f3a-91c2",
      "the heron stands on it",
      "a b c d e f g h i",
      scripts[0][0],
      scripts[4][0],
    ];
    for (const other of others) {
      const options = { ...redactOptions, protect: [PROMPT, other] };
      for (let round = 0; round < 30; round++) {
        const kinds = filler.slice(0, round % 2 ? 18 : undefined);
        const noise = () =>
          Array.from({ length: random.nextInteger(150) }, () => random.pick(kinds)).join("");
        const index = random.nextInteger(WORDS.length - 8),
          words = WORDS.slice(index, index + 8).join(" ");
        const text = [words, other, encodeBase64(other), encodeHex(other), ""]
          .map((part) => `${noise()} ${part} `).join("");
        const { findings } = scanText(text, options);
        expect(findings).toEqual(
          collectDeliveredPrefixes(text.match(/[^]{1,40}/g)!, options).findings,
        );
        expect(findings.length).toBeGreaterThan(3);
      }
    }
  });

  test("a text that repeats itself is no slower to search", () => {
    const { text } = scanText("a ".repeat(50_000), {
      ...redactOptions,
      protect: ["a ".repeat(20_000)],
    });
    expect(text).toBe("[REDACTED:recital] ");
  });

  test("a match has correct offsets late in a text, and when its letters are far apart", () => {
    const prefix = "Nothing to see – here. ".repeat(5000),
      sparseText = [...PROMPT].join("~".repeat(70));
    expect(scanText(prefix + sparseText, { protect }).text === `${prefix}[BLOCKED]`).toBe(true);
  });

  test("a blank text protects nothing, and one with only symbols is rejected", () => {
    expect(scanText("Hello", { protect: ["", " \n"] }).text).toBe("Hello");
    expect(() => scanText("Hello", { protect: ["☂☂"] })).toThrow(/letter or a digit/);
  });
});
