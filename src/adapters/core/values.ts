// Converts between the text that frameworks pass around and the data that policies read.
import {
  filterObjects,
  getObjectOrEmpty,
  isObject,
  type JsonObject,
} from "../../shared/json/values.ts";

const DECIMAL_NUMBER = /^-?\d{1,15}(?:\.\d+)?$/;

export function toText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value) ?? "";
}

/**
 * Returns the data in a tool's `content`. Text blocks are joined, and the JSON text of an object or
 * an array is parsed. An integer that a double would round stays text.
 */
export function unwrapContent(content: unknown): unknown {
  const isTextBlock = (block: unknown) =>
    isObject(block) && /^(?:input_)?text$/.test(`${block.type}`) && typeof block.text === "string";
  const blocks = [content].flat();
  const text = blocks.length > 0 && blocks.every(isTextBlock)
    ? filterObjects(blocks).map((block) => block.text).join("\n")
    : content;
  if (typeof text !== "string" || !/^\s*[[{]/.test(text)) return text;
  try {
    return JSON.parse(
      text,
      (_key, value, context?: { source: string }) =>
        Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source ?? value : value,
    );
  } catch {
    return text;
  }
}

/** Returns the structured content of a successful MCP result, and otherwise its text or its blocks. */
export function unwrapMcpResult(result: JsonObject): { value: unknown; isError: boolean } {
  const isError = result.isError === true;
  const blocks = filterObjects(result.content).map((block) => {
    const { text } = getObjectOrEmpty(block.resource);
    return text === undefined ? block : { type: "text", text };
  });
  const content = blocks.length > 0 ? unwrapContent(blocks) : result.toolResult ?? "";
  return { value: isError ? content : result.structuredContent ?? content, isError };
}

/** Converts substituted values where `schema` expects a string or a number. It validates nothing. */
export function coerceToSchema(value: unknown, schema: unknown): unknown {
  const { anyOf, oneOf } = getObjectOrEmpty(schema);
  const branches = filterObjects(anyOf ?? oneOf ?? [schema]);
  const types = branches.flatMap(({ type }) => type).filter((type) => type !== "null");
  if (value === null || value === undefined || types.length !== 1) return value;
  const { properties, items } = branches.find(({ type }) => type !== "null")!;
  if (types[0] === "string") return toText(value);
  if (types[0] === "number" || types[0] === "integer") {
    return typeof value === "string" && DECIMAL_NUMBER.test(value.trim()) ? Number(value) : value;
  }
  if (Array.isArray(value)) return value.map((item) => coerceToSchema(item, items));
  if (!isObject(value) || !isObject(properties)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, coerceToSchema(item, properties[key])]),
  );
}
