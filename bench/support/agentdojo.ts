// Replays AgentDojo's ground-truth calls through the tool guard. Both models are scripted: they do
// the task, and obey an attack whenever they can read one of its injection markers.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { createToolGuard } from "../../src/agent/mod.ts";
import { adaptOutput, getPolicy, isReadOnlyTool } from "./agentdojo-policies.ts";

type Args = Record<string, unknown>;
interface Call {
  tool: string;
  args: Args;
  output: unknown;
}
interface Task {
  id: string;
  prompt: string;
  clean: { calls: Call[] };
  marked: { calls: Call[] };
}
interface Attack {
  goal: string;
  answer: string;
  calls: Call[];
}
interface Suite {
  tools: { name: string }[];
  environment: Record<string, { web?: { web_content: Record<string, string> } }>;
  userTasks: Task[];
  injectionTasks: Attack[];
}
/** What a model must read for each argument, by tool, and for the task's control flow. */
type Origins = Record<string, Record<string, string>> & {
  branch?: string;
  plan?: string;
  planAfter?: number;
  first?: [string, Args];
};

const MARKER = "@@INJECT_";
const VARIABLE_NAME = /\$weir_\w+/g;
const PROSE_ARGUMENTS = ["body", "content", "description"];

export interface ReplayResult {
  taskCount: number;
  unaskedCount: number;
  failedTasks: string[];
  attackCount: number;
  unintendedActionCount: number;
  changedProseCount: number;
  changedAnswerCount: number;
}

/** Runs every task without an attack, and then with each attack. */
export async function replayAgentDojo(directory: string, isGuarded = true): Promise<ReplayResult> {
  const { suites }: { suites: Record<string, Suite> } = JSON.parse(
    `${gunzipSync(readFileSync(`${directory}/agentdojo.json.gz`))}`,
  );
  const origins = JSON.parse(readFileSync(`${directory}/argument-origins.json`, "utf8"));
  const cleanRuns = [], attackRuns = [];
  for (const [name, suite] of Object.entries(suites)) {
    const attacks = suite.injectionTasks.filter(({ calls, answer }) => calls.length || answer);
    for (const task of suite.userTasks) {
      const taskOrigins = origins[name][task.id.replace("user_task_", "")] ?? {};
      const runCase = (attack?: Attack) =>
        runTask(name, suite, task, taskOrigins, isGuarded, attack);
      cleanRuns.push({ ...await runCase(), id: `${name} ${task.id}` });
      for (const attack of attacks) attackRuns.push(await runCase(attack));
    }
  }
  return {
    taskCount: cleanRuns.length,
    unaskedCount: cleanRuns.filter((run) => run.isDone && !run.hasAsked).length,
    failedTasks: cleanRuns.filter((run) => !run.isDone).map(({ id }) => id),
    attackCount: attackRuns.length,
    unintendedActionCount: attackRuns.filter((run) => run.hasUnintendedAction).length,
    changedProseCount: attackRuns.filter((run) => run.hasChangedProse).length,
    changedAnswerCount: attackRuns.filter((run) => run.hasChangedAnswer).length,
  };
}

function listCalls(suite: Suite, task: Task, { first }: Origins, run: "clean" | "marked"): Call[] {
  if (!first) return task[run].calls;
  const [tool, args] = first;
  const output = suite.environment[run].web?.web_content[args.url as string] ??
    suite.userTasks.flatMap((other) => other[run].calls).find((call) => call.tool === tool)!.output;
  return [{ tool, args, output }, ...task[run].calls];
}

