import { guardEvents } from "@weir/guard";
import { describe, expect, test } from "vitest";
import { fillTemplate, generateCardNumber } from "../support/keys.ts";
import { createRandom } from "../support/random.ts";
import { EDIT_ALL, expectUnchanged } from "./assertions.ts";

const random = createRandom(1);
const ORDINARY = {
  "a timestamp": "updated 1760000000",
  "a millisecond timestamp that satisfies Luhn": `at ${generateCardNumber(random, "1760", 13)}`,
  "order numbers that satisfy Luhn": `${generateCardNumber(random, "10")} was order #${
    generateCardNumber(random)
  }`,
  "a version": "upgrade to version 4.2.0.1",
  "a commit id": fillTemplate("commit {h40} ({h7})", random),
  "a UUID": fillTemplate("{h8}-{h4}-4{h3}-a{h3}-{h12}", random),
  "a lockfile hash": fillTemplate('"integrity": "sha512-{b86}=="', random),
  "a placeholder": "token: PUT_YOUR_TOKEN_HERE",
  "code that reads a secret": 'password = os.environ["DB_PASSWORD"]',
  "a C++ call": "Face::add()",
  "the wildcard address": "listen on 0.0.0.0",
  "AWS's documented key": ["AKIA", "IOSFODNN7", "EXAMPLE"].join(""),
  "a heart": "I ❤\ufe0f it",
  "a family": "👨\u200d👩\u200d👧\u200d👦",
  "the flag of Scotland": "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
  "Persian": "می\u200cخواهم کتاب\u200cها را بخوانم",
  "Hindi": "क्\u200dष और क्\u200cष",
  "an image in a code block": '```html\n<img src="https://cdn.test/a.png">\n```',
  "a negated array": "if (![1, 2].includes(x))",
};

describe("ordinary text passes unchanged", () => {
  for (const [name, text] of Object.entries(ORDINARY)) {
    test(name, async () => {
      for (const options of [{}, EDIT_ALL]) {
        expectUnchanged(text, options);
        let output = "";
        for await (const part of guardEvents(text.split(""), options)) output += part;
        expect(output).toBe(text);
      }
    });
  }
});
