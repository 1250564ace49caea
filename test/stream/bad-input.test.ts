import { describe, expect, test } from "vitest";
import * as weir from "@weir/guard";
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
import { createFrames, createTextBlock, extractAnswer, providers } from "../support/providers.ts";
import { createRandom } from "../support/random.ts";
import {
  Collector,
  createStream,
  decodeText,
  encodeText,
  joinBytes,
  ManualSource,
  sleep,
} from "../support/streams.ts";

const { guardStream, guardResponse, scanText } = weir;
const BUFFERED_FRAMES = toSseFrames(
  createChatChunk({ content: "Clear. " }),
  createChatChunk({ content: KEY.slice(0, 30) }),
);

describe("invalid options", () => {
  const invalid: [unknown, RegExp][] = [
    [{ enforcementMode: "warn" }, /"block", "redact" or "observe"/],
    [{ enforcmentMode: "block" }, /Unknown option.*enforcementMode/],
    [{ actions: { secrets: "off" } }, /"secrets".*secret, /],
    [{ actions: { secret: "drop" } }, /"report" or "off"/],
    [{ rules: [{ id: "a", pattern: "x" }] }, /"a" needs a RegExp/],
    [{ rules: [{ id: "twice", pattern: /(a)\1/ }] }, /"twice".*backreference/],
    [{ allow: "x" }, /"allow": expected an array/],
    [{ scanWindowTokens: 0 }, /above 0/],
    [{ scanners: [() => []] }, /scan: /],
    [null, /expected an object/],
  ];
  // deno-lint-ignore no-explicit-any
  const entryPoints: ((options: any) => unknown)[] = [
    (options) => scanText("", options),
    (options) => new weir.TextGuardStream(options),
    (options) => new weir.ByteGuardStream(options),
    (options) => weir.guardEvents([], options),
    (options) => guardStream(createStream([]), options),
    (options) => weir.createGuardedStream(createStream([]), options),
    weir.guardFetch,
    weir.guardMiddleware,
  ];

  test("fail at the call, and describe the expected value", () => {
    for (const [options, message] of invalid) {
      for (const entryPoint of entryPoints) expect(() => entryPoint(options)).toThrow(message);
    }
    expect(() => weir.guardFetch({ format: "openai" as never })).toThrow(/"openai-chat"/);
  });

  test("a source of the wrong type is rejected", async () => {
    expect(() => guardStream(new Response("") as never)).toThrow(/guardResponse/);
    expect(() => scanText(encodeText("") as never)).toThrow(/takes a string/);
    await expect(guardResponse(createStream([]) as never)).rejects.toThrow(/expected a Response/);
    const mixed = new Collector(weir.guardEvents(["a", 1]));
    expect(await mixed.ended).toBeInstanceOf(TypeError);
  });
});

describe("a source that fails", () => {
  const failures: [string, (manualSource: ManualSource<Uint8Array>) => void, object][] = [
    ["errors", (manualSource) => manualSource.controller.error(new Error("reset")), {
      message: "reset",
    }],
    ["is cut between events", (manualSource) => manualSource.controller.close(), {
      code: "truncated-stream",
    }],
    ["is cut inside an event", (manualSource) => {
      manualSource.send(encodeText('data: {"choices":[{"del'));
      manualSource.controller.close();
    }, { code: "truncated-stream" }],
    [
      "sends a malformed event",
      (manualSource) => manualSource.send(encodeText(`data: {${KEY}\n\n`)),
      {
        code: "malformed-event",
      },
    ],
  ];
  for (const [name, fail, cause] of failures) {
    test(`one that ${name} flushes nothing, and the reader gets the cause`, async () => {
      const manualSource = new ManualSource(...BUFFERED_FRAMES.map(encodeText));
      const { stream, done } = weir.createGuardedStream(manualSource.stream);
      const output = new Collector(stream);
      await sleep(5);
      fail(manualSource);
      const error = await output.ended;
      expect(error).toMatchObject(cause);
      expect(`${error}`).not.toContain("ghp_");
      expect(output.text).toBe(BUFFERED_FRAMES[0]);
      await expect(done).rejects.toBe(error);
    });
  }

  test("every format detects truncation", async () => {
    for (const format of Object.keys(providers)) {
      const frames = createFrames(format, createTextBlock(KEY.slice(0, 9), ...KEY.slice(9, 19)));
      await expect(guardChunks(frames.slice(0, 7)), format).rejects.toThrow(/is truncated/);
    }
  });

  test("a stream with no end marker passes if nothing is buffered", async () => {
    for (const format of Object.keys(providers)) {
      const frames = createFrames(format, createTextBlock(...Array(9).fill("One, "))).slice(0, 7);
      expect((await guardChunks(frames)).text, format).toBe(frames.map(decodeText).join(""));
    }
  });

  test("fields that cannot be converted to strings are read like any others", async () => {
    const malformedValue = { toString: 1, valueOf: 1 };
    const frames = toSseFrames(
      createChatChunk({ content: "Hi." }, { index: malformedValue }),
      STOP,
    );
    expect((await guardChunks(frames)).text).toBe(frames.join(""));
    const output = new Collector(weir.guardEvents([{ type: malformedValue }]));
    expect([await output.ended, output.chunks]).toEqual([undefined, [{ type: malformedValue }]]);
  });

  test("an event whose type is not a string is written without a name", async () => {
    const malformedValue = { type: { toString: 1 } };
    const format = { name: "any", framing: "named-sse", recognises: () => true } as const;
    const open = () => ({ read() {}, blocked: () => [] });
    const output = new Collector(
      guardStream(createStream([malformedValue]), { format: { ...format, open } }),
    );
    expect([await output.ended, output.text]).toEqual([undefined, toSseFrames(malformedValue)[0]]);
  });

  test("a response whose open part has no index still gets its ending", async () => {
    const events = providers["openai-responses"].events([createTextBlock("Use ", KEY)]);
    events[2].content_index = -1;
    expect((await guardChunks(toSseFrames(...events))).events().at(-1).type).toBe(
      "response.incomplete",
    );
  });

  test("a wrong checksum is an error", async () => {
    const frames = createFrames("bedrock", createTextBlock("One ", "two ", "six "));
    frames[3][frames[3].length - 1] ^= 1;
    await expect(guardChunks(frames)).rejects.toThrow(/checksum/);
  });
});

