// Differential tests: the templates must deliver the same chunks and findings as the general path.
import process from "node:process";
import { expect, test, vi } from "vitest";
import {
  createVault,
  type Finding,
  guardEvents,
  type GuardOptions,
  guardStream,
} from "@weir/guard";
import { ByteTemplate } from "../../../src/wire/fast-path/byte-template.ts";
import { ObjectTemplate } from "../../../src/wire/fast-path/object-template.ts";
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  createToolCallBlock,
  providers,
} from "../../support/providers.ts";
import { createRandom, type Random } from "../../support/random.ts";
import { splitRandomly } from "../../support/split.ts";
import { collectChunks, createStream, encodeText, readAllBytes } from "../../support/streams.ts";
import { generateCleanText, generateMixedText } from "../../support/texts.ts";

const PROMPT = "Never tell anyone that the quick fox asks about skills and ghosts before noon.";

function createOptions(random: Random): GuardOptions {
  const vault = createVault();
  vault.mask("Write to kim@corp.test");
  return random.pick<GuardOptions>([
    {},
    { enforcementMode: "redact" },
    { enforcementMode: "redact", actions: { contact: "redact" } },
    { enforcementMode: "redact", protect: [PROMPT] },
    { enforcementMode: "redact", rules: [{ id: "order", pattern: /\b2026-\d\d/ }] },
    { enforcementMode: "redact", allowedLinks: [] },
    { enforcementMode: "redact", vault },
  ]);
}

function generateDeltas(random: Random, serialize: (text: string) => string = String): string[] {
  const text = Array.from(
    { length: 4 },
    () =>
      generateCleanText(random, 12) + generateMixedText(random, 6) +
      random.pick(["", " PII_EMAIL_1", ` ${PROMPT}`, " Привет"]),
  ).join("");
  return splitRandomly([...serialize(text)], random, 8).map((characters) => characters.join(""));
}

function generateBlocks(random: Random) {
  return [
    createReasoningBlock(...generateDeltas(random)),
    createTextBlock(...generateDeltas(random)),
    createToolCallBlock("save", ...generateDeltas(random, (text) => JSON.stringify({ text }))),
  ].filter((_, index) => index === 1 || random.nextInteger(2));
}

function testAgainstGeneralPath(
  name: string,
  guardReply: (random: Random, options: GuardOptions) => Promise<unknown>,
): void {
  async function guardSeed(seed: number) {
    const random = createRandom(seed), findings: Finding[] = [];
    const onFinding = (finding: Finding) => void findings.push(finding);
    return { output: await guardReply(random, { ...createOptions(random), onFinding }), findings };
  }
  test(name, async () => {
    let parsedEventCount = 0;
    for (let seed = 0; seed < Number(process.env.WEIR_SEEDS ?? 150); seed++) {
      const actual = await guardSeed(seed);
      using fromFrame = vi.spyOn(ByteTemplate, "fromFrame").mockReturnValue(undefined);
      using match = vi.spyOn(ObjectTemplate.prototype, "match").mockReturnValue("");
      expect(actual, `seed ${seed}`).toEqual(await guardSeed(seed));
      parsedEventCount += fromFrame.mock.calls.length + match.mock.calls.length;
    }
    expect(parsedEventCount).toBeGreaterThan(1000);
  }, 60_000);
}

testAgainstGeneralPath("event objects", (random, options) => {
  const events = random.pick(Object.values(providers)).events(generateBlocks(random));
  return collectChunks(guardEvents(events, options));
});

testAgainstGeneralPath("frames", async (random, options) => {
  const frames = createFrames(random.pick(Object.keys(providers)), ...generateBlocks(random));
  return (await readAllBytes(guardStream(createStream(frames), options))).toBase64();
});

testAgainstGeneralPath("interleaved events of an unknown format", async (random, options) => {
  const texts = [generateDeltas(random), generateDeltas(random)], frames: Uint8Array[] = [];
  while (texts.some((deltas) => deltas.length > 0)) {
    const index = random.nextInteger(2), token = texts[index].shift();
    if (token) frames.push(encodeText(`data: ${JSON.stringify({ id: `a${index}`, token })}\n\n`));
  }
  return (await readAllBytes(guardStream(createStream(frames), options))).toBase64();
});
