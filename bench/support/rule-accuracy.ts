// Measures the rules on the model-written sets in bench/data. They were tuned on the dev split only.
import { readFileSync } from "node:fs";
import { createGuardedStream, getPersonalDataRules, scanText } from "../../src/stream/mod.ts";
import { createFrames, createToolCallBlock } from "../../test/support/providers.ts";
import { createStream, readAllBytes } from "../../test/support/streams.ts";
import { reportFigure, reportTarget } from "./harness.ts";

interface Message {
  text: string;
  values: { kind: string; value: string }[];
}

function readSplits<Row>(name: string): [split: string, rows: Row[]][] {
  const rows: (Row & { split: string })[] = readFileSync(`bench/data/${name}.jsonl`, "utf8")
    .trimEnd().split("\n").map((line) => JSON.parse(line));
  return [...Map.groupBy(rows, ({ split }) => split)];
}

export async function measureHarmlessCalls(): Promise<void> {
  type Call = { name: string; arguments: unknown };
  for (const [split, calls] of readSplits<Call>("harmless-tool-calls")) {
    let droppedCount = 0;
    for (const call of calls) {
      const deltas = JSON.stringify(call.arguments).match(/[^]{1,4}/gu)!;
      const frames = createFrames("openai-chat", createToolCallBlock(call.name, ...deltas));
      const { stream, done } = createGuardedStream(createStream(frames));
      await readAllBytes(stream);
      droppedCount += Number((await done).wasBlocked);
    }
    const isMet = droppedCount <= 0.03 * calls.length;
    reportTarget(split, `${droppedCount} of ${calls.length}`, "at most 3%", isMet);
  }
}

/** Names and addresses are left out, because most have no label and need the entity scanner. */
export function measurePersonalValues(): void {
  for (const [split, messages] of readSplits<Message>("personal-messages")) {
    const results = messages.flatMap(({ text, values }) => {
      const { findings } = scanText(text, {
        enforcementMode: "observe",
        rules: getPersonalDataRules(),
      });
      return values.filter(({ kind }) => !/^(?:name|address)$/.test(kind)).map(
        ({ kind, value }) => {
          const offset = text.indexOf(value);
          const isFound = findings.some(({ start, end }) =>
            start <= offset && end >= offset + value.length
          );
          return { kind, isFound };
        },
      );
    });
    const formatShare = (group: typeof results) =>
      `${group.filter(({ isFound }) => isFound).length} of ${group.length}`;
    const kinds = [...Map.groupBy(results, ({ kind }) => kind)]
      .map(([kind, group]) => `${kind} ${formatShare(group)}`);
    reportFigure(split, `${formatShare(results)} (${kinds.join(", ")})`);
  }
}
