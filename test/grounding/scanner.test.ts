import { describe, expect, test } from "vitest";
import {
  type Finding,
  groundingScanner,
  type Scanner,
  scanText,
  TextGuardStream,
} from "../../mod.ts";

const context = ["Shipping is free. Returns take 30 days. The Pro plan costs $20."];

async function guardInChunks(text: string, scanner: Scanner, chunkSize = 3) {
  const findings: Finding[] = [];
  let offset = 0, output = "";
  const reader = new ReadableStream<string>({
    pull: (controller) =>
      offset < text.length
        ? controller.enqueue(text.slice(offset, offset += chunkSize))
        : controller.close(),
  }).pipeThrough(
    new TextGuardStream({
      scanners: [scanner],
      onFinding: (finding) => void findings.push(finding),
    }),
  ).getReader();
  try {
    for (let next; !(next = await reader.read()).done;) output += next.value;
  } catch (error) {
    return { shown: output, findings, error };
  }
  return { shown: output, findings };
}

describe("groundingScanner", () => {
  test("blocks a contradicted claim before any of it is delivered, for any chunk size", async () => {
    for (const chunkSize of [1, 2, 7, 99]) {
      const { shown: output, findings } = await guardInChunks(
        "Shipping is free. Returns take 90 days. Bye.",
        groundingScanner({ context }),
        chunkSize,
      );
      expect(output).toBe("Shipping is free. [BLOCKED]");
      expect(findings).toMatchObject([{
        rule: "contradicted-claim",
        action: "block",
        start: 18,
        end: 39,
      }]);
    }
  });

  test("delivers a sentence before the next one arrives", async () => {
    const guard = new TextGuardStream({ scanners: [groundingScanner({ context })] });
    const [writer, reader] = [guard.writable.getWriter(), guard.readable.getReader()];
    const written = writer.write("Shipping is free. Returns take");
    expect((await reader.read()).value).toBe("Shipping is free.");
    await written;
  });

  test("reports an unverified claim, or blocks it if configured", async () => {
    const text = "Cats purr. Shipping is free.";
    const starts: number[] = [];
    const reported = await guardInChunks(
      text,
      groundingScanner({ context, onFact: ({ start }) => starts.push(start) }),
    );
    expect(reported).toMatchObject({
      shown: text,
      findings: [{ rule: "unverified-claim", action: "report" }],
    });
    expect(starts).toEqual([0, 11]);
    expect((await guardInChunks(text, groundingScanner({ context, unverified: "block" }))).shown)
      .toBe(
        "[BLOCKED]",
      );
  });

  test("keeps code block and table state across sentences", () => {
    const scanners = [groundingScanner({ context })];
    const code = "```\nReturns take 90 days.\n```\n";
    const table = "| Plan | Price |\n|---|---|\n";
    expect(scanText(`${code}${table}| Pro | $20 |`, { scanners }).findings).toEqual([]);
    expect(scanText(`${code}${table}| Pro | $90 |`, { scanners }).text).toBe(
      `${code}${table}[BLOCKED]`,
    );
  });

  test("one reply's code block does not exempt another's prose", async () => {
    const scanner = groundingScanner({ context });
    const [, prose] = await Promise.all(
      ["```js", "Hello"].map((first) =>
        guardInChunks(`${first}\nReturns take 90 days.\nBye`, scanner, 1)
      ),
    );
    expect(prose.shown).toBe("Hello\n[BLOCKED]");
  });

  test("an entailment model can block a claim, and its error fails closed", async () => {
    const verify = () => Promise.resolve({ entailed: false, score: 0, contradicted: true });
    expect(
      (await guardInChunks("Shipping costs money.", groundingScanner({ context, nli: { verify } })))
        .shown,
    ).toBe("[BLOCKED]");
    const nli = { verify: () => Promise.reject(new Error("down")) };
    expect(await guardInChunks("Shipping is free.", groundingScanner({ context, nli })))
      .toMatchObject({
        shown: "",
        error: { code: "scanner-failed" },
      });
  });
});

test("a cancelled stream leaves no state in a scanner that another stream shares", async () => {
  const scanner = groundingScanner({ context });
  const reply = "Shipping is free.\n```\nReturns take 90 days.\n```\nReturns take 30 days.";
  // Each cancelled stream stops at the offset at which `reply` has just opened its code block.
  for (const cancelledReply of ["Shipping is free.\nYes\nMore text", reply.slice(0, 30)]) {
    const stream = new TextGuardStream({ scanners: [scanner] });
    const reader = stream.readable.getReader();
    stream.writable.getWriter().write(cancelledReply).catch(() => {});
    await reader.read();
    await reader.cancel();
    expect(scanText(reply, { scanners: [scanner] }).text).toBe(reply);
    const contradiction = "Shipping is free.\nYes\nReturns take 90 days.";
    expect(scanText(contradiction, { scanners: [scanner] }).text).toContain("[BLOCKED]");
  }
});
