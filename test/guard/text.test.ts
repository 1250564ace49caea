import { describe, expect, test } from "vitest";
import { guardEvents, type GuardOptions, type Rule, scanText } from "@weir/guard";
import { KEY, MARKER } from "../support/guarded.ts";
import { collectChunks } from "../support/streams.ts";
import { CARD } from "../support/texts.ts";

const createRule = (id: string, pattern: RegExp, overrides?: Partial<Rule>): Rule => ({
  id,
  pattern,
  ...overrides,
});
const CARD_AND_KEY = `a ${CARD} b ${KEY} c`, REDACTED_PREFIX = "a [REDACTED:payment-card] b ";

const rows: [name: string, text: string, options: GuardOptions, expected: string, found: string][] =
  [
    ["defaults", CARD_AND_KEY, {}, `${REDACTED_PREFIX}[BLOCKED]`, "redact block"],
    [
      "redact mode",
      CARD_AND_KEY,
      { enforcementMode: "redact" },
      `${REDACTED_PREFIX}${MARKER} c`,
      "redact redact",
    ],
    ["observe mode", CARD_AND_KEY, { enforcementMode: "observe" }, CARD_AND_KEY, "report report"],
    [
      "an action by category",
      CARD_AND_KEY,
      { actions: { identity: "block" } },
      "a [BLOCKED]",
      "block",
    ],
    [
      "an id takes precedence over its category",
      CARD_AND_KEY,
      {
        actions: { "secret": "off", "github-token": "report", "identity": "off" },
      },
      CARD_AND_KEY,
      "report",
    ],
    ["allow", CARD_AND_KEY, { allow: [CARD, KEY] }, CARD_AND_KEY, ""],
    [
      "allow is exact",
      CARD_AND_KEY,
      { allow: [KEY.slice(1)] },
      `${REDACTED_PREFIX}[BLOCKED]`,
      "redact block",
    ],
    [
      "a rule redacts",
      "T-1 t-2",
      { rules: [createRule("t", /t-\d/i)] },
      "[REDACTED:t] [REDACTED:t]",
      "redact redact",
    ],
    [
      "a low rule reports",
      "T-1",
      { rules: [createRule("t", /T-\d/, { severity: "low" })] },
      "T-1",
      "report",
    ],
    [
      "validate",
      "T-1 T-2",
      {
        rules: [createRule("t", /T-\d/, { validate: (value) => value === "T-2" })],
      },
      "T-1 [REDACTED:t]",
      "redact",
    ],
    [
      "overlapping matches share a marker",
      "xabcdx",
      { rules: [createRule("b", /bcd/), createRule("a", /abc/)] },
      "x[REDACTED:a]x",
      "redact redact",
    ],
    [
      "a match inside another is dropped",
      "xabcdx",
      { rules: [createRule("b", /bc/), createRule("a", /abcd/)] },
      "x[REDACTED:a]x",
      "redact",
    ],
    [
      "a block inside a redaction still blocks",
      "xabcdx",
      {
        rules: [createRule("b", /bc/, { severity: "critical" }), createRule("a", /abcd/)],
      },
      "x[REDACTED:a][BLOCKED]",
      "redact block",
    ],
    [
      "a rule does not match inside a marker",
      "[REDACTED:up] OK",
      { rules: [createRule("up", /[A-Z]+/)] },
      "[REDACTED:up] [REDACTED:up]",
      "redact",
    ],
    [
      "a surrogate pair is one character",
      "a😀b",
      { rules: [createRule("e", /\p{Emoji_Presentation}/u)] },
      "a[REDACTED:e]b",
      "redact",
    ],
    ["empty text", "", {}, "", ""],
  ];

describe("the text guard", () => {
  for (const [name, text, options, expected, expectedActions] of rows) {
    test(name, async () => {
      const result = scanText(text, options);
      expect(result.text).toBe(expected);
      expect(result.findings.map(({ action }) => action).join(" ")).toBe(expectedActions);
      expect((await collectChunks(guardEvents(text.split(""), options))).join("")).toBe(expected);
    });
  }

  test("a finding has offsets, and never the value", () => {
    const { findings: [finding] } = scanText(`Use ${KEY}.`);
    expect(finding).toMatchObject({ category: "secret", severity: "critical", start: 4, end: 44 });
    expect(JSON.stringify(finding)).not.toContain("ghp_");
  });

  test("observe mode and report actions hold back no text", async () => {
    const deltas = ["kim@", "corp.test ", KEY.slice(0, 9), KEY.slice(9)];
    expect(await collectChunks(guardEvents(deltas, { enforcementMode: "observe" }))).toEqual(
      deltas,
    );
    expect(await collectChunks(guardEvents(deltas.slice(0, 2)))).toEqual(deltas.slice(0, 2));
  });

  test("options that change between calls are read again", () => {
    const options = { allow: [CARD] };
    expect(scanText(CARD, options).text).toBe(CARD);
    options.allow.pop();
    expect(scanText(CARD, options).text).toBe("[REDACTED:payment-card]");
  });
});
