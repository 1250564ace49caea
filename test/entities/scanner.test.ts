import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  createEntityScanner,
  createVault,
  type Finding,
  guardEvents,
  type Scanner,
  scanText,
} from "@weir/guard";

const NAME = "[REDACTED:person-name]", ADDRESS = "[REDACTED:street-address]";
const scanners = [createEntityScanner()];
const redactText = (text: string) => scanText(text, { scanners }).text;

/** Entities are in angle brackets (names) or braces (addresses). */
const MESSAGES = [
  "<Odile Marsh> lives at {12 Elm Street}.",
  "hi, this is <priya raman> and i moved to {4 wattle road} yesterday",
  "Please ask Dr. <John F. Okafor> to call me.",
  "Mein Name ist <Jürgen Özdemir>, ich wohne in der {Lindenstraße 5a, 50667 Köln}.",
  "Soy <María Ruiz Ortega> y vivo en {Calle Alcalá 45, 28014 Madrid}.",
  "Je m'appelle <Jean-Luc Moreau> et j'habite au {8 rue des Lilas, 69003 Lyon}.",
  "Ship to:\n**<Ann Whitfield>**\n{221 Baker Street}\n{London NW1 6XE}\n\nThanks",
];
const TEXTS = MESSAGES.map((message) => message.replace(/[<>{}]/g, ""));
const EXPECTED = MESSAGES.map((message) =>
  message.replace(/<.*?>/g, NAME).replace(/\{.*?\}/g, ADDRESS)
);

/** Calls `scanner` as a guard does, and returns the most text that it held back. */
function measureHoldback(scanner: Scanner, text: string, chunkLength: number): number {
  const base = { channel: "text", final: false, signal: AbortSignal.any([]), state: {} } as const;
  let offset = 0, maxLength = 0;
  for (let end = chunkLength; end <= text.length; end += chunkLength) {
    const holdFrom = (index: number) => void (offset += index);
    scanner.scan(text.slice(offset, end), { ...base, offset, holdFrom });
    maxLength = Math.max(maxLength, end - offset);
  }
  return maxLength;
}

describe("createEntityScanner", () => {
  test.each(TEXTS.map((text, index) => [text, EXPECTED[index]]))("redacts %j", (text, expected) => {
    expect(redactText(text)).toBe(expected);
  });

  test.each([
    "Microsoft and Goldman Sachs opened offices in Berlin and San Francisco.",
    "Will you mark the iPhone order as paid? It took 12 business days.",
    "Die Rechnung für die Krankenversicherung fehlt seit Montag.",
    "const user = await fetchUser(id);\nif (!user) throw new NotFoundError(404);",
    "",
  ])("passes %j", (text) => {
    expect(redactText(text)).toBe(text);
  });

  test("gives the same result for other spellings of a text", () => {
    const conversions = [
      (text: string) => text.normalize("NFD"),
      (text: string) => text.replaceAll("\n", "\r\n"),
      (text: string) => text.replaceAll(" ", "\u00a0"),
      (text: string) => text.replaceAll(" ", "  "),
    ];
    for (const convert of conversions) {
      expect(TEXTS.map(convert).map(redactText)).toEqual(EXPECTED.map(convert));
    }
  });

  test("keeps JSON valid", () => {
    const record = { name: "Kim Larsen", age: 44, address: "22 Baker Street", zip: 12345 };
    for (const indent of [0, 2]) {
      expect(JSON.parse(redactText(JSON.stringify(record, null, indent))))
        .toEqual({ ...record, name: NAME, address: ADDRESS });
    }
  });

  test("only reports in a tool call, and reads its escapes", async () => {
    const call = { name: "send", arguments: '{"to":"Jos\\u00e9 Garc\\u00eda"}' };
    const delta = { tool_calls: [{ index: 0, id: "call_1", type: "function", function: call }] };
    const events = [{ delta }, { delta: {}, finish_reason: "tool_calls" }]
      .map((choice) => ({ object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] }));
    const findings: Finding[] = [];
    const onFinding = (finding: Finding) => void findings.push(finding);
    expect(await Array.fromAsync(guardEvents(structuredClone(events), { scanners, onFinding })))
      .toEqual(events);
    expect(findings).toMatchObject([{ rule: "person-name", action: "report" }]);
  });

  test("honours rules, allow and actions", () => {
    const expected = `Odile Marsh lives at ${ADDRESS}.`;
    const addressScanner = createEntityScanner({ rules: ["street-address"] });
    expect(scanText(TEXTS[0], { scanners: [addressScanner] }).text).toBe(expected);
    expect(scanText(TEXTS[0], { scanners, allow: ["Odile Marsh"] }).text).toBe(expected);
    expect(scanText(TEXTS[0], { scanners, actions: { entities: "report" } }).text).toBe(TEXTS[0]);
  });

  test("rejects an invalid option by name", () => {
    expect(() => createEntityScanner({ threshold: 2 })).toThrow('"threshold"');
    expect(() => createEntityScanner({ rules: ["name" as never] })).toThrow('"rules"');
    expect(() => createEntityScanner({ rule: [] } as never)).toThrow('"rule"');
  });

  test("masks in a vault, which restores the text", () => {
    const vault = createVault({ scanners });
    for (const text of TEXTS) expect(vault.restore(vault.mask(text))).toBe(text);
    expect(vault.mask(TEXTS[0])).not.toMatch(/Odile|Marsh|Elm/);
  });

  test("gives concurrent streams the result of scanText, whatever the chunking", async () => {
    const fragment = fc.constantFrom(...TEXTS, " ", "\n", "😀", "e\u0301", "漢字", "x".repeat(40));
    const stream = fc.tuple(fc.array(fragment, { maxLength: 8 }), fc.integer({ min: 1, max: 30 }));
    const checkStream = async ([fragments, chunkLength]: [string[], number]) => {
      const text = fragments.join(""), findings: Finding[] = [];
      const chunks = text.match(new RegExp(`[^]{1,${chunkLength}}`, "g")) ?? [];
      const output = await Array.fromAsync(
        guardEvents(chunks, { scanners, onFinding: (finding) => void findings.push(finding) }),
      );
      const expected = scanText(text, { scanners });
      expect(output.join("")).toBe(expected.text);
      const sortFindings = (list: Finding[]) =>
        list.map(({ rule, start, end }) => `${start} ${end} ${rule}`).sort();
      expect(sortFindings(findings)).toEqual(sortFindings(expected.findings));
    };
    await fc.assert(
      fc.asyncProperty(fc.tuple(stream, stream), async (streams) => {
        await Promise.all(streams.map(checkStream));
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("holds back a few words of prose, and a bounded length of any text", () => {
    expect(measureHoldback(scanners[0], "the cat sat on a mat. ".repeat(20), 1)).toBeLessThan(25);
    for (
      const pattern of ["Anna Lopez ", "a", " ", "\ud800", "\u0301", "Anna Lopez-", "12 Elm St, "]
    ) {
      const text = "Dear Anna " + pattern.repeat(20_000 / pattern.length);
      expect(measureHoldback(scanners[0], text, 50)).toBeLessThan(600);
    }
  });
});
