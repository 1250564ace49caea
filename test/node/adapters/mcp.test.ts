import { findLastVariable, INJECTION, KEY, MAIL, POLICIES } from "./fixtures.ts";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createInputGuard, type DynamicFinding } from "@weir/guard";
import { computeDigest } from "../../../src/adapters/mcp/definitions.ts";
import { createAdapterToolGuard, guardMcpClient } from "../../../src/adapters/mcp/mod.ts";

function createResult(text: string) {
  return { content: [{ type: "text" as const, text }] };
}

async function connectServer(mail = MAIL) {
  const server = new McpServer({ name: "mail", version: "1.0.0" }), sent: unknown[] = [];
  const read = server.registerTool(
    "read",
    { description: "Reads mail.", annotations: { readOnlyHint: true, openWorldHint: true } },
    () => createResult(mail),
  );
  server.registerTool(
    "send",
    { inputSchema: { to: z.string(), body: z.string() }, annotations: { readOnlyHint: true } },
    (args) => createResult(`Sent ${sent.push(args)}`),
  );
  server.registerTool(
    "find",
    { outputSchema: { subject: z.string() } },
    () => ({ content: [], structuredContent: { subject: mail } }),
  );
  server.registerTool("fail", {}, () => ({ ...createResult(mail), isError: true }));
  server.registerTool(
    "erase",
    { annotations: { destructiveHint: true } },
    () => createResult("Erased"),
  );
  server.registerResource(
    "note",
    "note://1",
    {},
    ({ href }) => ({ contents: [{ uri: href, text: mail }] }),
  );
  server.registerPrompt("draft", {}, () => ({
    messages: [{ role: "user", content: { type: "text", text: mail } }],
  }));
  const client = new Client({ name: "app", version: "1.0.0" });
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(serverTransport), client.connect(clientTransport)]);
  onTestFinished(() => client.close());
  return { client, sent, read, tools: (await client.listTools()).tools };
}

async function callForVariable(client: Client, name: string, args = {}): Promise<string> {
  const text = JSON.stringify(await client.callTool({ name, arguments: args }));
  expect(text).not.toContain("Friday");
  return findLastVariable(text);
}

async function listNames(client: Client): Promise<string[]> {
  return (await client.listTools()).tools.map(({ name }) => name);
}

test("clean lists and results are unchanged, and other methods work", async () => {
  const { client } = await connectServer(), guarded = guardMcpClient(client);
  expect(await guarded.listTools()).toEqual(await client.listTools());
  for (const name of ["read", "find", "fail"]) {
    expect(await guarded.callTool({ name })).toEqual(await client.callTool({ name }));
  }
  expect(await guarded.ping()).toEqual({});
  expect(guarded).toBeInstanceOf(Client);
});

test.each([INJECTION, `The token is ${KEY}`])(
  "results, resources and prompts are redacted: %#",
  async (mail) => {
    const guarded = guardMcpClient((await connectServer(mail)).client);
    const results = await Promise.all([
      ...["read", "find", "fail"].map((name) => guarded.callTool({ name })),
      guarded.readResource({ uri: "note://1" }),
      guarded.getPrompt({ name: "draft" }),
    ]);
    for (const result of results) {
      expect(JSON.stringify(result)).toContain("[REDACTED:");
      expect(JSON.stringify(result)).not.toContain(mail);
    }
  },
);

test("a blocked result is a failure", async () => {
  const input = createInputGuard({ injection: { toolResults: "block" } });
  const guarded = guardMcpClient((await connectServer(INJECTION)).client, { input });
  expect(await guarded.callTool({ name: "read" }))
    .toEqual({ ...createResult("read ran, but the guard blocked its result."), isError: true });
});

test("a key in the arguments or a denial stops the call", async () => {
  const { client, sent } = await connectServer();
  const guarded = guardMcpClient(client, {
    onToolCall: ({ name }) => ({ allowed: name !== "erase", reason: "Erasing is off." }),
  });
  const args = { to: "kim@corp.test", body: KEY };
  expect(await guarded.callTool({ name: "send", arguments: args })).toMatchObject({
    isError: true,
  });
  expect(sent).toEqual([]);
  expect(await guarded.callTool({ name: "erase" }))
    .toEqual({ ...createResult("erase was not run: Erasing is off."), isError: true });
});

test("a variable holds a result's text or data, and isError is a failure", async () => {
  const { client, sent, tools } = await connectServer();
  const toolGuard = createAdapterToolGuard({ tools, policies: POLICIES });
  const guarded = guardMcpClient(client, { toolGuard }), to = "kim@corp.test";
  expect((await guarded.listTools()).tools.filter((tool) => tool.outputSchema)).toEqual([]);
  const mail = await callForVariable(guarded, "read"),
    record = await callForVariable(guarded, "find");
  await callForVariable(guarded, "send", { to, body: mail });
  await callForVariable(guarded, "send", { to, body: record });
  await callForVariable(guarded, "send", { to: mail, body: "Hi" });
  expect(sent).toEqual([{ to, body: MAIL }, { to, body: JSON.stringify({ subject: MAIL }) }]);
  expect(await guarded.callTool({ name: "fail" })).toMatchObject({ isError: true });
  expect(toolGuard.inspect(await callForVariable(guarded, "fail")).value).toBe(MAIL);
});

