// Stands in for vitest in runtimes that it cannot run in. The matchers are vitest's own.
import {
  chai,
  GLOBAL_EXPECT,
  JestAsymmetricMatchers,
  JestChaiExpect,
  JestExtend,
} from "@vitest/expect";

const TIMEOUT_MS = 120_000;

export interface Report {
  agent: string;
  passed: number;
  failures: string[];
}

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
export const expect = chai.expect;
Object.assign(globalThis, { [GLOBAL_EXPECT]: expect });

const tests: [name: string, body: () => unknown][] = [];
const suites: string[] = [];

export function describe(name: string, body: () => void): void {
  suites.push(name);
  body();
  suites.pop();
}

export function test(name: string, body: () => unknown): void {
  tests.push([[...suites, name].join(" > "), body]);
}

/** Creates vitest's `each` for `register`. An array row is spread, and `%s` or `%j` shows a value. */
function createEach(register: (name: string, body: () => unknown) => void) {
  return (rows: unknown[]) => (name: string, body: (...values: unknown[]) => unknown): void => {
    const hasArrayRows = rows.every(Array.isArray);
    for (const row of rows) {
      const values = hasArrayRows ? row as unknown[] : [row];
      let index = 0;
      register(
        name.replace(/%[sjd]/g, () => JSON.stringify(values[index++])),
        () => body(...values),
      );
    }
  };
}

test.each = createEach(test);
describe.each = createEach(describe);

export async function run(): Promise<Report> {
  const report: Report = { agent: globalThis.navigator?.userAgent ?? "", passed: 0, failures: [] };
  for (const [name, body] of tests) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timeout = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error("The test timed out.")), TIMEOUT_MS);
    });
    try {
      await Promise.race([timeout, (async () => await body())()]);
      report.passed++;
    } catch (error) {
      report.failures.push(`${name}: ${error}`.slice(0, 600));
    } finally {
      clearTimeout(timer);
    }
  }
  return report;
}
