import { WeirError } from "../../shared/errors.ts";
import { isPlainObject, type JsonValue, toJsonValue, toText, validateDepth } from "../json.ts";
import { generateRandomHex } from "../random-hex.ts";
import type { Provenance } from "./labels.ts";

export interface Variable {
  value: JsonValue;
  label: Provenance;
  /**
   * The tool whose output this is, or an empty string for other content. Unset if the quarantined
   * model may have influenced the value.
   */
  origin?: string;
}

/** An occurrence of a variable in a call's arguments. */
export interface VariableReference {
  /** The argument's name, with dots for nested fields. Array indexes are omitted. */
  path: string;
  variable: Variable;
  /** The string that contains the reference, as the model wrote it. */
  template: string;
  /** That string after substitution. */
  text: string;
  /** Whether the reference is the entire string. */
  isExact: boolean;
}

const VARIABLE_NAME = /\$weir_[0-9a-z]*/i;
/** Also matches `[*]` and the like, so that they are errors instead of text after a whole record. */
const PATH_SEGMENT =
  /\??\.(\w{1,128})|\["([^"\n]{0,128})"\]|\['([^'\n$]{0,128})'\]|\[([^\]\n$]{0,128})\]/gi;
/** A segment that is an error after a primitive value. Any other is literal text there. */
const UNAMBIGUOUS_SEGMENT = /^(?:\.[a-z_]|\[(?:\d+\]|"))/i;
/** A variable name and its path. */
export const REFERENCE: RegExp = new RegExp(
  `${VARIABLE_NAME.source}(?:${PATH_SEGMENT.source}){0,32}`,
  "gi",
);
/** After a primitive value, a file extension, a domain or a new sentence is not a path. */
const LITERAL_SUFFIX =
  /^\.(?:[A-Z]|(?:txt|md|pdf|docx?|xlsx?|pptx?|csv|json|html?|png|jpe?g|zip|com|org|net)$)/;

/** Bounds the output, since a model can reference one large variable many times. */
export const MAX_SUBSTITUTED_CHARACTERS = 50_000_000;

/** Whether `resolve` would find a variable name in `value`. Keys are not searched. */
export function containsVariable(value: unknown, depth = 0): boolean {
  if (typeof value === "string") return VARIABLE_NAME.test(value);
  validateDepth(depth, "An argument");
  return (Array.isArray(value) || isPlainObject(value)) &&
    Object.values(value).some((item) => containsVariable(item, depth + 1));
}

/** The values that the model may reference but not read. */
export class VariableStore {
  readonly byName: Map<string, Variable> = new Map();
  /** Increases whenever an SDK reads a tool's schema, which it does before each model call. */
  schemaReadCount = 0;
  /** Random for each guard, so that a name from another conversation or a lost state is unknown. */
  #suffix: string | undefined;

  add(value: JsonValue, label: Provenance, origin?: string): string {
    const name = `$weir_${this.byName.size + 1}x${this.#suffix ??= generateRandomHex(4)}`;
    this.byName.set(name, { value, label, origin });
    return name;
  }

  /** Returns the value at `reference`, which must be exactly one name and an optional path. */
  get(reference: string): Variable {
    const { variable, suffix } = this.lookUp(reference);
    if (suffix) throw createPathError(reference);
    return variable;
  }

  /**
   * Follows the path in `reference`. `suffix` is its trailing text that is not a path. If `isProse`,
   * that is any text after a variable with a primitive value.
   */
  lookUp(reference: string, isProse = false): { variable: Variable; suffix: string } {
    const name = VARIABLE_NAME.exec(reference)?.[0] ?? reference;
    const root = reference.startsWith(name) && this.byName.get(name.toLowerCase());
    if (!root) {
      throw new WeirError(
        "unknown-variable",
        `There is no variable ${name.slice(0, 40)}. Use a name exactly as a tool gave it.`,
      );
    }
    if (name === reference) return { variable: root, suffix: "" };
    let { value } = root, offset = name.length;
    for (const segment of reference.matchAll(PATH_SEGMENT)) {
      if (segment.index !== offset) break;
      const key = segment[1] ?? segment[2] ?? segment[3] ?? segment[4].trim();
      if (typeof value !== "object" || value === null) {
        if (isProse && offset === name.length || LITERAL_SUFFIX.test(segment[0])) break;
        if (!UNAMBIGUOUS_SEGMENT.test(segment[0])) break;
        throw createPathError(reference);
      }
      if (key === "__proto__" || !Object.prototype.propertyIsEnumerable.call(value, key)) {
        throw createPathError(reference);
      }
      value = (value as Record<string, JsonValue>)[key];
      offset += segment[0].length;
    }
    return { variable: { ...root, value }, suffix: reference.slice(offset) };
  }

  /** Replaces each reference in `text` in one pass, so names inside values are not expanded. */
  substitute(
    text: string,
    onReference: (variable: Variable, isExact: boolean) => void,
    budget: { remaining: number } = { remaining: MAX_SUBSTITUTED_CHARACTERS },
  ): string {
    return text.replace(REFERENCE, (reference) => {
      const { variable, suffix } = this.lookUp(reference);
      const replacement = consumeBudget(budget, toText(variable.value));
      onReference(variable, !suffix && reference === text);
      return replacement + suffix;
    });
  }

  /**
   * Copies `input` with variables substituted. A string that is one name keeps the value's type.
   */
  resolve(
    input: unknown,
    shouldStringify?: (value: JsonValue) => boolean,
  ): { value: unknown; references: VariableReference[] } {
    const references: VariableReference[] = [];
    const budget = { remaining: MAX_SUBSTITUTED_CHARACTERS };
    const resolveString = (template: string, path: string): unknown => {
      const matches: [Variable, boolean][] = [];
      const text = this.substitute(template, (...match) => matches.push(match), budget);
      for (const [variable, isExact] of matches) {
        references.push({ path, variable, template, text, isExact });
        if (isExact && !shouldStringify?.(variable.value)) {
          return toJsonValue(variable.value, "A variable");
        }
      }
      return text;
    };
    const resolveValue = (value: unknown, path: string, depth: number): unknown => {
      if (typeof value === "string") {
        return value.includes("$") ? resolveString(value, path) : value;
      }
      validateDepth(depth, "An argument");
      if (Array.isArray(value)) return value.map((item) => resolveValue(item, path, depth + 1));
      if (!isPlainObject(value)) return value;
      return Object.fromEntries(
        Object.entries(value).map((
          [key, item],
        ) => [key, resolveValue(item, depth ? `${path}.${key}` : key, depth + 1)]),
      );
    };
    return { value: resolveValue(input, "", 0), references };
  }
}

function createPathError(reference: string): WeirError {
  return new WeirError("unknown-variable", `There is no value at ${reference.slice(0, 200)}.`);
}

export function consumeBudget(budget: { remaining: number }, text: string): string {
  if ((budget.remaining -= text.length) >= 0) return text;
  throw new RangeError(`Substituted variables exceed ${MAX_SUBSTITUTED_CHARACTERS} characters.`);
}
