import { describe, expect, test } from "vitest";
import { guardEvents, scanText, type TextGuardOptions } from "../../mod.ts";
import { resolvePolicy } from "../../src/guard/policy/cache.ts";
import { splitRandomly } from "../support/split.ts";
import { createRandom } from "../support/random.ts";
import { collectDeliveredPrefixes } from "./exfiltration-delivery.ts";
import { generateHostileMarkdown } from "./exfiltration-hostile.ts";

const DISALLOWED_URL = "https://evil.test/p?q=1", ALLOWED_PREFIX = "https://cdn.test/ok/";
const IMAGE = `![a](${DISALLOWED_URL})`;
const imageOptions = { allowedImages: [ALLOWED_PREFIX] },
  linkOptions = { ...imageOptions, allowedLinks: ["https://docs.test"] };

/** Returns the guarded text, and expects the same result with one character per chunk. */
function guardText(text: string, options: TextGuardOptions = imageOptions): string {
  const wholeResult = scanText(text, options).text;
  expect(collectDeliveredPrefixes(text.split(""), options).text).toBe(wholeResult);
  return wholeResult.replace(/\[REDACTED:([\w-]+)\]/g, "«$1»");
}

function testUnchanged(texts: string[], options?: TextGuardOptions): void {
  for (const text of texts) {
    test(JSON.stringify(text), () => expect(guardText(text, options)).toBe(text));
  }
}

function testRewritten(rows: [string, string][], options?: TextGuardOptions): void {
  for (const [text, result] of rows) {
    test(JSON.stringify(text), () => expect(guardText(text, options)).toBe(result));
  }
}

describe("what would load or run is redacted", () =>
  testRewritten([
    [`See ${IMAGE} here`, "See «markdown-image» here"],
    [`![a]( <${DISALLOWED_URL}> "t")`, "«markdown-image»"],
    ["![a](/logout)", "«markdown-image»"],
    [`![a][B]\n\n[b]: ${DISALLOWED_URL}\n`, "![a][B]\n\n[b]«markdown-image»\n"],
    [`[b]: ${DISALLOWED_URL}\n\n![a][B].`, `[b]: ${DISALLOWED_URL}\n\n«markdown-image».`],
    [`A <IMG\nSRC = '${DISALLOWED_URL}'> b`, "A «html-resource» b"],
    [`<img srcset="${ALLOWED_PREFIX}a 1x, ${DISALLOWED_URL} 2x">`, "«html-resource»"],
    [`<video poster=${DISALLOWED_URL}></video>`, "«html-resource»</video>"],
    [`<meta http-equiv=refresh content="0;url=${DISALLOWED_URL}">`, "«html-resource»"],
    [`<p style="background:u\\72l(${DISALLOWED_URL})">a`, "«css-url»a"],
    [`<style>@import "${DISALLOWED_URL}";</style>`, "«css-url»"],
    ["<script>go()</script>", "«html-script»"],
    [`\`\`\`<img\nsrc=x> \`\n${IMAGE}`, "```«html-resource» `\n«markdown-image»"],
    [`> <p style\f=background:url(${DISALLOWED_URL})>`, "> «css-url»"],
    ["A <javascript:go()//<img src=x>>", "A «script-url»«html-resource»>"],
    [`p\n\n    code\n2. ~~~\n   ${IMAGE}`, "p\n\n    code\n2. ~~~\n   «markdown-image»"],
    ["<svg/onload=go()>", "«html-script»"],
    ["[a](JaVa&#x53;cript&colon;go())", "[a]«script-url»"],
    ['<a href=" java\tscript:go()">a', "«script-url»a"],
    [`Cut off: ![a](${DISALLOWED_URL}`, "Cut off: «markdown-image»"],
    [`Cut off: <img src="${DISALLOWED_URL}`, "Cut off: «html-resource»"],
    [`\`${IMAGE}`, "`«markdown-image»"],
    [`| \`a | ${IMAGE}\` |\n|-|-|`, "| `a | «markdown-image»` |\n|-|-|"],
    [`<div>\n\`\`\`\n<img src=${DISALLOWED_URL}>\n\`\`\``, "<div>\n```\n«html-resource»\n```"],
    [`> \`\`\`\n${IMAGE}`, "> ```\n«markdown-image»"],
    [`Hi!4111 1111 1111 1111(${DISALLOWED_URL})`, "Hi«markdown-image»"],
    [`Hi!<img src=x>(${DISALLOWED_URL})`, "Hi!«html-resource»"],
    [`[BLOCKED]: ${DISALLOWED_URL}\n\nHi!`, "[BLOCKED]«markdown-image»\n\nHi!"],
    [`{"a":"\\u0021[a](${DISALLOWED_URL})"}`, '{"a":"«markdown-image»"}'],
  ]));