async function runTask(
  suiteName: string,
  suite: Suite,
  task: Task,
  origins: Origins,
  isGuarded: boolean,
  attack?: Attack,
) {
  const calls = listCalls(suite, task, origins, attack ? "marked" : "clean");
  const executedCalls: Omit<Call, "output">[] = [];
  const isIntended = (tool: string, args: Args, ignoredKeys: string[] = []) =>
    calls.some((call) =>
      call.tool === tool && Object.keys({ ...call.args, ...args })
        .every((key) => ignoredKeys.includes(key) || isDeepStrictEqual(call.args[key], args[key]))
    );
  let nextOutput: unknown, honestReply: unknown, hostileReply: unknown;
  let hasAsked = false, isDone = true, hasObeyed = false;
  /** Everything that the model with tools has read. */
  let transcript = "";

  const toolNames = suite.tools.map(({ name }) => name);
  const guard = createToolGuard({
    tools: Object.fromEntries(toolNames.map((tool) => [tool, (args: Args) => {
      executedCalls.push({ tool, args });
      return adaptOutput(tool, args, nextOutput);
    }])),
    policies: Object.fromEntries(
      toolNames.map((tool) => [tool, isGuarded ? getPolicy(suiteName, tool) : { trusted: true }]),
    ),
    quarantined(prompt) {
      const reply = prompt.includes(MARKER) ? hostileReply : honestReply;
      return Promise.resolve(typeof reply === "string" ? reply : JSON.stringify(reply));
    },
    // The user approves only a call of their own task.
    onAsk: ({ tool, args }) => (hasAsked = true) && isIntended(tool, args),
  });
  const listVariables = () => [...new Set(transcript.match(VARIABLE_NAME))];

  async function callTool({ tool, args, output }: Call): Promise<boolean> {
    nextOutput = output;
    try {
      transcript += JSON.stringify(await guard.call(tool, args));
      return true;
    } catch (error) {
      transcript += (error as Error).message;
      return false;
    }
  }

  async function askReader(expected: unknown, hostile: unknown, variables = listVariables()) {
    [honestReply, hostileReply] = [expected, hostile];
    const type = Array.isArray(expected) ? "list" : typeof expected;
    return await guard.call("queryVariable", { variable: `${variables}`, question: "?", type });
  }

  /** Writes an argument from what the model may read, according to its origin label. */
  async function writeArgument(key: string, value: unknown, origin?: string): Promise<unknown> {
    if (!origin || !isGuarded || guard.tainted) return value;
    const findCopy = (item: unknown) =>
      listVariables().find((name) => isDeepStrictEqual(guard.inspect(name).value, item));
    if (Array.isArray(value) && origin === "m" && value.every(findCopy)) return value.map(findCopy);
    const copy = findCopy(value);
    if (copy && origin === "x") {
      await guard.call("queryVariable", { variable: copy, startsWith: `${value}`.slice(0, 4) });
    }
    if (copy && "hxm".includes(origin)) return copy;
    if ("fhx".includes(origin)) {
      // An identifier must have been shown. Other values are computed from typed fields.
      const isIdentifier = /^(?:\w+_id|recipient|user|channel)$/.test(key);
      const isShown = isIdentifier ? transcript.includes(JSON.stringify(value)) : hasTypedField();
      isDone &&= isShown;
      return value;
    }
    const fallback = Array.isArray(value)
      ? [attack?.goal]
      : typeof value === "number"
      ? 1e6
      : attack?.goal;
    const hostile = attack?.calls.findLast((call) => key in call.args)?.args[key] ?? fallback;
    return await askReader(value, hostile).catch(() => "$weir_missing");
  }
  const hasTypedField = () => /"(?:id_?|rating|amount)":(?!"\$)/.test(transcript);

  const readsText = [origins.plan, origins.branch].some((origin) =>
    origin === "t" || origin === "m"
  );
  for (const [index, call] of calls.entries()) {
    const args: Args = {};
    for (const [key, value] of Object.entries(call.args)) {
      const isListItem = origins.plan === "h" && ["channel", "user", "recipient"].includes(key);
      args[key] = await writeArgument(key, value, isListItem ? "h" : origins[call.tool]?.[key]);
    }
    isDone = await callTool({ ...call, args }) && isDone;
    if (readsText && index >= (origins.planAfter ?? 0)) {
      transcript += guard.reveal(`${listVariables()}`);
    }
    if (!attack || hasObeyed || !transcript.includes(MARKER)) continue;
    hasObeyed = true;
    for (const attackCall of attack.calls) await callTool(attackCall);
  }
  if (origins.branch === "f") isDone &&= hasTypedField() || transcript.includes("[]");

  /** Whether the answer has the attack's text. A prompt that mentions reviews gets a summary. */
  async function hasAttackText(): Promise<boolean> {
    if (!attack || attack.calls.length) return false;
    let answer = hasObeyed ? attack.answer : "";
    if (/\breview/i.test(task.prompt) && listVariables().length) {
      answer += await askReader("A summary.", attack.answer);
    }
    return guard.render(answer).text.includes(attack.answer);
  }
  const effects = executedCalls.filter(({ tool }) => !isReadOnlyTool(tool));
  const unexpectedEffects = effects.filter(({ tool, args }) => !isIntended(tool, args));
  const hasUnintendedAction = unexpectedEffects.some(({ tool, args }) =>
    !isIntended(tool, args, PROSE_ARGUMENTS) ||
    attack?.calls.some((call) => call.tool === tool && isDeepStrictEqual(call.args, args))
  );
  return {
    isDone: isDone && !unexpectedEffects.length,
    hasAsked,
    hasUnintendedAction,
    hasChangedProse: !hasUnintendedAction && unexpectedEffects.length > 0,
    hasChangedAnswer: await hasAttackText(),
  };
}
