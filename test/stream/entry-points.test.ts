import { describe, expect, test } from "vitest";
import {
  ByteGuardStream,
  createGuardedStream,
  guardEvents,
  guardFetch,
  guardResponse,
  guardStream,
  TextGuardStream,
  type WireFormat,
} from "@weir/guard";
import { parseEvents } from "../support/events.ts";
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
import {
  collectChunks,
  Collector,
  encodeText,
  joinBytes,
  readAllBytes,
  sleep,
} from "../support/streams.ts";
import { createStream, decodeText, ManualSource } from "../support/streams.ts";
import { CARD } from "../support/texts.ts";

async function* createAsyncIterable<Item>(...items: Item[]) {
  yield* items;
}

describe("streams and iterables", () => {
  test("strings are encoded as UTF-8, even if a surrogate pair is split", async () => {
    const output = await readAllBytes(guardStream(createAsyncIterable("\ud83d", "\ude00 ", CARD)));
    expect(decodeText(output)).toBe("😀 [REDACTED:payment-card]");
  });

  test("a model's JSON as strings is text", async () => {
    const output = await readAllBytes(
      guardStream(createAsyncIterable('{"', 'id":1,"card":"', CARD, '"}\n{"b":2}')),
    );
    expect(decodeText(output)).toBe('{"id":1,"card":"[REDACTED:payment-card]"}\n{"b":2}');
  });

  test("event objects are written in the framing of their format", async () => {
    for (const [format, { events }] of Object.entries(providers)) {
      const reply = createTextBlock("Good ", "day.");
      const output = await readAllBytes(guardStream(createAsyncIterable(...events([reply]))));
      expect(decodeText(output), format)
        .toBe(decodeText(joinBytes(createFrames(format, reply))).replaceAll("\r\n\r\n", "\n\n"));
    }
  });

  test("event objects are never mutated", async () => {
    const events = providers.anthropic.events([createTextBlock("Use ", KEY)]),
      before = JSON.stringify(events);
    expect(extractAnswer("anthropic", await collectChunks(guardEvents(events, REDACT)))).toBe(
      `Use ${MARKER}`,
    );
    expect(JSON.stringify(events)).toBe(before);
  });

  test("a source may reuse its buffer", async () => {
    const frames = createFrames("openai-chat", createTextBlock("A s", "k", "y ", "g", "h", "ost."));
    const buffer = new Uint8Array(1000), copies: Uint8Array[] = [];
    const reused = (function* () {
      for (const frame of frames) yield (buffer.set(frame), buffer.subarray(0, frame.length));
    })();
    const copying = new WritableStream({ write: (bytes) => void copies.push(bytes.slice()) });
    const reader = guardStream(createStream(reused)).getReader(), writer = copying.getWriter();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      await writer.write(read.value);
    }
    expect(decodeText(joinBytes(copies))).toBe(decodeText(joinBytes(frames)));
  });

  test("findings and wasBlocked are live, and carry their attribution", async () => {
    const manualSource = new ManualSource(encodeText("Write to kim@corp.test or "));
    const request = { id: "r1", body: "private" }, model = { name: "m", provider: "p" };
    const result = createGuardedStream(manualSource.stream, { request, model });
    const output = new Collector(result.stream);
    await sleep(5);
    expect(result.findings).toMatchObject([{ rule: "email", requestId: "r1", model }]);
    expect(result.wasBlocked).toBe(false);
    manualSource.send(encodeText(`${KEY} `));
    await output.ended;
    expect([result.wasBlocked, manualSource.cancelled]).toEqual([true, true]);
    expect(JSON.stringify(await result.done)).not.toMatch(/private|ghp_|kim/);
  });

  test("a block or a cancel reaches a source that is piped in", async () => {
    const text = new ManualSource(`${KEY} `), bytes = new ManualSource(encodeText("Hello. "));
    expect(await collectChunks(text.stream.pipeThrough(new TextGuardStream()))).toEqual([
      "[BLOCKED]",
    ]);
    const reader = bytes.stream.pipeThrough(new ByteGuardStream()).getReader();
    await reader.read();
    await reader.cancel();
    await sleep(20);
    expect([text.cancelled, bytes.cancelled]).toEqual([true, true]);
  });

  test("an error of a source that is piped in reaches the reader", async () => {
    const manualSource = new ManualSource("Hello ", KEY.slice(0, 20)), cause = new Error("reset");
    const output = new Collector(manualSource.stream.pipeThrough(new TextGuardStream()));
    await sleep(5);
    manualSource.controller.error(cause);
    expect([await output.ended, output.text]).toEqual([cause, "Hello "]);
  });

  test("leaving a loop early ends the iterable", async () => {
    let ended = false;
    const infiniteSource = (async function* () {
      try {
        while (true) yield "More. ";
      } finally {
        ended = true;
      }
    })();
    for await (const _text of guardEvents(infiniteSource)) break;
    await sleep(1);
    expect(ended).toBe(true);
  });

  test("the signal fails the stream and cancels the source", async () => {
    for (const earlyExit of [true, false]) {
      const manualSource = new ManualSource(encodeText("Hello. ")),
        controller = new AbortController();
      if (earlyExit) controller.abort("enough");
      const output = new Collector(guardStream(manualSource.stream, { signal: controller.signal }));
      await sleep(1);
      controller.abort("enough");
      expect([await output.ended, manualSource.cancelled]).toEqual(["enough", true]);
    }
  });

  test("a custom format", async () => {
    const format: WireFormat = {
      name: "tokens",
      recognises: (event) => "token" in event,
      open: () => ({
        read: (event, fields) => fields.text(event, "token", "answer"),
        blocked: ({ marker }) => [{ token: marker, last: true }],
      }),
    };
    const frames = toSseFrames(
      ...["Use ", KEY.slice(0, 9), KEY.slice(9), " now"].map((token) => ({ token })),
    );
    const events = (await guardChunks(frames, { format })).events();
    expect(events.map(({ token }) => token).join("")).toBe("Use [BLOCKED]");
    expect(events.at(-1).last).toBe(true);
  });

  test('"text" redacts inside events of plain text', async () => {
    expect((await guardChunks([`data: ${CARD}\n\n`], { format: "text" })).text)
      .toBe("data: [REDACTED:payment-card]\n\n");
  });
});

