import { describe, test } from "vitest";
import { fillTemplate, generateCardNumber } from "../support/keys.ts";
import { createRandom } from "../support/random.ts";
import { expectRedacted, expectUnchanged } from "./assertions.ts";

const convertDigits = (text: string, zero: number) =>
  text.replace(/\d/g, (digit) => String.fromCodePoint(zero + Number(digit)));

describe("payment cards", () => {
  const random = createRandom(1);
  const networks = "4:13 4:16 4:19 51:16 55:16 2221:16 2720:16 34:15 37:15 6011:16 65:16 3528:16 " +
    "36:14 305:14 62:16 62:19 2200:16 6759:16";

  test("of each network, with any separator", () => {
    for (const [prefix, length] of networks.split(" ").map((cardNumber) => cardNumber.split(":"))) {
      for (const separator of ["", " ", "-", "\u00a0", "\u2013", " - ", "."]) {
        const groups = generateCardNumber(random, prefix, Number(length)).match(/.{1,4}/g)!;
        expectRedacted(`Pay with «${groups.join(separator)}».`, "payment-card");
      }
    }
  });

  test("in other scripts' digits", () => {
    for (const zero of [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10, 0x1d7ce, 0x1d7d8]) {
      expectRedacted(convertDigits("卡号«4111 1111 1111 1111»。", zero), "payment-card");
      expectUnchanged(convertDigits("4111 1111 1111 1112", zero));
    }
  });

  test("the well-known test numbers, among other numbers", () => {
    for (
      const text of [
        "«4242424242424242»,«5555555555554444»",
        "«3782 822463 10005» or «3056 930902 5904»",
        "«4111 1111 1111 1111» 123",
        "«4111 1111 1111 1111» 12/30",
        "2024 «4111 1111 1111 1111» «5555 5555 5555 4444» «4242 4242 4242 4242»",
        "«6799990100000000019» or «135410014004955»",
        "card no.«4111111111111111»",
        "paid for the order: «4111111111111111»",
      ]
    ) expectRedacted(text, "payment-card");
  });

  test("a reference number that satisfies Luhn passes", () => {
    for (const label of ["Order #: ", '"order": ', "ORD-", "transaction id ", "x.test/a/status/"]) {
      expectUnchanged(label + generateCardNumber(random));
    }
  });

  test("an invalid checksum, issuer or length passes, as does a fraction or a table", () => {
    const card = generateCardNumber(random);
    expectUnchanged(
      `4111111111111112 ${generateCardNumber(random, "9")}, ${generateCardNumber(random, "4", 15)}`,
    );
    expectUnchanged(`0.${card}, ${card}.5, ${card}abc, 00000${card}`);
    expectUnchanged("1000 2000 3000 4111 1111 1111 1111 5000, 5711 5712 5713 5714");
  });
});

describe("IBANs", () => {
  test("in print and electronic form, in either case", () => {
    for (
      const text of [
        "«DE89 3704 0044 0532 0130 00» EUR",
        "«GB82WEST12345698765432».",
        "«gb82 west 1234 5698 7654 32» and",
        "«FR14-2004-1010-0505-0001-3M02-606»",
        "«BE68 5390 0754 7034» «NO93 8601 1117 947» «MT84MALT011000012345MTLCAST001S»",
      ]
    ) expectRedacted(text, "iban");
  });

  test("an invalid checksum or length passes", () => {
    expectUnchanged("DE88370400440532013000 DE893704004405320130001 ZZ89370400440532013000");
  });
});

describe("national ids", () => {
  const unlabelledIds = {
    "us-ssn": "219-09-9999",
    "uk-nino": "AB 12 34 56 C",
    "brazil-cpf": "529.982.247-25",
    "mexico-curp": "HEGG560427MVZRRL04",
    "spain-dni": "X1234567L",
    "france-nir": "2 55 08 14 168 025 38",
    "italy-fiscal-code": "RSSMRA85T10A562S",
    "sweden-personal-number": "811218-9876",
    "china-resident-id": "11010519491231002X",
    "korea-rrn": "900101-1234568",
  };

  test("with a distinctive format and valid check digits need no label", () => {
    for (const [rule, id] of Object.entries(unlabelledIds)) {
      expectRedacted(`It is «${id}».`, rule);
    }
  });

  test("with wrong check digits, or inside a longer number, they pass", () => {
    expectUnchanged("666-09-9999, 529.982.247-26, X1234567M, 811218-9877, 110105194912310021");
    expectUnchanged("900101-1234567, 2 55 08 14 168 025 39, 219-09-9999-1, 1-219-09-9999");
  });

  test("others need their label", () => {
    const labelled = {
      "us-ssn": ["My Social Security number for Kim Lee is «{d9}»", "ssnNumber=«{d9}»"],
      "passport-number": ["Passport No: «X1234567»", "My passport number is «{d9}»"],
      "national-id": [
        "SIN: «046 454 286»",
        "national insurance no. «qq123456c»",
        '{"cpf": "«{d11}»"}',
        "CURP «hegg560427mvzrrl04»",
        "DNI: «12.345.678-A»",
        "Steuer-ID: «86 095 742 719»",
        "German tax ID: «{d11}»",
        "Mijn BSN is «{d9}»",
        "| PESEL | «{d11}» |",
        "Aadhaar:\r\n«२३४५ ६७८९ ०१२४»",
        "PAN: «ABCPE1234F»",
        "マイナンバーは«１２３４ ５６７８ ９０１８»です",
        "身份证号码：«11010519491231003X»",
        "NRIC «S1234567D»",
        "tax_file_number=«123 456 782»",
        "NIR : «1 85 05 2A 006 084 36»",
        "HETU «131052-308T»",
        "National ID: «{d13}»",
      ],
    };
    for (const [rule, templates] of Object.entries(labelled)) {
      for (const text of templates.map((template) => fillTemplate(template, createRandom(2)))) {
        expectRedacted(text, rule);
        expectUnchanged(/«(.*)»/.exec(text)![1], {});
      }
    }
  });

  test("a word that only starts with a label, or a date after a label, passes", () => {
    expectUnchanged("nirvana sold 1234567890123 records; tax id issued 2026-01-02");
  });

  test("the label in a marker does not count", () => {
    expectRedacted("SSN «219099999» 123456789", "us-ssn");
  });
});
