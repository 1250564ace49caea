import { WeirError } from "../../shared/errors.ts";
import type { LLMBackend } from "../../shared/model-types.ts";
import { isStringArray } from "../../shared/options.ts";
import { wrapBackendError } from "../call-model.ts";
import { isPlainObject, toJsonValue } from "../json.ts";
import { callQuarantinedModel, parseReply, stripReasoning } from "../quarantined-model.ts";
import { createStandardSchema, type StandardSchema } from "../standard-schema.ts";
import { compareVariable, COMPARISONS } from "./compare.ts";
import { appendAuditEntry } from "./invoke-tool.ts";
import { createLabel, joinAllLabels, joinLabels } from "./labels.ts";
import type { ConversationState } from "./state.ts";

/** A tool definition for a provider's API. */
export interface ToolDefinition {
  /** The tool's name. */
  name: string;
  /** What it does, for the model. */
  description: string;
  /** A JSON Schema of its arguments. */
  parameters: Record<string, unknown>;
}

export const QUERY_TOOL_NAME = "queryVariable";

const ANSWER_TYPES = ["string", "number", "boolean", "list"];

export function createQueryToolDefinition(): ToolDefinition {
  return {
    name: QUERY_TOOL_NAME,
    description:
      "Asks a reader a question about variables. The answer is a new variable. With equals, startsWith or includes in place of a question, tests one variable's text and shows you the result.",
    parameters: {
      type: "object",
      properties: {
        variable: { type: "string", description: "One or more variable names." },
        question: { type: "string" },
        equals: { type: "string" },
        startsWith: { type: "string" },
        includes: { type: "string" },
        type: {
          type: "string",
          enum: ANSWER_TYPES,
          description: "The type of the answer. A list holds strings.",
        },
        choices: {
          type: "array",
          items: { type: "string" },
          description: "The only answers allowed.",
        },
        show: {
          type: "boolean",
          description: "Shows you the answer. Later tool calls may then need the user's approval.",
        },
      },
      required: ["variable"],
      additionalProperties: false,
    },
  };
}

/** Asks the quarantined model `question`, and returns the name of the variable with its answer. */
export async function queryVariables(
  conversation: ConversationState,
  model: LLMBackend | undefined,
  variableNames: string,
  question: string,
  schema?: StandardSchema,
  signal?: AbortSignal,
): Promise<string> {
  if (!model) {
    throw new TypeError('query() requires the "quarantined" option of createToolGuard.');
  }
  const { variables } = conversation;
  const labels = [conversation.context];
  const content = variables.substitute(`${variableNames}`, ({ label }) => labels.push(label));
  if (labels.length === 1) {
    throw new WeirError("unknown-variable", "Name a variable exactly as a tool gave it.");
  }
  const task = variables.substitute(`${question}`, ({ label }) => labels.push(label));
  const provenance = joinAllLabels(labels);

  const reply = await callQuarantinedModel(model, content, task, schema, signal).catch((error) => {
    // The privileged model reads this message, and the backend's may quote the content.
    if (!error.cause) throw error;
    throw wrapBackendError("The quarantined model failed.", error.cause);
  });
  const parsed = schema ? await parseReply(reply, schema) : { value: stripReasoning(reply) };
  if (!parsed) {
    throw new WeirError("tool-failed", "The quarantined model gave no answer of that type.");
  }
  const name = variables.add(toJsonValue(parsed.value, "The answer"), provenance);
  appendAuditEntry(
    conversation,
    QUERY_TOOL_NAME,
    "allow",
    `the answer stays untrusted, from ${provenance.sources.join(", ")}`,
  ).variable = name;
  return name;
}

/** Implements the `queryVariable` tool. */
export async function runQueryTool(
  conversation: ConversationState,
  { quarantined, trustChoices }: { quarantined?: LLMBackend; trustChoices?: boolean },
  args: unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  const fields = isPlainObject(args) ? args : {};
  const { variable, question, type, choices, show } = fields;
  // Models in strict mode fill unused parameters with null or an empty string.
  const operators = Object.keys(COMPARISONS)
    .filter((operator) => fields[operator] != null && (fields[operator] !== "" || !question));
  if (operators.length) return compareVariable(conversation, fields, operators, trustChoices);
  if (!quarantined) {
    throw new WeirError(
      "tool-denied",
      `${QUERY_TOOL_NAME} has no reader for a question. Use equals, startsWith or includes.`,
    );
  }
  const allowedChoices = choices ?? [];
  if (
    typeof variable !== "string" || typeof question !== "string" ||
    !ANSWER_TYPES.includes((type ?? "string") as string) || !isStringArray(allowedChoices)
  ) {
    throw new WeirError(
      "tool-denied",
      `${QUERY_TOOL_NAME} takes { variable, question, type?, choices?, show? }, with a type from: ${
        ANSWER_TYPES.join(", ")
      }.`,
    );
  }
  const name = await queryVariables(
    conversation,
    quarantined,
    variable,
    question,
    createAnswerSchema(type, allowedChoices),
    signal,
  );
  if (show !== true) return name;

  const answer = conversation.variables.get(name);
  const isTrustedChoice = trustChoices && (allowedChoices.length > 0 || type === "boolean");
  conversation.context = joinLabels(
    conversation.context,
    isTrustedChoice ? createLabel([], answer.label.readers) : answer.label,
  );
  const reason = isTrustedChoice
    ? "the model is shown one of its own choices"
    : "the model is shown an untrusted answer";
  appendAuditEntry(conversation, "reveal", "allow", reason).variable = name;
  return { variable: name, answer: toJsonValue(answer.value, "The answer") };
}

function createAnswerSchema(type: unknown, choices: string[]): StandardSchema | undefined {
  const normalizeChoice = (text: unknown) => `${text}`.toLowerCase().replace(/\.$/, "");
  if (choices.length) {
    return createStandardSchema(
      { enum: choices },
      (value) =>
        choices.find((choice) => choice === value) ??
          choices.find((choice) => normalizeChoice(choice) === normalizeChoice(value)),
    );
  }
  const createParser = (isValid: (value: unknown) => boolean) => (value: unknown) =>
    isValid(value) ? value : undefined;
  if (type === "number") return createStandardSchema({ type }, createParser(Number.isFinite));
  if (type === "boolean") {
    return createStandardSchema(
      { type },
      createParser((value) => typeof value === "boolean"),
    );
  }
  if (type === "list") {
    return createStandardSchema(
      { type: "array", items: { type: "string" } },
      createParser(isStringArray),
    );
  }
}
