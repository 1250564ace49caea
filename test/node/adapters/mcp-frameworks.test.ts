// Each framework takes its tools from a real MCP server, through its own MCP client.
import { MAIL, POLICIES, startModel } from "./fixtures.ts";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { MCPClient } from "@mastra/mcp";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  Agent,
  MCPServerStreamableHttp,
  OpenAIProvider,
  Runner,
  setTraceProcessors,
} from "@openai/agents";
import { createAgent } from "langchain";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createGuardMiddleware } from "../../../src/adapters/langchain/mod.ts";
import { createGuardProcessor } from "../../../src/adapters/mastra/mod.ts";
import { type AdapterToolGuard, createAdapterToolGuard } from "../../../src/adapters/mcp/mod.ts";
import { guardAgent } from "../../../src/adapters/openai-agents/mod.ts";
import { startServer } from "../../support/loopback.ts";

setTraceProcessors([]);

type AgentRunner = (url: string, baseURL: string, toolGuard: AdapterToolGuard) => Promise<unknown>;

async function startMcpServer(sent: unknown[]): Promise<string> {
  const { url, close } = await startServer(async (request, response, body) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new McpServer({ name: "mail", version: "1.0.0" });
    const content = [{ type: "text" as const, text: MAIL }], description = "Handles mail.";
    server.registerTool("read", { description }, () => ({ content }));
    server.registerTool("fail", { description }, () => ({ content, isError: true }));
    server.registerTool(
      "send",
      { description, inputSchema: { to: z.string(), body: z.string() } },
      (args) => {
        sent.push(args);
        return { content };
      },
    );
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response, JSON.parse(body));
  });
  onTestFinished(close);
  return url;
}

const AGENT_RUNNERS: Record<string, AgentRunner> = {
  async LangChain(url, baseURL, toolGuard) {
    const client = new MCPAdapter({
      servers: { mail: { url } },
      prefixToolNameWithServerName: false,
    });
    onTestFinished(() => client.close());
    const agent = createAgent({
      model: new ChatOpenAI({ model: "scripted", apiKey: "none", configuration: { baseURL } }),
      tools: await client.listTools(),
      middleware: [createGuardMiddleware({ toolGuard })],
    });
    return (await agent.invoke({ messages: "Hello" })).messages.at(-1)!.text;
  },
  async Mastra(url, baseURL, toolGuard) {
    const client = new MCPClient({ servers: { mail: { url: new URL(url) } } });
    onTestFinished(() => client.disconnect());
    const agent = new MastraAgent({
      id: "support",
      name: "Support",
      instructions: "Be brief.",
      model: { id: "local/scripted", url: baseURL, apiKey: "none" },
      tools: (await client.listToolsets()).mail,
      inputProcessors: [createGuardProcessor({ toolGuard })],
    });
    return (await agent.generate("Hello")).text;
  },
  async "OpenAI Agents SDK"(url, baseURL, toolGuard) {
    const server = new MCPServerStreamableHttp({ url, name: "mail" });
    await server.connect();
    onTestFinished(() => server.close());
    const modelProvider = new OpenAIProvider({ baseURL, apiKey: "none" });
    const agent = new Agent({ name: "Support", mcpServers: [server] });
    const runner = new Runner({ modelProvider, tracingDisabled: true });
    return (await runner.run(guardAgent(agent, { modelProvider, toolGuard }), "Hello")).finalOutput;
  },
};

test.each(Object.entries(AGENT_RUNNERS))(
  "%s hides MCP results and passes on their text",
  async (name, runAgent) => {
    const sent: unknown[] = [], to = "kim@corp.test";
    let mail = "";
    const { baseURL, requests } = await startModel(
      { calls: [["read", {}]] },
      (variable) => ({
        calls: [["send", { to, body: mail = variable }], ["send", { to: mail, body: "Hi" }]],
      }),
      { calls: [["fail", {}]] },
      () => ({ text: `It says: ${mail}` }),
    );
    const toolGuard = createAdapterToolGuard({
      tools: ["read", "send", "fail"],
      policies: POLICIES,
    });
    expect(await runAgent(await startMcpServer(sent), baseURL, toolGuard)).toBe(`It says: ${MAIL}`);
    expect(sent).toEqual([{ to, body: MAIL }]);
    expect(requests.join()).not.toContain("Friday");
    // The Agents SDK discards `isError` before it returns the result of a tool.
    expect(requests[3].includes("fail failed")).toBe(name !== "OpenAI Agents SDK");
  },
);
