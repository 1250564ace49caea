import { isContainer, type JsonObject } from "../../shared/json/values.ts";
import type { DeltaPattern } from "../events/buffered-event.ts";

const CONSTANT = 0, CONTAINER = 1, TEXT = 2, VARIABLE = 3;

/** A field of the reference event. */
interface Field {
  key: string;
  kind: number;
  /** The value of a constant, or an example of a variable. */
  value: unknown;
  isArray: boolean;
  children: Field[];
}

/** The object counterpart of `ByteTemplate`. A matching event is neither cloned nor visited. */
export class ObjectTemplate {
  readonly pattern: DeltaPattern;
  readonly #root: Field;
  #matchedText = "";
  #textSlotCount = 0;

  constructor(reference: JsonObject, pattern: DeltaPattern) {
    this.pattern = pattern;
    this.#root = this.#describeField("", reference);
  }

  /** Returns the text of `event` if it matches, or else an empty string. */
  match(event: JsonObject): string {
    this.#matchedText = "";
    const isMatch = this.#textSlotCount === this.pattern.textKeys.length &&
      this.#matchesContainer(this.#root, event);
    return isMatch ? this.#matchedText : "";
  }

  #describeField(key: string, value: unknown): Field {
    const { text, textKeys, isVariable } = this.pattern, isArray = Array.isArray(value);
    const field: Field = { key, kind: CONSTANT, value, isArray, children: [] };
    if (isContainer(value)) {
      field.kind = CONTAINER;
      field.value = field;
      for (const childKey in value) {
        field.children.push(this.#describeField(childKey, value[childKey]));
      }
    } else if (value === text && textKeys.includes(key)) {
      field.kind = TEXT;
      field.value = field;
      this.#textSlotCount++;
    } else if ((typeof value === "string" || typeof value === "number") && isVariable(key, value)) {
      field.kind = VARIABLE;
    }
    return field;
  }

  #matchesContainer({ children, isArray }: Field, container: JsonObject): boolean {
    let index = 0;
    if (Array.isArray(container)) {
      if (!isArray || container.length !== children.length) return false;
      for (; index < children.length; index++) {
        if (!this.#matchesField(children[index], container[index])) return false;
      }
      return true;
    }
    for (const key in container) {
      if (index === children.length) return false;
      const field = children[index++], value = container[key];
      if (field.key !== key || (value !== field.value && !this.#matchesField(field, value))) {
        return false;
      }
    }
    return !isArray && index === children.length;
  }

  #matchesField(field: Field, value: unknown): boolean {
    const { kind } = field;
    if (kind === CONTAINER) {
      return typeof value === "object" && value !== null &&
        this.#matchesContainer(field, value as JsonObject);
    }
    if (kind === CONSTANT) return value === field.value;
    if (typeof value !== "string") {
      return typeof value === "number" && typeof field.value === "number";
    }
    if (kind === VARIABLE) return this.pattern.reply.stringGuard.isPaddingMatchFree(value);
    return value !== "" && value === (this.#matchedText ||= value);
  }
}
