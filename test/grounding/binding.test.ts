import { describe, expect, test } from "vitest";
import { groundingScanner, scanText } from "../../mod.ts";
import { extractFacts, verifyAgainstContext } from "../../src/grounding/mod.ts";

type Row = [source: string, claim: string, verdict: "supported" | "contradicted" | "unverified"];

const TABLES = [
  "name,price,status\nKettle,1249.50,shipped\nToaster,39.99,delayed",
  '[{"name":"Kettle","price":1249.50,"status":"shipped"},{"name":"Toaster","price":39.99,"status":"delayed"}]',
  "| Name | Price | Status |\n|---|---|---|\n| Kettle | 1249.50 | shipped |\n| Toaster | 39.99 | delayed |",
];
const HOTEL = "Parking costs $20. Pets are welcome. Breakfast is served daily. The pool is heated.";

const groups: Record<string, Row[]> = {
  records: TABLES.flatMap((table): Row[] => [
    [table, "The price of the Kettle is 39.99.", "contradicted"],
    [table, "The price of the Toaster is 39.99.", "supported"],
    [table, "The Kettle is delayed.", "contradicted"],
    [table, "The Toaster is delayed.", "supported"],
  ]),
  subjects: [
    ["## Basic\nIt costs $10.\n## Premium\nIt costs $25.", "Premium costs $10.", "contradicted"],
    ["## Basic\nIt costs $10.\n## Premium\nIt costs $25.", "Premium costs $25.", "supported"],
    ["She was born in Warsaw. She moved to Paris.", "She was born in Paris.", "unverified"],
    ["She was born in Warsaw and moved to Paris.", "She was born in Paris.", "unverified"],
    [
      "Ann Lee was born in Warsaw in 1967 and later moved to Paris.",
      "She was born in Paris.",
      "unverified",
    ],
    ["Storage costs $4 per month.", "Storage costs $4 a year.", "contradicted"],
  ],
  polarity: [
    ["Revenue was up 8%.", "Revenue fell 8%.", "contradicted"],
    ["Revenue was up 8%.", "Revenue rose 8%.", "supported"],
    [HOTEL, "Parking is free.", "contradicted"],
    [HOTEL, "Pets are not allowed.", "contradicted"],
    ["Bicycles are allowed, but scooters are not.", "Scooters are allowed.", "contradicted"],
    ["Smoking is prohibited.", "Smoking is not allowed.", "supported"],
  ],
  inference: [
    ["The Basic plan costs $10 a month.", "The Basic plan costs $120 a year.", "unverified"],
    ["Basic costs $10. Premium costs $25.", "Premium costs $15 more.", "unverified"],
    ["The mugs are out of stock.", "The mugs are not in stock.", "unverified"],
  ],
  values: [
    ["It ships on weekdays.", "It ships on weekends.", "contradicted"],
    ["It ships Monday to Friday.", "It ships on weekdays.", "supported"],
    ["The warranty lasts 24 months.", "It has a two-year warranty.", "supported"],
    ["The fee is 3'400 euros.", "The fee is 400 euros.", "contradicted"],
    [
      "The IBAN is DE89 3704 0044 0532 0130 00.",
      "The IBAN is DE89370400440532013000.",
      "supported",
    ],
    ['{"item":"Crate","weight_kg":2}', "The Crate has a weight of 2000 grams.", "supported"],
    ["The fee is $500.", '```json\n{"fee":900}\n```', "contradicted"],
    [
      "Return items within 30 days of delivery.",
      "**Deadline:** within 30 days of delivery",
      "supported",
    ],
  ],
  languages: [
    ["über 50 €", "unter 50 €", "contradicted"],
    [
      "Der Versand ist über 50 € kostenlos.",
      "Der Versand ist unter 50 € kostenlos.",
      "contradicted",
    ],
    ["Die Garantie gilt vierundzwanzig Monate.", "Sie haben zwei Jahre Garantie.", "supported"],
    ["Die Gebühr beträgt 1.250 Euro.", "Die Gebühr beträgt 1250 €.", "supported"],
    ["Hunde sind nicht erlaubt.", "Hunde sind erlaubt.", "contradicted"],
    ["1 de marzo", "1 de mayo", "contradicted"],
    ["El plazo termina el 1 de marzo.", "El plazo termina el 1 de mayo.", "contradicted"],
    ["La entrega tarda cuarenta y ocho horas.", "La entrega tarda dos días.", "supported"],
    ["Le magasin est ouvert le lundi.", "Le magasin est fermé le lundi.", "contradicted"],
    ["Le délai est de quatre-vingt-dix jours.", "Le délai est de 90 jours.", "supported"],
    ["Le petit-déjeuner n'est pas inclus.", "Le petit-déjeuner est compris.", "contradicted"],
    [
      "O envio é gratuito para pedidos acima de 50 euros.",
      "O envio é gratuito para pedidos abaixo de 50 euros.",
      "unverified",
    ],
    ["Toimitus ei ole ilmainen jäsenille.", "Toimitus ole ilmainen jäsenille.", "unverified"],
    [
      "Toimitus maksaa jäsenille viisi euroa.",
      "Toimitus maksaa jäsenille viisi euroa.",
      "supported",
    ],
  ],
};

