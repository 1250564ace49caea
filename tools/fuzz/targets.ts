// One case for each parser. A case throws if anything but one of our own errors comes out.
import assert from "node:assert/strict";
import * as weir from "../../mod.ts";
import { dialects } from "../../test/history/samples.ts";
import {
  compileAutomaton,
  findNativeSpans,
  generatePatternSource,
  runSearch,
  toSpans,
} from "../../test/regex/oracle.ts";
import { extractWords, loadRecordings } from "../../test/node/wire/recordings.ts";
import { generateHostileMarkdown } from "../../test/rules/exfiltration-hostile.ts";
import { splitRandomly } from "../../test/support/split.ts";
import { parseEvents } from "../../test/support/events.ts";
import { KEY } from "../../test/support/guarded.ts";
import {
  createFrames,
  createReasoningBlock,
  createTextBlock,
  createToolCallBlock,
  providers,
} from "../../test/support/providers.ts";
import type { Random } from "../../test/support/random.ts";
import {
  collectChunks,
  createStream,
  encodeText,
  joinBytes,
  readAllBytes,
} from "../../test/support/streams.ts";
import { CARD, generateMixedText } from "../../test/support/texts.ts";
import { mutateJson, mutateText } from "./mutate.ts";
import { fuzzDetection, fuzzGenericReader } from "./transport-targets.ts";

const recordings = loadRecordings().filter(({ bytes }) => bytes.length < 12_000);
const words = recordings.flatMap(({ bytes }) => extractWords(bytes).slice(2, 4));
const rules = [{
  id: "w",
  pattern: new RegExp(["Ж", ...words].join("|")),
  severity: "critical" as const,
}];

function ignoreExpectedError(error: unknown): undefined {
  const isLimit = error instanceof RangeError && /at most/i.test(error.message);
  if (!(error instanceof weir.WeirError) && !isLimit) throw error;
}

function generateReply(random: Random): { format: string; whole: boolean; bytes: Uint8Array } {
  if (recordings.length > 0 && random.nextInteger(2)) return random.pick(recordings);
  const format = random.pick(Object.keys(providers)), text = () => generateMixedText(random, 3);
  const blocks = [
    createReasoningBlock(text(), text()),
    createTextBlock(text(), text()),
    createToolCallBlock("f", JSON.stringify({ a: text() })),
  ];
  return {
    format,
    whole: false,
    bytes: joinBytes(createFrames(format, ...blocks, createTextBlock(text()))),
  };
}

function options(random: Random): weir.GuardOptions {
  return {
    rules,
    enforcementMode: random.pick(["block", "redact", "observe"] as const),
    streamToolCalls: random.nextInteger(4) === 0,
    onToolCall: random.pick([
      undefined,
      () => random.nextInteger(2) > 0,
      () => Promise.resolve(false),
    ]),
    scanners: random.nextInteger(6)
      ? []
      : [{ id: "s", scan: () => Promise.resolve([{ start: 1, end: 3 }]) }],
  };
}

const FRAMING = [
  "\n",
  "\r",
  "\n\n",
  "data:",
  "event: x\n",
  ":",
  "{",
  "}",
  "[",
  "]",
  ",",
  '"',
  "\\",
  "\0",
  "[DONE]",
];
const SYNTAX = [
  "(",
  ")",
  "(?:",
  "[",
  "]",
  "|",
  "*",
  "{2}",
  "\\",
  "\\b",
  "(?=",
  "(?<!",
  "^",
  "-",
  "😀",
  "\\1",
  "ab",
];
const MARKUP = [
  "![",
  "](",
  ")",
  "<",
  ">",
  "`",
  "```\n",
  "\n",
  "]:",
  "\\",
  "&#",
  '"',
  "<!--",
  "> ",
  "    ",
  CARD,
];

function generateHistory(random: Random): unknown[] {
  const dialect = random.pick(Object.values(dialects));
  return [
    dialect.createUser("Hi"),
    dialect.createAnsweredCall("a", { n: 1 }, "1"),
    dialect.createReply("Ok"),
    dialect.createCall("b", {}),
  ].flat();
}

