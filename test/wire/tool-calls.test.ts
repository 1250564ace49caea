import { describe, expect, test } from "vitest";
import { guardStream, type ToolCall } from "@weir/guard";
import { findValuePaths } from "../support/events.ts";
import { guardChunks, guardReply, KEY, REDACT, toSseFrames } from "../support/guarded.ts";
import {
  createFrames,
  createTextBlock,
  createToolCallBlock,
  providers,
} from "../support/providers.ts";
import { Collector, decodeText, joinBytes, ManualSource, sleep } from "../support/streams.ts";

const FORMATS = Object.keys(providers);
const TWO_CALLS = [
  createTextBlock("On it."),
  createToolCallBlock("wipe", '{"disk":', '"all"}'),
  createToolCallBlock("list", '{"dir":', '"."}'),
];

describe("tool calls", () => {
  for (const format of FORMATS) {
    test(`${format}: onToolCall runs once for each call, and allowed ones are untouched`, async () => {
      const reviewedCalls: ToolCall[] = [];
      const onToolCall = (call: ToolCall) => sleep(1).then(() => reviewedCalls.push(call) > 0);
      const { text } = await guardReply(format, TWO_CALLS, { onToolCall });
      expect(text).toBe(decodeText(joinBytes(createFrames(format, ...TWO_CALLS))));
      expect(reviewedCalls).toMatchObject([
        { name: "wipe", arguments: '{"disk":"all"}' },
        { name: "list", arguments: '{"dir":"."}' },
      ]);
    });

    test(`${format}: a reply reads as if a denied call had not been made`, async () => {
      // Ids, counts and padding are the provider's, and keep their gaps.
      const normalizeEvents = (events: unknown[]) =>
        JSON.stringify(events).replace(/(call|item)_\d/g, "$1")
          .replace(/,"(?:sequence_number|\w+Count|created_at|obfuscation)":[^,}]*/g, "");
      for (const allowed of [["list"], []]) {
        const onToolCall = ({ name }: ToolCall) => allowed.includes(name);
        const { events, findings } = await guardReply(format, TWO_CALLS, { onToolCall });
        const expected = providers[format].events([
          TWO_CALLS[0],
          ...allowed.length ? [TWO_CALLS[2]] : [],
        ]);
        const indexes = (all: unknown[]) => [...new Set(normalizeEvents(all).match(/ndex":\d+/g))];
        expect(indexes(events())).toEqual(indexes(expected));
        expect(normalizeEvents(events().slice(-2)).match(/eason":"\w+/g))
          .toEqual(normalizeEvents(expected.slice(-2)).match(/eason":"\w+/g));
        expect(findValuePaths("wipe", events())).toEqual([]);
        expect(normalizeEvents(events()).includes("list")).toBe(allowed.length > 0);
        expect(findings.length).toBe(2 - allowed.length);
      }
    });

    test(`${format}: a redaction in a call blocks, unless the mode is redact`, async () => {
      const reply = [createToolCallBlock("pay", '{"card":"', "4539 1488 0343 6467", '"}')];
      const blocked = await guardReply(format, reply);
      expect([blocked.wasBlocked, findValuePaths("pay", blocked.events())]).toEqual([true, []]);
      const redacted = await guardReply(format, reply, REDACT);
      expect([redacted.wasBlocked, findValuePaths("4539", redacted.events())]).toEqual([false, []]);
      expect(redacted.text).toContain("[REDACTED:payment-card]");
    });
  }

  test("a match in a tool's name blocks too", async () => {
    const rules = [{ id: "w", pattern: /wipe/ }];
    const { wasBlocked, text } = await guardReply("openai-chat", TWO_CALLS, { rules });
    expect([wasBlocked, text.includes("tool_calls")]).toEqual([true, false]);
  });

  test("a block that drops a buffered call leaves no gap in the indexes", async () => {
    const scanners = [{ id: "slow", scan: () => sleep(5).then(() => []) }];
    const reply = [createToolCallBlock("list", '{"a":1}'), createTextBlock("Use ", KEY, ".")];
    const { events, answer } = await guardReply("anthropic", reply, { scanners });
    expect([answer, events().some(({ index }) => index > 0)]).toEqual(["Use [BLOCKED]", false]);
  });

  test("a closing copy that differs from the call blocks, and the stream ends", async () => {
    const events = providers["openai-responses"].events([createToolCallBlock("list", "{}")]);
    const { response } = events.at(-1);
    response.output = [{ ...response.output[0], arguments: `{"a":"${KEY}"}` }];
    const { text, wasBlocked } = await guardChunks(toSseFrames(...events));
    expect([wasBlocked, text.includes("ghp_"), text.includes("response.incomplete")])
      .toEqual([true, false, true]);
  });

  test("a call too large for onToolCall is rejected", async () => {
    const fragment = " ".repeat(2 ** 23),
      reply = [createToolCallBlock("save", '{"a":1', fragment, fragment, "}")];
    await expect(guardReply("anthropic", reply, { onToolCall: () => true }))
      .rejects.toThrow(/at most 16 MiB/);
  });

  test("an image in arguments is only reported", async () => {
    const reply = [createToolCallBlock("save", '{"md":"![a](https://a.test/a.png)"}')];
    const { text, findings } = await guardReply("openai-chat", reply);
    expect(text).toBe(decodeText(joinBytes(createFrames("openai-chat", ...reply))));
    expect(findings).toMatchObject([{ category: "exfiltration", action: "report" }]);
  });

  test("only an explicit approval allows a call", async () => {
    const fail = () => {
      throw new Error("down");
    };
    for (
      const onToolCall of [
        () => undefined,
        () => "yes",
        () => ({}),
        fail,
        async () => await fail(),
      ]
    ) {
      const { text } = await guardReply("anthropic", TWO_CALLS, {
        onToolCall: onToolCall as never,
      });
      expect(text).not.toContain("tool_use");
    }
  });

  test("a call is buffered whole, unless streamToolCalls is set", async () => {
    const frames = createFrames(
      "anthropic",
      createToolCallBlock("note", '{"text":"Hello ', `${KEY}"}`),
    );
    for (const streamToolCalls of [false, true]) {
      const manualSource = new ManualSource(...frames.slice(0, 3));
      const output = new Collector(guardStream(manualSource.stream, { streamToolCalls }));
      await sleep(5);
      expect(output.text.includes("Hello")).toBe(streamToolCalls);
      manualSource.send(...frames.slice(3));
      await output.ended;
      expect(output.text).toContain("[BLOCKED]");
    }
  });

  test("keep-alives stay in order, and overtake events buffered for one second", async () => {
    const frames = createFrames("anthropic", createToolCallBlock("note", "{}"));
    const ping = providers.anthropic.frame({ type: "ping" });
    const manualSource = new ManualSource(...frames.slice(0, 2), ping);
    const output = new Collector(guardStream(manualSource.stream));
    await sleep(20);
    expect(output.text).toBe(decodeText(frames[0]));
    while (!output.text.includes("ping")) await sleep(50);
    expect(output.text).toBe(decodeText(joinBytes([frames[0], ping])));
    manualSource.send(...frames.slice(2));
    manualSource.controller.close();
    await output.ended;
    expect(output.text).toBe(decodeText(joinBytes([frames[0], ping, ...frames.slice(1)])));
  });
});
