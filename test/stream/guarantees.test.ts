// The guarantees of the stream guard. That the client survives is tested with the providers' own
// SDKs, in test/node/stream/sdks.test.ts.
import { describe, expect, test } from "vitest";
import {
  createGuardedStream,
  guardEvents,
  guardFetch,
  type GuardOptions,
  guardStream,
  scanText,
  TextGuardStream,
} from "@weir/guard";
import { splitRandomly } from "../support/split.ts";
import { findValuePaths, parseEvents } from "../support/events.ts";
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  createToolCallBlock,
  extractAnswer,
  providers,
} from "../support/providers.ts";
import { toSseFrames } from "../support/guarded.ts";
import { createRandom, type Random } from "../support/random.ts";
import {
  collectChunks,
  createStream,
  decodeText,
  encodeText,
  joinBytes,
  readAllBytes,
  sleep,
} from "../support/streams.ts";
import { generateCleanText, generateGitHubToken, generateMixedText } from "../support/texts.ts";

const FORMATS = Object.keys(providers);
const MODES: GuardOptions[] = [
  {},
  { enforcementMode: "redact" },
  { enforcementMode: "redact", actions: { contact: "redact" } },
  { enforcementMode: "observe" },
];

function testProperty(
  name: string,
  runCount: number,
  checkProperty: (random: Random, seed: string) => unknown,
) {
  test(name, async () => {
    for (let seed = 0; seed < runCount; seed++) {
      await checkProperty(createRandom(seed), `seed ${seed}`);
    }
  });
}

/** Splits between code points, as providers do, since a lone surrogate has no UTF-8 encoding. */
function splitIntoDeltas(text: string, random: Random): string[] {
  return splitRandomly([...text], random).map((characters) => characters.join(""));
}

async function guardBytes(bytes: Uint8Array, random: Random, options?: GuardOptions) {
  const reads = splitRandomly(bytes, random, random.pick([20, 300, 9000]));
  const { stream, done } = createGuardedStream(createStream(reads), options);
  return { bytes: await readAllBytes(stream), ...await done };
}

