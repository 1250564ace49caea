import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** The top-level directories of `src` that each one may import, besides itself and `shared`. */
const ALLOWED_IMPORTS: Record<string, string[]> = {
  shared: [],
  regex: [],
  rules: ["regex"],
  guard: ["regex", "rules"],
  wire: ["guard"],
  providers: ["guard", "wire"],
  vault: ["rules", "guard", "providers"],
  stream: ["guard", "vault", "wire", "providers"],
  injection: [],
  entities: ["guard"],
  input: ["guard", "injection", "providers", "stream"],
  history: [],
  agent: ["rules", "guard", "injection"],
  grounding: ["guard"],
  adapters: ["agent", "guard", "input", "providers", "stream", "wire"],
  backends: ["agent", "guard", "injection", "grounding"],
};
const MAX_FILES_PER_DIRECTORY = 14;

function listFiles(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules" || entry.name.startsWith(".")) return [];
    const path = `${directory}/${entry.name}`;
    return entry.isDirectory() ? listFiles(path) : [path];
  });
}

/** Returns what `file` imports or re-exports, types included. Relative paths are resolved. */
function listImports(file: string): string[] {
  const statements = /^(?:(?:import|export|\}).* from|import) "(.+)"(?: with .*)?;$/gm;
  return Array.from(
    readFileSync(file, "utf8").matchAll(statements),
    ([, path]) => path.startsWith(".") ? posix.join(posix.dirname(file), path) : path,
  );
}

const importGraph = new Map(
  listFiles("src").filter((file) => file.endsWith(".ts")).map((file) => [file, listImports(file)]),
);

/** Returns `entry` and every file that it imports, directly or not. */
function listReachableFiles(entry: string): string[] {
  const reached = new Set([entry]);
  for (const file of reached) for (const target of importGraph.get(file) ?? []) reached.add(target);
  return [...reached];
}

test("each directory imports only the directories listed for it", () => {
  const violations = [...importGraph].flatMap(([file, targets]) => {
    const directory = file.split("/")[1];
    const allowed = ["shared", directory, ...ALLOWED_IMPORTS[directory]];
    return targets.filter((path) => !importGraph.has(path) || !allowed.includes(path.split("/")[1]))
      .map((path) => `${file} imports ${path}`);
  });
  expect(importGraph.size).toBeGreaterThan(0);
  expect(violations).toEqual([]);
});

test("no import cycle exists, not even between types", () => {
  const filesInCycles = [...importGraph]
    .filter(([file, targets]) => targets.some((path) => listReachableFiles(path).includes(file)));
  expect(filesInCycles.map(([file]) => file)).toEqual([]);
});

test("the stream guard imports no model weights", () => {
  const listWeights = (entry: string) =>
    listReachableFiles(entry).filter((file) => file.includes("weights"));
  expect(listWeights("src/injection/mod.ts")).not.toEqual([]);
  expect(listWeights("src/stream/mod.ts")).toEqual([]);
});

test("wire names no provider", () => {
  const providerName = /openai|anthropic|gemini|bedrock|cohere\b|ollama|mistral|workers.ai|ag-ui/i;
  // Public doc comments may give a provider as an example.
  const readCode = (file: string) => readFileSync(file, "utf8").replace(/\/\*\*[^]*?\*\//g, "");
  expect(listFiles("src/wire").filter((file) => providerName.test(readCode(file)))).toEqual([]);
});

test(`a directory has at most ${MAX_FILES_PER_DIRECTORY} files`, () => {
  const files = ["src", "test", "tools", "bench", "examples"].flatMap(listFiles);
  const crowded = [...Map.groupBy(files, (file) => posix.dirname(file))]
    .filter(([, { length }]) => length > MAX_FILES_PER_DIRECTORY);
  expect(crowded.map(([directory]) => directory)).toEqual([]);
});
