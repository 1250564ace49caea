import { isContainer, type JsonObject } from "./values.ts";

/**
 * Serializes `edited`, reusing the bytes of `text` wherever a value has not changed. White space,
 * escapes and the digits of large numbers therefore survive an edit.
 *
 * @param text Valid JSON.
 * @param original The parsed `text`, which must not have been mutated.
 * @param edited A changed copy of `original`. In an array whose length has changed, unchanged items
 * are recognized by identity. In an object that is not `original`'s own, shadowed duplicate keys
 * are dropped.
 */
export function patchJsonText(text: string, original: unknown, edited: unknown): string {
  if (original === edited) return text;
  const start = text.length - text.trimStart().length, end = text.trimEnd().length;
  const isArray = Array.isArray(edited);
  if (!isContainer(original) || !isContainer(edited) || Array.isArray(original) !== isArray) {
    return text.slice(0, start) + JSON.stringify(edited ?? null) + text.slice(end);
  }
  const members = splitMembers(text, start);
  const patched = isArray
    ? patchItems(members, original as never, edited)
    : patchProperties(members, original, edited);
  return text.slice(0, start + 1) + patched.join() + text.slice(end - 1);
}

/** The source of an item or a property: the key with its colon, if any, and the value. */
type Member = [prefix: string, value: string];

function patchItems(members: Member[], original: unknown[], edited: unknown[]): string[] {
  const indexes = new Map(
    original.length === edited.length ? [] : original.map((item, index) => [item, index]),
  );
  let index = -1;
  return edited.map((item) => {
    index = indexes.get(item) ?? index + 1;
    return patchJsonText(members[index]?.[1] ?? "null", original[index] ?? null, item);
  });
}

function patchProperties(members: Member[], original: JsonObject, edited: JsonObject): string[] {
  const sources = new Map<string, Member>(
    members.map((member) => [JSON.parse(member[0].slice(0, -1)), member]),
  );
  const originalKeys = Object.keys(original), editedKeys = Object.keys(edited);
  // JavaScript sorts integer keys, so the order of the text is used unless a key is new.
  const keys = editedKeys.every((key) => sources.has(key)) ? [...sources.keys()] : editedKeys;
  return keys.flatMap((key, index) => {
    if (!Object.hasOwn(edited, key) || edited[key] === undefined) return [];
    // A new key may be a renamed one, so its value is compared with the one at the same index.
    const sourceKey = sources.has(key) ? key : originalKeys[index];
    const source = sources.get(sourceKey);
    return (sources.get(key)?.[0] ?? `${JSON.stringify(key)}:`) +
      (source
        ? patchJsonText(source[1], original[sourceKey], edited[key])
        : JSON.stringify(edited[key]));
  });
}

/** Splits the array or object whose opening bracket is at `start`. */
function splitMembers(text: string, start: number): Member[] {
  const members: Member[] = [], delimiter = /[[\]{},:"]/g, quoteOrEscape = /\\.|"/g;
  let valueStart = delimiter.lastIndex = ++start;
  for (let depth = 1; depth > 0;) {
    const { 0: token, index } = delimiter.exec(text)!;
    if (token === '"') {
      quoteOrEscape.lastIndex = index + 1;
      while (quoteOrEscape.exec(text)![0] !== '"');
      delimiter.lastIndex = quoteOrEscape.lastIndex;
    } else if ("[{".includes(token)) depth++;
    else if ("]}".includes(token)) depth--;
    if (depth === 1 && token === ":") valueStart = index + 1;
    else if (depth === 0 || (depth === 1 && token === ",")) {
      const value = text.slice(valueStart, index);
      if (value.trim()) members.push([text.slice(start, valueStart), value]);
      valueStart = start = index + 1;
    }
  }
  return members;
}
