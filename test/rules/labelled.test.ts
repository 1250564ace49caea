import { scanText } from "@weir/guard";
import { describe, expect, test } from "vitest";
import { fillTemplate } from "../support/keys.ts";
import { createRandom } from "../support/random.ts";
import { expectRedacted, expectUnchanged } from "./assertions.ts";

const LABEL_TEMPLATES: Record<string, string[]> = {
  "password": [
    'password = "«{a12}7»"',
    "db:\r\n  Password: «{a12}7»\r\n",
    '{"user": "kim", "password": "«x7#kL9$m, Q2!p»"}',
    '{\\"password\\":\\"«Zebra991»\\"}',
    "**Password:** «Tr0ub4dor&3»",
    "The password is `«Zebra991»`. The password is «Zebra991».",
    "password = '«correct horse battery staple»'",
    'password: "«swordfish»"',
    "DB_PASSWORD=«swordfish»",
    'password = "«cut-sh0rt»',
    "Server=x;Password=«Hq7!zzTop»;Trusted=1",
    "password=«Zebra991»&pwd=«Zebra992»",
    'prompt("Password: "); password = "«Zebra991»"',
    "curl -s -u kim:«Zebra991» https://x.test",
    "mysql -u root -p«Zebra991» db",
    "login --password «Zebra991»",
    "CREATE USER kim IDENTIFIED BY '«Zebra991»';",
    "define('DB_PASSWORD', '«Zebra991»');",
    "<password>«Zebra991»</password>",
    '- name: DB_PASSWORD\n  value: "«Zebra991»"',
    "| Password | «Zebra991» |",
    "密码：«Zebra991»，请保存",
    "Password\u00a0:\u00a0‘«Zebra991»’",
    "The password for the admin account is «Zebra991».",
    "Password (admin): «Zebra991»",
    "Your password has been reset to «Zebra991».",
    'auth: { user: "kim", pass: "«Zebra991»" }',
    "PASSWORD_PROD=«Zebra991»",
    '"password": "«Admin@123»"',
    "password: «correct-horse-battery-staple»",
    "sshpass -p «Zebra991» ssh x",
    "ПАРОЛЬ: «Zebra991»",
  ],
  "url-password": [
    "postgres://admin:«{a12}7»@db.internal:5432/app",
    "redis://:«p@ss991*»@cache:6379",
    "amqp://app:«Qm7x/K2p+Zr4»@queue",
    "https://kim:«Zebra991»@registry.test/@scope/name",
  ],
  "url-secret": ["https://x.test/a?v=1&sig=«{a40}%3D»&b=2", "/a?X-Amz-Signature=«{h64}»"],
  "authorization-header": [
    'curl -H "Authorization: Bearer «{u40}»"',
    "authorization: Basic «{b26}==»",
    '{"Authorization": "Token «{h40}»"}',
    "Cookie: theme=dark; sessionid=«{l32}»; a=b",
  ],
  "labelled-secret": [
    "aws_secret_access_key = «{b40}»",
    "COHERE_KEY=«{a40}»",
    "x-api-key: «{h8}-{h4}-{h4}-{h4}-{h12}»",
    'const apiKey: string = "«{a32}»";',
    '{"refresh_token": "«{u48}»", "clientSecret": "«{h32}»"}',
    "token: «{h32}»\ngithub_token: «{h40}»",
    'os.environ["API_TOKEN"] = "«{a32}»"',
    "Your API key is «{a32}».",
    "https://x.test/v1?api_key=«{h32}»&access_token=«{a32}»",
    "AccountName=a;AccountKey=«{b86}==»;EndpointSuffix=b",
    "Here is the API key:\n```\n«{a32}»\n```",
    "The API key for production is «{a32}».",
    "API_KEY_2=«{a32}» security_token=«{a32}» notion_token=«{a32}»",
    '<add key="ApiKey" value="«{a32}»" /> {"name": "API_KEY", "value": "«{a32}»"}',
    "deploy --token «{a32}»",
    '{"kty":"EC","d":"«{u43}»"}',
  ],
};

describe("values detected by their label or context", () => {
  for (const [rule, templates] of Object.entries(LABEL_TEMPLATES)) {
    test(rule, () => {
      const random = createRandom(1);
      for (const template of templates) {
        expectRedacted(fillTemplate(template, random), rule, {});
      }
    });
  }

  test("few random values are misclassified as identifiers or code", () => {
    const random = createRandom(2);
    const symbols = "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789!@#$%^&*()-_+.";
    const texts = Array.from(
      { length: 500 },
      () => [
        ...["{a24}", "{h32}", "{l32}", "{u32}", "{b40}"].map((valueTemplate) =>
          `token=${fillTemplate(valueTemplate, random)}`
        ),
        `password: ${fillTemplate("{a16}", random)}`,
        `password = "${random.nextString(symbols, 14)}"`,
      ],
    ).flat();
    const missed = texts.filter((text) => scanText(text).text === text);
    expect(missed.length, missed.join("\n")).toBeLessThan(texts.length / 500);
  });

  test("placeholders, names, code and sentences pass", () => {
    for (
      const text of [
        "password = getpass.getpass()",
        "password = request.form['password']",
        "password: process.env.DB_PASSWORD,",
        "connect(password=password1, token=token2)",
        "password = hashed_pw_v2",
        "password: Uint8Array, token: ts.SyntaxKind.EqualsToken",
        "password: $DB_PASSWORD",
        "password: ${{ secrets.DB_PASSWORD }}",
        "PASSWORD=${DB_PASS:-x}",
        "PASSWORD=$(cat /run/secrets/db1)",
        "password: <your password>",
        'password = "********"',
        'password: "changeme"',
        'password: "Must be at least 8 characters"',
        "The password is case-sensitive. The password is incorrect!",
        "The password is SHA-256 hashed.",
        `password: "optional", confirmPassword: "different", password: 'required|min:8'`,
        "| `/etc/passwd` | `uploads/a1b2c3` |",
        "token: 2026-01-01T00:00:00Z",
        "PWD=/home/kim/app2",
        'token = jwt.encode(payload, SECRET_KEY, algorithm="HS256")',
        'api_key = config.get("openai_api_key_v2")',
        'api_key = "your-key-here"',
        "secret: my-app-tls-cert-2024",
        'CACHE_KEY = "user_profile_v2_2024"',
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "Authorization: Bearer ${token}",
        "postgres://user:password@localhost:5432/app",
        "http://localhost:5173/@vite/client",
        "password = [BLOCKED] token: [REDACTED:github-token]",
        '{"nextPageToken": "{a32}", "NextToken": "{a32}", "key": "{h32}"}',
        "PublicKeyToken={h16} PUBLIC_KEY={a40}",
      ]
    ) expectUnchanged(fillTemplate(text, createRandom(3)), {});
  });
});
