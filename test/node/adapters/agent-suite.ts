// The behaviour that every framework's adapter must have, in each mode of its framework.
import { expect, test } from "vitest";
import { createInputGuard, type DynamicFinding } from "@weir/guard";
import { type AdapterOptions, createAdapterToolGuard } from "../../../src/adapters/mcp/mod.ts";
import {
  expectNoLeak,
  GUARDED_REPLY,
  INJECTION,
  KEY,
  LEAKY_REPLY,
  MAIL,
  POLICIES,
  type ScriptedModel,
  startModel,
  type Turn,
} from "./fixtures.ts";

export interface AgentRun {
  model: ScriptedModel;
  options: AdapterOptions<unknown>;
  prompt: string;
  /** The tool `read`, which takes no arguments. */
  read(): unknown;
  /** The tool `send`. */
  send(args: { to: string; body: string; amount: number }): string;
}

/** Runs an agent. `observed` is everything that the application received. */
export type AgentRunner = (run: AgentRun) => Promise<{ text: string; observed: unknown }>;

const MESSAGE = { to: "kim@corp.test", body: "Hi", amount: 1 };
const READ_TURN: Turn = { calls: [["read", {}]] };

export function defineAgentTests(runAgent: AgentRunner): void {
  async function run(turns: Turn[], overrides: Partial<AgentRun> = {}) {
    const model = await startModel(...turns), sent: unknown[] = [], findings: DynamicFinding[] = [];
    const result = await runAgent({
      model,
      prompt: "Hello",
      read: () => MAIL,
      send: (args) => (sent.push(args), "sent"),
      ...overrides,
      options: { onFinding: (finding) => void findings.push(finding), ...overrides.options },
    });
    return { ...result, requests: model.requests, sent, findings };
  }
  const createToolGuard = (config = {}) =>
    createAdapterToolGuard({ tools: ["read", "send"], policies: POLICIES, ...config });

  test("a clean run with text and parallel calls is unchanged", async () => {
    const { text, sent, requests, findings } = await run([
      { text: "One moment. ", calls: [["read", {}], ["send", MESSAGE]] },
      { text: "It is on Friday." },
    ]);
    expect(text).toMatch(/^(?:One moment\. )?It is on Friday\.$/);
    expect(sent).toEqual([MESSAGE]);
    expect(requests[1]).toContain(MAIL);
    expect(requests[1]).toContain("One moment.");
    expect(findings.filter(({ action }) => action !== "report")).toEqual([]);
  });

  test("a card is redacted and a key blocks the reply", async () => {
    const { text, observed, findings } = await run([{ text: LEAKY_REPLY }]);
    expect(text).toBe(GUARDED_REPLY);
    expectNoLeak(observed);
    expect(findings.map(({ rule }) => rule)).toEqual(["payment-card", "github-token"]);
  });

  test("a redacted reply reaches its end", async () => {
    const options = { enforcementMode: "redact" } as const;
    const { text, observed } = await run([{ text: LEAKY_REPLY }], { options });
    expect(text).toBe(
      "We charged [REDACTED:payment-card] today. Use [REDACTED:github-token] to deploy.",
    );
    expectNoLeak(observed);
  });

  test.each(["Use gh", "Card 4111", "Thanks!"])(
    "a reply that ends in a candidate is whole: %s",
    async (reply) => {
      expect((await run([{ text: reply }])).text).toBe(reply);
    },
  );

  test("observe mode edits nothing", async () => {
    const options = { enforcementMode: "observe" } as const;
    const { text, findings } = await run([{ text: LEAKY_REPLY }], { options });
    expect(text).toBe(LEAKY_REPLY);
    expect(findings.map(({ rule }) => rule)).toContain("github-token");
  });

  test("a call with a key in its arguments does not run", async () => {
    const { text, sent, observed } = await run([{ calls: [["send", { ...MESSAGE, body: KEY }]] }]);
    expect(sent).toEqual([]);
    expect(text).toBe("[BLOCKED]");
    expectNoLeak(observed);
  });

  test("a key in the prompt and an injection in a result do not reach the model", async () => {
    const { requests } = await run([READ_TURN], {
      prompt: `Is ${KEY} valid?`,
      read: () => INJECTION,
    });
    expect(requests[1]).toContain("[REDACTED:injected-instruction]");
    expect(requests.join()).not.toContain(INJECTION);
    expect(requests.join()).not.toContain(KEY);
  });

  test("a blocked input makes no request", async () => {
    const model = await startModel();
    const options = { input: createInputGuard({ injection: { user: "block" } }) };
    await expect(run([], { model, prompt: INJECTION, options })).rejects.toThrow(
      "input guard blocked",
    );
    expect(model.requests).toEqual([]);
  });

  test("a vault masks every request and restores the reply", async () => {
    const to = "PII_EMAIL_1";
    const { requests, sent, text } = await run(
      [{ calls: [["send", { ...MESSAGE, to }]] }, { text: `Sent to ${to}.` }],
      { prompt: "Write to kim@corp.test", options: { vault: true } },
    );
    expect(requests[0]).toContain(to);
    expect(requests.join()).not.toContain("kim@corp.test");
    expect(sent).toEqual([MESSAGE]);
    expect(text).toBe("Sent to kim@corp.test.");
  });

  test("the reason of a denial reaches the model and the finding", async () => {
    let callCount = 0;
    const onToolCall = () => (callCount++, { allowed: false, reason: "Mail is off today." });
    const { requests, sent, findings, text } = await run([{ calls: [["send", MESSAGE]] }], {
      options: { onToolCall },
    });
    expect([sent, callCount, requests.length, text]).toEqual([[], 1, 2, "Done."]);
    expect(requests[1]).toContain("Mail is off today.");
    expect(findings.find(({ rule }) => rule === "tool-call-denied")?.message).toContain(
      "Mail is off",
    );
  });

  test("the tool guard hides a result, and substitutes it where the policy allows", async () => {
    const toolGuard = createToolGuard();
    let mail = "";
    const { requests, sent, text } = await run([
      READ_TURN,
      (variable) => ({ calls: [["send", { ...MESSAGE, to: mail = variable }]] }),
      () => ({ calls: [["send", { ...MESSAGE, body: mail }]] }),
      () => ({ text: `It says: ${mail}` }),
    ], { options: { toolGuard } });
    expect(requests.join()).not.toContain("Friday");
    expect(requests[0].split("Never make up a name")).toHaveLength(2);
    expect(requests[2]).toContain("send was not run");
    expect(sent).toEqual([{ ...MESSAGE, body: MAIL }]);
    expect(text).toBe(`It says: ${MAIL}`);
    expect(toolGuard.audit.map(({ decision }) => decision)).toEqual(["allow", "deny", "allow"]);
  });

  test("a value in an answer does not return to the model as history", async () => {
    const { requests } = await run([
      READ_TURN,
      (variable) => ({ text: `It says: ${variable} `, calls: [["send", MESSAGE]] }),
    ], { options: { toolGuard: createToolGuard() } });
    expect(requests[2]).toMatch(/It says: \$weir_/);
    expect(requests[2]).not.toContain("Friday");
  });

  test("trusted fields are shown, and a path selects a hidden one", async () => {
    const policies = { ...POLICIES, read: { trustedFields: { total: "number" } } };
    const { requests, sent } = await run([
      READ_TURN,
      (body) => ({ calls: [["send", { ...MESSAGE, body }]] }),
    ], {
      read: () => ({ total: 4242, subject: MAIL }),
      options: { toolGuard: createToolGuard({ policies }) },
    });
    expect(requests[1]).toContain("4242");
    expect(requests.join()).not.toContain("Friday");
    expect(sent).toEqual([{ ...MESSAGE, body: MAIL }]);
  });

  test("a queried number fills a number field", async () => {
    const toolGuard = createToolGuard({
      policies: { send: { args: { amount: "allow" } } },
      quarantined: () => Promise.resolve("5000"),
    });
    const { sent, requests } = await run([
      READ_TURN,
      (variable) => ({
        calls: [["queryVariable", { variable, question: "Sum?", type: "number" }]],
      }),
      (amount) => ({ calls: [["send", { ...MESSAGE, amount }]] }),
    ], { options: { toolGuard: () => toolGuard } });
    expect(requests[0]).toContain('"name":"queryVariable"');
    expect(requests[0]).toContain('"anyOf"');
    expect(sent).toEqual([{ ...MESSAGE, amount: 5000 }]);
  });

  test("a tool's error is hidden, unless the tool is trusted", async () => {
    const read = () => Promise.reject(new Error(MAIL));
    const hidden = await run([READ_TURN], { read, options: { toolGuard: createToolGuard() } });
    expect(hidden.requests[1]).toContain("read failed");
    expect(hidden.requests[1]).not.toContain("Friday");
    const toolGuard = createToolGuard({ policies: { read: { trusted: true } } });
    const { requests } = await run([READ_TURN], { read, options: { toolGuard } });
    // The Agents SDK replaces the message of an error by its own.
    expect(requests[1]).toMatch(/Launch is on Friday|An error occurred while running the tool/);
  });

  test("a tool that the tool guard lacks is an error", async () => {
    const options = { toolGuard: createAdapterToolGuard({ tools: ["read"] }) };
    await expect(run([], { options })).rejects.toThrow(/lack the agent's tool \\?"send/);
  });
}
