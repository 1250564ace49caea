import { expect, test } from "vitest";
import { completeVerified, createOpenAIBackend, createWorkersAIBackend } from "../../mod.ts";

function createScriptedBackend(...replies: unknown[]) {
  const calls: unknown[] = [];
  function run(model: string, inputs: object) {
    const reply = replies[calls.push([model, inputs]) - 1];
    return reply instanceof Error ? Promise.reject(reply) : Promise.resolve(reply);
  }
  return {
    calls,
    model: createWorkersAIBackend({ binding: { run }, model: "@cf/m", maxRetryDelayMs: 1 }),
  };
}

test("Workers AI: each shape of reply is text", async () => {
  const { calls, model } = createScriptedBackend({ response: "Hi." }, { response: { n: 1 } }, {
    choices: [{ message: { content: "Hi." } }],
  }, {});
  expect([await model("a"), await model("a"), await model("a")]).toEqual(["Hi.", '{"n":1}', "Hi."]);
  expect(calls[0]).toEqual(["@cf/m", {
    max_tokens: 2048,
    messages: [{ role: "user", content: "a" }],
  }]);
  await expect(model("a")).rejects.toThrow(/no text/);
});

test("Workers AI: a lack of capacity is retried, and an unknown model is not", async () => {
  expect(
    await createScriptedBackend(new Error("3040: Out of capacity"), { response: "Hi." }).model("a"),
  ).toBe(
    "Hi.",
  );
  await expect(
    createScriptedBackend(new Error("5007: No such model"), { response: "Hi." }).model("a"),
  ).rejects
    .toThrow(/No such model/);
});

test("wrong options are misuse, and the message leaves the key out", () => {
  for (
    const invalidOptions of [{ baseUrl: "http://localhost" }, { baseURL: "localhost:80" }, {
      model: "",
    }, {
      maxRetries: -1,
    }, { apiKey: "top\nsecret" }]
  ) {
    const create = () => createOpenAIBackend({ model: "m", ...invalidOptions });
    expect(create).toThrow(TypeError);
    expect(create).not.toThrow(/secret/);
  }
});

test("a backend is a client for completeVerified", async () => {
  const { model } = createScriptedBackend({ response: "Returns are accepted within 30 days." });
  const request = { messages: [{ role: "user", content: "When can I return it?" }] };
  const { meta } = await completeVerified(model, request, {
    context: ["Returns are accepted within 30 days."],
  });
  expect(meta?.verification?.ok).toBe(true);
});
