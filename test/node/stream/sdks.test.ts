// The client survives: official SDKs read guarded streams from a loopback server to a proper end.
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { guardFetch, type GuardOptions } from "@weir/guard";
import { splitRandomly } from "../../support/split.ts";
import { dataDirectory } from "../../support/data.ts";
import { findValuePaths } from "../../support/events.ts";
import { KEY, MARKER, REDACT } from "../../support/guarded.ts";
import { type LoopbackServer, startServer } from "../../support/loopback.ts";
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  createToolCallBlock,
  providers,
} from "../../support/providers.ts";
import { createRandom } from "../../support/random.ts";
import { joinBytes } from "../../support/streams.ts";
import { extractWords, loadRecordings } from "../wire/recordings.ts";
import { clients } from "./clients.ts";
import { UNREADABLE_RECORDINGS } from "./unreadable-recordings.ts";

const WORDS_PER_RECORDING = Number(process.env.WORDS ?? 2);

let server: LoopbackServer, reply: { type: string; bytes: Uint8Array };
beforeAll(async () => {
  // Clients log warnings for recordings that they cannot read.
  for (const level of ["warn", "error"] as const) vi.spyOn(console, level).mockReturnValue();
  server = await startServer((_request, response) => {
    response.writeHead(200, { "content-type": reply.type }).end(reply.bytes);
  });
});
afterAll(() => server.close());

for (const [format, readers] of Object.entries(clients)) {
  for (const [mode, reader] of Object.entries(readers)) {
    const read = (bytes: Uint8Array, options?: GuardOptions) => {
      reply = { type: providers[format].contentType, bytes };
      return reader(server.url, options ? guardFetch(options) : fetch);
    };

    describe(`${format}, ${mode}`, () => {
      test("reads a clean, a redacted and a blocked stream", async () => {
        const clean = joinBytes(
          createFrames(
            format,
            createReasoningBlock("Hm."),
            createTextBlock("Good ", "day."),
            createToolCallBlock("f", "{}"),
          ),
        );
        expect(await read(clean, {})).toMatchObject({ answer: "Good day." });
        const withSecret = joinBytes(
          createFrames(format, createTextBlock("Use ", KEY.slice(0, 9), KEY.slice(9), " now.")),
        );
        expect((await read(withSecret, REDACT)).answer).toBe(`Use ${MARKER} now.`);
        expect((await read(withSecret, {})).answer).toBe("Use [BLOCKED]");
      });

      test("survives a block or a denial anywhere", async () => {
        for (let seed = 0; seed < 12; seed++) {
          const random = createRandom(seed), location = seed % 4;
          const deltas = (index: number, text: string) =>
            splitRandomly(
              text.replace("_", index === location ? `${random.pick(["", "a "])}${KEY}` : "ok"),
              random,
              20,
            );
          const bytes = joinBytes(createFrames(
            format,
            createReasoningBlock(...deltas(0, "_ so")),
            createTextBlock(...deltas(1, "_ then ")),
            createToolCallBlock("wipe", "{}"),
            createToolCallBlock("list", ...deltas(2, '{"a":"_"}')),
            createTextBlock(...deltas(3, "_.")),
          ));
          const onToolCall = seed < 6 ? undefined : ({ name }: { name: string }) => name !== "wipe";
          for (const enforcementMode of ["block", "redact"] as const) {
            const { answer, all } = await read(bytes, { onToolCall, enforcementMode });
            expect(JSON.stringify(all), `seed ${seed}`).not.toMatch(
              onToolCall ? /ghp_|wipe/ : /ghp_/,
            );
            expect(answer, `seed ${seed}`).toMatch(
              enforcementMode === "block" ? /\[BLOCKED]$/ : /then .*\.$/,
            );
          }
        }
      });

      test.skipIf(!dataDirectory)("reads each recording that it can read unguarded", async () => {
        const streams = loadRecordings().filter((recording) =>
          recording.format === format && !recording.whole
        );
        const unreadableNames: string[] = [];
        let readableCount = 0;
        for (const { name, bytes } of streams) {
          if (!await read(bytes).catch(() => undefined)) {
            unreadableNames.push(name);
            continue;
          }
          readableCount++;
          await read(bytes, { onToolCall: () => false }).catch((error) =>
            expect.fail(`${name}: ${error}`)
          );
          const words = extractWords(bytes), random = createRandom(readableCount);
          for (let count = 0; count < WORDS_PER_RECORDING && words.length > 0; count++) {
            const [word] = words.splice(random.nextInteger(words.length), 1);
            const rules = [{ id: "w", pattern: new RegExp(word), severity: "critical" as const }];
            for (const enforcementMode of ["block", "redact"] as const) {
              const location = `${name} ${word} ${enforcementMode}`;
              const { all } = await read(bytes, { rules, enforcementMode })
                .catch((error) => expect.fail(`${location}: ${error}`));
              expect(findValuePaths(word, [all]), location).toEqual([]);
            }
          }
        }
        expect(readableCount).toBeGreaterThan(0);
        expect(unreadableNames).toEqual(UNREADABLE_RECORDINGS[`${format}, ${mode}`] ?? []);
      });
    });
  }
}
