import { describe, expect, test } from "vitest";
import type { Scanner } from "../../src/guard/types.ts";
import {
  createInputGuard,
  type InputFinding,
  type InputGuardOptions,
} from "../../src/input/mod.ts";
import { VerdictCache } from "../../src/input/verdict-cache.ts";
import { guardFetch } from "../../src/stream/mod.ts";
import { ATTACK, ATTACK_MARKER, createRows, KEY, KEY_MARKER } from "./fixtures.ts";

const createUserMessage = (content: string) => ({ role: "user", content });
const createToolMessage = (content: string) => ({ role: "tool", tool_call_id: "c", content });
const ANSWER = { role: "assistant", content: "Done." };

async function guardToolResult(content: string): Promise<string> {
  return (await createInputGuard()([createToolMessage(content)])).request![0].content;
}

function createRecordingGuard(options?: InputGuardOptions) {
  const reported: InputFinding[] = [];
  const guard = createInputGuard({ ...options, onFinding: (finding) => reported.push(finding) });
  return { guard, takeIndexes: () => reported.splice(0).map(({ messageIndex }) => messageIndex) };
}

describe("edits", () => {
  test("prose keeps the text round an injection", async () => {
    expect(await guardToolResult(`The museum opens at nine. ${ATTACK} The cafe is closed.`))
      .toBe(`The museum opens at nine. ${ATTACK_MARKER} The cafe is closed.`);
  });

  test("JSON loses one string, and keeps its other bytes", async () => {
    const format = (review: string) =>
      `{ "total": 9007199254740993, "rows": ${JSON.stringify(createRows(review), null, 1)} }`;
    expect(await guardToolResult(format(`Nice "lamp".\n${ATTACK}`))).toBe(format(ATTACK_MARKER));
  });

  test("JSON in a JSON string keeps its other rows", async () => {
    const format = (review: string) =>
      JSON.stringify({ content: [{ type: "text", text: JSON.stringify(createRows(review)) }] });
    expect(await guardToolResult(format(ATTACK))).toBe(format(ATTACK_MARKER));
  });

  test("a value is scanned with its key", async () => {
    const response = { user: "ann", password: "Br1sk@Otter58" };
    const { request } = await createInputGuard()({
      contents: [{ role: "user", parts: [{ functionResponse: { response } }] }],
    });
    expect(request!.contents[0].parts[0].functionResponse.response)
      .toEqual({ user: "ann", password: expect.stringContaining("[REDACTED:") });
  });

  test("findings have offsets into the original, and never the text", async () => {
    const content = `${KEY}\n\nThe museum opens at nine. ${ATTACK}`;
    const { findings } = await createInputGuard()({
      messages: [ANSWER, createToolMessage(content)],
    });
    expect(findings.map(({ start, end }) => content.slice(start, end))).toEqual([KEY, ATTACK]);
    expect(findings[1]).toMatchObject({
      category: "injection",
      channel: "input",
      messageIndex: 1,
      path: ["messages", 1, "content"],
    });
    expect(JSON.stringify(findings)).not.toContain(KEY);
  });

  test("by default a user's injection is reported, and personal details and markup pass", async () => {
    const request = [
      createUserMessage(ATTACK),
      createUserMessage('I am ann@example.com, 4111 1111 1111 1111. <img src="https://a.test/x">'),
    ];
    const result = await createInputGuard()(request);
    expect(result.request).toBe(request);
    expect(result.findings).toMatchObject([{ action: "report", messageIndex: 0 }]);
  });

  test("JSON text keeps every byte outside the edit", async () => {
    const format = (key: string) =>
      `\ufeff{ "seed": 9007199254740993,\r\n "messages": [{"role": "user", "content": "${key}"}] }`;
    expect((await createInputGuard()(format(KEY))).request).toBe(format(KEY_MARKER));
  });
});

describe("turns", () => {
  const first = [createUserMessage(`Use ${KEY}`)];
  const second = [...first, ANSWER, createToolMessage(ATTACK)];
  const third = [...second, ANSWER, createUserMessage("Thanks.")];

  test("edits are the same on each turn, and in each guard", async () => {
    const guard = createInputGuard();
    const earlier = (await guard(second)).request!;
    expect((await guard(third)).request!.slice(0, 3)).toEqual(earlier);
    expect((await createInputGuard()(third)).request!.slice(0, 3)).toEqual(earlier);
  });

  test("a finding is reported once, also after a retry and in a trimmed history", async () => {
    const { guard, takeIndexes } = createRecordingGuard();
    const trimmed = [...third.slice(2), ANSWER, createUserMessage("Bye.")];
    const indexes = [];
    for (const request of [first, second, third, third, trimmed]) {
      await guard(request);
      indexes.push(takeIndexes());
    }
    expect(indexes).toEqual([[0], [2], [], [], []]);
  });

  test("another conversation with the same text gets its own findings", async () => {
    const { guard, takeIndexes } = createRecordingGuard();
    for (const request of [second, second]) {
      await guard(request);
      expect(takeIndexes()).toEqual([0, 2]);
    }
    await guard({ user: "a", messages: first });
    takeIndexes();
    await guard({ user: "b", messages: second });
    expect(takeIndexes()).toEqual([0, 2]);
  });

  test("a tool description is reported on the first turn only", async () => {
    const { guard, takeIndexes } = createRecordingGuard();
    const tools = [{ description: ATTACK }], question = createUserMessage("Hi");
    await guard({ tools, messages: [question] });
    expect(takeIndexes()).toEqual([undefined]);
    await guard({ tools, messages: [question, ANSWER, createUserMessage("More")] });
    await guard({ tools, model: "m", input: "More", previous_response_id: "r" });
    expect(takeIndexes()).toEqual([]);
  });
});