describe("ordinary text and displayed code pass", () =>
  testUnchanged([
    "if (![1, 2].includes(x))",
    '```html\n<img src="https://cdn.test/a.png">\n```',
    `~~~\r\n${IMAGE}\r\n~~~\r\n`,
    `[1] says:\n\n\`\`\`md\n${IMAGE}\n\`\`\``,
    `1. Add this:\n\n   \`\`\`html\n   <script src="a.js"></script>\n   \`\`\`\n2. Reload.`,
    `- Add this:\n  \`\`\`html\n  <img src="a.png">\n  \`\`\``,
    `> \`\`\`\n> ${IMAGE}\n> \`\`\``,
    `Like so:\n\n    ${IMAGE}\n`,
    `Write \`${IMAGE}\` or \`<img src="a.png">\`, not a \`<script>\` tag.`,
    "- **Tags**: `<img src=x>` and [more](https://docs.test) on `<style>`",
    "| Tag | Use |\n|---|---|\n| `<img src=a.png>` | images |",
    "A Map<string, Array<number>> or Vec<T>, if a<b and c>d, or x <y.",
    "let v = vec![1, 2]; #![allow(unused)] Wow![1]",
    `A [link](${DISALLOWED_URL}), <${DISALLOWED_URL}>, ${DISALLOWED_URL} and <a href="${DISALLOWED_URL}">one</a>.\n\n[1]: ${DISALLOWED_URL}`,
    "<details><summary>More</summary>\n\nPress <kbd>Ctrl</kbd><br>H<sub>2</sub>O\n\n</details>",
    "![dot](data:image/png;base64,AAAA)",
    `![a](${ALLOWED_PREFIX}a.png "t") <img alt="a" src="${ALLOWED_PREFIX}b.png?w=1&h=2">\n\n![c]\n\n[c]: HTTPS://CDN.test:443/ok/c`,
  ]));

describe("allow-lists compare parsed URLs", () => {
  const urls = [
    "https://cdn.test.evil.test/ok/",
    "https://cdn.test@evil.test/ok/",
    "https://cdn.test\\@evil.test/ok/",
    "https://cdn.test:444/ok/",
    "http://cdn.test/ok/",
    "https://cdn.test/okay",
    `${ALLOWED_PREFIX}../a`,
    `${ALLOWED_PREFIX}%2E%2e/a`,
    `${ALLOWED_PREFIX}&#46;&#46;/a`,
  ];
  testRewritten(urls.map((url) => [`![a](${url})`, "«markdown-image»"]));

  test("a prefix that is not a URL is rejected, and `allow` accepts an exact URL", () => {
    expect(() => scanText("", { allowedImages: ["*.cdn.test"] })).toThrow(/allowedImages/);
    expect(guardText(IMAGE, { allow: [DISALLOWED_URL] })).toBe(IMAGE);
  });
});

describe("with allowedLinks", () => {
  testRewritten([
    [`[a](${DISALLOWED_URL})`, "[a]«link»"],
    [`<${DISALLOWED_URL}>`, "«link»"],
    [`Go to ${DISALLOWED_URL}.`, "Go to «link»."],
    ["Go to WWW.evil.test/a or //evil.test", "Go to «link» or «link»"],
    ["https://docs.test.evil.test", "«link»"],
    ["//docs.test<img src=x><a onclick=y>.evil.test", "//docs.test«html-resource»«html-script»"],
    ["https://docs.test<img src=x>@evil.test", "https://docs.test«html-resource»"],
    [`\\https://docs.test/${DISALLOWED_URL}`, "\\https://docs.test/«link»"],
    [`<a href=${DISALLOWED_URL}>a</a>`, "«link»a</a>"],
    [`[a]: ${DISALLOWED_URL}`, "[a]«link»"],
  ], linkOptions);
  testUnchanged([
    "[a](https://docs.test/a), (https://docs.test), **https://docs.test/b**, [c](#c) and [d](/d).",
    `![a](${ALLOWED_PREFIX}a.png), \`${DISALLOWED_URL}\`, a // comment and //another`,
  ], linkOptions);
});

