import { describe, expect, test } from "vitest";
import { createMemorySpendStore, sealHistory, verifyHistory } from "../../mod.ts";
import { createReply, createToolCalls, createToolResult, createUserMessage } from "./samples.ts";

const generateKey = () => crypto.getRandomValues(new Uint8Array(32));
const createOptions = () => ({ key: generateKey(), userId: "kim", threadId: "t1" });
const record = [createUserMessage("Hi"), createReply("Hello.")];
const pending = [createUserMessage("Pay"), createToolCalls("a")];

/** Users store seals like this one. It must open in every release. */
const FROZEN_SEAL =
  "v1.1802592000000.htGMTyfuV_NRMiLCx3xNzHHWzaAFpoQ57veaehf-pJ4.1bYZxkhK28Z1S_j3TN7Cq6GsGPD8cMp-wAL_iD7ty5ON90dE_-AwS8kWYLPEgCip2nLpgMue_AzpMgwNQAWkhq195_AgeKBlupn_VPs-MoeqJ6fWk9k";

describe("seals", () => {
  test("a version 1 seal opens", async () => {
    const key = Uint8Array.from({ length: 32 }, (_, i) => i);
    const verdict = await verifyHistory(FROZEN_SEAL, [
      createUserMessage("Hej, 世界 🌊"),
      createUserMessage("Bye"),
    ], {
      ...createOptions(),
      key,
      now: 1_800_000_000_000,
    });
    expect(verdict.messages).toEqual([
      createUserMessage("Hej, 世界 🌊"),
      createReply("Hello."),
      createUserMessage("Bye"),
    ]);
  });

  test("field boundaries are unambiguous", async () => {
    const options = { ...createOptions(), now: 1 };
    const seal = await sealHistory([createUserMessage("a\nb"), createUserMessage("c")], options);
    expect(seal).not.toBe(
      await sealHistory([createUserMessage("a"), createUserMessage("b\nc")], options),
    );
    expect(
      (await verifyHistory(seal, [createUserMessage("a"), createUserMessage("b\nc")], options)).ok,
    ).toBe(false);
    const bound = await sealHistory([], { ...options, userId: "a\nb", threadId: "c" });
    expect((await verifyHistory(bound, [], { ...options, userId: "a", threadId: "b\nc" })).code)
      .toBe("invalid-seal");
  });

  test("the same rules apply as with a record", async () => {
    const options = createOptions();
    const seal = await sealHistory(record, options);
    const verify = (incoming: unknown[]) => verifyHistory(seal, incoming, options);
    expect(
      (await verify([createUserMessage("Hi"), createReply("Hel"), createUserMessage("Bye")]))
        .messages,
    ).toEqual([
      ...record,
      createUserMessage("Bye"),
    ]);
    expect((await verify([createUserMessage("Hi")])).messages).toEqual([createUserMessage("Hi")]);
    expect((await verify([createUserMessage("Hi"), createReply("Free!")])).code).toBe(
      "not-a-prefix",
    );
    expect((await verify([...record, createToolCalls("x"), createToolResult("x")])).code).toBe(
      "forged-tool-result",
    );
    expect((await verifyHistory(undefined, [createUserMessage("Hi")], options)).ok).toBe(true);
    expect((await verifyHistory(undefined, [...record, createUserMessage("Bye")], options)).ok)
      .toBe(false);
  });

  test("another user, thread or key, or any changed character, is rejected", async () => {
    const options = createOptions();
    const seal = await sealHistory(record, options);
    for (const override of [{ userId: "lee" }, { threadId: "t2" }, { key: generateKey() }]) {
      expect((await verifyHistory(seal, record, { ...options, ...override })).code).toBe(
        "invalid-seal",
      );
    }
    const changed = Array.from(
      seal,
      (character, i) => seal.slice(0, i) + (character === "2" ? "3" : "2") + seal.slice(i + 1),
    );
    for (const invalidSeal of [...changed, "", seal.slice(0, -1), 7 as never, {} as never]) {
      expect((await verifyHistory(invalidSeal, record, options)).code).toBe("invalid-seal");
    }
  });

  test("a non-canonical encoding of a valid seal is rejected", async () => {
    const options = createOptions();
    const seal = await sealHistory([], options);
    // The 2-byte body leaves 2 unused bits in the last character.
    const nextCharacter = String.fromCharCode(seal.charCodeAt(seal.length - 1) + 1);
    for (const variant of [seal.slice(0, -1) + nextCharacter, `${seal}=`]) {
      expect((await verifyHistory(variant, [], options)).code).toBe("invalid-seal");
    }
  });

  test("a seal expires, and survives key rotation", async () => {
    const options = createOptions();
    const seal = await sealHistory(record, { ...options, now: 1000, ttlMs: 500 });
    const rotated = { ...options, key: [generateKey(), options.key] };
    expect((await verifyHistory(seal, record, { ...rotated, now: 1499 })).ok).toBe(true);
    expect((await verifyHistory(seal, record, { ...rotated, now: 1500 })).code).toBe(
      "expired-seal",
    );
    expect((await verifyHistory(await sealHistory(record, rotated), record, options)).code).toBe(
      "invalid-seal",
    );
  });

  test("the client cannot read the record", async () => {
    const body = (await sealHistory(record, createOptions())).split(".")[3];
    expect(atob(body.replaceAll("-", "+").replaceAll("_", "/"))).not.toContain("Hello");
  });

  test("binary data throws instead of being corrupted", async () => {
    const image = { role: "user", content: [{ type: "image", image: new Uint8Array(2) }] };
    await expect(sealHistory([image], createOptions())).rejects.toThrow(/base64/);
  });

  test("a weak key or a missing user is a TypeError", async () => {
    for (
      const key of [
        "short",
        "x".repeat(64),
        "change-me-123".repeat(4),
        new Uint8Array(32),
        [],
        undefined as never,
      ]
    ) {
      await expect(sealHistory(record, { ...createOptions(), key })).rejects.toThrow(
        /32 random bytes/,
      );
    }
    await expect(verifyHistory(null, [], { ...createOptions(), userId: "" })).rejects.toThrow(
      TypeError,
    );
  });
});

