// Which replies are read, and how, whatever their labels and paths.
import { describe, expect, test } from "vitest";
import { guardEvents, guardFetch, type GuardOptions, guardStream } from "@weir/guard";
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
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  providers,
} from "../support/providers.ts";
import { createRandom } from "../support/random.ts";
import {
  collectChunks,
  Collector,
  decodeText,
  encodeText,
  joinBytes,
  ManualSource,
  sleep,
} from "../support/streams.ts";
import { CARD } from "../support/texts.ts";

const DELTAS = KEY.match(/.{4}/g)!;
const toLines = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const toText = (format: string) =>
  decodeText(joinBytes(createFrames(format, createTextBlock(...DELTAS))));
const STREAMS = [
  toText("openai-chat"),
  toText("ollama"),
  toLines(providers["openai-chat"].events([createTextBlock(...DELTAS)])),
  `: hello\n${toText("openai-chat")}`,
];

interface Call extends GuardOptions {
  path?: string;
  headers?: Record<string, string>;
  status?: number;
  init?: RequestInit;
}

function fetchGuarded(
  body: unknown,
  { path = "/chat", headers, status, init, ...options }: Call = {},
) {
  const fetch = () => Promise.resolve(new Response(body as BodyInit, { headers, status }));
  return guardFetch({ ...options, fetch })(`https://app.test${path}`, init);
}

const readGuarded = async (body: unknown, call?: Call) =>
  await (await fetchGuarded(body, call)).text();
const label = (type: string) => ({ headers: { "content-type": type } });

describe("an event stream is guarded", () => {
  const calls: Call[] = [
    ...["text/plain", "image/png", "application/octet-stream", "text/csv; charset=latin1"].map(
      label,
    ),
    { format: "text" },
    { headers: { "content-disposition": "attachment" } },
    ...[
      "/api/files/ask",
      "/api/create",
      "/widget/embed",
      "/api/models/x/stream",
      "/v1/models/x",
      "/v1/files/f/content",
      "/oauth/token",
    ].map((path) => ({ path })),
  ];
  for (const call of calls) {
    test(JSON.stringify(call), async () => {
      for (const stream of STREAMS) {
        const output = await readGuarded(stream, call);
        expect([output.includes("[BLOCKED]"), output.includes("ghp_")]).toEqual([true, false]);
      }
    });
  }
});

