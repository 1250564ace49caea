import { createGroupRule, type Rule, scanText } from "@weir/guard";
import { expect, test } from "vitest";
import { expectRedacted } from "../rules/assertions.ts";

test.each<[RegExp, number | string, string]>([
  [/badge:? (\d{4})\b/i, 1, "Badge «1234», badge: «5678» and 9012, badge 12345"],
  [/(badge|[(|]pass) (?<code>\d+)/, "code", "badge «12»"],
  [/(?:a|b)(=)"(\d+)"/, 2, 'a="«12»" b="" b="«3»"'],
  [/(\d+) (?:kg|lb)/, 1, "«70» kg, 80 m"],
  [/#(\d+)\p{Emoji_Presentation}/u, 1, "#«12»😀"],
])("%s redacts only the group %s", (pattern, group, marked) => {
  expectRedacted(marked, "badge", { rules: [createGroupRule({ id: "badge", pattern }, group)] });
});

test("validate receives the group", () => {
  const rule = { id: "n", pattern: /n=(\d+);/, validate: (text: string) => text === "7" };
  expectRedacted("n=«7»; n=8;", "n", { rules: [createGroupRule(rule, 1)] });
});

test.each([/a\d/, /a(\d)+/, /a(\d)|b/, /(?:a(\d))/, /a(\d)b*/])(
  "%s has no usable group",
  (pattern) => {
    expect(() => createGroupRule({ id: "n", pattern }, 1)).toThrow(/"n".*"group"/);
  },
);

test("an unknown key is refused by name, also if the policy is cached", () => {
  const rule = { id: "n", pattern: /n/ };
  scanText("", { rules: [rule] });
  expect(() => scanText("", { rules: [{ ...rule, severty: "low" } as Rule] })).toThrow('"severty"');
});

test("a validate that returns a promise is a TypeError", () => {
  const reject = () => Promise.reject(new Error("unhandled"));
  for (const validate of [reject, async () => await reject()]) {
    const rules = [{ id: "n", pattern: /n/, validate: validate as never }];
    expect(() => scanText("n", { rules })).toThrow(TypeError);
  }
});
