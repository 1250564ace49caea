// The SDK gives a model no run context, and concurrent runs share one model. So the system prompt
// of a run carries an id of its tool guard, which the guarded model removes.
import type { ToolRunner } from "../core/tool-runner.ts";

const TAG = /<weir-conversation ([\w-]{36})>/g;

const idsByRunner = /* @__PURE__ */ new WeakMap<ToolRunner, string>();
const runnersById = /* @__PURE__ */ new Map<string, WeakRef<ToolRunner>>();
let registry: FinalizationRegistry<string> | undefined;

/** Appends the instructions of `runner` and its tag to `prompt`. */
export function tagPrompt(prompt: string | undefined, runner: ToolRunner): string {
  let id = idsByRunner.get(runner);
  if (!id) {
    idsByRunner.set(runner, id = crypto.randomUUID());
    runnersById.set(id, new WeakRef(runner));
    (registry ??= new FinalizationRegistry((id) => runnersById.delete(id))).register(runner, id);
  }
  return `${prompt ? `${prompt}\n\n` : ""}${runner.guard.instructions}<weir-conversation ${id}>`;
}

/** Reverses `tagPrompt`. Throws a `TypeError` if `isRequired` and `prompt` has lost its tag. */
export function untagPrompt(
  prompt: string | undefined,
  isRequired: boolean,
): { instructions?: string; runner?: ToolRunner } {
  if (!isRequired) return { instructions: prompt };
  let runner: ToolRunner | undefined;
  const instructions = prompt?.replace(TAG, (_tag, id) => {
    runner = runnersById.get(id)?.deref() ?? runner;
    return "";
  });
  if (runner) return { instructions, runner };
  throw new TypeError(
    'Invalid "callModelInputFilter": with "toolGuard", it must keep the text of the instructions.',
  );
}