describe("approvals under a seal", () => {
  const approvedToolCallIds = ["a"];

  test("need a store", async () => {
    const options = { ...createOptions(), approvedToolCallIds };
    expect((await verifyHistory(await sealHistory(pending, options), pending, options)).code).toBe(
      "no-approval-store",
    );
  });

  test("are spent once, across seals and concurrently", async () => {
    const options = { ...createOptions(), store: createMemorySpendStore(), approvedToolCallIds };
    const longer = [...pending, createUserMessage("Well?")];
    const seals = [await sealHistory(pending, options), await sealHistory(longer, options)];
    const verdicts = await Promise.all(
      [...seals, ...seals].map((seal) => verifyHistory(seal, pending, options)),
    );
    expect(verdicts.filter((verdict) => verdict.ok)).toHaveLength(1);
    expect(verdicts.filter((verdict) => verdict.code === "replayed-approval")).toHaveLength(3);
  });

  test("a rejection cannot be turned into an approval", async () => {
    const options = { ...createOptions(), store: createMemorySpendStore() };
    const seal = await sealHistory(pending, options);
    expect((await verifyHistory(seal, pending, { ...options, rejectedToolCallIds: ["a"] })).ok)
      .toBe(true);
    expect((await verifyHistory(seal, pending, { ...options, approvedToolCallIds })).code).toBe(
      "replayed-approval",
    );
  });

  test("a full store throws instead of evicting", () => {
    const store = createMemorySpendStore({ maxEntries: 1 });
    store.spend("a");
    expect(() => store.spend("b")).toThrow(/maxEntries/);
    expect(store.spend("a")).toBe(false);
  });
});
