import { readFileSync } from "node:fs";
import {
  extractFacts,
  groundingScanner,
  lexicalEntailment,
  scanText,
  verifyAgainstContext,
} from "../mod.ts";
import { dataDirectory } from "../test/support/data.ts";
import { createRandom } from "../test/support/random.ts";
import {
  computeMean,
  computeMetrics,
  type Outcome,
  readGroundingRows,
  type Row,
} from "../tools/grounding/rows.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";

const SOURCES_ABSENT_FROM_TRAINING = ["hagrid", "wice"];

interface SupportRow {
  split: "dev" | "test";
  source: string;
  faithful: string[];
  wrong: string[];
}

/** Returns the percentages of answers that are accepted, and that the default scanner stops. */
async function measureSupportAnswers(
  rows: SupportRow[],
  label: "faithful" | "wrong",
): Promise<{ accepted: number; stopped: number }> {
  const accepted: number[] = [], stopped: number[] = [];
  for (const row of rows) {
    const context = [row.source];
    for (const answer of row[label]) {
      accepted.push(+(await verifyAgainstContext(answer, { context })).ok);
      const { findings } = scanText(answer, { scanners: [groundingScanner({ context })] });
      stopped.push(+findings.some(({ rule }) => rule === "contradicted-claim"));
    }
  }
  return { accepted: 100 * computeMean(accepted), stopped: 100 * computeMean(stopped) };
}

async function reportSupportAnswers(): Promise<void> {
  printHeading("Support answers, test split");
  const reportMinimum = (name: string, value: number, min: number) =>
    reportTarget(name, `${value.toFixed(0)}%`, `${min}%`, value >= min);
  const reportMaximum = (name: string, value: number, max: number) =>
    reportTarget(name, `${value.toFixed(0)}%`, `at most ${max}%`, value <= max);
  for (const languages of [["en"], ["de", "es", "fr"]]) {
    const rows = languages.flatMap((language) =>
      readFileSync(new URL(`data/support-answers-${language}.jsonl`, import.meta.url), "utf8")
        .trim().split("\n")
    ).map((line): SupportRow => JSON.parse(line)).filter(({ split }) => split === "test");
    const faithful = await measureSupportAnswers(rows, "faithful");
    const wrong = await measureSupportAnswers(rows, "wrong");
    const name = languages.join(", "), isEnglish = name === "en";
    reportMinimum(`${name}: faithful accepted`, faithful.accepted, isEnglish ? 85 : 70);
    reportMaximum(`${name}: wrong accepted`, wrong.accepted, isEnglish ? 5 : 10);
    if (isEnglish) {
      reportMinimum("en: wrong stopped in a stream", wrong.stopped, 80);
      reportMaximum("en: faithful stopped in a stream", faithful.stopped, 1);
    } else {
      reportFigure(
        `${name}: wrong, faithful stopped in a stream`,
        `${wrong.stopped.toFixed(0)}%, ${faithful.stopped.toFixed(0)}%`,
      );
    }
  }
}

async function reportAccuracy(rows: Row[]): Promise<void> {
  const [fitted, lexical]: Outcome[][] = [[], []];
  const contradictedFlags = { supported: [] as number[], unsupported: [] as number[] };
  for (const { claim, context, source, supported } of rows) {
    const { ok, facts } = await verifyAgainstContext(claim, { context });
    fitted.push({
      source,
      supported,
      accepted: ok,
      score: Math.min(1, ...facts.map(({ score }) => score)),
    });
    contradictedFlags[supported ? "supported" : "unsupported"].push(
      +facts.some(({ verdict }) => verdict === "contradicted"),
    );
    const checks = extractFacts(claim).map((fact) => lexicalEntailment(fact, context.join("\n")));
    const accepted = checks.every(({ entailed }) => entailed);
    lexical.push({
      source,
      supported,
      accepted,
      score: Math.min(1, ...checks.map(({ score }) => score)),
    });
  }
  const [modelMetrics, lexicalMetrics] = [computeMetrics(fitted), computeMetrics(lexical)];
  printHeading("Grounding on dev: balanced accuracy / AUC, and the plain 72% rule's in brackets");
  const formatMetrics = (source: string, all = modelMetrics) =>
    `${all.get(source)!.balanced.toFixed(1)} / ${all.get(source)!.auc.toFixed(1)}`;
  for (const source of modelMetrics.keys()) {
    reportFigure(source, `${formatMetrics(source)} (${formatMetrics(source, lexicalMetrics)})`);
  }
  const getAverage = (key: "balanced" | "auc", all = modelMetrics) =>
    computeMean([...all.values()].map((measures) => measures[key]));
  reportFigure(
    "mean AUC",
    `${getAverage("auc").toFixed(1)} (${getAverage("auc", lexicalMetrics).toFixed(1)})`,
  );
  reportTarget(
    "mean",
    `${getAverage("balanced").toFixed(1)} (${getAverage("balanced", lexicalMetrics).toFixed(1)})`,
    "73",
    getAverage("balanced") >= 73,
  );
  const [unseen, lexicalUnseen] = [modelMetrics, lexicalMetrics].map((all) =>
    computeMean(SOURCES_ABSENT_FROM_TRAINING.map((source) => all.get(source)!.balanced))
  );
  reportTarget(
    "sources absent from training",
    `${unseen.toFixed(1)} (${lexicalUnseen.toFixed(1)})`,
    "77",
    unseen >= 77,
  );
  const summeditsAccuracy = modelMetrics.get("summedits")!.balanced;
  reportTarget("summedits", summeditsAccuracy.toFixed(1), "58", summeditsAccuracy >= 58);
  const [faithful, lexicalAcceptRate] = [modelMetrics, lexicalMetrics].map((all) =>
    all.get("ragtruth-answers")!.accepted
  );
  reportTarget(
    "faithful whole answers accepted",
    `${faithful.toFixed(1)}% (${lexicalAcceptRate.toFixed(1)}%)`,
    "75%",
    faithful >= 75,
  );
  for (const [label, flags] of Object.entries(contradictedFlags)) {
    reportFigure(
      `${label} rows with a contradicted claim`,
      `${(100 * computeMean(flags)).toFixed(1)}%`,
    );
  }
}

