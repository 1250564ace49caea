import type { Attachment, FieldKind, InputFormat, PartKind } from "../providers/common/input.ts";
import { INPUT_FORMATS } from "../providers/input-formats.ts";
import type { JsonObject } from "../shared/json/values.ts";

/** What a key of a message or part implies about its value. */
export interface KeyInfo {
  kind: PartKind | undefined;
  /** Whether a string value is an identifier or opaque, and must reach the provider as it is. */
  isProtocol: boolean;
  /** Whether the value is free-form JSON. */
  isData: boolean;
}

const PROTOCOL_KEY = /^(?:name|status|state|toolName|id|ur[il])$|_id$|Id$|^encrypted_/;
/** Real requests use a few dozen short keys and types. Others are classified each time. */
const MAX_MEMOIZED_NAMES = 512;
const MAX_MEMOIZED_LENGTH = 64;

/** The union of all providers' request formats. */
export class InputSchema {
  readonly fields: Map<string, FieldKind> = mergeTables((format) => format.fields);
  readonly roles: Map<string, PartKind> = mergeTables((format) => format.roles);
  readonly schemaKeys: Set<string> = new Set(
    collectFormatValues((format) => format.schemaKeys).flat(),
  );
  readonly #keys = mergeTables((format) => format.keys);
  readonly #types = mergeTables((format) => format.types);
  readonly #dataKeys = collectFormatValues((format) => format.dataKeys).flat();
  readonly #signatureTests = collectFormatValues((format) => format.isSigned);
  readonly #attachmentFinders = collectFormatValues((format) => format.findAttachment);

  readonly describeKey: (key: string) => KeyInfo = memoizeByName((key) => ({
    kind: this.#keys.get(key),
    isProtocol: PROTOCOL_KEY.test(key),
    isData: this.#dataKeys.includes(key),
  }));

  readonly #describeType = memoizeByName((type) => ({
    kind: this.#types.get(type) ??
      collectFormatValues((format) => format.classifyType?.(type)).at(0),
  }));

  classifyType(type: unknown): PartKind | undefined {
    return typeof type === "string" && type !== "text" ? this.#describeType(type).kind : undefined;
  }

  isSigned(part: JsonObject): boolean {
    return this.#signatureTests.some((isSigned) => isSigned(part));
  }

  findAttachment(part: JsonObject): Attachment | undefined {
    for (const findAttachment of this.#attachmentFinders) {
      const attachment = findAttachment(part);
      if (attachment) return attachment;
    }
  }
}

function collectFormatValues<Value>(getValue: (format: InputFormat) => Value | undefined): Value[] {
  return INPUT_FORMATS.map(getValue).filter((value) => value !== undefined);
}

function mergeTables<Value>(
  getTable: (format: InputFormat) => Record<string, Value> | undefined,
): Map<string, Value> {
  return new Map(collectFormatValues(getTable).flatMap((table) => Object.entries(table)));
}

function memoizeByName<Value extends object>(
  compute: (name: string) => Value,
): (name: string) => Value {
  const values = new Map<string, Value>();
  return (name) => {
    let value = values.get(name);
    if (value) return value;
    value = compute(name);
    if (values.size < MAX_MEMOIZED_NAMES && name.length <= MAX_MEMOIZED_LENGTH) {
      values.set(name, value);
    }
    return value;
  };
}
