// Guardrails can stop a run but cannot edit it, so whatever a guard would edit trips them.
import type { DynamicFinding, TextGuardOptions } from "../../guard/types.ts";
import { createInputGuard } from "../../input/input-guard.ts";
import type { InputGuardOptions } from "../../input/types.ts";
import { validateGuardOptions } from "../../stream/call-options.ts";
import { guardEvents } from "../../stream/guard-events.ts";
import { toText } from "../core/values.ts";
import { toMessages } from "./model.ts";

/** The verdict of a guardrail. */
export interface GuardrailResult {
  /** Whether a finding's action is `block` or `redact`. */
  tripwireTriggered: boolean;
  /** All findings. They contain no guarded text. */
  outputInfo: DynamicFinding[];
}

/** An item of an agent's `inputGuardrails`. */
export interface InputGuardrail {
  /** Identifies the guardrail in errors and traces. */
  name: "weir";
  /** The model is not called until the guardrail has passed. */
  runInParallel: false;
  /** Checks the input of a run. */
  execute(args: { input: string | readonly object[] }): Promise<GuardrailResult>;
}

/** An item of an agent's `outputGuardrails`. */
export interface OutputGuardrail {
  /** Identifies the guardrail in errors and traces. */
  name: "weir";
  /** Checks the final output of a run. */
  execute(args: { agentOutput: unknown }): Promise<GuardrailResult>;
}

/**
 * Creates a guardrail that stops a run whose input the input guard would redact or block.
 *
 * @param options The options of `createInputGuard`.
 * @returns An item for `inputGuardrails`.
 * @throws {TypeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { Agent } from "@openai/agents";
 * import { createInputGuardrail } from "@weir/guard/openai-agents";
 *
 * const inputGuardrails = [createInputGuardrail({ injection: { user: "block" } })];
 * export const agent = new Agent({ name: "Support", inputGuardrails });
 * ```
 */
export function createInputGuardrail(options: InputGuardOptions = {}): InputGuardrail {
  const guard = createInputGuard(options);
  return {
    name: "weir",
    runInParallel: false,
    execute: async ({ input }) => createResult((await guard(toMessages(input))).findings),
  };
}

/**
 * Creates a guardrail that stops a run whose final output the stream guard would redact or block.
 * It runs after streaming, so only {@link guardAgent} protects a streamed reply.
 *
 * @param options The rules, actions and callbacks.
 * @returns An item for `outputGuardrails`.
 * @throws {TypeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { Agent } from "@openai/agents";
 * import { createOutputGuardrail } from "@weir/guard/openai-agents";
 *
 * export const agent = new Agent({ name: "Support", outputGuardrails: [createOutputGuardrail()] });
 * ```
 */
export function createOutputGuardrail(options: TextGuardOptions = {}): OutputGuardrail {
  validateGuardOptions(options);
  return {
    name: "weir",
    async execute({ agentOutput }) {
      const findings: DynamicFinding[] = [];
      const onFinding = (finding: DynamicFinding) => {
        findings.push(finding);
        return options.onFinding?.(finding);
      };
      // An object is scanned by field, because JSON escapes would hide its markup and line breaks.
      const output = typeof agentOutput === "object" ? { agentOutput } : toText(agentOutput);
      await Array.fromAsync(guardEvents([output], { ...options, onFinding }));
      return createResult(findings);
    },
  };
}

function createResult(findings: DynamicFinding[]): GuardrailResult {
  return {
    tripwireTriggered: findings.some(({ action }) => action !== "report"),
    outputInfo: findings,
  };
}
