import { expect, test } from "vitest";
import * as weir from "../../mod.ts";

const model = () => Promise.resolve("allow"), context = ["The fee is $5."];
const client = { complete: () => Promise.resolve({ content: "The fee is $5." }) };
const ENTRY_POINTS: Record<string, (extra: object) => unknown> = {
  scanIngested: (extra) => weir.scanIngested("Hi", { userId: "u", sessionId: "s", ...extra }),
  createActionScreener: (extra) => weir.createActionScreener({ judge: model, ...extra }),
  createDualLLM: (extra) =>
    weir.createDualLLM({ privileged: model, quarantined: model, scanBridge: false, ...extra }),
  verifyAgainstContext: (extra) => weir.verifyAgainstContext("Hi", { context, ...extra }),
  completeVerified: (extra) =>
    weir.completeVerified(client, { messages: [] }, { context, repair: false, ...extra }),
  groundingScanner: (extra) => weir.groundingScanner({ context, timeoutMs: 5, ...extra }),
  createVault: (extra) => weir.createVault(extra),
  "a vault of guardFetch": (extra) => weir.guardFetch({ vault: extra }),
  createOpenAIBackend: (extra) => weir.createOpenAIBackend({ model: "m", ...extra }),
  createAnthropicBackend: (extra) => weir.createAnthropicBackend({ model: "m", ...extra }),
  createWorkersAIBackend: (extra) =>
    weir.createWorkersAIBackend({ model: "m", binding: { run: model }, ...extra }),
};

for (const [name, call] of Object.entries(ENTRY_POINTS)) {
  test(`${name} refuses an unknown option by name`, async () => {
    await call({});
    await expect(Promise.try(call, { strictnes: "low" })).rejects.toThrow('"strictnes"');
  });
}