describe("guardFetch", () => {
  const CHAT = "https://api.test/v1/chat/completions";
  const createStubFetch = (body: BodyInit | null, init?: ResponseInit) =>
    guardFetch({ fetch: () => Promise.resolve(new Response(body, init)) });

  test("keeps status and headers, but no stale length or encoding", async () => {
    const headers = { "content-length": "19", "content-encoding": "gzip", "x-request-id": "7" };
    const response = await createStubFetch(encodeText(CARD) as BodyInit, { status: 201, headers })(
      CHAT,
    );
    expect([response.status, [...response.headers]]).toEqual([201, [["x-request-id", "7"]]]);
    expect(await response.clone().text()).toBe("[REDACTED:payment-card]");
    expect((await createStubFetch(null, { status: 204 })(CHAT)).status).toBe(204);
  });

  test("passes through the calls that generate no text", async () => {
    const paths = ["v1/embeddings", "v1/models", "v1/files/f1/content", "v1/audio/speech?a=1"];
    for (const path of paths) {
      expect(await (await createStubFetch(KEY)(`https://api.test/${path}`)).text()).toBe(KEY);
    }
    for (const path of ["v1beta/models/files:generateContent", "files/v1/chat/completions"]) {
      const response = await createStubFetch(KEY)(`https://api.test/${path}`, { method: "POST" });
      expect(await response.text()).toBe("[BLOCKED]");
    }
  });

  test("scans the unknown streams of an SDK, and does not fail them", async () => {
    const events = ["Use ", CARD.slice(0, 9), CARD.slice(9)].map((value) => ({ delta: { value } }));
    const response = await createStubFetch(
      createStream(toSseFrames(...events, DONE).map(encodeText)),
    )(
      "https://api.test/v1/threads/t1/runs",
    );
    const values = parseEvents(encodeText(await response.text())).map(({ delta }) => delta.value);
    expect(values.join("")).toBe("Use [REDACTED:payment-card]");
  });

  test("an abort, a cancel and a block each abort the request", async () => {
    for (const trigger of ["abort", "cancel", "block"]) {
      let signal!: AbortSignal;
      const manualSource = new ManualSource(
        ...toSseFrames(createChatChunk({ content: trigger === "block" ? `${KEY} ` : "Hi. " })).map(
          encodeText,
        ),
      );
      const fetch = guardFetch({
        fetch: (
          _url,
          init,
        ) => (signal = init!.signal!, Promise.resolve(new Response(manualSource.stream))),
      });
      const controller = new AbortController();
      const reader = (await fetch(CHAT, { signal: controller.signal })).body!.getReader();
      await reader.read();
      if (trigger === "abort") controller.abort();
      if (trigger === "cancel") await reader.cancel();
      await sleep(1);
      expect([trigger, signal.aborted]).toEqual([trigger, true]);
    }
  });

  test("a vault masks JSON that is not labelled as such", async () => {
    const body = JSON.stringify({ messages: [{ role: "user", content: "Mail kim@corp.test" }] });
    const echo = guardFetch({
      vault: true,
      fetch: async (input, init) =>
        Response.json((await new Request(input, init).text()).split("@")),
    });
    const replies = [
      await echo(new Request(CHAT, { method: "POST", body })),
      await echo(CHAT, { method: "POST", body: encodeText(body) as BodyInit }),
    ];
    for (const reply of replies) expect((await reply.json()).length).toBe(1);
  });

  test("events that are labelled as text/plain are edited in place", async () => {
    const body = toSseFrames({ unknown: CARD }, STOP).join("");
    const response = await guardResponse(
      new Response(body, { headers: { "content-type": "text/plain; charset=utf-8" } }),
    );
    expect(await response.text()).toBe(body.replace(CARD, "[REDACTED:payment-card]"));
  });
});
