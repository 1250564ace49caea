import { expect, test } from "vitest";
import { createAnthropicBackend, createOpenAIBackend, createWorkersAIBackend } from "../../mod.ts";

const createFetch = (body: object) => () => Promise.resolve(Response.json(body));

const BACKENDS = {
  OpenAI: createOpenAIBackend({
    model: "m",
    fetch: createFetch({ choices: [{ message: { content: "allow" }, finish_reason: "length" }] }),
  }),
  Anthropic: createAnthropicBackend({
    model: "m",
    fetch: createFetch({ content: [{ type: "text", text: "12" }], stop_reason: "max_tokens" }),
  }),
  "Workers AI": createWorkersAIBackend({
    model: "m",
    body: { max_tokens: 1 },
    binding: { run: () => Promise.resolve({ response: 12, usage: { completion_tokens: 1 } }) },
  }),
};

for (const [name, backend] of Object.entries(BACKENDS)) {
  test(`${name}: a reply that reaches the token limit is an error`, async () => {
    await expect(backend("Hi")).rejects
      .toMatchObject({ code: "backend-failed", message: expect.stringContaining("truncated") });
  });
}