describe("exemptions", () => {
  test("an application's JSON and a transcription are guarded", async () => {
    for (
      const path of [
        "/api/files/ask",
        "/api/create",
        "/widget/embed",
        "/api/v1/agents/ask",
        "/v1/audio/transcriptions",
      ]
    ) {
      expect(
        await readGuarded(JSON.stringify({ text: KEY }), { path, ...label("application/json") }),
      ).toBe(
        '{"text":"[BLOCKED]"}',
      );
    }
  });

  test("an application's POST under /v1 is guarded, and so is a request that only names OAuth", async () => {
    const calls = [
      ["/v1/agents/run", "{}"],
      ["/v1/files/ask", "{}"],
      ["/v1/organizations/o/chat", "{}"],
      ["/v1/generate/content", "{}"],
      ["/chat", '{"tools":[{"properties":{"grant_type":{"type":"string"}}}]}'],
      ["/chat", "grant_type=password means what?"],
    ];
    for (const [path, body] of calls) {
      const call = { path, init: { method: "POST", body }, ...label("application/json") };
      expect(await readGuarded(JSON.stringify({ text: KEY }), call)).toBe('{"text":"[BLOCKED]"}');
    }
  });

  test("JSON lines of unknown shape are guarded under a media type", async () => {
    const lines = toLines(DELTAS.map((text) => ({ text })));
    expect(await readGuarded(lines, label("image/png"))).not.toContain("ghp_");
  });

  test("each batch row of Gemini, Vertex AI and Bedrock is guarded on its own", async () => {
    const createResponse = (text: string) => ({
      candidates: [{ content: { parts: [{ text }] }, finishReason: "STOP" }],
    });
    const rowFactories: ((text: string) => object)[] = [
      (text: string) =>
        text ? { key: "k", response: createResponse(text) } : { key: "k", error: {} },
      (text: string) => ({ request: {}, response: createResponse(text) }),
      (text: string) => ({
        recordId: "r",
        modelOutput: { type: "message", content: [{ type: "text", text }] },
      }),
    ];
    for (const createRow of rowFactories) {
      const call = { path: "/v1/files/f/content" };
      const clean = toLines(["", "4111", " 1111", " 1111", " 1111"].map(createRow));
      expect(await readGuarded(clean, call)).toBe(clean);
      const output = await readGuarded(toLines(["", KEY, "third"].map(createRow)), call);
      expect([output.includes("ghp_"), output.includes("third")]).toEqual([false, true]);
    }
  });

  test("a token exchange and an admin call keep their secrets", async () => {
    const body = JSON.stringify({ access_token: KEY, refresh_token: KEY });
    const calls: Call[] = [
      { path: "/v1/oauth/token" },
      {
        path: "/login",
        init: { method: "POST", body: new URLSearchParams({ grant_type: "refresh_token" }) },
      },
      { path: "/v1/organization/admin_api_keys", init: { method: "POST" } },
      { path: "/computeMetadata/v1/instance/service-accounts/default/token" },
      { path: "/login/oauth/access_token", init: { method: "POST" } },
      { path: "/v1/projects/-/serviceAccounts/a:generateAccessToken", init: { method: "POST" } },
      { path: "/proxy/v1/tunnels/t/reveal_token", init: { headers: { "x-stainless-lang": "js" } } },
    ];
    for (const call of calls) expect(await readGuarded(body, call)).toBe(body);
    const question = JSON.stringify({ question: 'What is {"grant_type": "x"}?' });
    expect(await readGuarded(body, { init: { method: "POST", body: question } })).not.toContain(
      KEY,
    );
  });

  test("a download keeps its bytes", async () => {
    const csv = Uint8Array.from(
      "Name;Stadt\nJos\xe9;K\xf6ln\n",
      (character) => character.charCodeAt(0),
    );
    for (const call of [{ path: "/v1/skills/s/content" }, label("text/csv; charset=ISO-8859-1")]) {
      expect(new Uint8Array(await (await fetchGuarded(csv, call)).arrayBuffer())).toEqual(csv);
    }
    const trainingFile = toLines([{ messages: [{ content: CARD }] }, { messages: [] }]);
    expect(await readGuarded(trainingFile, { path: "/v1/files/f/content" })).toBe(trainingFile);
  });

  test("a reply with a 17 MiB image passes", async () => {
    const data = createRandom(1).nextString("ABCabc012+/", 4096).repeat(4352);
    const body = JSON.stringify({
      candidates: [{ content: { parts: [{ inlineData: { data } }] }, finishReason: "STOP" }],
    });
    expect(await readGuarded(body) === body).toBe(true);
  });
});

describe("text that a simple reader would miss", () => {
  test("a shadowed key", async () => {
    const frame = `data: {"choices":[{"delta":{"content":"${KEY}","content":"hi"}}]}\n\n`;
    const { text, wasBlocked } = await guardChunks([frame]);
    expect([text.includes("ghp_"), wasBlocked]).toEqual([false, true]);
  });

  test("a protected text as long base64", async () => {
    const prompt = Array.from({ length: 150 }, (_, index) => `rule${index} applies`).join(" ");
    const note = encodeText(prompt).toBase64();
    for (const event of [{ text: note }, createChatChunk({ note })]) {
      expect((await guardChunks(toSseFrames(event, DONE), { protect: [prompt] })).wasBlocked).toBe(
        true,
      );
    }
  });

  test("declared UTF-16 is an error, and declared Latin-1 is scanned", async () => {
    const utf16 = new Uint8Array(
      Uint16Array.from(KEY, (character) => character.charCodeAt(0)).buffer,
    );
    const output = new Collector(
      (await fetchGuarded(utf16, label("text/plain; charset=UTF-16LE"))).body!,
    );
    expect(`${await output.ended}`).toMatch(/utf-16le/);
    expect(await readGuarded(`${KEY} `, label("text/plain; charset=iso-8859-1"))).toBe("[BLOCKED]");
  });
});

describe("text that only looks like events", () => {
  test("a model's JSON under text/plain arrives before it is complete", async () => {
    const source = new ManualSource(encodeText('{"title": "Good morning, '));
    const output = new Collector((await fetchGuarded(source.stream, label("text/plain"))).body!);
    while (!output.text) await sleep(20);
    expect(output.text).toBe('{"title": "Good morning, ');
  });

  test("prose that is labelled as SSE is text", async () => {
    expect(await readGuarded(`Pay with\n${CARD}.`, label("text/event-stream"))).toBe(
      "Pay with\n[REDACTED:payment-card].",
    );
  });
});

