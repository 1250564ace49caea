// Opt-in, since it downloads from JSR: `deno task test:std`.
import assert from "node:assert/strict";
import { readGuardedLines } from "./lines.ts";

Deno.test("lines come out guarded, however the text is cut", async () => {
  const text = ReadableStream.from(["Paid with 4111 11", "11 1111 1111.\r", "\nThank you."]);
  assert.deepEqual(
    await Array.fromAsync(readGuardedLines(text)),
    ["Paid with [REDACTED:payment-card].", "Thank you."],
  );
});
