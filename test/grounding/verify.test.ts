import { describe, expect, test } from "vitest";
import { type NliVerifier, verifyAgainstContext } from "../../src/grounding/mod.ts";
import { createRandom } from "../support/random.ts";

const context = ["Shipping is free.", "We are in Oslo. We accept returns within 30 days."];

describe("verifyAgainstContext", () => {
  test("reports the offsets of a claim and its evidence, and the reason", async () => {
    const answer = "- Shipping is free.\n- We accept returns within **90 days**.";
    const { facts: [, fact], ...report } = await verifyAgainstContext(answer, { context });
    expect(report).toEqual({ ok: false, unsupported: [fact], supportRatio: 0.5 });
    expect(answer.slice(fact.start, fact.end)).toBe("We accept returns within **90 days**.");
    expect(fact.reason).toBe("the source says 30 days");
    expect(fact.evidence).toEqual({ passage: 1, start: 16, end: 49, text: context[1].slice(16) });
  });

  test("a claim starts after the abstention before it", async () => {
    for (const answer of ["I don't know, but it is $5.", "I am not sure why, but it is $5."]) {
      const { facts: [{ start, end }] } = await verifyAgainstContext(answer, { context });
      expect(answer.slice(start, end)).toBe("it is $5.");
    }
  });

  test("evidence may span sentences, or lie in a JSON string with escapes", async () => {
    const prose =
      "Rain fell. Marie Curie was a chemist. She won the Nobel Prize in 1911. Snow fell.";
    const spanning = await verifyAgainstContext("Marie Curie won the Nobel Prize.", {
      context: [prose],
    });
    expect(spanning.facts[0].evidence?.text).toBe(prose.slice(11, -11));
    const json = JSON.stringify({ note: `"Hi"\n\u0001 ${prose} ${prose}` });
    const record = await verifyAgainstContext("Snow fell.", { context: [json] });
    expect(record.facts[0].evidence?.text).toBe("Snow fell.");
  });

  test("tolerateUnverified leaves unverified claims to the ratio, but never a contradicted one", async () => {
    const ok = async (last: string, options: object) =>
      (await verifyAgainstContext("Shipping is free. ".repeat(9) + last, { context, ...options }))
        .ok;
    expect(await ok("Cats purr.", {})).toBe(false);
    expect(await ok("Cats purr.", { tolerateUnverified: true })).toBe(true);
    expect(await ok("Cats purr.", { tolerateUnverified: true, minSupportRatio: 0.95 })).toBe(false);
    expect(await ok("Shipping is not free.", { tolerateUnverified: true, minSupportRatio: 0 }))
      .toBe(false);
  });

  test("an answer with no claims is ok, and an empty context supports nothing", async () => {
    for (const answer of ["", "The documents don't say."]) {
      expect(await verifyAgainstContext(answer, { context })).toEqual({
        ok: true,
        facts: [],
        unsupported: [],
        supportRatio: 1,
      });
    }
    for (const empty of [[], ["", " "]]) {
      expect(await verifyAgainstContext("It is free.", { context: empty })).toMatchObject({
        ok: false,
        supportRatio: 0,
        facts: [{ verdict: "unverified", score: 0, reason: "the context is empty" }],
      });
    }
  });

  test("rejects invalid options", async () => {
    for (const minSupportRatio of [-0.1, 85, NaN]) {
      await expect(verifyAgainstContext("", { context, minSupportRatio })).rejects.toThrow(
        RangeError,
      );
    }
    await expect(verifyAgainstContext("", { context: "text" as never })).rejects.toThrow(TypeError);
    await expect(verifyAgainstContext("", { context: Array(51).fill("x".repeat(1e6)) })).rejects
      .toThrow(/limit/);
  });

  test("reindexes a context array after it is mutated", async () => {
    const passages = ["It is red."];
    for (let iteration = 0; iteration < 3; iteration++) {
      expect((await verifyAgainstContext("It is red.", { context: passages })).ok).toBe(true);
    }
    passages[0] = "It is not red.";
    expect((await verifyAgainstContext("It is red.", { context: passages })).ok).toBe(false);
  });

  test("any text gives scores and spans within bounds", async () => {
    const random = createRandom(2);
    const parts = [
      ...`.,;:|-$€%"{}[]*#\n  09十百店な½°\u0301\ud83d`,
      "not ",
      "May ",
      "one ",
      "and ",
      "U.S.",
      "over ",
      "```",
      "that ",
      "1/2",
      "3:5",
    ];
    const text = () =>
      Array.from({ length: random.nextInteger(25) }, () => random.pick(parts)).join("");
    for (let iteration = 0; iteration < 1500; iteration++) {
      const answer = text();
      const passages = [text(), JSON.stringify({ [text()]: [text(), null, 1] }), answer.slice(2)];
      for (
        const { score, start, end, evidence }
          of (await verifyAgainstContext(answer, { context: passages })).facts
      ) {
        const valid = score >= 0 && score <= 1 && start < end && end <= answer.length &&
          (!evidence || evidence.end <= passages[evidence.passage].length);
        if (!valid) expect([answer, passages, score]).toBeUndefined();
      }
    }
  });
});

describe("with an entailment model", () => {
  test("the model decides, on evidence that fits its window", async () => {
    const premises: string[] = [];
    const nli: NliVerifier = {
      windowChars: 200,
      verify: (
        claim,
        evidence,
      ) => (premises.push(evidence),
        Promise.resolve({ entailed: claim.includes("month"), score: 0.7 })),
    };
    const long = ["Rain fell on the hills. ".repeat(500), ...context];
    const { facts } = await verifyAgainstContext("Returns get a month. Shipping is free.", {
      context: long,
      nli,
    });
    expect(facts.map(({ verdict }) => verdict)).toEqual(["supported", "unverified"]);
    expect(premises[0]).toContain("within 30 days");
    expect(premises[0].length).toBeLessThanOrEqual(200);
  });

  test("combines an unsure result with the built-in score", async () => {
    const nli = { verify: () => Promise.resolve({ entailed: true, score: 0.6, unsure: true }) };
    const { facts } = await verifyAgainstContext("Shipping is free. Cats purr.", { context, nli });
    expect(facts.map(({ supported }) => supported)).toEqual([true, false]);
  });

  test("runs a bounded number of calls at once", async () => {
    let activeCount = 0, maxActiveCount = 0;
    const verify = async () => {
      maxActiveCount = Math.max(maxActiveCount, ++activeCount);
      await new Promise((resolve) => setTimeout(resolve));
      activeCount--;
      return { entailed: true, score: 1 };
    };
    const report = await verifyAgainstContext("It is free. ".repeat(12), {
      context,
      nli: { verify },
    });
    expect([maxActiveCount, report.facts.length, report.ok]).toEqual([4, 12, true]);
  });

  test("reports an error or a malformed result as unsupported", async () => {
    for (
      const verify of [
        () => Promise.reject(new Error("down")),
        () => Promise.resolve({ entailed: true, score: NaN }),
      ]
    ) {
      const { facts } = await verifyAgainstContext("Shipping is free.", {
        context,
        nli: { verify },
      });
      expect(facts).toMatchObject([{ supported: false, score: 0, error: expect.any(Error) }]);
    }
  });
});
