import { isStringArray } from "../../shared/options.ts";
import { isPlainObject, type JsonValue } from "../json.ts";

/** The type that a field's value must have for the model to see it, or a list of allowed values. */
export type TrustedFieldType = "id" | "number" | "boolean" | "date" | "email" | readonly string[];

const ID = /^[\w.:=+/-]{1,128}$/;
const EMAIL = /^([\w.+'-]{1,64})@((?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,24})$/i;
const ISO_DATE =
  /^\d{4}-[01]\d-[0-3]\d(?:[T ][0-2]\d:[0-5]\d(?::[0-6]\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const MAX_WORD_COUNT = 3;
const MAX_WORD_LENGTH = 24;
/** Letters in one case or with an initial capital, with a vowel and no run of five consonants. */
const PRONOUNCEABLE = /^(?=.*[aeiouyAEIOUY])(?!.*[^aeiouyAEIOUY]{5})(?:[A-Za-z][a-z]+|[A-Z]{2,})$/;
/** The share of a token's characters that must be in words for it to count as text. */
const MIN_WORD_SHARE = 0.75;

const TYPE_CHECKS: Record<Extract<TrustedFieldType, string>, (value: JsonValue) => boolean> = {
  id: (value) =>
    typeof value === "string" ? ID.test(value) && !isPhrase(value) : Number.isSafeInteger(value),
  number: (value) => typeof value === "number",
  boolean: (value) => typeof value === "boolean",
  date: (value) => typeof value === "string" && ISO_DATE.test(value),
  email: (value) =>
    typeof value === "string" && !!EMAIL.exec(value)?.slice(1).every((part) => !isPhrase(part, 1)),
};

/** Whether `text` has enough words to hold an instruction. */
function isPhrase(text: string, extraWordCount = 0): boolean {
  if (text.length <= 2 * MAX_WORD_COUNT) return false;
  const words = text.split(/[^a-z\d]/i).flatMap(listWords);
  return words.length > MAX_WORD_COUNT + extraWordCount ||
    words.some((word) => word.length > MAX_WORD_LENGTH);
}

/** Splits `token` at digits and capitals. A hexadecimal or random token has no words. */
function listWords(token: string): string[] {
  if (!/[g-z]/i.test(token)) return [];
  const words = token.split(/\d+|(?<=[a-z])(?=[A-Z])/).filter((run) => PRONOUNCEABLE.test(run));
  const letterCount = words.join("").length;
  const isText = letterCount >= MIN_WORD_SHARE * token.length && letterCount >= 3 * words.length;
  if (isText) return words;
  return /\d/.test(token) ? [] : [token];
}

function listIds(items: unknown[]): unknown[] {
  return items.flat(Infinity).filter((item) => typeof item === "string" && ID.test(item));
}

export function isTrustedFieldType(type: unknown): boolean {
  return isStringArray(type) || typeof type === "string" && Object.hasOwn(TYPE_CHECKS, type);
}

/** Copies `output`, and replaces all that `fields` does not declare with the result of `hide`. */
export function createModelView(
  output: JsonValue,
  fields: Record<string, TrustedFieldType>,
  hide: (value: JsonValue) => string,
): JsonValue {
  interface FieldNode {
    type?: TrustedFieldType;
    children: Map<string, FieldNode>;
  }
  const wildcard: FieldNode | undefined = fields["*"] && { type: fields["*"], children: new Map() };
  const root: FieldNode = { type: wildcard?.type, children: new Map() };
  for (const [path, type] of Object.entries(fields)) {
    if (path === "*") continue;
    let node = root;
    for (const key of path.split(".")) {
      if (!node.children.has(key)) node.children.set(key, { children: new Map() });
      node = node.children.get(key)!;
    }
    node.type = type;
  }

  // An outsider can write keys too. Equal keys share a variable, so that rows keep one shape.
  const variablesByKey = new Map<string, string>();
  function hideKey(key: string): string {
    if (!variablesByKey.has(key)) variablesByKey.set(key, hide(key));
    return variablesByKey.get(key)!;
  }

  function convertValue(value: JsonValue, node: FieldNode | undefined): JsonValue {
    if (!node) return hide(value);
    const { type, children } = node;
    if (Array.isArray(value)) {
      // Each item of ["mail", "it", "to", "eve"] is an id, but the list is a sentence.
      const isSentence = type === "id" && isPhrase(listIds(value).join(" "));
      return value.map((item) => convertValue(item, isSentence ? { children } : node));
    }
    if (isPlainObject(value) && (children.size > 0 || children === root.children)) {
      const view: Record<string, JsonValue> = {};
      for (const key of Object.keys(value)) {
        const child = children.get(key);
        view[child ? key : hideKey(key)] = convertValue(
          value[key],
          child ?? (children === root.children ? wildcard : undefined),
        );
      }
      return view;
    }
    const isValid = typeof type === "string"
      ? TYPE_CHECKS[type](value)
      : type?.includes(value as string);
    return isValid || type && value === null ? value : hide(value);
  }
  return convertValue(output, root);
}
