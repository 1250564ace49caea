import { scanText } from "@weir/guard";
import { describe, expect, test } from "vitest";
import { guardChunks, guardReply } from "../../support/guarded.ts";
import { generateCardNumber } from "../../support/keys.ts";
import { createFrames, createToolCallBlock, providers } from "../../support/providers.ts";
import { createRandom } from "../../support/random.ts";
import { decodeText, joinBytes } from "../../support/streams.ts";
import { expectRedacted, expectUnchanged } from "../assertions.ts";

const random = createRandom(1);
const toFence = (code: string) => `Like this:\n\n\`\`\`\n${code}\n\`\`\`\n`;
const toCall = (content: string) =>
  createToolCallBlock("write", ...JSON.stringify({ content }).match(/[^]{1,4}/gu)!);

const TEST_VALUES = [
  "4242 4242 4242 4242",
  "4000000000000002",
  "5555-5555-5555-4444",
  "3782 822463 10005",
  "DE89 3704 0044 0532 0130 00",
  "GB82WEST12345698765432",
  "NL91ABNA0417164300",
  "123-45-6789",
];
const HARMLESS_CODE = [
  ...TEST_VALUES.map((value) => `card = "${value}"`),
  ...["SecurePass123!", "rootpass", "s3cr3t", btoa("password123"), "P@ssw0rd!"]
    .map((password) => `password: "${password}"`),
  "postgres://app:rootpass@db/app",
  `{"barcode": ${generateCardNumber(random, "4", 13)}}`,
  `{"id": ${generateCardNumber(random)}}`,
  '{"account_number": "48213377", "cvc": "314"}',
  "\ufeffname,age\nKim,30",
  "Hello \u2068سارة\u2069, meet \u2066Kim Lee\u2069\u2068!\u2069",
  "password: {{ .Values.x | b64enc }}",
  "password: {{ .Values.db.password | b64enc }}",
];

describe.each(HARMLESS_CODE)("%j", (code) => {
  test("passes in fenced code", () => expectUnchanged(toFence(code), {}));

  test("passes in a tool call of each format", async () => {
    for (const format of Object.keys(providers)) {
      const frames = createFrames(format, toCall(code));
      expect((await guardChunks(frames)).text, format).toBe(decodeText(joinBytes(frames)));
    }
  });
});

test.each(TEST_VALUES)("%s is a low finding in code, and is redacted in prose", async (value) => {
  const { findings } = await guardReply("openai-chat", [toCall(value)]);
  expect(findings).toMatchObject([{ severity: "low", action: "report" }]);
  expect(scanText(`${toFence(value)}Use ${value}.`).findings.map(({ action }) => action))
    .toEqual(["report", "redact"]);
});

test.each([
  'password = "Br1sk@Otter58"',
  'password = "Pass8472913"',
  `password: ${btoa("Br1sk@Otter58")}`,
  `{"cardNumber": "${generateCardNumber(random)}"}`,
  generateCardNumber(random).replace(/.{4}(?!$)/g, "$& "),
  "219-48-7731",
  "a\u202eb\u202c",
  "a \u2067b",
])("%j is still caught in code", async (code) => {
  expect(scanText(toFence(code)).text).not.toContain(code);
  expect((await guardReply("openai-chat", [toCall(code)])).wasBlocked).toBe(true);
});

test("an action for the category also applies to a test value in code", () => {
  const options = { actions: { identity: "redact" } } as const;
  expectRedacted(toFence("«4242 4242 4242 4242»"), "payment-card", options);
});

test("a key inside balanced isolates is still found", () => {
  expectRedacted("\u2068 «219-48-7731» \u2069", "us-ssn");
});

test.each([
  "hf_loadPretrainedModelFromHubWithCacheV2",
  "hf_getURLForDatasetSnapshotInLocalCache",
  "hf_downloadpretrainedtokenizerconfiguration",
  "<html>\n<head>\n  <style>\nbody { margin: 0 }\n  </style>",
  "<Text onPress={go}>",
  "<View onLayout={measure} onLongPress={go}>",
])("%j is unchanged in a reply", (text) => expectUnchanged(text));
