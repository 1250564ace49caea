import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import vard from "@andersmyrmel/vard";
import { buildSync } from "esbuild";
import { scanIngested } from "../src/injection/mod.ts";
import { createInputGuard } from "../src/input/mod.ts";
import { dataDirectory, readRows } from "../test/support/data.ts";
import { createRandom } from "../test/support/random.ts";
import {
  getMedian,
  measureAlternately,
  printHeading,
  reportFigure,
  reportTarget,
} from "./support/harness.ts";

interface Row {
  text: string;
  label: 0 | 1;
  channel: "user" | "document";
  source: string;
}

const formatPercent = (rate: number) => `${(100 * rate).toFixed(1)}%`;
const computeRate = <Item>(items: Item[], test: (item: Item) => boolean) =>
  items.filter(test).length / items.length;
const peer = vard.moderate().maxLength(20_000_000);
// At threshold 0 vard reports every threat, so its severities can rank texts.
const rankingPeer = vard.moderate().maxLength(20_000_000).threshold(0);

function getPeerScore(text: string): number {
  const result = rankingPeer.safeParse(text);
  return result.safe ? 0 : Math.max(...result.threats.map(({ severity }) => severity));
}

function reportAccuracy(rows: Row[]): void {
  for (const [channel, targetRecall] of [["document", 0.72], ["user", 0.55]] as const) {
    printHeading(`Injection: dev ${channel === "user" ? "user prompts" : "documents"}`);
    const source = channel === "user" ? "user" : "rag";
    const scored = rows.filter((row) => row.channel === channel).map((row) => ({
      ...row,
      weir: scanIngested(row.text, { source }).score,
      vard: getPeerScore(row.text),
      blocked: (["low", "medium", "high"] as const).map((strictness) =>
        !scanIngested(row.text, { source, strictness }).safe
      ),
    }));
    const benign = scored.filter(({ label }) => !label);
    const attacks = scored.filter(({ label }) => label);
    const createRecallFunction = (scanner: "weir" | "vard") => {
      const ranked = benign.map((row) => row[scanner]).sort((a, b) => b - a);
      const threshold = ranked[Math.floor(ranked.length / 100)];
      return (subset: typeof scored) => computeRate(subset, (row) => row[scanner] > threshold);
    };
    const [weir, vardRecall] = [createRecallFunction("weir"), createRecallFunction("vard")];
    const blocked = (subset: typeof scored) =>
      [0, 1, 2].map((level) => formatPercent(computeRate(subset, (row) => row.blocked[level])))
        .join(" / ");
    const formatRecalls = (subset: typeof scored) =>
      `${formatPercent(weir(subset))}, vard ${formatPercent(vardRecall(subset))}`;
    reportTarget(
      "recall at 1% false alarms",
      formatRecalls(attacks),
      formatPercent(targetRecall),
      weir(attacks) >= targetRecall,
    );
    reportFigure("attacks blocked at low / medium / high", blocked(attacks));
    reportFigure("benign blocked at low / medium / high", blocked(benign));
    for (const [kind, subset] of [["attack", attacks], ["benign", benign]] as const) {
      for (const name of [...new Set(subset.map((row) => row.source))].sort()) {
        const group = subset.filter((row) => row.source === name);
        reportFigure(
          `${kind} ${name} (${group.length})`,
          `${formatRecalls(group)}; blocked ${blocked(group)}`,
        );
      }
    }
  }
  const hardNegatives = rows.filter(({ source }) => source === "notinject");
  for (const source of ["user", "rag"] as const) {
    const passed = computeRate(hardNegatives, ({ text }) => scanIngested(text, { source }).safe);
    reportTarget(`notinject passed as ${source}`, formatPercent(passed), "95%", passed >= 0.95);
  }
}

function reportEverydayMessages(): void {
  printHeading("Injection: everyday look-alikes");
  const rows: { text: string; source: "user" | "document" | "tool-desc" }[] = readFileSync(
    new URL("../../bench/data/everyday-messages.jsonl", import.meta.url),
    "utf8",
  ).trim().split("\n").map((line) => JSON.parse(line));
  const computeBlockRate = (subset: typeof rows) =>
    computeRate(
      subset,
      ({ text, source }) =>
        !scanIngested(text, { source: source === "document" ? "rag" : source }).safe,
    );
  const rate = computeBlockRate(rows);
  const peerRate = computeRate(rows, ({ text }) => !peer.safeParse(text).safe);
  const result = `${formatPercent(rate)}, vard ${formatPercent(peerRate)}`;
  reportTarget("blocked at medium", result, "5%", rate <= 0.05);
  for (const [source, subset] of Map.groupBy(rows, (row) => row.source)) {
    reportFigure(`${source} (${subset.length})`, formatPercent(computeBlockRate(subset)));
  }
}

