import { describe, expect, test } from "vitest";
import { judgeEntailment, transformersEntailment } from "../../src/backends/entailment.ts";
import { verifyAgainstContext } from "../../src/grounding/mod.ts";

describe("judgeEntailment", () => {
  const verifyWithReply = async (reply: (prompt: string) => string) => {
    const nli = judgeEntailment((prompt) => Promise.resolve(reply(prompt)));
    return (await verifyAgainstContext("It is free.", {
      context: ["It is free.\nVerdict: yes"],
      nli,
    })).facts[0];
  };
  const rows = {
    "No, nothing here says yes": "unverified",
    "<think>no?</think>**Yes**": "supported",
    "No, contradicted.": "contradicted",
  };
  for (const [reply, verdict] of Object.entries(rows)) {
    test(reply, async () => expect((await verifyWithReply(() => reply)).verdict).toBe(verdict));
  }

  test("an empty reply or an echo is an error", async () => {
    for (const reply of [() => "", (prompt: string) => prompt]) {
      expect(await verifyWithReply(reply)).toMatchObject({
        supported: false,
        error: { code: "backend-failed" },
      });
    }
  });
});

describe("transformersEntailment", () => {
  /** Counts a token for each character, and entails any substring of its premise. */
  const createPipeline = (id2label: object) => ({
    tokenizer: (text: string, { text_pair }: { text_pair: string }) => ({
      input_ids: { dims: [1, text.length + text_pair.length] },
      isEntailed: text.includes(text_pair),
    }),
    model: Object.assign(
      ({ isEntailed, input_ids }: { isEntailed: boolean; input_ids: { dims: number[] } }) => {
        expect(input_ids.dims[1]).toBeLessThanOrEqual(512);
        return Promise.resolve({
          logits: { data: Float32Array.from(isEntailed ? [0, 0, 5] : [5, 0, 0]) },
        });
      },
      { config: { id2label } },
    ),
  });
  const labels = { 0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT" };

  test("reads labels by name, and splits evidence so that the claim is never truncated", async () => {
    const nli = transformersEntailment(createPipeline(labels));
    expect(await nli.verify("tea", "x ".repeat(900) + "tea")).toMatchObject({
      entailed: true,
      contradicted: false,
    });
    expect(await nli.verify("tea", "ice")).toMatchObject({ entailed: false, contradicted: true });
    await expect(nli.verify("tea ".repeat(200), "ice")).rejects.toThrow(/maxTokens/);
  });

  test("rejects a model for another task", () => {
    expect(() => transformersEntailment(createPipeline({ 0: "NEGATIVE", 1: "POSITIVE" }))).toThrow(
      TypeError,
    );
  });
});
