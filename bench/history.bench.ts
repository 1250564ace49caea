import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import {
  assertValidContinuation,
  sealHistory,
  validateContinuation,
  verifyHistory,
} from "../src/history/mod.ts";
import { cloneViaJson, type Dialect, dialects } from "../test/history/samples.ts";
import { createRandom } from "../test/support/random.ts";
import { measureAlternately, printHeading, reportFigure, reportTarget } from "./support/harness.ts";

const random = createRandom(1);
const WORDS = "the order was sent on time and your refund will follow after we check it".split(" ");
const generateText = (wordCount: number) =>
  Array.from({ length: wordCount }, () => random.pick(WORDS)).join(" ");

/** A chat in which every third turn calls a tool, and a request that answers the last call. */
function createConversation(dialect: Dialect, length: number) {
  const messages: object[] = [];
  for (let turn = 0; messages.length < length - 2; turn++) {
    messages.push(dialect.createUser(generateText(10)));
    if (turn % 3 === 0) {
      messages.push(
        ...dialect.createAnsweredCall(
          `call_${turn}`,
          { query: generateText(3), limit: 5 },
          generateText(20),
        ),
      );
    }
    messages.push(dialect.createReply(generateText(30)));
  }
  messages.push(dialect.createUser(generateText(10)));
  return {
    record: cloneViaJson([...messages, ...dialect.createCall("last", {})]),
    request: [...messages, ...dialect.createAnsweredCall("last", {}, "done")],
  };
}

async function measureValidation(
  record: object[],
  request: object[],
  validate = validateContinuation as typeof assertValidContinuation,
) {
  const body = JSON.stringify(request);
  const incoming = JSON.parse(body);
  assert(validateContinuation(record, incoming).ok);
  const iterationCount = Math.ceil(20_000 / request.length);
  const repeatCalls = (run: () => unknown) => () => {
    for (let i = 0; i < iterationCount; i++) run();
  };
  const { parse, weir } = await measureAlternately({
    parse: repeatCalls(() => JSON.parse(body)),
    weir: repeatCalls(() => validate(record, incoming)),
  }, 21);
  return {
    parse: parse / iterationCount,
    weir: weir / iterationCount,
    summary: `${(weir / iterationCount).toFixed(3)} ms, ${(weir / parse).toFixed(2)} of JSON.parse`,
  };
}

printHeading("validateContinuation beside JSON.parse of the same request");
for (const [name, dialect] of Object.entries(dialects)) {
  for (const length of [1000, 10_000]) {
    const { record, request } = createConversation(dialect, length);
    const { parse, weir, summary } = await measureValidation(record, request);
    reportTarget(`${name}, ${length} messages`, summary, "at most 1", weir <= parse);
  }
}

printHeading("1,000 OpenAI chat messages, other paths");
const { record, request } = createConversation(dialects["OpenAI chat"], 1000);
const withIds = request.map((message, i) => ({ id: `m${i}`, ...message }));
const withoutResults = request.filter((message, i) =>
  !("tool_call_id" in message) || i === request.length - 1
);
reportFigure("the client adds an id to each", (await measureValidation(record, withIds)).summary);
reportFigure(
  "the client omits the server's results",
  (await measureValidation(record, withoutResults)).summary,
);
reportFigure(
  "assertValidContinuation",
  (await measureValidation(record, request, assertValidContinuation)).summary,
);
reportFigure(
  "assertValidContinuation, with ids",
  (await measureValidation(record, withIds, assertValidContinuation)).summary,
);
const options = { key: crypto.getRandomValues(new Uint8Array(32)), userId: "kim", threadId: "t1" };
const seal = await sealHistory(record, options);
const sealTimes = await measureAlternately({
  sealHistory: () => sealHistory(record, options),
  verifyHistory: async () => assert((await verifyHistory(seal, request, options)).ok),
});
for (const [name, time] of Object.entries(sealTimes)) reportFigure(name, `${time.toFixed(1)} ms`);

printHeading("Size");
const { outputFiles } = buildSync({
  stdin: {
    contents: 'export { validateContinuation } from "./mod.ts";',
    resolveDir: fileURLToPath(new URL("..", import.meta.url)),
  },
  bundle: true,
  minify: true,
  format: "esm",
  write: false,
});
const size = gzipSync(outputFiles[0].contents).length;
reportTarget(
  "validateContinuation, minified and gzipped",
  `${size} bytes`,
  "at most 6 KB",
  size <= 6144,
);
