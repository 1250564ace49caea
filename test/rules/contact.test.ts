import { scanText } from "@weir/guard";
import { describe, expect, test } from "vitest";
import { expectRedacted, expectUnchanged } from "./assertions.ts";

describe("contact data", () => {
  test("is only reported by default", () => {
    const text = "kim@corp.test, +1 415 555 2671, 203.0.113.7";
    const result = scanText(text);
    expect(result.text).toBe(text);
    expect(result.findings.map(({ rule }) => rule)).toEqual([
      "email",
      "phone-number",
      "ip-address",
    ]);
  });

  test("email addresses", () => {
    expectRedacted("«kim@corp.test», '«o'brien+x@mail.co.uk»' or «JOSÉ.K@CORREO.ES».", "email");
    expectRedacted("联系«kim@corp.test»谢谢 (mailto:«k_1@a-b.example»)", "email");
    expectUnchanged("icon@2x.png react@18.2.0 git@github.com:a/b.git @scope/name a@b");
  });

  test("phone numbers", () => {
    for (
      const number of [...[
        "+1 (415) 555-2671",
        "(415) 555-2671",
        "415.555.2671",
        "123-456-7890",
        "1-800-555-0199",
        "+14155552671",
      ], ...[
        "+44 20 7946 0958",
        "020 7946 0958",
        "06 12 34 56 78",
        "+49 (0)30 1234567",
        "090-1234-5678",
      ]]
    ) expectRedacted(`Ring «${number}».`, "phone-number");
    expectRedacted('{"phone": "«4155552671»"} 电话：«１３８００１３８０００»', "phone-number");
    expectUnchanged(
      "2026-01-02, 01.02.2026 10:30, 1 000 000, +3.14159265, 4155552671, x+123456789",
    );
  });

  test("IP addresses", () => {
    expectRedacted("On «203.0.113.7»:80, «8.8.8.8». [«2001:db8::1»] «FE80::1:2»", "ip-address");
    expectRedacted("«2001:0db8:85a3:0000:0000:8a2e:0370:7334»", "ip-address");
    expectUnchanged("127.0.0.1 255.255.255.0 1.2.3.256 v1.2.3.4 1.3.6.1.5 Chrome/120.0.0.0 ::1");
    expectUnchanged("2026:10:30 feed::add a::b");
  });
});