describe("limits", () => {
  test("an event over 64 MiB is rejected before it ends", async () => {
    const manualSource = new ManualSource(
      encodeText('data: {"a":"'),
      ...Array(65).fill(encodeText("a".repeat(2 ** 20))),
    );
    expect(`${await new Collector(guardStream(manualSource.stream)).ended}`).toMatch(
      /RangeError.*64 MiB/,
    );
    expect(manualSource.cancelled).toBe(true);
  });

  test("deep JSON is rejected", async () => {
    const deep = `{"choices":[],"a":${"[".repeat(500)}${"]".repeat(500)}}`;
    for (const text of [`data: ${deep}\n\n`, deep]) {
      await expect(guardChunks([text])).rejects.toThrow(/256 levels/);
    }
  });

  test("a base64 image passes, in a known event even if it contains a key", async () => {
    const noise = createRandom(1).nextString("ABCabc012+/", 5000).repeat(100);
    const data = `${noise}/${["AK", "IA"].join("")}${
      createRandom(2).nextString("BCDFGH234", 16)
    }+${noise}`;
    const parts = [{ inlineData: { mimeType: "image/png", data } }];
    const bodies = [
      toSseFrames({ candidates: [{ content: { parts }, finishReason: "STOP" }] })[0],
      JSON.stringify({ created: 1, data: [{ b64_json: noise }] }),
    ];
    for (const body of bodies) {
      const { text, findings } = await guardChunks([body]);
      expect([text === body, findings]).toEqual([true, []]);
    }
  });
});

describe("framing as it is really sent", () => {
  const clean = decodeText(
    joinBytes(createFrames("openai-chat", createTextBlock("Use ", "this ", "key."))),
  );
  const dirty = decodeText(
    joinBytes(createFrames("openai-chat", createTextBlock("Use ", KEY.slice(0, 9), KEY.slice(9)))),
  );
  const encodings: Record<string, (text: string) => string> = {
    "a byte order mark": (text) => `\ufeff${text}`,
    "CRLF": (text) => text.replaceAll("\n", "\r\n"),
    "lone CR": (text) => text.replaceAll("\n", "\r"),
    "comments": (text) => `: hello\n\n${text.replaceAll("data:", ": note\ndata:")}`,
    "ids and retries": (text) => `retry: 5\n${text.replaceAll("data:", "id: 7\ndata:")}`,
    "data over several lines": (text) => text.replaceAll(',"choices"', ',\ndata: "choices"'),
    "no space after the colon": (text) => text.replaceAll("data: ", "data:"),
    "extra blank lines": (text) => `\n\n${text.replaceAll("\n\n", "\n\n\n")}`,
    "no last blank line": (text) => text.trimEnd(),
  };
  for (const [name, encode] of Object.entries(encodings)) {
    test(name, async () => {
      for (const size of [1, 7, 9999]) {
        const reads = (text: string) => {
          const bytes = encodeText(encode(text)), count = Math.ceil(bytes.length / size);
          return Array.from(
            { length: count },
            (_, offset) => bytes.slice(offset * size, (offset + 1) * size),
          );
        };
        expect((await guardChunks(reads(clean))).text).toBe(encode(clean));
        const { events } = await guardChunks(reads(dirty), REDACT);
        expect(extractAnswer("openai-chat", events())).toBe(`Use ${MARKER}`);
      }
    });
  }

  test("a key in a comment is redacted", async () => {
    const { text } = await guardChunks([`: ${KEY}\n\n`, ...toSseFrames(STOP, DONE)]);
    expect(text).not.toContain(KEY);
  });

  test("an empty stream is empty", async () => {
    expect((await guardChunks([])).text).toBe("");
  });
});

describe("a provider's error", () => {
  test("in mid-stream it reaches the client, scanned", async () => {
    const frames = toSseFrames(createChatChunk({ content: "Hello s" }), {
      error: { message: `Bad key ${KEY}` },
    });
    expect((await guardChunks(frames)).events()).toEqual([
      createChatChunk({ content: "Hello s" }),
      { error: { message: "Bad key [BLOCKED]" } },
    ]);
  });

  test("an error response keeps its structure", async () => {
    const bodies = [`{"error":{"message":"${KEY}"},"n":1}`, `<html>${KEY} is bad</html>`, "", "{"];
    for (const body of bodies) {
      const init = { status: 401, headers: { "content-type": "application/json" } };
      const response = await guardResponse(new Response(body, init));
      expect([response.status, await response.text()])
        .toEqual([401, body.replace(KEY, "[BLOCKED]")]);
    }
  });
});
