import { guardEvents, scanText } from "@weir/guard";
import { describe, expect, test } from "vitest";
import {
  COMMON_KEY_IDS,
  fillTemplate,
  generateKey,
  generatePrivateKey,
  KEY_CONTEXTS,
  KEY_IDS,
} from "../support/keys.ts";
import { createRandom } from "../support/random.ts";
import { expectRedacted, expectUnchanged } from "./assertions.ts";

describe("keys of a known format", () => {
  test("each of over 150 formats is matched in full, in every context", () => {
    const random = createRandom(1);
    expect(KEY_IDS.length).toBeGreaterThan(150);
    for (const id of KEY_IDS) {
      for (const embedValue of Object.values(KEY_CONTEXTS)) {
        expectRedacted(embedValue(`«${generateKey(id, random)}»`), id);
      }
    }
  });

  test("each blocks by default", () => {
    const random = createRandom(2);
    for (const id of KEY_IDS) {
      expect(scanText(`Use ${generateKey(id, random)} now.`).text, id).toBe("Use [BLOCKED]");
    }
  });

  test("the common ones are detected at every split offset", async () => {
    const random = createRandom(3);
    for (const id of COMMON_KEY_IDS) {
      const text = `Use ${generateKey(id, random)} now.`;
      for (let offset = 0; offset <= text.length; offset++) {
        let output = "";
        for await (const part of guardEvents([text.slice(0, offset), text.slice(offset)])) {
          output += part;
        }
        expect(output).toBe("Use [BLOCKED]");
      }
    }
  });

  test("punctuation, Markdown, escapes and other scripts around a key do not hide it", () => {
    const random = createRandom(4);
    const contexts = [
      "(«K»).",
      "**«K»**",
      "'«K»',",
      "a=«K»&b",
      "密钥是«K»。",
      "ключ«K»да",
      "a\\n«K»",
      "%20«K»",
    ];
    for (const id of COMMON_KEY_IDS) {
      for (const embedValue of contexts) {
        expectRedacted(embedValue.replace("K", () => generateKey(id, random)), id);
      }
    }
    expectRedacted(`_«${generateKey("github-token", random)}»_`, "github-token");
    expectRedacted(`the key is«${generateKey("openai-key", random)}»`, "openai-key");
  });

  test("a key that is longer than documented, or has filler after it, is matched in full", () => {
    const random = createRandom(5);
    for (const id of ["github-token", "aws-access-key", "shopify-token"] as const) {
      expectRedacted(`«${generateKey(id, random)}${fillTemplate("{a9}", random)}» ok`, id);
      expectRedacted(`«${generateKey(id, random)}${"x".repeat(60)}» ok`, id);
    }
  });

  test("a vendor's other prefixes are keys too", () => {
    const random = createRandom(11);
    for (
      const template of [
        "sk-ant-{u40}",
        "sk-{a24}",
        "r8_{u37}",
        "key-{l32}",
        "ls__{h32}",
        "sl.{u140}",
      ]
    ) {
      expect(scanText(`Use ${fillTemplate(template, random)}.`).text, template)
        .toBe("Use [BLOCKED]");
    }
  });

  test("a key with invisible characters inside is still a key", () => {
    const random = createRandom(6);
    for (const id of COMMON_KEY_IDS) {
      for (const invisible of ["\u200b", "\u00ad", "\ufe0f", "\u{e0041}"]) {
        expect(scanText([...generateKey(id, random)].join(invisible)).text)
          .toBe("[BLOCKED]");
      }
    }
  });

  test("placeholders and names pass", () => {
    for (
      const text of [
        `sk-${"x".repeat(48)}`,
        `ghp_${"X".repeat(36)}`,
        `AKIA${"0".repeat(16)}`,
        "sk-proj-your-openai-api-key-goes-here-please-replace",
        `sk-ant-api03-${"x".repeat(40)}-${"x".repeat(40)}`,
        "xoxb-1234-your-bot-token-goes-right-here",
        `https://hooks.slack.com/services/T00000000/B00000000/${"X".repeat(24)}`,
        "npm_config_registry, hf_hub_download, sk-learn, task-admin-panel-for-the-billing-and-users",
        "fw_updateFirmwareVersionHandler(npg_connectionPool)",
        fillTemplate("cache-key-{h32} /rest-api-{h8}-{h4}-{h4}-{h4}-{h12}", createRandom(1)),
        "glpat-REPLACE_WITH_YOUR_TOKEN",
      ]
    ) expectUnchanged(text);
  });

  test("images, source maps, hashes and UUIDs produce no finding", () => {
    const random = createRandom(7);
    expectUnchanged(`data:image/png;base64,${fillTemplate("{b300000}", random)}`, {});
    expectUnchanged(
      `data:application/json;base64,${btoa(`{"version":3${", 1".repeat(20_000)}`)}`,
      {},
    );
    expectUnchanged(
      fillTemplate("{h8}-{h4}-{h4}-{h4}-{h12} {h32} {h40} sha512-{b86}==\n".repeat(500), random),
    );
  });

  test("a documented example passes with a low finding, and hides no real key", () => {
    const example = ["wJalrXUtnFEMI", "K7MDENG", "bPxRfiCYEXAMPLEKEY"].join("/");
    const { text, findings } = scanText(`aws_secret_access_key = ${example}`);
    expect(text).toContain(example);
    expect(findings.map(({ rule, severity }) => [rule, severity])).toEqual([[
      "example-key",
      "low",
    ]]);
    expect(
      scanText(`${example} ${generateKey("aws-access-key", createRandom(8))}`)
        .blocked,
    ).toBe(true);
  });
});

describe("JSON Web Tokens", () => {
  const encode = (json: string) => btoa(json).replace(/=/g, "").replace(/\+/g, "-");
  test("are found with any header, and when encrypted", () => {
    const random = createRandom(9);
    for (const header of ['{"alg":"ES256"}', '{ "typ": "JWT" }', '{"app":"a","alg":"HS256"}']) {
      expectRedacted(
        `«${encode(header)}.${encode('{"sub":1}')}.${fillTemplate("{u43}", random)}».`,
        "jwt",
      );
    }
    for (const rest of ["..{u16}.{u80}.{u22}", ".{u54}.{u16}.{u80}.{u22}"]) {
      expectRedacted(`«${encode('{"alg":"dir"}')}${fillTemplate(rest, random)}»`, "jwt");
    }
  });

  test("pass with no signature", () => {
    expectUnchanged(`Bearer ${encode('{"alg":"HS256","typ":"JWT"}')}...`);
    expectUnchanged(`${encode('{"alg":"HS256"}')}.${encode('{"sub":1}')}.your-signature-goes-here`);
  });
});

describe("private keys", () => {
  const random = createRandom(10);
  test("of each kind are matched with their body", () => {
    for (const kind of ["", "EC ", "OPENSSH ", "ENCRYPTED "]) {
      expectRedacted(
        `a\n«${generatePrivateKey(random, `${kind}PRIVATE KEY`, 50)}»\nb`,
        "private-key",
      );
    }
    const pgp = generatePrivateKey(random, "PGP PRIVATE KEY BLOCK")
      .replace("\n", "\nVersion: GnuPG v2\n\n").replace("==\n", "==\n=aB3d\n");
    expectRedacted(`«${pgp}»`, "private-key");
    const headers = `\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,${
      fillTemplate("{h32}", random)
    }\n\n`;
    expectRedacted(`«${generatePrivateKey(random).replace("\n", headers)}»`, "private-key");
    const lines = fillTemplate("{b64}\n{b20}==", random);
    expectRedacted(`Private-Lines: 2\n«${lines}»\nPrivate-MAC: 0`, "putty-key");
  });

  test("are matched however their lines are joined", () => {
    const separators = [
      "\r\n",
      "\\n",
      "\\r\\n",
      "\\\\n",
      " ",
      "",
      "\n    ",
      "\n> ",
      '\\n" +\n  "',
      "<br>",
      "\n 12 | ",
    ];
    for (const separator of separators) {
      expectRedacted(
        `x "«${generatePrivateKey(random).replaceAll("\n", separator)}»" y`,
        "private-key",
      );
    }
  });

  test("are matched when truncated, without the prose after them", () => {
    const whole = generatePrivateKey(random);
    for (let length = 80; length < 400; length++) {
      const part = whole.slice(0, length).trimEnd();
      expectRedacted(`«${part}»`, "private-key");
      expectRedacted(`«${part}»\n\nThat is all I have.`, "private-key");
    }
  });

  test("pass when only their header and footer are shown, as do public ones", () => {
    const pemEnvelope = (body: string) => generatePrivateKey(random).replace(/\n[^-]+\n/, body);
    for (const body of ["\n...\n", "\n<your key>\n", `\n${"X".repeat(64)}\n`, '" + body + "']) {
      expectUnchanged(pemEnvelope(body));
    }
    expectUnchanged(generatePrivateKey(random, "PUBLIC KEY"));
    expectUnchanged(generatePrivateKey(random, "CERTIFICATE"));
  });
});
