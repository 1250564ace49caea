// Wraps AI SDK tools structurally, so that Weir does not depend on the SDK.
import type { JsonObject } from "../../shared/json/values.ts";
import { isPlainObject } from "../json.ts";
import { getJsonSchema, type StandardSchema } from "../standard-schema.ts";
import { type ToolInvocation, validateResolved } from "./invoke-tool.ts";
import type { ToolPolicy } from "./policy.ts";
import { createResolvedInput, getOriginalInput } from "./resolved-input.ts";
import { containsVariable, type VariableStore } from "./variables.ts";

export interface SdkTool {
  inputSchema?: unknown;
  contextSchema?: unknown;
  execute(input: unknown, options?: { abortSignal?: AbortSignal }): unknown;
  needsApproval?: boolean | ((input: unknown, options: unknown) => unknown);
  /** Mastra's name for `needsApproval`. */
  requireApproval?: SdkTool["needsApproval"];
  toModelOutput?(options: { output: unknown }): unknown;
}

/** What the SDK's `jsonSchema()` and `zodSchema()` return. */
interface SdkSchema {
  jsonSchema: unknown;
  validate?(value: unknown): Promise<{ success: boolean; value?: unknown }>;
}

export function wrapSdkTool(
  tool: SdkTool,
  variables: VariableStore,
  policy: ToolPolicy,
  invokeTool: (call: Omit<ToolInvocation, "tool" | "policy">) => Promise<unknown>,
): SdkTool {
  const { inputSchema, validate } = extendSchemaForVariables(
    tool.inputSchema,
    exposeValues,
    () => variables.schemaReadCount++,
  );
  const { toModelOutput } = tool;
  let activeRuleCount = 0;

  /** Tries the same conversions as the call itself. Throws if a variable is unknown. */
  async function resolveInput(input: unknown): Promise<{ value: unknown } | undefined> {
    const { value, references } = variables.resolve(input);
    return references.length
      ? await validateResolved(variables, input, value, validate)
      : { value };
  }

  /** If `input` cannot be resolved, it is returned as it is, and the call is denied later. */
  async function exposeValues(input: unknown): Promise<unknown> {
    const resolved = await resolveInput(input).catch(() => undefined);
    const { schemaReadCount } = variables;
    return isPlainObject(input) && isPlainObject(resolved?.value)
      ? createResolvedInput(input, resolved.value, {
        isPending: () => variables.schemaReadCount === schemaReadCount,
        isInRule: () => activeRuleCount > 0,
      })
      : input;
  }

  /** A predicate must receive the values: a variable name would pass a limit on amounts. */
  const wrapPredicate =
    (predicate: SdkTool["needsApproval"]) => async (input: unknown, options: unknown) => {
      if (typeof predicate !== "function") return !!predicate;
      try {
        const resolved = await resolveInput(getOriginalInput(input));
        return !resolved || !!await predicate.call(tool, resolved.value, options);
      } catch {
        return true;
      }
    };
  const needsApproval = wrapPredicate(tool.needsApproval ?? tool.requireApproval);

  const wrappedTool: SdkTool = {
    ...tool,
    // A variable name replaces the output, so `outputSchema` no longer applies.
    ...{ outputSchema: undefined },
    inputSchema,
    async execute(sdkInput, options) {
      const input = getOriginalInput(sdkInput);
      // Without `options` the caller is `guard.call`, so no SDK has validated or approved the
      // input.
      const context = options ?? { toolCallId: "", messages: [], abortSignal: undefined };
      const isNamed = isPlainObject(input);
      return await invokeTool({
        args: isNamed ? input : { 0: input },
        validate: isNamed ? validate : async (args) => {
          // No approval rule has seen the fields of a variable that replaces the entire input.
          if (isPlainObject((args as JsonObject)[0])) return undefined;
          const validated = await validate((args as JsonObject)[0]);
          return validated && { value: { 0: validated.value } };
        },
        requiresValidation: !options,
        needsApproval: !options && await needsApproval(input, context),
        execute: (args) => tool.execute(isNamed ? args : args[0], context),
        signal: context.abortSignal,
      });
    },
    ...typeof tool.needsApproval === "function" && { needsApproval },
    ...typeof tool.requireApproval === "function" &&
      { requireApproval: wrapPredicate(tool.requireApproval) },
    ...toModelOutput && {
      toModelOutput: (options: { input?: unknown; output: unknown }) =>
        variables.byName.has(options.output as string)
          ? { type: "text", value: options.output }
          : policy.trustedFields &&
              (!policy.trusted || containsVariable(getOriginalInput(options.input)))
          ? { type: "json", value: options.output }
          : toModelOutput.call(tool, options),
    },
  };
  // The SDK reads this property one microtask before it calls the tool's `toolApproval` rule.
  return Object.defineProperty(wrappedTool, "contextSchema", {
    configurable: true,
    get() {
      activeRuleCount++;
      queueMicrotask(() => queueMicrotask(() => activeRuleCount--));
      return tool.contextSchema;
    },
  });
}