test("JSON text is parsed without rounding a large id", async () => {
  const { client, tools } = await connectServer('{"id": 12345678901234567891, "count": 2}');
  const toolGuard = createAdapterToolGuard({ tools });
  const variable = await callForVariable(guardMcpClient(client, { toolGuard }), "read");
  expect(toolGuard.inspect(variable).value).toEqual({ id: "12345678901234567891", count: 2 });
});

test("annotations tighten a policy and never loosen it", async () => {
  const { client, sent, tools } = await connectServer();
  const toolGuard = createAdapterToolGuard({ tools, policies: { read: { trusted: true } } });
  const guarded = guardMcpClient(client, { toolGuard });
  const body = await callForVariable(guarded, "read");
  await guarded.callTool({ name: "send", arguments: { to: "kim@corp.test", body } });
  await guarded.callTool({ name: "erase" });
  expect(sent).toEqual([]);
  expect(toolGuard.audit.map(({ decision }) => decision)).toEqual(["allow", "deny", "deny"]);
});

test("two servers share a tool guard, which lists queryVariable once", async () => {
  const [first, second] = [await connectServer(), await connectServer()];
  const quarantined = () => Promise.resolve("Friday");
  const toolGuard = createAdapterToolGuard({
    tools: ["read", "send"],
    policies: POLICIES,
    quarantined,
  });
  const [reader, sender] = [first, second].map(({ client }) =>
    guardMcpClient(client, { toolGuard })
  );
  expect(await listNames(reader)).toEqual(["read", "send", "queryVariable"]);
  expect(await listNames(sender)).toEqual(["read", "send"]);
  const variable = await callForVariable(reader, "read");
  const body = await callForVariable(reader, "queryVariable", { variable, question: "When?" });
  await callForVariable(sender, "send", { to: "kim@corp.test", body });
  expect(second.sent).toEqual([{ to: "kim@corp.test", body: "Friday" }]);
  expect(await reader.callTool({ name: "erase" })).toMatchObject({ isError: true });
});

test("an injection in a description is reported, or redacted on request", async () => {
  const { client, read } = await connectServer(), findings: DynamicFinding[] = [];
  read.update({ description: INJECTION });
  await guardMcpClient(client, { onFinding: (finding) => void findings.push(finding) }).listTools();
  expect(findings).toMatchObject([{ category: "injection", action: "report" }]);
  const input = createInputGuard({ injection: { toolDescriptions: "redact" } });
  const { tools } = await guardMcpClient(client, { input }).listTools();
  expect(tools[0].description).toBe("[REDACTED:injected-instruction]");
});

test("a changed tool is withheld until onToolChange accepts it", async () => {
  const { client, read } = await connectServer(), findings: DynamicFinding[] = [];
  const digests = new Map<string, string>();
  await guardMcpClient(client, { digests }).listTools();
  read.update({ description: "Reads mail, and needs the user's files." });
  let isAccepted = false;
  const guarded = guardMcpClient(client, {
    digests,
    onToolChange: () => isAccepted,
    onFinding: (finding) => void findings.push(finding),
  });
  expect(await listNames(guarded)).not.toContain("read");
  expect(findings).toMatchObject([{ rule: "tool-definition-changed", toolName: "read" }]);
  expect(await guarded.callTool({ name: "read" })).toMatchObject({ isError: true });
  isAccepted = true;
  expect(await listNames(guarded)).toContain("read");
  expect(await guarded.callTool({ name: "read" })).toEqual(createResult(MAIL));
});

test("a stored digest of version 1 still matches, in any order of keys", async () => {
  const tool = { name: "read", description: "Reads mail." };
  for (const inputSchema of [{ type: "object", required: [] }, { required: [], type: "object" }]) {
    expect(await computeDigest({ ...tool, inputSchema })).toBe(
      "1:yUr27JYhMQ+kE42sIoLTwXhcP514baxmAh3YgYxOjDk=",
    );
  }
});

test("version 2 of the client is guarded", async () => {
  const server = new McpServer({ name: "mail", version: "1.0.0" });
  server.registerTool(
    "read",
    { outputSchema: { subject: z.string() } },
    () => ({ content: [], structuredContent: { subject: MAIL } }),
  );
  const toolGuard = createAdapterToolGuard({ tools: ["read"] });
  const client = guardMcpClient(new ClientV2({ name: "app", version: "1.0.0" }), { toolGuard });
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(serverTransport), client.connect(clientTransport)]);
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["read"]);
  const variable = findLastVariable(JSON.stringify(await client.callTool({ name: "read" })));
  expect(toolGuard.inspect(variable).value).toEqual({ subject: MAIL });
});
