import { describe, expect, test } from "vitest";
import { extractFacts, verifyAgainstContext } from "../../src/grounding/mod.ts";

const rows: [answer: string, ...claims: string[]][] = [
  ["店は九時に開く。日曜は休み。", "店は九時に開く。", "日曜は休み。"],
  ["Dr. Lee paid 3.5 million [2].", "Dr. Lee paid 3.5 million."],
  ["It rained.[1][2] It froze [3, 4]【4:0†a.pdf】 (Source 2).", "It rained.", "It froze."],
  ["The documents don't say."],
  ["Sure, I can help you with that! It is free. (Ref: Passage 1)", "It is free."],
  ["Details about parking, music, and seating are not provided in the data."],
  ["I don’t know."],
  ["**Returns: 90 days**", "Returns: 90 days"],
  ["Sources:\n1. Wind\n2. Coal", "Wind", "Coal"],
  ["I don't know whether that helps and returns take 90 days.", "returns take 90 days."],
  ["Ich weiß es nicht. わかりません。"],
  ["It ships [faq.md]. It is red [1, p. 3] (Lee et al., 2020).", "It ships.", "It is red."],
  ["It ships.\n\n**Sources:**\n[1] Pricing page, https://a.test/p\n- FAQ, 2024", "It ships."],
  ["Sources:\n- The fee is $500.\n\nTea grows here.", "The fee is $500.", "Tea grows here."],
  ["Es endet am 5. März. Das gilt z. B. hier.", "Es endet am 5. März.", "Das gilt z. B. hier."],
  ["I'm sorry, but I do not know the answer to that."],
  ["Unfortunately, the provided context does not contain information about fees."],
  ["I don't know, but the fee is $500.", "the fee is $500."],
  ["The documents don't say why; the fee is $500.", "the fee is $500."],
  ["I don't know the date, but the fee is $500.", "the fee is $500."],
  ["Unknown thieves took it.", "Unknown thieves took it."],
  ["No refunds are given.", "No refunds are given."],
  [
    "Sure! Here are 2 facts:\r\n\r\n1. **Tea** is hot\r\n2) Ice is _cold_.\r\n\r\nLet me know if that helps!",
    "Tea is hot",
    "Ice is cold.",
  ],
  [
    "# Fees\n**Details**\n> - See [the list](https://a.test/x.y) in `my_file`.\n---",
    "See the list in my_file.",
  ],
  ["Fees\n====\nTea is hot.", "Tea is hot."],
  ["## The fee is $500", "The fee is $500"],
  ["Run it.\n```js\nlet a = 1. B = 2.\n```\nIt ends.", "Run it.", "It ends."],
  ["<think>It may be 9.</think>It is 5.", "It is 5."],
  [
    "| Plan | Price | SSO |\n|:--|--:|---|\n| Pro | $20 | Yes |\n| Free | $0 | No |",
    "Plan: Pro, Price: $20, SSO",
    "Plan: Free, Price: $0, no SSO",
  ],
  ["Plan | Price\n--- | ---\nPro | $20", "Plan: Pro, Price: $20"],
  ["The toy is not\nsafe.", "The toy is not safe."],
  ["It is 5 * 3. Would you like more?", "It is 5 * 3."],
  [" \n"],
];

describe("extractFacts", () => {
  for (const [answer, ...claims] of rows) {
    test(JSON.stringify(answer), () => expect(extractFacts(answer)).toEqual(claims));
  }

  test("ignores the number in a citation", async () => {
    const context = ["Dr. Lee paid 3,500,000."];
    expect((await verifyAgainstContext("Dr. Lee paid 3.5 million [2].", { context })).ok).toBe(
      true,
    );
  });

  test("unknownAnswer is not a claim, but what follows it is", async () => {
    const claims = async (answer: string, unknownAnswer: string) =>
      (await verifyAgainstContext(answer, { context: [], unknownAnswer })).facts.map(({ text }) =>
        text
      );
    expect(await claims("No idea. Ask Kim!", "No idea. Ask Kim.")).toEqual([]);
    expect(await claims("NO IDEA, but it costs $5.", "No idea.")).toEqual(["it costs $5."]);
    expect(await claims("Unknown thieves took it.", "Unknown")).toEqual([
      "Unknown thieves took it.",
    ]);
    expect(await claims("わかりません。", "わかりません。")).toEqual([]);
  });
});