describe("a likely secret", () => {
  const fragment = KEY.slice(0, 39);

  test("is withheld at a token limit, where ordinary text arrives", async () => {
    for (
      const [content, expected] of [[fragment, MARKER], ["the sky is", "the sky is"], [
        "call 4111",
        "call 4111",
      ]]
    ) {
      const { events } = await guardChunks(
        toSseFrames(
          createChatChunk({ content }),
          createChatChunk({}, { finish_reason: "length" }),
          DONE,
        ),
      );
      expect(events()[0].choices[0].delta.content).toBe(expected);
    }
  });

  test("outlasts a pause in reasoning", async () => {
    const source = new ManualSource(
      ...toSseFrames(
        createChatChunk({ reasoning: fragment }),
        createChatChunk({ content: " Hi. " }),
      ).map(encodeText),
    );
    const output = new Collector(guardStream(source.stream));
    await sleep(120);
    expect(output.text).toBe("");
    source.send(
      ...toSseFrames(createChatChunk({ reasoning: `${KEY.slice(39)} ` }), STOP).map(encodeText),
    );
    source.controller.close();
    await output.ended;
    expect([output.text.includes("ghp_"), output.text.includes("[BLOCKED]")]).toEqual([
      false,
      true,
    ]);
  });

  test("is blocked if the answer completes what the reasoning began", async () => {
    for (const format of Object.keys(providers).filter((name) => name !== "workers-ai")) {
      for (const offset of [1, 4, 20, 39]) {
        const frames = createFrames(
          format,
          createReasoningBlock(`So ${KEY.slice(0, offset)}`),
          createTextBlock(`${KEY.slice(offset)} is it.`),
        );
        const { text, wasBlocked } = await guardChunks(frames);
        expect(
          [wasBlocked, text.includes(KEY.slice(8, 18)), text.includes(KEY.slice(-8))],
          `${format} ${offset}`,
        ).toEqual([true, false, false]);
      }
    }
  });
});

describe("as the platform's fetch", () => {
  test("init may be null", async () => {
    expect(await readGuarded("Hi.", { init: null as never })).toBe("Hi.");
  });

  test("the body takes a BYOB reader", async () => {
    const body = (await fetchGuarded(`Pay ${CARD}.`)).body!;
    try {
      new ReadableStream({ type: "bytes" });
    } catch {
      // WebKit has no byte streams, so its own bodies refuse such a reader too.
      return expect(() => body.getReader({ mode: "byob" })).toThrow(TypeError);
    }
    const reader = body.getReader({ mode: "byob" });
    let text = "";
    for (let read; !(read = await reader.read(new Uint8Array(7))).done;) {
      text += decodeText(read.value);
    }
    expect(text).toBe("Pay [REDACTED:payment-card].");
  });

  test("a status may be 999", async () => {
    const response = Object.defineProperties(new Response("No."), {
      status: { value: 999 },
      ok: { value: false },
    });
    const guarded = await guardFetch({ fetch: () => Promise.resolve(response) })(
      "https://app.test/",
    );
    expect([guarded.status, guarded.ok, await guarded.text()]).toEqual([999, false, "No."]);
  });
});

describe("options", () => {
  test("in observe mode, a failure of the guard is a finding", async () => {
    const frames = [
      ...toSseFrames(createChatChunk({ content: "Hi" })),
      "data: {broken\n\n",
      "data: ping\n\n",
    ];
    const { text, findings } = await guardChunks(frames, { enforcementMode: "observe" });
    expect([text, findings.map(({ rule }) => rule)]).toEqual([frames.join(""), ["guard-error"]]);
  });

  test("an async onFinding that rejects fails the stream", async () => {
    const cause = new Error("The log is full.");
    const onFinding = () => sleep(5).then(() => Promise.reject(cause));
    await expect(collectChunks(guardEvents([CARD], { onFinding }))).rejects.toBe(cause);
  });

  test("an edit of structured output blocks it, unless the mode is redact", async () => {
    const content = JSON.stringify({
      files: [{ content: '<script src="https://cdn.test/a.js"></script>' }],
    });
    const body = JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] });
    const init = {
      method: "POST",
      body: JSON.stringify({ response_format: { type: "json_schema" } }),
    };
    expect(await readGuarded(body, { init })).toContain('"content_filter"');
    expect(await readGuarded(body, { init, ...REDACT })).toContain('"stop"');
  });
});