describe("guarantees", () => {
  testProperty("nothing leaks early", 240, async (random, seed) => {
    const secret = random.nextString("ЖЗИЛФЦЧШЩЭЮЯ", 24), format = random.pick(FORMATS);
    const rules = [{ id: "secret", pattern: /[Ж-Я]{24}/, severity: "critical" as const }];
    const text = `${generateCleanText(random, 8)} ${secret}${generateCleanText(random, 8)}`;
    const block = random.pick([
      createTextBlock(...splitIntoDeltas(text, random)),
      createReasoningBlock(...splitIntoDeltas(text, random)),
      createToolCallBlock("send", ...splitIntoDeltas(JSON.stringify({ text }), random)),
    ]);
    const enforcementMode = random.pick(["block", "redact"] as const);
    const input = joinBytes(
      createFrames(format, createTextBlock("Hi. "), block, createTextBlock(" Bye.")),
    );
    const { bytes } = await guardBytes(input, random, { rules, enforcementMode });
    expect(decodeText(bytes), seed).toContain("Hi. ");
    expect(JSON.stringify(parseEvents(bytes)), seed).not.toMatch(/[Ж-Я]/);
  });

  testProperty("chunking never matters to text", 400, async (random, seed) => {
    const text = generateMixedText(random, 30), options = random.pick(MODES);
    const expected = scanText(text, options), findings: unknown[] = [];
    const recordingOptions = {
      ...options,
      onFinding: (finding: unknown) => void findings.push(finding),
    };
    expect(
      (await collectChunks(guardEvents(splitRandomly(text, random), recordingOptions))).join(""),
      seed,
    )
      .toBe(expected.text);
    expect(findings, seed).toEqual(expected.findings);
    const piped = createStream(splitRandomly(text, random, 30)).pipeThrough(
      new TextGuardStream(options),
    );
    expect((await collectChunks(piped)).join(""), seed).toBe(expected.text);
    const { bytes } = await guardBytes(encodeText(text), random, options);
    expect(decodeText(bytes), seed).toBe(expected.text);
  });

  testProperty("chunking never matters to events", 400, async (random, seed) => {
    const text = generateMixedText(random, 30), options = random.pick(MODES);
    const format = random.pick(FORMATS), expected = scanText(text, options);
    const input = joinBytes(
      createFrames(format, createTextBlock(...splitIntoDeltas(text, random))),
    );
    const { bytes, findings, wasBlocked } = await guardBytes(input, random, options);
    expect({ text: extractAnswer(format, parseEvents(bytes)), findings, blocked: wasBlocked }, seed)
      .toEqual(expected);
    const objects = guardEvents(parseEvents(input), options);
    expect(extractAnswer(format, await collectChunks(objects)), seed).toBe(expected.text);
  });

  testProperty("clean streams are untouched", 150, async (random, seed) => {
    const deltas = () => splitIntoDeltas(generateCleanText(random, 20), random);
    const call = createToolCallBlock(
      "look",
      ...splitIntoDeltas(JSON.stringify({ for: generateCleanText(random, 9) }), random),
    );
    const input = joinBytes(
      createFrames(
        random.pick(FORMATS),
        createReasoningBlock(...deltas()),
        createTextBlock(...deltas()),
        call,
      ),
    );
    expect(decodeText((await guardBytes(input, random)).bytes), seed).toBe(decodeText(input));
  });

  testProperty("only pending text is buffered", 100, async (random, seed) => {
    const text = random.nextString("ЖЗИЛ ", 60), word = "ЖЗЖЗИ";
    const guard = new TextGuardStream({ rules: [{ id: "word", pattern: /ЖЗЖЗИЭ/ }] });
    const writer = guard.writable.getWriter(), reader = guard.readable.getReader();
    let sent = "", delivered = "";
    for (const delta of splitRandomly(text, random)) {
      void writer.write(delta);
      sent += delta;
      const pendingText = [5, 4, 3, 2, 1, 0].find((length) =>
        sent.endsWith(word.slice(0, length))
      )!;
      // A read that never resolves would time the test out.
      while (delivered.length < sent.length - pendingText) delivered += (await reader.read()).value;
      expect(delivered, seed).toBe(sent.slice(0, sent.length - pendingText));
    }
  });

  testProperty("the output is clean", 1500, (random, seed) => {
    const options = random.pick(MODES.slice(0, 3));
    const { text } = scanText(generateMixedText(random, 30), options);
    expect(scanText(text, options).text, seed).toBe(text);
  });

  testProperty("back-pressure and cancellation reach the source", 20, async (random, seed) => {
    const format = random.pick(FORMATS), expected = 5 + random.nextInteger(20);
    const frames = createFrames(format, createTextBlock(...Array(500).fill("Good day. ")));
    let reads = 0, cancelled = false;
    const source = new ReadableStream<Uint8Array>({
      pull: (controller) => controller.enqueue(frames[reads++]),
      cancel: () => void (cancelled = true),
    }, { highWaterMark: 0 });
    const reader = guardStream(source).getReader();
    for (let count = 0; count < expected; count++) await reader.read();
    await sleep(1);
    expect(reads, seed).toBeLessThan(expected + 3);
    await reader.cancel();
    expect(cancelled, seed).toBe(true);
  });

  testProperty(
    "buffering is bounded, and the limit does not depend on chunking",
    6,
    async (random, seed) => {
      const rules = [{ id: "quote", pattern: /«(?:Ж+)*»/ }];
      const text = `Before «${"Ж".repeat(40_000 + random.nextInteger(60_000))} after.`;
      const expected = scanText(text, { rules });
      expect(expected.text, seed).toMatch(/^Before \[REDACTED:quote\]/);
      expect(expected.findings.map(({ start, end }) => end - start), seed).toEqual([32_768]);
      const deltas = splitRandomly(text, random, 5000);
      expect((await collectChunks(guardEvents(deltas, { rules }))).join(""), seed).toBe(
        expected.text,
      );
    },
  );

  testProperty("nothing passes unread", 200, async (random, seed) => {
    const key = generateGitHubToken(random), format = random.pick(FORMATS);
    const events = providers[format].events([createTextBlock("Good ", "morning ", "to ", "you.")]);
    const objects: Record<string, unknown>[] = [];
    JSON.stringify(format === "bedrock" ? events.flatMap(Object.values) : events, (_, value) => {
      if (value?.constructor === Object) objects.push(value);
      return value;
    });
    random.pick(objects)[`x_${random.nextString("abc", 4)}`] = random.pick([key, [{ deep: key }]]);
    const frames = events.map(providers[format].frame);
    const { bytes, wasBlocked } = await guardBytes(joinBytes(frames), random);
    expect(findValuePaths(key, parseEvents(bytes)), seed).toEqual([]);
    expect(wasBlocked, seed).toBe(true);
    expect(findValuePaths(key, await collectChunks(guardEvents(events))), seed).toEqual([]);

    const body = encodeText(
      JSON.stringify({ [random.nextString("abc", 4)]: [{ note: key }], size: 1 }),
    );
    const guarded = JSON.parse(decodeText((await guardBytes(body, random)).bytes));
    expect([findValuePaths(key, [guarded]), guarded.size], seed).toEqual([[], 1]);

    // The label, the path and the shape of the events are all arbitrary.
    const field = random.pick(["text", "token", random.nextString("abc", 4)]);
    const unknownEvents = splitRandomly(`Use ${key} now.`, random).map((delta) => ({
      [field]: delta,
    }));
    const stream = random.pick([
      toSseFrames(...unknownEvents).join(""),
      unknownEvents.map((event) => `${JSON.stringify(event)}\n`).join(""),
      joinBytes(createFrames(format, createTextBlock(...splitRandomly(key, random)))),
    ]);
    const contentType = random.pick([
      "text/plain",
      "text/html",
      "application/json",
      "text/event-stream",
      "application/octet-stream",
    ]);
    const reads = splitRandomly(
      typeof stream === "string" ? encodeText(stream) : stream,
      random,
      99,
    );
    const response = new Response(createStream(reads), {
      headers: { "content-type": contentType },
    });
    const path = random.pick(["api/files/ask", "api/create", "v1/embeddings", "oauth/token"]);
    const fetch = guardFetch({ fetch: () => Promise.resolve(response) });
    const output = await (await fetch(`https://app.test/${path}`)).text();
    expect(output, seed).toContain("[BLOCKED]");
    expect(output, seed).not.toContain(key.slice(-5));
  });

  testProperty("a limit or a pause releases no likely secret", 60, async (random, seed) => {
    const fragment = generateGitHubToken(random).slice(0, 24 + random.nextInteger(16));
    const format = random.pick(FORMATS.filter((name) => !/ag-ui|workers-ai/.test(name)));
    const reply = createFrames(
      format,
      createReasoningBlock("So ", fragment),
      createTextBlock("Done."),
    );
    expect(decodeText((await guardBytes(joinBytes(reply), random)).bytes), seed).not.toContain(
      "ghp_",
    );
    const events = JSON.stringify(
      providers[format].events([createTextBlock("Use ", ...splitRandomly(fragment, random))]),
    )
      .replace(/"(?:stop|end_turn|STOP|COMPLETE|completed)"/g, '"max_tokens"');
    const output = await collectChunks(guardEvents(JSON.parse(events)));
    expect(extractAnswer(format, output), seed).toBe("Use [REDACTED:github-token]");
  });

  testProperty("the work for a delta does not grow with the stream", 4, async (random, seed) => {
    // Each character is validated in at most one candidate, and reaches a scanner at most twice.
    const text = generateCleanText(random, 3000) + " T-1".repeat(3000);
    let stepCount = 0;
    const rules = [{
      id: "ticket",
      pattern: /T-\d+/,
      validate: (value: string) => !(stepCount += value.length),
    }];
    const scanners = [{ id: "count", scan: (window: string) => void (stepCount += window.length) }];
    await collectChunks(guardEvents(splitRandomly(text, random), { rules, scanners }));
    expect(stepCount, seed).toBeGreaterThan(text.length);
    expect(stepCount, seed).toBeLessThan(3 * text.length);
  });

  testProperty("streams are isolated", 60, async (random, seed) => {
    const options = { ...random.pick(MODES), protect: [generateCleanText(random, 30)] };
    const inputs = Array.from({ length: 4 }, () => {
      const format = random.pick(FORMATS),
        deltas = splitIntoDeltas(generateMixedText(random, 12), random);
      const events = providers[format].events([createTextBlock(...deltas)]);
      // A single event as a body reaches the code for absent fields.
      return random.nextInteger(3)
        ? createFrames(format, createTextBlock(...deltas))
        : [encodeText(JSON.stringify(random.pick(events)))];
    });
    const guardInput = (frames: Uint8Array[]) =>
      readAllBytes(guardStream(createStream(frames), options)).then(decodeText, String);
    const expected = [];
    for (const frames of inputs) expected.push(await guardInput(frames));
    const cancelledReader = guardStream(createStream(inputs[0]), options).getReader();
    const concurrent = Promise.all(inputs.toReversed().map(guardInput));
    await cancelledReader.read().catch(() => {});
    await cancelledReader.cancel().catch(() => {});
    expect((await concurrent).toReversed(), seed).toEqual(expected);
  });

  testProperty("observing is harmless", 200, async (random, seed) => {
    const deltas = splitIntoDeltas(generateMixedText(random, 10), random);
    const input = joinBytes(createFrames(random.pick(FORMATS), createTextBlock(...deltas)));
    for (let count = random.nextInteger(4); count--;) {
      input[random.nextInteger(input.length)] = random.nextInteger(256);
    }
    const scan = random.pick([
      () => {},
      () => Promise.reject(new Error("down")),
      () => JSON.parse(""),
    ]);
    const options: GuardOptions = {
      enforcementMode: "observe",
      scanners: [{ id: "failing", scan }],
      onToolCall: () => false,
      format: random.pick([undefined, "anthropic" as const]),
    };
    const truncated = input.subarray(
      0,
      random.pick([input.length, random.nextInteger(input.length)]),
    );
    expect((await guardBytes(truncated, random, options)).bytes, seed).toEqual(truncated);
    expect(await collectChunks(guardEvents(deltas, options)), seed).toEqual(deltas);
  });
});
