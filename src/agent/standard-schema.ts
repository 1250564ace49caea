/** The part of [Standard Schema](https://standardschema.dev) that Weir uses. */
export interface StandardSchema<Output = unknown> {
  /** The property that zod, valibot, arktype and others implement. */
  readonly "~standard": {
    /** Validates a value. */
    readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>;
    /** Converts the schema to JSON Schema, if the library supports it. */
    readonly jsonSchema?: { input(options: { target: "draft-07" }): Record<string, unknown> };
  };
}

/** The validation result of a {@link StandardSchema}. */
export type SchemaResult<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: readonly { readonly message: string }[] };

export function validateSchema(schema: StandardSchema | undefined): void {
  if (schema === undefined || typeof schema?.["~standard"]?.validate === "function") return;
  throw new TypeError(
    'Invalid "schema": expected a Standard Schema, such as z.object({ id: z.string() }).',
  );
}

export function getJsonSchema(schema: StandardSchema): Record<string, unknown> | undefined {
  try {
    return schema["~standard"].jsonSchema?.input({ target: "draft-07" });
  } catch {
    // Some types have no JSON Schema, but can still be validated.
    return undefined;
  }
}

/** Creates a schema from `parse`, which returns `undefined` for invalid input. */
export function createStandardSchema(
  jsonSchema: Record<string, unknown>,
  parse: (input: unknown) => unknown,
): StandardSchema {
  const validate = (input: unknown) => {
    const value = parse(input);
    return value === undefined ? { issues: [{ message: "Wrong type." }] } : { value };
  };
  const standard = {
    version: 1,
    vendor: "weir",
    validate,
    jsonSchema: { input: () => jsonSchema },
  };
  return { "~standard": standard };
}