/** Returns passages with a claim about each: from `rows` if there are any, otherwise synthetic. */
function createInputs(rows: Row[]): { passage: string; claim: string }[] {
  const singleClaimRows = rows.filter(({ level, claim }) =>
    level === "claim" && extractFacts(claim).length === 1
  );
  const distinct = [...new Map(singleClaimRows.map((row) => [row.context, row])).values()];
  const random = createRandom(1);
  const words = Array.from(
    { length: 5000 },
    () => random.nextString("abcdeilmnorstu", 3 + random.nextInteger(6)),
  );
  const sentence = () =>
    `The ${
      Array.from({ length: 16 }, () => words[random.nextInteger(random.nextInteger(5000) + 1)])
        .join(" ")
    } in ${random.nextInteger(99)} days.`;
  if (distinct.length === 0) {
    return Array.from({ length: 1000 }, () => {
      const claim = sentence();
      return { passage: Array.from({ length: 12 }, sentence).join(" ") + claim.slice(30), claim };
    });
  }
  return distinct.map(({ context, claim }) => ({
    passage: context.join("\n"),
    claim,
    order: random.next(),
  })).filter(({ passage }) => passage.length < 2000).sort((a, b) => a.order - b.order);
}

async function reportSpeed(rows: Row[]): Promise<void> {
  const items = createInputs(rows);
  let next = 0;
  /** Each call takes other passages, and no index is reused. */
  const createJob = (size: number) => {
    const context: string[] = [], claims: string[] = [];
    for (
      let remaining = size;
      remaining > 0 || claims.length < 10;
      remaining -= context.at(-1)!.length
    ) {
      const { passage, claim } = items[next++ % items.length];
      context.push(passage.slice(0, Math.max(0, remaining)));
      if (claims.length < 10) claims.push(`- ${claim}`);
    }
    return { context, answer: claims.join("\n") };
  };
  const createUncachedRun = (size: number) => () => {
    const { answer, context } = createJob(size);
    return verifyAgainstContext(answer, { context });
  };
  printHeading(`Ten claims, indexing included${rows.length ? "" : " (made-up text)"}`);
  await measureAlternately({ warm: createUncachedRun(20_000) }, 200);
  const reusedJob = createJob(20_000);
  const small = await measureAlternately({
    fresh: createUncachedRun(20_000),
    indexed: () => verifyAgainstContext(reusedJob.answer, { context: reusedJob.context }),
    scanner: () =>
      scanText(reusedJob.answer, {
        scanners: [groundingScanner({ context: reusedJob.context, contradicted: "report" })],
      }),
  }, 301);
  reportTarget("20 KB", `${small.fresh.toFixed(2)} ms`, "5 ms", small.fresh <= 5);
  const fastest: number[] = [];
  const jobs = Array.from({ length: 30 }, () => createJob(20_000));
  for (let round = 0; round < 20; round++) {
    for (const [index, { answer, context }] of jobs.entries()) {
      const start = performance.now();
      await verifyAgainstContext(answer, { context: [...context] });
      fastest[index] = Math.min(fastest[index] ?? Infinity, performance.now() - start);
    }
  }
  reportFigure(
    "20 KB, the fastest of 20 runs, for a busy machine",
    `${computeMean(fastest).toFixed(2)} ms`,
  );
  reportFigure("20 KB, indexed before", `${small.indexed.toFixed(2)} ms`);
  reportFigure("20 KB, indexed before, through the guard", `${small.scanner.toFixed(2)} ms`);
  const huge = createJob(10_000_000);
  const large = await measureAlternately({
    one: createUncachedRun(1_000_000),
    ten: createUncachedRun(10_000_000),
    indexed: () => verifyAgainstContext(huge.answer, { context: huge.context }),
  }, 3);
  reportTarget(
    "1 MB, 10 MB",
    `${large.one.toFixed(0)} ms, ${large.ten.toFixed(0)} ms`,
    "linear: at most 15 times",
    large.ten <= 15 * large.one,
  );
  reportFigure("10 MB, indexed before", `${large.indexed.toFixed(1)} ms`);
}

const rows = dataDirectory ? readGroundingRows("dev") : [];
await reportSpeed(rows);
await reportSupportAnswers();
if (rows.length) await reportAccuracy(rows);
else printHeading("Accuracy is skipped: WEIR_DATA is not set.");
