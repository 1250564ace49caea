/**
 * Guards a model's reply as text, events, bytes or an HTTP response.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "../shared/errors.ts";
export { guardFetch, type GuardFetchOptions } from "./guard-fetch.ts";
export { type ScanResult, scanText } from "../guard/scan-text.ts";
export type {
  Action,
  CapturedRequest,
  Channel,
  DynamicFinding,
  EnforcementMode,
  Finding,
  ModelMetadata,
  Rule,
  Scanner,
  ScannerContext,
  ScannerFinding,
  ScannerVerdict,
  Severity,
  TextGuardOptions,
  ToolCall,
  ToolCallVerdict,
  ToolGuardHook,
} from "../guard/types.ts";
export type {
  Block,
  CallDetails,
  Fields,
  FormatReader,
  JsonObject,
  Outcome,
  SpanKeys,
  WireFormat,
} from "../wire/format.ts";
export type { WireOptions } from "../wire/options.ts";
export { createGroupRule } from "../guard/policy/capture-group.ts";
export { getEncodedKeyRules, getPersonalDataRules } from "../guard/policy/optional-rules.ts";
export { EXTRA_FORMATS } from "../providers/object-protocols.ts";
export { dropEditedReasoning } from "../providers/edited-reasoning.ts";
export type { FormatName } from "../providers/registry.ts";
export { guardEvents } from "./guard-events.ts";
export {
  type GuardMiddleware,
  guardMiddleware,
  type MiddlewareParams,
} from "./guard-middleware.ts";
export { guardResponse } from "./guard-response.ts";
export {
  ByteGuardStream,
  createGuardedStream,
  guardStream,
  type InterceptedStreamResult,
} from "./guard-stream.ts";
export type { InputHook, InputHookContext, InputHookResult } from "./input-hook.ts";
export type { GuardOptions, InterceptorOptions } from "./options.ts";
export { TextGuardStream } from "./text-guard-stream.ts";
