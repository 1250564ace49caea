import process from "node:process";

/**
 * The median milliseconds of one call of each side. Sides take turns within each round, so a
 * change in the machine's load falls on all of them.
 */
export async function measureAlternately<Name extends string>(
  candidates: Record<Name, () => unknown>,
  rounds = 11,
): Promise<Record<Name, number>> {
  const names = Object.keys(candidates) as Name[];
  const times = names.map((): number[] => []);
  const warmUps = 2;
  for (let round = -warmUps; round < rounds; round++) {
    for (const [index, name] of names.entries()) {
      const start = performance.now();
      await candidates[name]();
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  const entries = names.map((name, index) => [name, getMedian(times[index])]);
  return Object.fromEntries(entries);
}

export function getMedian(values: number[]): number {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

export function printHeading(title: string): void {
  console.log(`\n${title}`);
}

/** Prints a measure beside its target. A miss makes the run exit with 1. */
export function reportTarget(
  measure: string,
  reportFigure: string,
  expected: string,
  isMet: boolean,
): void {
  console.log(`  ${isMet ? "ok  " : "MISS"} ${measure}: ${reportFigure} (target: ${expected})`);
  if (!isMet) process.exitCode = 1;
}

/** Prints a measure that has no target. */
export function reportFigure(measure: string, value: string): void {
  console.log(`       ${measure}: ${value}`);
}
