import { describe, expect, test } from "vitest";
import { lexicalEntailment, verifyAgainstContext } from "../../src/grounding/mod.ts";

type Pair = [source: string, claim: string];

const supported: Pair[] = [
  ["The fee is $3,400.00.", "The fee is 3400 dollars."],
  ["$3,400.00", "3400 dollars"],
  ["name;price;stock\nLamp;20,50;5\nDesk;1500,25;2", "The Desk price is 1500.25."],
  ["Hello,world is the title.\nIt sells 5,000 copies.", "It sells 5,000 copies."],
  ["The trip takes 90 minutes.", "The trip takes an hour and a half."],
  ["The trip takes 90 minutes.", "The trip takes 1 hour 30 minutes."],
  ["The trip takes 30 minutes.", "The trip takes half an hour."],
  ["The trip takes 2.5 hours.", "The trip takes two and a half hours."],
  ["Sales were 1.5 million.", "Sales were one and a half million."],
  ["The rate is 3.5%.", "The rate is three point five percent."],
  ["It costs $5.50.", "It costs five dollars and fifty cents."],
  ["50% of users left.", "Half of users left."],
  ["75% of users left.", "Three quarters of users left."],
  ["The city has 1 234 567 people.", "The city has 1,234,567 people."],
  ["The low is -5°C.", "The low is minus 5 degrees Celsius."],
  ["The plan costs $20 per month.", "The plan costs $20 a month."],
  ["Open Mon-Fri 9am-5pm.", "Open Monday to Friday from 9:00 to 17:00."],
  ['{"name":"Lamp","price":1e3}', "The Lamp price is 1000."],
  ['\ufeffname,price,stock\r\n"Lamp, red",20,5\r\nDesk,150,2', "The Desk price is 150."],
  ["<p>Returns take <b>30</b>&nbsp;days.</p>", "Returns take 30 days."],
  ["The drug failed to reduce pain.", "The drug did not reduce pain."],
  ["You may return items by post.", "You return items by post."],
  ["Help is at www.acme.test/help today.", "Help is at https://www.acme.test/help."],
  ["The fee is 3.400,50 €.", "The fee is EUR 3,400.50."],
  ["Revenue was $3.5 million.", "Revenue was 3,500,000 USD."],
  ["Revenue was $3,480,000.", "Revenue was $3.5M."],
  ["Returns take 30 days.", "Returns take thirty days."],
  ["Returns take ３０ days.", "\ufeffRETURNS TAKE 30 DAYS.\r\n"],
  ["Delivery takes 14 days.", "Delivery takes two weeks."],
  ["The trail is 5 km long.", "The trail is 5,000 metres long."],
  ["The trail is 5 km long.", "The trail is 3.1 miles long."],
  ["Prices rose 15%.", "Prices rose fifteen per cent."],
  ["The hall seats 125 guests.", "The hall seats one hundred and twenty-five guests."],
  ["The hall seats 53 guests.", "The hall seats more than 50 guests."],
  ["The shop opened on 2024-03-05.", "The shop opened on March 5th, 2024."],
  ["The shop opened on 25/03/2024.", "The shop opened in March 2024."],
  ["The shop closes at 17:30.", "The shop closes at 5:30 p.m."],
  ["Shipping takes 3-5 business days.", "Shipping takes three to five business days."],
  ["Acme bought Birch.", "Birch was bought by Acme."],
  ["Acme bought Birch.", "Acme acquired Birch."],
  ["The European Union fined Google in 2018.", "The EU fined Google in 2018."],
  ["The EU fined Google in 2018.", "The European Union fined Google in 2018."],
  [
    '{"name":"Moka","reservations":false,"outdoorSeating":false,"wifi":false}',
    "Moka does not offer wifi, outdoor seating, or reservations.",
  ],
  ["Ann married Bob.", "Bob married Ann."],
  ["The toy is unsafe for children.", "The toy isn't safe for children."],
  ["Dogs are not allowed in the pool.", "No dogs are allowed in the pool."],
  ["The ticket is not only cheap but refundable.", "The ticket is refundable."],
  ["Basic costs $10 and Pro costs $20.", "Pro costs $20."],
  [
    "Guests who do not pay by Friday lose their seats.",
    "Guests who do not pay by Friday lose their seats.",
  ],
  [
    "Marie Curie was a chemist. She won the Nobel Prize in 1911.",
    "Marie Curie won the Nobel Prize in 1911.",
  ],
  [
    "Customers can return any item within 30 days of purchase for a full refund.",
    "You can get a full refund if you return an item within 30 days.",
  ],
  [
    "Refunds are available within 30 days of purchase.",
    "Yes, according to the documents, refunds are available for 30 days.",
  ],
  ["The café is in Zürich.", "The cafe is in Zurich."],
  ['[{"name":"Ann","age":31},{"name":"Bob","age":45}]', "Bob is aged 45."],
  ['{"name":"Moka","outdoorSeating":true,"wifi":false}', "Moka has outdoor seating."],
  ['{"name":"Moka","outdoorSeating":true,"wifi":false}', "Moka has no wifi."],
  ["The Pro plan costs $20.", "| Plan | Monthly rate |\n|---|---|\n| Pro | $20 |"],
  ["店は九時に開く。日曜は休み。", "店は9時に開く。"],
  ["Магазин открывается в 9 утра.", "Магазин открывается в 9 утра."],
];