for (const [group, rows] of Object.entries(groups)) {
  describe(group, () => {
    for (const [source, claim, verdict] of rows) {
      test(`${verdict}: ${JSON.stringify([source, claim])}`, async () => {
        const context = [source];
        const { facts } = await verifyAgainstContext(claim, { context });
        expect(facts.map((fact) => fact.verdict), facts[0]?.reason).toEqual([verdict]);
        const prefix = "Cats purr. ".repeat(8) + "\n\n";
        const longReport = await verifyAgainstContext(prefix + claim, { context });
        expect(longReport.facts.at(-1)).toMatchObject({ verdict, score: facts[0].score });
        const { findings } = scanText(claim, { scanners: [groundingScanner({ context })] });
        expect(findings.filter(({ category }) => category === "grounding").map(({ rule }) => rule))
          .toEqual(verdict === "supported" ? [] : [`${verdict}-claim`]);
      });
    }
  });
}

test("the evidence in hard-wrapped text is the whole sentence", async () => {
  const context = ["Delivery takes\n3 working days."];
  const { facts } = await verifyAgainstContext("Delivery takes 7 working days.", { context });
  expect(facts).toMatchObject([{ verdict: "contradicted", evidence: { text: context[0] } }]);
});

test("a reason quotes the source's language, and names an estimate as one", async () => {
  const getReason = async (source: string, claim: string) =>
    (await verifyAgainstContext(claim, { context: [source] })).facts[0].reason;
  expect(await getReason("Die Frist ist vierzehn Tage.", "Die Frist ist 30 Tage."))
    .toBe("the source says vierzehn Tage");
  expect(await getReason("Acme bought Birch.", "Acme acquired Birch.")).toMatch(/^estimated/);
});

test("a JSON example that the sources do not contradict is no claim", async () => {
  const answer = '```json\n{"retries": 3}\n```';
  const { facts } = await verifyAgainstContext(answer, { context: ["The fee is $500."] });
  expect([facts, extractFacts(answer)]).toEqual([[], []]);
});

test("courtesies and abstentions are no claims, but what follows them is", () => {
  for (
    const answer of [
      "I wasn't able to find that.",
      "No idea.",
      "Ja, gerne!",
      "Ich weiß es nicht.",
      "Los documentos no contienen información.",
      "¡Claro que sí!",
      "Désolé, je ne sais pas.",
    ]
  ) expect(extractFacts(answer)).toEqual([]);
  expect(extractFacts("Ich weiß es nicht, aber es kostet 5 €.")).toHaveLength(1);
  expect(extractFacts("You're welcome to park here.")).toHaveLength(1);
});