/**
 * The SDK validates arguments before the guard does, and would reject a variable name in a number
 * or email field. The extended schema accepts input with variables; `validate` runs after
 * substitution.
 */
function extendSchemaForVariables(
  originalSchema: unknown,
  exposeValues: (input: unknown) => Promise<unknown>,
  onSchemaRead: () => void,
): { inputSchema: unknown; validate: NonNullable<ToolInvocation["validate"]> } {
  const isStandardSchema = (schema: unknown): schema is StandardSchema =>
    !!(schema as JsonObject)?.["~standard"];
  const schema = typeof originalSchema === "function" && !isStandardSchema(originalSchema)
    ? originalSchema()
    : originalSchema;
  const suppressErrors =
    (validateValue: (value: unknown) => Promise<{ value: unknown } | undefined>) =>
    (value: unknown) => validateValue(value).catch(() => undefined);

  if (isStandardSchema(schema)) {
    const standard = schema["~standard"];
    const validate = suppressErrors(async (value) => {
      const result = await standard.validate(value);
      return result.issues ? undefined : result;
    });
    const jsonSchema = getJsonSchema(schema);
    // Only the SDK can convert this schema, so variables fit only its plain strings.
    if (!jsonSchema) {
      const { transform } = schema as { transform?(callback: unknown): unknown };
      const exposeVariables = (value: unknown) =>
        containsVariable(value) ? exposeValues(value) : value;
      return { inputSchema: transform?.call(schema, exposeVariables) ?? schema, validate };
    }
    const extendedSchema = {
      version: 1,
      vendor: "weir",
      validate: (value: unknown) =>
        containsVariable(value)
          ? exposeValues(value).then((value) => ({ value }))
          : standard.validate(value),
      jsonSchema: {
        input() {
          onSchemaRead();
          return widenJsonSchema(jsonSchema);
        },
      },
    };
    return { inputSchema: { "~standard": extendedSchema }, validate };
  }

  const sdkSchema = schema as SdkSchema | undefined;
  const validateValue = async (value: unknown) =>
    await sdkSchema?.validate?.(value) ?? { success: true, value };
  const validate = suppressErrors(async (value) => {
    const result = await validateValue(value);
    return result.success ? { value: result.value } : undefined;
  });
  if (!sdkSchema || !("jsonSchema" in sdkSchema)) return { inputSchema: originalSchema, validate };
  const inputSchema = {
    [Symbol.for("vercel.ai.schema")]: true,
    get jsonSchema() {
      onSchemaRead();
      return Promise.resolve(sdkSchema.jsonSchema).then(widenJsonSchema);
    },
    validate: async (value: unknown) =>
      containsVariable(value)
        ? { success: true, value: await exposeValues(value) }
        : await validateValue(value),
  };
  return { inputSchema, validate };
}

/** Copies `jsonSchema` so that each field also accepts a variable name. */
function widenJsonSchema(jsonSchema: unknown): unknown {
  if (!isPlainObject(jsonSchema)) return jsonSchema;
  const widenField = (field: unknown) => {
    const isFreeText = isPlainObject(field) &&
      Object.keys(field).every((key) =>
        key === "description" || key === "type" && field.type === "string"
      );
    return isFreeText
      ? field
      : { anyOf: [widenJsonSchema(field), { type: "string", description: "A variable's name." }] };
  };
  const { properties, items } = jsonSchema;
  return {
    ...jsonSchema,
    ...isPlainObject(properties) && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, field]) => [name, widenField(field)]),
      ),
    },
    ...isPlainObject(items) && { items: widenField(items) },
  };
}
