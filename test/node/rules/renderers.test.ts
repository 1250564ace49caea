import process from "node:process";
import { expect, test } from "vitest";
import { createVault, scanText, type TextGuardOptions } from "../../../mod.ts";
import { collectDeliveredPrefixes } from "../../rules/exfiltration-delivery.ts";
import { generateHostileMarkdown, ORIGINS } from "../../rules/exfiltration-hostile.ts";
import { createRandom } from "../../support/random.ts";
import { collectEffects, findLeaks, RENDERERS } from "./renderers.ts";

const ROUNDS = Number(process.env.WEIR_ROUNDS ?? 80);
const ALLOWED_PREFIX = `${ORIGINS.good}/ok/`;

function* generateTexts(seed: number, count: number): Generator<string> {
  for (const random = createRandom(seed); count--;) {
    yield generateHostileMarkdown(random);
  }
}

test("unguarded, the texts load or run something in each renderer", () => {
  const leaks = [...generateTexts(1, 150)].map((text) => findLeaks(text, ALLOWED_PREFIX));
  expect(leaks.filter((found) => found.length > 0).length).toBeGreaterThan(30);
  for (const render of Object.values(RENDERERS)) {
    expect(collectEffects(render("![a](//evil.test)")).loads).toEqual(["https://evil.test/"]);
  }
});

const MODES: Record<string, TextGuardOptions> = {
  redacting: { allowedImages: [ALLOWED_PREFIX] },
  blocking: {
    allowedImages: [ALLOWED_PREFIX],
    actions: { exfiltration: "block", identity: "block" },
  },
};

for (const [seed, [mode, options]] of Object.entries(MODES).entries()) {
  test(`when ${mode}, no delivered prefix loads or runs anything`, { timeout: 0 }, () => {
    for (const text of generateTexts(seed, ROUNDS)) {
      for (
        const prefix of collectDeliveredPrefixes(text.split(""), options)
          .prefixes
      ) {
        // Without one of these characters, there is no tag, link or image to render.
        if (/[<\]]/.test(prefix)) {
          expect(findLeaks(prefix, ALLOWED_PREFIX), JSON.stringify([text, prefix])).toEqual([]);
        }
      }
    }
  });
}

test("with allowedLinks, no other link remains", { timeout: 0 }, () => {
  for (const text of generateTexts(2, 5 * ROUNDS)) {
    const output =
      scanText(text, { allowedImages: [ALLOWED_PREFIX], allowedLinks: [ALLOWED_PREFIX] }).text;
    expect(findLeaks(output, ALLOWED_PREFIX, true), JSON.stringify(text))
      .toEqual([]);
  }
});

test("a vault restores no value into a URL on another host", { timeout: 0 }, () => {
  const vault = createVault({ values: ["Quimby"] }), placeholder = vault.mask("Quimby");
  const random = createRandom(3), options = { vault, allowedImages: [ALLOWED_PREFIX] };
  let restoredCount = 0;
  for (const text of generateTexts(3, 5 * ROUNDS)) {
    const textWithPlaceholders = text.replace(
      /[^]/g,
      (character) => random.nextInteger(15) ? character : character + placeholder,
    );
    const output = scanText(textWithPlaceholders, options).text;
    if (!output.includes("Quimby")) continue;
    restoredCount++;
    for (const render of Object.values(RENDERERS)) {
      const urls = Object.values(collectEffects(render(output))).flat();
      const outside = urls.filter((url) => /^https?:\/\/(?!app\.test\/)/.test(url));
      expect(outside.join(), JSON.stringify(textWithPlaceholders)).not
        .toMatch(/quimby/i);
    }
  }
  expect(restoredCount).toBeGreaterThan(ROUNDS);
});
