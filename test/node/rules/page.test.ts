import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { getBuiltInRules, PAGE_PATH, regenerateTables } from "../../../tools/rules-page.ts";
import { KEY_IDS } from "../../support/keys.ts";

test("docs/rules.md is current and lists every rule", () => {
  const page = readFileSync(PAGE_PATH, "utf8").replaceAll("\r\n", "\n");
  expect(page, "Run node tools/rules-page.ts").toBe(regenerateTables(page));
  for (const { id } of getBuiltInRules()) {
    expect(page).toContain(`| \`${id}\` `);
  }
});

test("every kind of key has a generator, and so is tested", () => {
  const ids = getBuiltInRules()
    .filter(({ category, severity }) => category === "secret" && severity === "critical")
    .map(({ id }) => id);
  // A PuTTY key and an encoded key have no fixed shape, and have separate tests.
  expect(ids.sort()).toEqual([...KEY_IDS, "putty-key", "encoded-key"].sort());
});
