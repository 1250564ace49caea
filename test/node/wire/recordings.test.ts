import { describe, expect, test } from "vitest";
import { createGuardedStream, guardEvents, type GuardOptions } from "@weir/guard";
import { splitRandomly } from "../../support/split.ts";
import { dataDirectory } from "../../support/data.ts";
import { findValuePaths, parseEvents } from "../../support/events.ts";
import { createRandom } from "../../support/random.ts";
import { collectChunks, createStream, decodeText, readAllBytes } from "../../support/streams.ts";
import { extractWords, loadRecordings } from "./recordings.ts";

const WORDS_PER_RECORDING = Number(process.env.WORDS ?? 4);

async function guardRecording(chunks: Uint8Array[], options?: GuardOptions) {
  const { stream, done } = createGuardedStream(createStream(chunks), options);
  return { bytes: await readAllBytes(stream), ...await done };
}

describe.skipIf(!dataDirectory)("recordings", () => {
  test("all recordings are present", () =>
    expect(loadRecordings().length).toBeGreaterThanOrEqual(134 + 29));

  for (const [seed, { name, whole: whole, bytes }] of loadRecordings().entries()) {
    const random = createRandom(seed);

    test(`${name} passes byte for byte`, async () => {
      for (const longest of [bytes.length < 20_000 ? 3 : 40, 300, 5000, Infinity]) {
        const output = await guardRecording(
          longest < Infinity ? splitRandomly(bytes, random, longest) : [bytes],
        );
        expect(output.findings.filter(({ action }) => action !== "report")).toEqual([]);
        expect(Buffer.compare(output.bytes, bytes)).toBe(0);
      }
      if (whole) return;
      const events = parseEvents(bytes), deliveredEvents = await collectChunks(guardEvents(events));
      expect(deliveredEvents).toEqual(events);
    });

    test(`${name} leaks none of its words`, async () => {
      const words = extractWords(bytes);
      for (let count = 0; count < WORDS_PER_RECORDING && words.length > 0; count++) {
        const [word] = words.splice(random.nextInteger(words.length), 1);
        const rules = [{ id: "w", pattern: new RegExp(word), severity: "critical" as const }];
        for (const enforcementMode of ["redact", "block"] as const) {
          const options = { rules, enforcementMode };
          const output = await guardRecording(splitRandomly(bytes, random, 700), options);
          expect(findValuePaths(word, parseEvents(output.bytes)), `${word} ${enforcementMode}`)
            .toEqual([]);
          const unchunked = await guardRecording([bytes], options);
          expect(parseEvents(unchunked.bytes), word).toEqual(parseEvents(output.bytes));
          expect(unchunked.findings, word).toEqual(output.findings);
          if (output.wasBlocked) expect(decodeText(output.bytes), word).toContain("[BLOCKED]");
          if (whole) continue;
          const objects = await collectChunks(guardEvents(parseEvents(bytes), options));
          expect(JSON.stringify(objects), word).toBe(JSON.stringify(parseEvents(output.bytes)));
        }
      }
    });
  }
});
