/**
 * Guards agents of the OpenAI Agents SDK.
 *
 * @module
 */
export type { AdapterOptions } from "../core/options.ts";
export {
  type AdapterToolGuard,
  type AdapterToolGuardConfig,
  createAdapterToolGuard,
} from "../core/tool-runner.ts";
export {
  type AgentGuardOptions,
  type AgentRunContext,
  type GuardableAgent,
  guardAgent,
} from "./agent.ts";
export {
  createInputGuardrail,
  createOutputGuardrail,
  type GuardrailResult,
  type InputGuardrail,
  type OutputGuardrail,
} from "./guardrails.ts";