const contradicted: Pair[] = [
  ["returns within 30 days", "returns within 90 days"],
  ["is safe for children", "is not safe for children"],
  [
    "We accept returns within 30 days. Shipping takes 90 days.",
    "We accept returns within 90 days.",
  ],
  [
    "Customers can return any item within 30 days of purchase for a full refund.",
    "Items can be returned within 90 days.",
  ],
  [
    "Our refund policy allows returns within 30 days of purchase.",
    "You can return products within 90 days.",
  ],
  ["The warranty lasts 2 years.", "The warranty lasts 2 months."],
  ["The warranty lasts one year.", "The warranty lasts two years."],
  ["The dose is 5 mg.", "The dose is 5 g."],
  ["The fee is $50.", "The fee is €50."],
  ["Revenue was $3.5 million.", "Revenue was $3.5 billion."],
  ["The low was -5 °C.", "The low was 5 °C."],
  ["Bags must weigh at most 20 kg.", "Bags must weigh at least 20 kg."],
  ["The shop opened on 5 March 2024.", "The shop opened on May 5, 2024."],
  ["The shop closes at 9 am.", "The shop closes at 9 pm."],
  ["The tower was completed in 1889.", "The tower was completed in 1899."],
  ["Basic costs $10 and Pro costs $20.", "Basic costs $20."],
  ["The toy is not safe for children.", "The toy is safe for children."],
  ["The toy is not safe for children.", "safe for children"],
  ["The toy is not\nsafe for children.", "The toy is safe for children."],
  ["The toy is safe for children.", "The toy is unsafe for children."],
  ["It is not true that the vaccine causes autism.", "The vaccine causes autism."],
  ["The claim that the vaccine causes autism is false.", "The vaccine causes autism."],
  ["We do not ship to Canada.", "We ship to Canada."],
  ["The ticket is non-refundable.", "The ticket is refundable."],
  ["Sales rose in the spring.", "Sales fell in the spring."],
  ["Acme bought Birch", "Birch bought Acme"],
  ["Acme bought Birch in 2020.", "Acme was bought by Birch in 2020."],
  ["The train runs from Oslo to Rome.", "The train runs from Rome to Oslo."],
  ['[{"name":"Ann","age":31},{"name":"Bob","age":45}]', "Ann is aged 45."],
  ["| Plan | Price |\n|---|---|\n| Basic | $10 |\n| Pro | $20 |", "The Basic plan costs $20."],
  ["店は九時に開く。", "店は十時に開く。"],
  ["Этот товар безопасен для детей.", "Этот товар не безопасен для детей."],
];

const notSupported: Pair[] = [
  ["after the merger", "before the merger"],
  ["She left the firm after the merger.", "She left the firm before the merger."],
  ["Returns take 30 days.", "月球是由奶酪制成的。"],
  ["Returns take 30 days.", "Луна сделана из сыра."],
  ["Returns take 30 days.", "The moon is made of cheese."],
  ["Returns take 30 days.", "Returns take 30 days and cost $5."],
  ["Returns take 30 days.", "Returns take 30 days and include a lifetime warranty on batteries."],
  ["The capital of France is Paris.", "The capital of France is Lyon."],
  ["The capital of France is Paris.", "the capital of france is lyon."],
  ["Alice is the CEO. Bob is the CFO.", "Bob is the CEO."],
  ["The firm is based in Austria.", "The firm is based in Australia."],
  ["It costs $49 per month.", "It costs $49 per year."],
  ["We do not offer refunds, exchanges, or store credit.", "We offer store credit."],
  ["Some rooms have a view.", "All rooms have a view."],
  ["The drug may cause nausea.", "The drug always causes nausea."],
  ["The plan includes 100 GB of storage.", "The plan includes unlimited storage."],
  ["The dog bit the postman.", "The postman bit the dog."],
  ["The fee is waived for students.", "The fee is waived for veterans."],
  ["The bug is fixed in version 4.2.1.", "The bug is fixed in version 4.2.7."],
  ["The trail is 30 miles long.", "The trail is 30 minutes long."],
  ['{"name":"Moka","outdoorSeating":true,"wifi":false}', "Moka offers wifi."],
  ['{"name":"Moka","outdoorSeating":true,"music":null}', "Moka has music."],
  ["Is the toy safe for children? Nobody has tested it.", "The toy is safe for children and pets."],
];

