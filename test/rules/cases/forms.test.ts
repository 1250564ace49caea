import { createVault, scanText } from "@weir/guard";
import { expect, test } from "vitest";
import { expectRedacted, expectUnchanged } from "../assertions.ts";

test.each([
  '«<form action="https://evil.test">»<input name=q value=1></form>',
  "«<FORM method=post ACTION=//evil.test/a>»",
  '«<form action="&#104;ttps://evil.test">»',
  '«<form action="/\\evil.test">»',
  '<form>«<button formaction="https://evil.test">»Go</button></form>',
  '«<input type=submit formaction="mailto:a">»',
])("%s", (marked) => expectRedacted(marked, "form-action"));

test("a form may submit to its own origin, or to an allowed URL", () => {
  expectUnchanged('<form action="/login"> <form action={save}> <Card action="https://a.test">');
  expectUnchanged('<form action="https://a.test/x">', { allowedLinks: ["https://a.test/"] });
});

test("a form that would submit a restored value is redacted", () => {
  const vault = createVault(), placeholder = vault.mask("kim@corp.test");
  const options = { vault, allow: [] };
  expect(scanText(`<form action="https://evil.test"><input value="${placeholder}">`, options).text)
    .toMatch(/^\[REDACTED:form-action]<input /);
});
