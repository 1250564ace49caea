import { expect, test } from "vitest";
import { patchJsonText } from "../../src/shared/json/patch-text.ts";
import { createRandom, type Random } from "../support/random.ts";

test("an edit keeps the bytes of everything else", () => {
  const text = '\n{ "seed" : 9007199254740993, "bias": {"9":1.0,"2":-0},\n' +
    '"list": [ {"a":"\\u00e9]\\"", "id":1e400}, {"b":"old" } ] }\n';
  const edited = JSON.parse(text);
  edited.list[1].b = "new";
  expect(patchJsonText(text, JSON.parse(text), edited)).toBe(text.replace("old", "new"));
});

test("items and keys can be removed and renamed", () => {
  const text = '{"list":[{"a":1},{"id":9007199254740993}],"old":{"id":9007199254740995},"b":1}';
  const original = JSON.parse(text);
  const edited = { list: [original.list[1]], renamed: original.old };
  expect(patchJsonText(text, original, edited))
    .toBe('{"list":[{"id":9007199254740993}],"renamed":{"id":9007199254740995}}');
});

test("a shadowed duplicate key does not survive an edit", () => {
  const text = '{"a":"first","a":"last"}';
  expect(patchJsonText(text, JSON.parse(text), { a: "new" })).toBe('{"a":"new"}');
});

function createValue(random: Random, depth: number): unknown {
  const createItems = () =>
    Array.from({ length: random.nextInteger(4) }, () => createValue(random, depth - 1));
  const kind = random.nextInteger(depth > 0 ? 5 : 2);
  if (kind === 0) return random.pick([null, true, 0, 1.5]);
  if (kind === 1) return random.nextString('a"\\,:]}\n', random.nextInteger(4));
  if (kind === 2) return createItems();
  const keys = ["a", "2", "1", ':"', "__proto__", "toString", "undefined"];
  return Object.fromEntries(createItems().map((item) => [random.pick(keys), item]));
}

test("the result always parses to the edited value", () => {
  for (let seed = 0; seed < 3000; seed++) {
    const random = createRandom(seed);
    const text = JSON.stringify(createValue(random, 3), null, seed % 3);
    const edited = createValue(random, 3);
    expect(JSON.parse(patchJsonText(text, JSON.parse(text), edited)), `${seed}`).toEqual(edited);
  }
});
