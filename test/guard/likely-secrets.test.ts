import type { TextGuardOptions } from "@weir/guard";
import { expect, test } from "vitest";
import { GuardSession } from "../../src/guard/session.ts";
import { TextGuard } from "../../src/guard/text-guard.ts";
import { COMMON_KEY_IDS, fillTemplate, generateKey } from "../support/keys.ts";
import { createRandom } from "../support/random.ts";

function truncateText(text: string, options: TextGuardOptions = {}) {
  const session = new GuardSession(options), findings = session.findings = [];
  const guard = new TextGuard(session, { channel: "text" });
  const delivered = [...text].map((character) => guard.push(character)).join("");
  const { holdsLikelySecret } = guard;
  const output = delivered + guard.endTruncated();
  return { holdsLikelySecret, output, findings, blocked: guard.blocked };
}

test.each(COMMON_KEY_IDS)("a truncated %s is withheld", (id) => {
  const random = createRandom(1);
  for (let round = 0; round < 50; round++) {
    const key = generateKey(id, random);
    for (const length of [key.length - 1, Math.ceil(key.length * 0.75)]) {
      const { holdsLikelySecret, output } = truncateText(`Use ${key.slice(0, length)}`);
      expect(holdsLikelySecret, key).toBe(true);
      expect(output, key).toMatch(/^Use (?:\[REDACTED:[\w-]+\])?$/);
    }
  }
});

test("a fragment is redacted with a finding, and a whole key still blocks", () => {
  const key = generateKey("github-token", createRandom(2));
  expect(truncateText(`Use ${key.slice(0, 39)}`)).toMatchObject({
    output: "Use [REDACTED:github-token]",
    findings: [{ rule: "github-token", action: "redact", start: 4, end: 43 }],
    blocked: false,
  });
  expect(truncateText(`Use ${key}`)).toMatchObject({
    output: "Use ",
    findings: [{ action: "block" }],
  });
});

test("a labelled value and an open private key are likely secrets", () => {
  expect(truncateText(fillTemplate("api_key = 7q{a8}", createRandom(3))).output)
    .toBe("api_key = [REDACTED:labelled-secret]");
  expect(truncateText("-----BEGIN PRIVATE KEY-----\nMIIE").output).toBe("[REDACTED:private-key]");
});

test.each([
  "sk",
  "Use sk-",
  "sk-learn",
  "the secret_manager",
  "hf_hub_download",
  "It costs 123456789012",
  "commit 3fa9c2e17b",
  "The password is required",
  "token: expired",
  "-----",
])("%j arrives whole", (text) => {
  expect(truncateText(text)).toMatchObject({ holdsLikelySecret: false, output: text });
});

test("a rule that does not edit holds no likely secret", () => {
  const text = generateKey("github-token", createRandom(4)).slice(0, 30);
  const settings = [{ enforcementMode: "observe" }, { actions: { secret: "report" } }] as const;
  for (const options of settings) {
    expect(truncateText(text, options)).toMatchObject({ holdsLikelySecret: false, output: text });
  }
});
