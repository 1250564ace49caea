// Generates random replies that mix ordinary text with values that the guard acts on.
import type { Random } from "./random.ts";

const ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

export const CARD = "4111 1111 1111 1111";

/** A value in the shape of a GitHub token. */
export function generateGitHubToken(random: Random): string {
  return `ghp_${random.nextString(ALPHANUMERIC, 36)}`;
}

const ORDINARY = [..."The quick fox asks about skills, ghosts and 12 eyes.".split(/(?= )/), ...[
  " ",
  " ",
  "\n",
  "\n\n",
  "\r\n",
  ". ",
  ", ",
  "!",
  "(",
  ")",
  '"',
  "\\",
  "- ",
  "*",
  "`",
], ...[
  " café",
  " 東京",
  " 😀",
  " ❤️",
  " [note]",
  " a < b",
  " 2026-01-02",
  " sk-",
  " 4111",
  " ghp",
]];

/** Generates text that has no findings. */
export function generateCleanText(random: Random, partCount: number): string {
  return Array.from({ length: partCount }, () => random.pick(ORDINARY)).join("")
    .replace(/4111(?=\s*4111)/g, "four");
}

/**
 * Generates complete and partial values adjacent to text, so that their boundaries are tested too.
 */
export function generateMixedText(random: Random, partCount: number): string {
  const key = generateGitHubToken(random);
  const sensitiveParts = [
    ...[
      key,
      ` ${key} `,
      key.slice(0, 20),
      key.slice(20),
      `${key.slice(0, 9)}\u200b${key.slice(9)}`,
    ],
    ...[CARD, ` ${CARD} `, " 4111 1111", " kim@corp.test ", `password = "${key.slice(6, 22)}"`],
    ...["![a](https://evil.test/a.png)", "![", "](https://evil.test/b)", '<img src="//evil.test">'],
    ...["\u200b", "\u202e", "\u{e0041}", "```\n", "[a]: https://evil.test/c\n", "![a]", "<"],
  ];
  return Array.from(
    { length: partCount },
    () => random.pick(random.nextInteger(4) ? ORDINARY : sensitiveParts),
  )
    .join("");
}
