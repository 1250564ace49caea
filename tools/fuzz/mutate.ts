import type { Random } from "../../test/support/random.ts";

/** Applies up to four edits: deletes, duplicates or copies a range, or inserts one of `tokens`. */
export function mutateText(text: string, random: Random, tokens: readonly string[]): string {
  for (let edits = 1 + random.nextInteger(4); edits--;) {
    const offset = random.nextInteger(text.length + 1),
      end = offset + random.nextInteger(random.pick([2, 8, 200]));
    const from = random.nextInteger(text.length + 1);
    const inserted = random.pick([
      "",
      text.slice(offset, end).repeat(2),
      text.slice(from, from + random.nextInteger(60)),
      random.pick(tokens),
      random.pick(tokens).repeat(random.pick([2, 40, 400])),
      String.fromCharCode(random.nextInteger(random.pick([128, 256, 65_536]))),
    ]);
    text = text.slice(0, offset) + inserted + text.slice(random.pick([offset, end]));
  }
  return text;
}

const UNUSUAL_VALUES =
  `[null, true, 0, -1, 1.5, 1e9, 1e308, "", "a", "0", "__proto__", [], [null], [[]], {},
  [{}], { "__proto__": { "a": 1 } }, { "toString": 1, "valueOf": 1 }, { "length": 1e9 }]`;

/** Returns a copy of `value` in which up to three fields are deleted, swapped or retyped. */
export function mutateJson<Value>(value: Value, random: Random, strings: string[] = []): Value {
  const copy = JSON.parse(JSON.stringify(value)), slots: [Record<string, unknown>, string][] = [];
  JSON.stringify(copy, function (this: Record<string, unknown>, key, inner) {
    if (key) slots.push([this, key]);
    return inner;
  });
  for (let edits = 1 + random.nextInteger(3); edits-- && slots.length > 0;) {
    const [parent, key] = random.pick(slots), [other, otherKey] = random.pick(slots);
    const copiedValue = JSON.parse(JSON.stringify(other[otherKey] ?? null));
    const unusualValue = random.pick([...JSON.parse(UNUSUAL_VALUES), ...strings, ...strings]);
    const isArray = Array.isArray(parent), kind = random.nextInteger(5);
    if (kind === 0 && isArray) parent.splice(Number(key), 1);
    else if (kind === 0) delete parent[key];
    else if (kind === 1 && isArray) parent.splice(Number(key), 0, copiedValue);
    else if (kind === 1) parent[otherKey] = copiedValue;
    else parent[key] = kind === 2 ? copiedValue : unusualValue;
  }
  return copy;
}
