// Calls every method of the official clients with and without the guard, and compares the results.
// deno-lint-ignore-file no-explicit-any
import { afterAll, expect, test, vi } from "vitest";
import { guardFetch } from "@weir/guard";
import { KEY } from "../../support/guarded.ts";
import { startServer } from "../../support/loopback.ts";
import { anthropic, gemini, openai } from "./clients.ts";

/** Routes whose reply carries a credential that the caller asked for. */
const CREDENTIAL_PATH =
  /api_keys|service_accounts|secret|_token$|webhook|\/(?:realtime|chatkit)\/\w*sessions|auth_tokens/;
/** Helpers that wait for a state which the server never reaches, or that open a socket. */
const SKIPPED_METHOD = /^(?:constructor$|_)|poll|waitFor|connect|worker|runner|runTools|download/i;

let requests: string[] = [];
const server = await startServer((request, response, body) => {
  const path = request.url!.split("?")[0];
  // The boundary of a form is random.
  requests.push(`${request.method} ${request.url} ${body.replace(/--[\w-]+/g, "")}`);
  if (path.endsWith("/content")) {
    return response.writeHead(200, { "content-type": "text/csv" }).end(
      Buffer.from("Jos\xe9", "latin1"),
    );
  }
  if (/stream/i.test(path) || body.includes('"stream":true')) {
    return response.writeHead(200, { "content-type": "text/event-stream" }).end(
      'event: status\ndata: {"type":"status","note":"Working"}\n\n',
    );
  }
  const isCredential = CREDENTIAL_PATH.test(path) && !/count/.test(path.replace("account", ""));
  const reply = {
    id: "x",
    name: "x",
    status: "completed",
    data: [],
    output: [],
    ...isCredential && { value: KEY },
  };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
});
afterAll(() => server.close());

/** Returns the path of every method of the resources under `resource`. */
function listMethods(resource: any, path: string[] = [], visited = new Set<unknown>()): string[][] {
  if (typeof resource !== "object" || !resource || visited.has(resource) || path.length > 6) {
    return [];
  }
  visited.add(resource);
  const prototype = Object.getPrototypeOf(resource);
  if (!prototype || prototype === Object.prototype || Array.isArray(resource)) return [];
  const names = new Set([...Object.keys(resource), ...Object.getOwnPropertyNames(prototype)]);
  return [...names].filter((name) =>
    !SKIPPED_METHOD.test(name) && !/client|fetch|logger/i.test(name.replace("clientSecrets", ""))
  ).flatMap((name) => {
    if (typeof resource[name] !== "function") {
      return listMethods(resource[name], [...path, name], visited);
    }
    return path.length > 0 ? [[...path, name]] : [];
  });
}

/** Calls the method with plausible arguments, and returns what it sent and what came back. */
async function callMethod(
  client: any,
  path: string[],
  takesIds: boolean,
): Promise<[string[], string]> {
  const resource = path.slice(0, -1).reduce((parent, name) => parent[name], client);
  const method = resource[path.at(-1)!], source = `${method}`;
  const parameters = /\(([^)]*)\)/.exec(source)![1].split(",").map((name) => name.trim());
  const ids = source.match(/\b\w+_id\b|\bversion\b/g)?.map((name) => [name, "x"]) ?? [];
  const body = {
    ...Object.fromEntries(ids),
    model: "m",
    name: "x",
    max_tokens: 9,
    input: "Hi",
    contents: "Hi",
    messages: [{ role: "user", content: "Hi" }],
  };
  const args = takesIds
    ? parameters.map((name) =>
      /^options/.test(name) ? undefined : /^(?:body|params|query)/.test(name) ? body : "x"
    )
    : [body];
  requests = [];
  let result;
  try {
    result = await method.apply(resource, args);
    if (result instanceof Response) result = [...await result.bytes()];
    else if (result?.[Symbol.asyncIterator]) result = await Array.fromAsync(result);
  } catch (error) {
    result = `${error}`;
  }
  return [
    requests,
    JSON.stringify(result, (key, value) => /headers|apiClient|^_/i.test(key) ? undefined : value),
  ];
}

const CLIENTS = { openai, anthropic, gemini },
  MIN_REQUEST_COUNTS = { openai: 440, anthropic: 445, gemini: 80 };

for (const [name, createClient] of Object.entries(CLIENTS)) {
  test(`no method of the ${name} client changes because it is guarded`, async () => {
    vi.spyOn(console, "warn").mockReturnValue();
    const plain = createClient(server.url, fetch),
      guarded = createClient(server.url, guardFetch({ vault: true }));
    let requestCount = 0;
    for (const path of listMethods(plain)) {
      const expected = await callMethod(plain, path, name !== "gemini");
      if (expected[0].length === 0) continue;
      requestCount++;
      expect(await callMethod(guarded, path, name !== "gemini"), path.join(".")).toEqual(expected);
    }
    expect(requestCount).toBeGreaterThanOrEqual(MIN_REQUEST_COUNTS[name as keyof typeof CLIENTS]);
  });
}
