// What a vault finds: known values, scanners and paths.
import { describe, expect, test } from "vitest";
import { createVault, type Finding, type Scanner, scanText } from "../../mod.ts";
import { createRandom } from "../support/random.ts";

const findNames = (text: string) =>
  Array.from(text.matchAll(/Odile Marsh/g), ({ index }) => (
    { rule: "person-name", start: index, end: index + 11 }
  ));
const nameScanner: Scanner = { id: "names", scan: findNames };
const asyncScanner: Scanner = { id: "names", scan: (text) => Promise.resolve(findNames(text)) };

describe("values", () => {
  const spellings = {
    "Kim Lee": [
      "Kim\nLee",
      "Kim\r\nLee",
      "Kim  Lee",
      "Kim\u00a0Lee",
      "KIM LEE",
      "Ｋｉｍ Lee",
      "K\u200bim Lee",
    ],
    "José": ["José".normalize("NFD"), "JOSÉ"],
    "김민수": ["김민수".normalize("NFD")],
    "O'Neil": ["O’Neil"],
  };
  for (const [value, others] of Object.entries(spellings)) {
    test(`every spelling of ${value} has the same number`, () => {
      const vault = createVault({ values: [value] }), text = [value, ...others].join(", ");
      const masked = vault.mask(text);
      expect(masked.split(", "))
        .toEqual(["PII_VALUE_1", ...others.map((_, index) => `PII_VALUE_1v${index + 2}`)]);
      expect(createVault({ saved: vault.save() }).restore(masked)).toBe(text);
    });
  }

  test("a guard restores a line break as a space, which cannot end a code block", () => {
    const vault = createVault({ values: ["Kim Lee"] });
    expect(scanText(vault.mask("Kim\n\nLee"), { vault } as never).text).toBe("Kim Lee");
  });

  test("a stated name is masked by default, also where it has no label", () => {
    expect(createVault().mask("Odile Marsh here. Yes, my name is Odile Marsh."))
      .toMatch(/^(PII_[A-Z]+_1) here\. Yes, my name is \1\.$/);
  });
});

describe("scanners", () => {
  test("a name is found at any offset, in any unit, and keeps one placeholder", () => {
    for (const unit of ["window", "sentence", "chunk"] as const) {
      const vault = createVault({ scanners: [{ ...nameScanner, unit }] });
      for (let length = 385; length < 405; length++) {
        const padding = " ".repeat(length);
        expect(vault.mask(`${padding}Odile Marsh.`)).toBe(`${padding}PII_PERSONNAME_1.`);
      }
    }
  });

  test("allow applies, and ids and tool names are not scanned", () => {
    const texts: string[] = [];
    const scan = (text: string) => (texts.push(text), findNames(text));
    const request = { model: "m", tools: [{ name: "Read" }], input: "Odile Marsh" };
    expect(createVault({ scanners: [{ id: "names", scan }], allow: ["Odile Marsh"] }).mask(request))
      .toBe(request);
    expect(texts).toEqual(["Odile Marsh"]);
  });

  test("an async scanner needs maskAsync", async () => {
    const vault = createVault({ scanners: [asyncScanner] });
    const request = { input: ["Ask Odile Marsh", '{"to":"Odile Marsh"}'] };
    expect(() => vault.mask(request)).toThrow(/maskAsync/);
    expect(await vault.maskAsync(request))
      .toEqual({ input: ["Ask PII_PERSONNAME_1", '{"to":"PII_PERSONNAME_1"}'] });
  });

  test("a failure, a timeout or an abort rejects, so that nothing is sent", async () => {
    const maskWith = (scanner: Omit<Scanner, "id">, signal?: AbortSignal) =>
      createVault({ scanners: [{ id: "names", ...scanner }] }).maskAsync("Hi", { signal });
    const hang = () => new Promise<undefined>(() => {}), failure = { code: "scanner-failed" };
    await expect(maskWith({ scan: () => Promise.reject(new Error()) })).rejects.toMatchObject(
      failure,
    );
    await expect(maskWith({ scan: hang, timeoutMs: 1 })).rejects.toMatchObject(failure);
    const controller = new AbortController(), result = maskWith({ scan: hang }, controller.signal);
    controller.abort("Stopped");
    await expect(result).rejects.toBe("Stopped");
  });
});

test("paths select values at any depth, also inside JSON text", () => {
  const vault = createVault({ paths: ["customer.name", "orders[*].ref", "$.metadata.*"] });
  const createRequest = (name: string, ref: unknown, note: string) => ({
    metadata: { note },
    messages: [{
      content: JSON.stringify({ customer: { name }, name: "Shop", orders: [{ ref }] }),
    }],
    nested: { metadata: { note: "public" } },
    input: `Call ${name}`,
  });
  expect(vault.mask(createRequest("Odile", 7001, "vip")))
    .toEqual(createRequest("PII_FIELD_2", "PII_FIELD_3", "PII_FIELD_1"));
  expect(() => createVault({ paths: ["orders[0]"] })).toThrow('"paths"');
});

test("each masked span is reported once, without its value", () => {
  const findings: Finding[] = [];
  createVault({ values: ["Kim"], onFinding: (finding) => findings.push(finding) })
    .mask({ input: "Kim: lee@corp.test" });
  expect(findings).toMatchObject([
    { rule: "known-value", category: "personal", action: "redact", start: 0, end: 3 },
    { rule: "email", category: "contact", action: "redact", start: 5, end: 18 },
  ]);
  expect(JSON.stringify(findings)).not.toMatch(/Kim|corp/);
});

test("restoring a masked text gives the text", () => {
  const fragments = [
    ...["kim@corp.test", "KIM@corp.test", "4556 7375 8689 9855", "4556737586899855", "203.0.114.7"],
    ...["Kim Lee", "Kim\nLee", "Odile Marsh", "my name is ", "(415) 555-0132", "José"],
    ...["PII_EMAIL_1", "PII\\_EMAIL\\_1", "PII_VALUE_1v2", "PII_TEXT_1", "PII_", "v", "v2", "1"],
    ...["https://a.test/?q=", "](", "{", "}", '{"a":', '"', "\\", "\ud800", "\udc00", "`"],
    ...[" ", " ", " ", "\n", ", "],
  ];
  for (let seed = 0; seed < 400; seed++) {
    const random = createRandom(seed);
    const vault = createVault({ values: ["Kim Lee", "José"], scanners: [nameScanner] });
    for (let turn = 0; turn < 4; turn++) {
      const text = Array.from({ length: 1 + random.nextInteger(10) }, () => random.pick(fragments))
        .join("");
      expect(vault.restore(vault.mask(text)), `seed ${seed}`).toBe(text);
    }
  }
});
