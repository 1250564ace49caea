/**
 * Keeps untrusted content away from the model that has tools.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "../shared/errors.ts";
export type { LLMBackend } from "../shared/model-types.ts";
export {
  createDualLLM,
  type DualLLM,
  type DualLLMConfig,
  type QuarantineResult,
  type TypedQuarantineResult,
} from "./dual-llm/dual-llm.ts";
export type { Fence } from "./dual-llm/fence.ts";
export type { JsonValue } from "./json.ts";
export {
  type ActionScreener,
  type ActionScreenerConfig,
  type ActionScreenResult,
  createActionScreener,
} from "./screener/screener.ts";
export type { SchemaResult, StandardSchema } from "./standard-schema.ts";
export type { ToolQuestion } from "./tool-guard/invoke-tool.ts";
export type { Provenance } from "./tool-guard/labels.ts";
export { allowCopiesFrom, allowProse } from "./tool-guard/rules.ts";
export type { TrustedFieldType } from "./tool-guard/trusted-fields.ts";
export type {
  GuardedArgument,
  GuardedCall,
  ToolDecision,
  ToolPolicy,
  ToolRule,
} from "./tool-guard/policy.ts";
export type { ToolDefinition } from "./tool-guard/query.ts";
export type { AuditEntry } from "./tool-guard/state.ts";
export {
  createToolGuard,
  type GuardableTool,
  type GuardedTools,
  type ToolGuard,
  type ToolGuardConfig,
} from "./tool-guard/tool-guard.ts";