async function verifyPair([source, claim]: Pair) {
  const { facts } = await verifyAgainstContext(claim, { context: [source] });
  expect(facts).toHaveLength(1);
  return facts[0];
}

describe("a claim that has nearly all of its source's words fails", () => {
  const rows: Pair[] = [
    ["The warranty lasts 6 months.", "The warranty lasts a year."],
    ["Returns take **30** days.", "Returns take 30 weeks."],
    ["Speed is 100 Mbps.", "Speed is 100 Gbps."],
    ["It requires Python 3.10.", "It requires Python 3.1."],
    [
      "For help with billing, email help@acme.test.",
      "For help with billing, email sales@acme.test.",
    ],
    ["Forms are at https://acme.test/a/forms.", "Forms are at https://acme.test/forms."],
    ["name\tprice\nLamp\t20\nDesk\t150", "The Desk price is 20."],
    ["Stock list\r```\rname,price\rLamp,20\r \rDesk,150\r```", "The Desk price is 20.00."],
    ["It may cause nausea.", "It causes nausea."],
    ["We ship everywhere except Canada.", "We ship to Canada."],
    ["The drug failed to reduce pain.", "The drug reduced pain."],
  ];
  for (const [source, claim] of rows) {
    test(claim, async () => {
      expect((await verifyAgainstContext(claim, { context: [source] })).ok).toBe(false);
    });
  }
});

describe("the default check", () => {
  for (const [verdict, pairs] of Object.entries({ supported, contradicted })) {
    for (const pair of pairs) {
      test(`${verdict}: ${JSON.stringify(pair)}`, async () => {
        const fact = await verifyPair(pair);
        expect(fact.verdict, `${fact.reason} ${fact.score}`).toBe(verdict);
      });
    }
  }
  for (const pair of notSupported) {
    test(`not supported: ${JSON.stringify(pair)}`, async () => {
      expect((await verifyPair(pair)).score).toBeLessThan(0.5);
    });
  }

  test("a long faithful answer does not hide a wrong claim", async () => {
    const filler = "Our office has a garden. ".repeat(12);
    for (const [source, claim] of [...contradicted, ...notSupported]) {
      const report = await verifyAgainstContext(`${filler}\n\n${claim}`, {
        context: [source, filler],
      });
      expect([claim, report.unsupported.length]).toEqual([claim, 1]);
    }
  });

  test("reports an ambiguous spelling in the reason", async () => {
    for (
      const pair of [["It opened on 03/05/2024.", "It opened on 3 May 2024."], [
        "It weighs 1.250 kg.",
        "It weighs 1250 kg.",
      ]]
    ) {
      expect(await verifyPair(pair as Pair)).toMatchObject({
        verdict: "unverified",
        reason: expect.stringContaining("two ways"),
      });
    }
  });
});

describe("lexicalEntailment", () => {
  const context = "The red fox crossed the frozen river. Returns take 30 days. It is not safe.";

  test("requires 72% of the terms", () => {
    expect(lexicalEntailment("The red fox crossed a lake.", context)).toEqual({
      entailed: true,
      score: 0.75,
    });
    expect(lexicalEntailment("The fox crossed a lake.", context).entailed).toBe(false);
    expect(lexicalEntailment("frozen river", context)).toEqual({ entailed: true, score: 1 });
  });

  test("requires numbers and negation to agree", () => {
    expect(lexicalEntailment("Returns take thirty days.", context).entailed).toBe(true);
    expect(lexicalEntailment("The red fox crossed the frozen river 9 times.", context).entailed)
      .toBe(false);
    expect(lexicalEntailment("The red fox never crossed the river.", context).entailed).toBe(false);
    expect(lexicalEntailment("It is safe.", context).entailed).toBe(false);
  });

  test("scores empty input and other languages as 0", () => {
    for (const [claim, source] of [["", context], ["Fox.", ""], ["月球是奶酪。", context]]) {
      expect(lexicalEntailment(claim, source)).toEqual({ entailed: false, score: 0 });
    }
  });
});
