// `npm run fuzz [SECONDS] [TARGET…]` runs each target in a thread of its own, under a cap on memory
// and on the time of one case. A failure names its seed: set SEED to begin there.
import process from "node:process";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { createRandom } from "../../test/support/random.ts";
import { targets } from "./targets.ts";

const MAX_HEAP_MB = 512;
const MAX_CASE_SECONDS = 10;
const MAX_FAILURES = 5;

interface Job {
  name: string;
  firstSeed: number;
  seconds: number;
  /** How many cases have ended, and how many of them failed. */
  counts: Int32Array;
}

async function runCases({ name, firstSeed: first, seconds, counts }: Job): Promise<void> {
  // Keeps the thread alive, so that a case that never settles is seen to hang.
  const timer = setInterval(() => {}, 1000), end = Date.now() + seconds * 1000;
  for (; Date.now() < end && counts[1] < MAX_FAILURES; counts[0]++) {
    try {
      await targets[name](createRandom(first + counts[0]));
    } catch (error) {
      counts[1]++;
      console.log(`${name}, seed ${first + counts[0]}: ${(error as Error).stack?.slice(0, 700)}`);
    }
    // Lets the runtime free what streams leave behind.
    if (counts[0] % 100 === 0) await new Promise((resolve) => setTimeout(resolve));
  }
  clearInterval(timer);
}

async function superviseTarget(name: string, seconds: number): Promise<void> {
  const firstSeed = Number(process.env.SEED ?? Date.now() % 1e9);
  const counts = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(new URL(import.meta.url), {
    workerData: { name, firstSeed, seconds, counts } satisfies Job,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const fail = (reason: unknown) => {
    counts[1]++;
    console.log(`${name}, seed ${firstSeed + counts[0]}: ${reason}`);
    void worker.terminate();
  };
  let lastCaseCount = -1;
  const watchdog = setInterval(() => {
    if (counts[0] === lastCaseCount) fail(`no end after ${MAX_CASE_SECONDS} s`);
    lastCaseCount = counts[0];
  }, MAX_CASE_SECONDS * 1000);
  await new Promise((resolve) => worker.on("error", fail).on("exit", resolve));
  clearInterval(watchdog);
  console.log(`${name}: ${counts[0]} cases, ${counts[1]} failed`);
  if (counts[1] > 0 || counts[0] === 0) process.exitCode = 1;
}

if (isMainThread) {
  const [seconds = "60", ...selectedNames] = process.argv.slice(2), names = Object.keys(targets);
  if (!(Number(seconds) > 0) || selectedNames.some((name) => !names.includes(name))) {
    console.error(`Usage: npm run fuzz -- SECONDS [${names.join(" | ")}]`);
    process.exit(2);
  }
  for (const name of selectedNames.length > 0 ? selectedNames : names) {
    await superviseTarget(name, Number(seconds));
  }
} else await runCases(workerData);