export const targets: Record<string, (random: Random) => unknown> = {
  async framing(random) {
    const text = mutateText(
      Buffer.from(generateReply(random).bytes).toString("latin1"),
      random,
      FRAMING,
    );
    const reads = splitRandomly(
      new Uint8Array(Buffer.from(text, "latin1")),
      random,
      random.pick([30, 9000]),
    );
    const type = random.pick(["", "application/json", "text/event-stream", "application/x"]);
    const init = { status: random.pick([200, 200, 400]), headers: { "content-type": type } };
    const response = await weir.guardResponse(
      new Response(createStream(reads), init),
      options(random),
    );
    await readAllBytes(response.body!).catch(ignoreExpectedError);
  },

  async formats(random) {
    const { format, whole, bytes } = generateReply(random);
    const events = mutateJson(parseEvents(bytes), random, [KEY, CARD, "Ж"])
      .filter((event) => event?.constructor === Object && Object.keys(event).length > 0);
    const frame = (event: unknown) =>
      whole ? encodeText(JSON.stringify(event)) : providers[format].frame(event);
    // The scripted provider cannot frame an event whose name is no text.
    const frames = await Promise.resolve().then(() => events.map(frame)).catch(() => []);
    for (const source of [events, frames]) {
      await readAllBytes(weir.guardStream(createStream(source), options(random))).catch(
        ignoreExpectedError,
      );
    }
  },

  generic: fuzzGenericReader,
  detection: fuzzDetection,

  patterns(random) {
    const valid = generatePatternSource(random, 1),
      source = mutateText(valid, random, SYNTAX).slice(0, 60);
    let pattern: RegExp, automaton;
    try {
      pattern = new RegExp(
        random.pick([valid, source]),
        random.pick(["", "i", "u", "iu", "m", "s"]),
      );
    } catch {
      return;
    }
    try {
      automaton = compileAutomaton([pattern]);
    } catch (error) {
      return assert.match(`${error}`, /^TypeError: It uses /);
    }
    for (let sample = 0; sample < 4; sample++) {
      const text = random.nextString(`aaabbcAB1 \néÉ${source.slice(0, 6)}`, random.nextInteger(8))
        .replace(
          /\p{Cs}|[^\0-\uffff]/gu,
          "",
        );
      const found = toSpans(runSearch(automaton, splitRandomly(text, random, 4)));
      assert.deepEqual(
        found,
        findNativeSpans(pattern, text),
        `${pattern} on ${JSON.stringify(text)}`,
      );
    }
  },

  async markdown(random) {
    const text = mutateText(
      generateHostileMarkdown(random) + generateMixedText(random, 4),
      random,
      MARKUP,
    );
    const allowedLinks = random.pick([undefined, ["https://cdn.test/"]]);
    const settings = { enforcementMode: "redact" as const, allowedLinks };
    const streamed = await collectChunks(
      weir.guardEvents(splitRandomly(text, random, 20), settings),
    );
    assert.equal(streamed.join(""), weir.scanText(text, settings).text);
    weir.extractFacts(text);
    weir.scanIngested(text);
  },

  histories(random) {
    const honest = generateHistory(random),
      record = random.nextInteger(3) ? honest : mutateJson(honest, random);
    const incoming = mutateJson(honest, random, ["system", "tool", "assistant", "user", "b"]);
    const settings = {
      allowEdits: random.nextInteger(2) > 0,
      approvedToolCallIds: random.pick([[], ["b"]]),
    };
    assert.equal(typeof weir.validateContinuation(record, incoming, settings).ok, "boolean");
    try {
      weir.assertValidContinuation(record, incoming, settings);
    } catch (error) {
      if (!(error instanceof weir.ContinuationValidationError)) throw error;
    }
  },

  async seals(random) {
    const key = Uint8Array.from({ length: 32 }, (_, index) => index * 8 + random.nextInteger(8));
    const settings = { key, userId: "kim", threadId: "t" }, record = generateHistory(random);
    const seal = await weir.sealHistory(record, settings);
    const damaged = mutateText(seal, random, [".", "=", "v1.", "v2.", "-", "A", "0", " "]);
    assert.equal((await weir.verifyHistory(damaged, record, settings)).ok, damaged.trim() === seal);
  },
};