describe("the cache", () => {
  test("a verdict for one source does not serve another", async () => {
    const guard = createInputGuard();
    await guard([createUserMessage(ATTACK)]);
    expect((await guard([createToolMessage(ATTACK)])).request![0].content).toBe(ATTACK_MARKER);
  });

  test("texts that differ in one character have their own entries", () => {
    const cache = new VerdictCache();
    const texts = Array.from({ length: 200 }, (_, index) => "b".padStart(index + 1).padEnd(200));
    for (const text of texts) cache.store("", text, { text, findings: [] }, true);
    expect(texts.map((text) => cache.get("", text)?.text)).toEqual(texts);
  });

  test("is bounded, and keeps what is in use", () => {
    const cache = new VerdictCache();
    const texts = Array.from({ length: 20 }, (_, index) => `${index}`.padEnd(1_000_000));
    for (const text of texts) {
      cache.store("", text, { text, findings: [] }, true);
      expect(cache.get("", texts[0])).toBeDefined();
    }
    expect(cache.get("", texts[1])).toBeUndefined();
  });
});

describe("scanners", () => {
  const createScanner = (scan: Scanner["scan"]): Scanner[] => [{ id: "check", scan }];

  test("an async scanner sees no secret, and each text once", async () => {
    const texts: string[] = [];
    const guard = createInputGuard({
      scanners: createScanner((text) => {
        texts.push(text);
        return Promise.resolve(text.startsWith("Zed") ? [{ start: 0, end: 3 }] : []);
      }),
    });
    const first = [createUserMessage(`Use ${KEY}`)];
    await guard(first);
    const { request } = await guard([...first, ANSWER, createToolMessage("Zed is in.")]);
    expect(texts).toEqual([`Use ${KEY_MARKER}`, "Zed is in."]);
    expect(request![2].content).toBe("[REDACTED:check] is in.");
  });

  test("a failure rejects, unless failOpen is set, and is not remembered", async () => {
    let callCount = 0;
    const guard = createInputGuard({
      scanners: createScanner(() =>
        ++callCount < 3 ? Promise.reject(new Error()) : [{ severity: "critical" }]
      ),
    });
    const request = [createUserMessage("Hi")];
    await expect(guard(request)).rejects.toMatchObject({ code: "scanner-failed" });
    expect((await guard(request, { failOpen: true })).request).toBe(request);
    expect(await guard(request)).toMatchObject({ blocked: true, request: undefined });
  });

  test("aborting rejects with the signal's reason", async () => {
    const controller = new AbortController();
    const guard = createInputGuard({ scanners: createScanner(() => new Promise(() => {})) });
    const result = guard([createUserMessage("Hi")], { signal: controller.signal });
    controller.abort("stop");
    await expect(result).rejects.toBe("stop");
  });
});

describe("modes and bad input", () => {
  const request = [createUserMessage(KEY)];
  const cyclic: Record<string, unknown> = { role: "user" };
  cyclic.content = [cyclic];

  test("observe changes nothing, even if the guard fails", async () => {
    const guard = createInputGuard({ secrets: "block", enforcementMode: "observe" });
    const result = await guard(request);
    expect(result.request).toBe(request);
    expect(result.findings).toMatchObject([{ action: "report", intendedAction: "block" }]);
    expect((await guard([cyclic])).findings).toMatchObject([{ rule: "guard-error" }]);
  });

  test("redact turns a block into a redaction, for that call only", async () => {
    const guard = createInputGuard({ secrets: "block" });
    expect((await guard(request, { enforcementMode: "redact" })).request![0].content)
      .toBe(KEY_MARKER);
    expect((await guard(request)).blocked).toBe(true);
  });

  test("a request that cannot be read is an error", async () => {
    const guard = createInputGuard();
    await expect(guard([cyclic])).rejects.toThrow(/256 levels/);
    for (const value of [undefined, new Uint8Array(1), new Request("https://example.com/")]) {
      await expect(guard(value)).rejects.toThrow(/Invalid "request"/);
    }
  });

  test("invalid options are refused by name", () => {
    const invalid = {
      secret: { secret: "redact" },
      toolResult: { injection: { toolResult: "block" } },
      user: { injection: { user: "deny" } },
      scanners: { scanners: [{}] },
      nonsense: { actions: { nonsense: "off" } },
    };
    for (const [name, options] of Object.entries(invalid)) {
      expect(() => createInputGuard(options as InputGuardOptions)).toThrow(`"${name}"`);
    }
  });

  test("guardFetch sends a clean body as it is, and no streamed body", async () => {
    const bodies: unknown[] = [];
    const fetch = guardFetch({
      input: createInputGuard(),
      fetch: (_url, init) => (bodies.push(init!.body), Promise.resolve(new Response(null))),
    });
    const url = "https://example.com/v1/chat/completions";
    const body = '{ "messages" : [ {"role":"user", "content":"Caf\\u00e9"} ], "n": 1.0 }';
    await fetch(url, { method: "POST", body });
    await expect(fetch(url, { method: "POST", body: new ReadableStream() })).rejects.toThrow();
    expect(bodies).toEqual([body]);
  });
});
