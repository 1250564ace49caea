import { describe, expect, test } from "vitest";
import { guardEvents, type Scanner, scanText } from "@weir/guard";
import { guardReply, KEY, MARKER, REDACT } from "../support/guarded.ts";
import { createTextBlock, createToolCallBlock, providers } from "../support/providers.ts";
import { collectChunks, Collector, ManualSource, sleep } from "../support/streams.ts";

const TEXT = "One fine day. Two rude words follow. Three more, and the end.";

function createWordScanner(word: string, severity?: "critical"): Scanner {
  return {
    id: "tone",
    scan: (text) =>
      sleep(text.includes("One") ? 10 : 0).then(() => {
        const start = text.indexOf(word);
        return start < 0 ? [] : [{ start, end: start + word.length, severity }];
      }),
  };
}

function createRecordingScanner(unit: Scanner["unit"]): [Scanner, string[]] {
  const scannedTexts: string[] = [];
  return [{
    id: "spy",
    unit,
    scan: (text, { final }) => void scannedTexts.push(final ? `${text}$` : text),
  }, scannedTexts];
}

describe("custom scanners", () => {
  test("receive overlapping windows, and a final call", () => {
    const [spy, scannedTexts] = createRecordingScanner("window");
    scanText("0123456789abcdefgh", { scanners: [spy], scanWindowTokens: 2 });
    expect(scannedTexts).toEqual(["01234567", "6789abcd", "cdefgh$"]);
  });

  test("receive sentences if unit is sentence, however the text is chunked", async () => {
    const [spy, scannedTexts] = createRecordingScanner("sentence");
    await collectChunks(guardEvents(TEXT.split(""), { scanners: [spy] }));
    expect(scannedTexts.map((text) => text.trim()))
      .toEqual(["One fine day.", "Two rude words follow.", "Three more, and the end.$"]);
  });

  test("never receive a secret", () => {
    const [spy, scannedTexts] = createRecordingScanner("window");
    scanText(KEY, { ...REDACT, scanners: [spy] });
    expect(scannedTexts).toEqual([`${MARKER}$`]);
  });

  test("redact and block in every format, preserving order", async () => {
    for (const format of Object.keys(providers)) {
      const reply = [createTextBlock(...TEXT.match(/.{1,3}/g)!)], scanWindowTokens = 5;
      const redacted = await guardReply(format, reply, {
        scanners: [createWordScanner("rude")],
        scanWindowTokens,
      });
      expect(redacted.answer, format).toBe(TEXT.replace("rude", "[REDACTED:tone]"));
      expect(redacted.findings, format).toMatchObject([{ start: 18, end: 22 }]);
      const scanners = [createWordScanner("rude", "critical")];
      expect(
        (await guardReply(format, reply, { scanners, scanWindowTokens }))
          .answer,
        format,
      )
        .toBe("One fine day. Two [BLOCKED]");
      const call = await guardReply(format, [createToolCallBlock("say", '{"a":"rude"}')], {
        scanners,
      });
      expect([call.wasBlocked, call.text.includes("rude")], format).toEqual([true, false]);
    }
  });

  test("the source is still read while a scanner is pending", async () => {
    const resolvers: (() => void)[] = [];
    const scan = () => new Promise<void>((resolve) => resolvers.push(resolve));
    const source = new ManualSource("First one. ", "Second one. ", "Third");
    const output = new Collector(
      guardEvents(source.stream, { scanners: [{ id: "a", unit: "sentence", scan }] }),
    );
    await sleep(5);
    expect(resolvers.length).toBe(2);
    resolvers[1]();
    await sleep(1);
    expect(output.text).toBe("");
    resolvers[0]();
    await sleep(1);
    expect(output.text.trim()).toBe("First one. Second one.");
  });

  test("with failOpen a failure is reported, and rules keep working", async () => {
    const scanners = [{
      id: "down",
      scan: () => Promise.reject(new Error("down")),
    }];
    const { answer, findings } = await guardReply("openai-chat", [createTextBlock(`Use ${KEY}`)], {
      scanners,
      failOpen: true,
    });
    expect(answer).toBe("Use [BLOCKED]");
    expect(findings.map(({ rule }) => rule).sort()).toEqual(["github-token", "scanner-error"]);
  });

  test("scanText rejects an async scanner", () => {
    expect(() => scanText("Hi", { scanners: [createWordScanner("x")] }))
      .toThrow(/guardEvents/);
  });
});

describe("scanner state and the unit chunk", () => {
  test("gives each text its own state", () => {
    const counts: unknown[] = [];
    const scanner: Scanner = {
      id: "count",
      unit: "sentence",
      scan: (_, { state }) => void counts.push(state.count = Number(state.count ?? 0) + 1),
    };
    for (const text of [TEXT, TEXT]) scanText(text, { scanners: [scanner] });
    expect(counts).toEqual([1, 2, 3, 1, 2, 3]);
  });

  test.each([false, true])("passes held text to the next call (async: %s)", async (isAsync) => {
    const scanner: Scanner = {
      id: "tone",
      unit: "chunk",
      scan(text, { final, holdFrom }) {
        const end = final ? text.length : text.lastIndexOf(" ") + 1;
        holdFrom!(end);
        const findings = [...text.slice(0, end).matchAll(/rude/g)]
          .map(({ index }) => ({ start: index, end: index + 4 }));
        return isAsync ? Promise.resolve(findings) : findings;
      },
    };
    const chunks = await Array.fromAsync(guardEvents([..."a rude word, rude"], {
      scanners: [scanner],
    }));
    expect(chunks.join("")).toBe("a [REDACTED:tone] word, [REDACTED:tone]");
  });
});