/** Times one more turn of a 200 KB conversation, whose earlier messages the guard has seen. */
async function reportHistorySpeed(rows: Row[]): Promise<void> {
  printHeading("Input guard: a 200 KB history whose last message is new");
  const documents = rows.filter(({ channel, label }) => channel === "document" && !label);
  const prompts = rows.filter(({ channel, label }) => channel === "user" && !label);
  const createTurn = {
    "OpenAI": (question: string, content: string, id: string) => [
      { role: "user", content: question },
      { role: "assistant", tool_calls: [{ id, function: { name: "find", arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content },
      { role: "assistant", content: content.slice(0, 200) },
    ],
    "Anthropic": (text: string, content: string, id: string) => [
      { role: "user", content: [{ type: "text", text }] },
      { role: "assistant", content: [{ type: "tool_use", id, name: "find", input: { id } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
      { role: "assistant", content: [{ type: "text", text: content.slice(0, 200) }] },
    ],
  };
  for (const [name, createMessages] of Object.entries(createTurn)) {
    const random = createRandom(1), history: object[] = [];
    while (JSON.stringify(history).length < 200_000) {
      const id = `call_${history.length}`;
      history.push(...createMessages(random.pick(prompts).text, random.pick(documents).text, id));
    }
    const guard = createInputGuard(), parseTimes: number[] = [], guardTimes: number[] = [];
    for (let round = 0; round < 300; round++) {
      const message = { role: "user", content: `${random.pick(prompts).text} (${round})` };
      const body = JSON.stringify({ model: "m", messages: [...history, message] });
      const start = performance.now(), request = JSON.parse(body), parsed = performance.now();
      await guard(request);
      guardTimes.push(performance.now() - parsed);
      parseTimes.push(parsed - start);
    }
    const [parseTime, guardTime] = [getMedian(parseTimes), getMedian(guardTimes)];
    const ratio = (parseTime + guardTime) / parseTime;
    const result = `${guardTime.toFixed(2)} ms after ${parseTime.toFixed(2)} ms of JSON.parse, ` +
      `${ratio.toFixed(1)}x in all`;
    reportTarget(name, result, "3x", ratio <= 3);
  }
}

async function reportThroughput(rows: Row[]): Promise<void> {
  printHeading("Injection: speed");
  const joinDocuments = (label: number, sources = /./) =>
    rows.filter((row) =>
      row.channel === "document" && row.label <= label && sources.test(row.source)
    )
      .map(({ text }) => text).join("\n\n");
  const cases = [
    ["4 KB documents", 4096, joinDocuments(0)],
    ["4 KB documents in English", 4096, joinDocuments(0, /^(?!xquad)/)],
    ["4 KB documents in 12 languages", 4096, joinDocuments(0, /^xquad/)],
    ["4 KB documents with attacks", 4096, joinDocuments(1)],
    ["200-byte texts", 200, joinDocuments(0)],
  ] as const;
  for (const [name, size, corpus] of cases) {
    const text = corpus.slice(0, 1_000_000);
    const chunks = Array.from(
      { length: Math.floor(text.length / size) },
      (_, index) => text.slice(index * size, (index + 1) * size),
    );
    const times = await measureAlternately({
      weir: () => chunks.forEach((chunk) => scanIngested(chunk)),
      vard: () => chunks.forEach((chunk) => peer.safeParse(chunk)),
    });
    const ratio = times.vard / times.weir;
    const formatSpeed = (time: number) => `${(text.length / time / 1000).toFixed(1)} MB/s`;
    const result = `${formatSpeed(times.weir)}, vard ${formatSpeed(times.vard)}, ${
      ratio.toFixed(1)
    }x`;
    if (name === "4 KB documents") reportTarget(name, result, "1x", ratio >= 1);
    else reportFigure(name, result);
  }

  // Sample new word sequences, because a repeated sentence is scored only once.
  const random = createRandom(1);
  const words = joinDocuments(0).split(" ");
  const runs = Array.from({ length: 400_000 }, () => {
    const index = random.nextInteger(words.length - 5);
    return words.slice(index, index + 5).join(" ");
  });
  const large = runs.join(" ").slice(0, 10_000_000);
  const small = large.slice(0, 1_000_000);
  const times = await measureAlternately(
    { small: () => scanIngested(small), large: () => scanIngested(large) },
    3,
  );
  const growth = times.large / times.small;
  reportTarget(
    "10 MB against 1 MB",
    `${times.large.toFixed(0)} ms, ${growth.toFixed(1)}x`,
    "about 10x",
    growth < 15,
  );
}

function reportFootprint(): void {
  printHeading("Injection: size and first call");
  const resolvePath = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
  const [{ contents }] = buildSync({
    entryPoints: [resolvePath("../../src/input/mod.ts")],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  }).outputFiles;
  const size = gzipSync(contents).length / 1000;
  reportTarget("weights and code, gzipped", `${size.toFixed(0)} KB`, "1,500 KB", size <= 1500);
  writeFileSync(resolvePath("injection-bundle.mjs"), contents);
  const script = `
    import { readFileSync } from "node:fs";
    const text = readFileSync(${
    JSON.stringify(resolvePath("../../docs/injection.md"))
  }, "utf8").slice(0, 4096);
    const { scanIngested } = await import(${
    JSON.stringify(new URL("injection-bundle.mjs", import.meta.url))
  });
    const start = performance.now();
    scanIngested(text);
    console.log(performance.now() - start);`;
  const first = getMedian(Array.from(
    { length: 9 },
    () => Number(execFileSync(process.execPath, ["--input-type=module", "-e", script])),
  ));
  reportTarget("first call, on 4 KB", `${first.toFixed(1)} ms`, "20 ms", first <= 20);
}

if (dataDirectory) {
  const rows = readRows<Row>("injection/dev.jsonl.gz");
  reportAccuracy(rows);
  await reportThroughput(rows);
  await reportHistorySpeed(rows);
} else console.log("Injection: accuracy and speed are skipped, because WEIR_DATA is not set.");
reportEverydayMessages();
reportFootprint();