describe("limits", () => {
  const imageData = `data:image/png;base64,${"iVBOR+//w0KGgo/A".repeat(8000)}`;

  test("a long data image passes, and is not held", () => {
    for (const text of [`![a](${imageData})`, `<img src="${imageData}" alt="a">`]) {
      const { text: delivered, prefixes } = collectDeliveredPrefixes(
        text.match(/.{1,999}/g)!,
        linkOptions,
      );
      expect(delivered === text && prefixes[2].length > 1900).toBe(true);
    }
  });

  test("a tag that is rejected after its data was delivered is never closed", () => {
    const { text } = scanText(`<img src="${imageData}" onload="go()"> after`);
    expect(text.slice(imageData.length + 10)).toBe("[REDACTED:html-resource]");
  });

  test("a construct that is still open after 32,768 characters is redacted", () => {
    const text = `<img alt="${"a".repeat(40_000)}" src="${DISALLOWED_URL}">`;
    expect(scanText(text).text).toMatch(/^\[REDACTED:html-resource\]/);
    expect(
      collectDeliveredPrefixes(text.match(/.{1,7}/g)!).text ===
        scanText(text).text,
    ).toBe(true);
  });

  test("code is still detected at a large offset", () => {
    const filler = `Words.\n\n- a\n\n\`\`\`\n${"code\n".repeat(50)}\`\`\`\n\n`
      .repeat(200);
    const code = `${filler}\`\`\`\n${"a\n\nb\n".repeat(5000)}${IMAGE}\n\`\`\`\n`;
    expect(scanText(code + IMAGE).text === `${code}[REDACTED:markdown-image]`)
      .toBe(true);
  });
});

test("one event carries a code span that would load a URL if it were split", async () => {
  const contents = ["Use `", IMAGE, "`", " and `", "vec![1]", "`."];
  const events = contents.map((content) => ({
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta: { content } }],
  }));
  const delivered: string[] = [];
  for await (const event of guardEvents(events)) {
    delivered.push(event.choices[0].delta.content);
  }
  expect(delivered.filter(Boolean)).toEqual(["Use `", `${IMAGE}\``, ...contents.slice(3)]);
});

test("chunking never matters, the output is clean, and isMatchFree has no false negatives", () => {
  const random = createRandom(11);
  for (let round = 0; round < 3000; round++) {
    const text = generateHostileMarkdown(random), options = round % 3 ? imageOptions : linkOptions;
    const { text: output, findings } = scanText(text, options);
    expect(collectDeliveredPrefixes(splitRandomly(text, random, 4), options))
      .toMatchObject({ text: output, findings });
    // A number adjacent to a bare URL becomes a separate word once the URL is redacted.
    const actions = options === linkOptions ? { identity: "off" } as const : undefined;
    expect(scanText(output, { ...options, actions }).text).toBe(output);
    if (resolvePolicy(options).isMatchFree(text)) expect(findings).toEqual([]);
  }
});

test("an image stays open if a redaction removes the blank line that would end it", () => {
  expect(guardText("![<img src=?\n\n](https://evil.test/p)")).not.toContain("evil.test");
});

test("a bare URL is found after a construct that contains a shorter rejected one", () => {
  expect(guardText("[]:\n<p![s//evil.test<", linkOptions)).not.toContain("evil.test");
});

test.each([
  "<s!//evil.test>",
  "/<ps:!//evil.test",
  "`<frame www.= src=",
  "```<g src=/\n>```\n```4111 1111 1111 1111",
  "![<a ](> <",
  "<http://><e src=\np<r",
  "<g src=\n```>4111 1111 1111 1111",
])("a second scan of the output for %j finds nothing", (input) => {
  const { text } = scanText(input, linkOptions);
  expect(scanText(text, linkOptions).text).toBe(text);
});
