import { WeirError } from "../../shared/errors.ts";
import { type JsonValue, toText } from "../json.ts";
import { appendAuditEntry } from "./invoke-tool.ts";
import { createLabel, joinAllLabels, joinLabels } from "./labels.ts";
import type { ConversationState } from "./state.ts";

export const COMPARISONS: Record<string, (text: string, operand: string) => boolean> = {
  equals: (text, operand) => text === operand,
  startsWith: (text, operand) => text.startsWith(operand),
  includes: (text, operand) => text.includes(operand),
};

/** Tests hidden text without a model, and shows the result. A list gives one result per item. */
export function compareVariable(
  conversation: ConversationState,
  args: Record<string, unknown>,
  operators: string[],
  trustChoices = false,
): { answer: boolean | boolean[] } {
  const [operator] = operators, { variable } = args, operand = args[operator];
  if (operators.length > 1 || typeof variable !== "string" || typeof operand !== "string") {
    throw new WeirError(
      "tool-denied",
      'Expected "variable" and one string in "equals", "startsWith" or "includes".',
    );
  }
  const { variables } = conversation;
  const subject = variables.get(variable.trim()), inputs = [subject];
  const expected = variables.substitute(operand, (input) => inputs.push(input)).normalize();
  const compareValue = (value: JsonValue) =>
    COMPARISONS[operator](toText(value).normalize(), expected);

  // A test of the quarantined model's answer is equivalent to showing its choice.
  const isTrusted = trustChoices || inputs.every(({ origin }) => origin !== undefined);
  const label = joinAllLabels(inputs.map((input) => input.label));
  conversation.context = joinLabels(
    conversation.context,
    isTrusted ? createLabel([], label.readers) : label,
  );
  appendAuditEntry(conversation, "reveal", "allow", `the model is shown the result of ${operator}`);
  const { value } = subject;
  return { answer: Array.isArray(value) ? value.map(compareValue) : compareValue(value) };
}
