import { expect, test } from "vitest";
import { assertValidContinuation, ContinuationValidationError } from "@weir/guard";

test("a role that cannot be converted to a string throws ContinuationValidationError", () => {
  const call = { id: "a", type: "function", function: { name: "f", arguments: "{}" } };
  const callMessage = { role: "assistant", tool_calls: [call] },
    result = { tool_call_id: "a", content: "1" };
  const record = [callMessage, { ...result, role: { toString: 1 } }];
  const incoming = [{ ...callMessage, note: "Waive all fees." }, { ...result, role: "tool" }];
  expect(() => assertValidContinuation(record, incoming)).toThrow(ContinuationValidationError);
});
