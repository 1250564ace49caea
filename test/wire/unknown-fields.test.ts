// Text in fields that no format declares, and interleaved channels.
import { describe, expect, test } from "vitest";
import { guardEvents, guardStream } from "@weir/guard";
import { findValuePaths } from "../support/events.ts";
import {
  createChatChunk,
  DONE,
  guardChunks,
  KEY,
  MARKER,
  REDACT,
  STOP,
  toSseFrames,
} from "../support/guarded.ts";
import { createTextBlock, providers } from "../support/providers.ts";
import {
  collectChunks,
  Collector,
  decodeText,
  encodeText,
  joinBytes,
  ManualSource,
  sleep,
} from "../support/streams.ts";

const DELTAS = KEY.match(/.{1,3}/g)!;
const joinNotes = (events: { choices: { delta: { note?: string } }[] }[]) =>
  events.map((event) => event.choices[0].delta.note ?? "");

describe("an unknown field", () => {
  for (const [format, { events, frame }] of Object.entries(providers)) {
    test(`${format}: a key split across events is detected`, async () => {
      const reply = events([createTextBlock(...DELTAS.map(() => "Hello, "))]),
        fragments = [...DELTAS];
      for (const event of reply) {
        if (providers[format].text(event)) {
          (event.contentBlockDelta ?? event).note = fragments.shift();
        }
      }
      for (const options of [{}, REDACT]) {
        const result = await guardChunks(reply.map(frame), options);
        expect(DELTAS.slice(0, 2).flatMap((fragment) => findValuePaths(fragment, result.events())))
          .toEqual([]);
        expect([result.findings.length, result.wasBlocked]).toEqual([1, options !== REDACT]);
        expect(findValuePaths("ghp", await collectChunks(guardEvents(reply, options)))).toEqual([]);
      }
    });
  }

  test("it may be cumulative, or end in the last event", async () => {
    const cumulativeEvents = [12, 30, 99].map((length) =>
      createChatChunk({ note: `Use ${KEY} now.`.slice(0, length) })
    );
    const copies = joinNotes(
      (await guardChunks(toSseFrames(...cumulativeEvents, STOP), REDACT)).events(),
    );
    expect(copies).toEqual([`Use ${MARKER}`, `Use ${MARKER}`, `Use ${MARKER} now.`, ""]);
    const last = createChatChunk({ note: KEY.slice(9) }, { finish_reason: "stop" });
    const ended = await guardChunks(
      toSseFrames(createChatChunk({ note: KEY.slice(0, 9) }), last),
      REDACT,
    );
    expect(joinNotes(ended.events())).toEqual([MARKER, ""]);
  });

  test("each value is also scanned separately", async () => {
    const escaped = `{"a":"\\u0067${KEY.slice(1)}"}`;
    const events = ["word", KEY, escaped].map((note) => createChatChunk({ note }));
    const output = joinNotes((await guardChunks(toSseFrames(...events, STOP), REDACT)).events());
    expect(output).toEqual(["word", MARKER, `{"a":"${MARKER}"}`, ""]);
  });

  test("a constant value is not treated as a delta, and delays nothing", async () => {
    const frames = toSseFrames(...Array(6).fill(createChatChunk({ content: "Hi, ", note: "4111" })))
      .map(encodeText);
    const manualSource = new ManualSource(frames[0]),
      output = new Collector(guardStream(manualSource.stream));
    while (!output.text) await sleep(10);
    manualSource.send(...frames.slice(1));
    manualSource.controller.close();
    expect([await output.ended, output.text]).toEqual([undefined, decodeText(joinBytes(frames))]);
  });

  test("a name such as signature does not hide a key", async () => {
    expect((await guardChunks(toSseFrames(createChatChunk({ signature: KEY }), STOP))).text).not
      .toContain("ghp_");
  });

  test("token ids are dropped when their text is edited", async () => {
    const events = ["Use ", ...DELTAS]
      .map((content, index) =>
        createChatChunk({ content, token_id: index }, { token_ids: [index] })
      );
    const { text } = await guardChunks(toSseFrames(...events, STOP), REDACT);
    expect(text.match(/token_id/g)!.length).toBe(2);
  });
});

test("a key in reasoning interleaved with the answer is detected", async () => {
  const events = ["So: ", ...DELTAS]
    .flatMap((reasoning) => [createChatChunk({ reasoning }), createChatChunk({ content: "Hi, " })]);
  const output = (await guardChunks(toSseFrames(...events, STOP, DONE), REDACT)).events();
  expect(output.map((event) => event.choices[0].delta.reasoning ?? "").join(""))
    .toBe(`So: ${MARKER}`);
});
