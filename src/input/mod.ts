/**
 * Detects prompt injection in untrusted content, and guards requests.
 *
 * @module
 */
export {
  type ContentSource,
  type IngestionScanOptions,
  type IngestionScanResult,
  type IngestionViolation,
  type ScanContext,
  scanIngested,
  type Strictness,
} from "../injection/mod.ts";
export { createInputGuard } from "./input-guard.ts";
export type {
  InjectionActions,
  InputCallOptions,
  InputFinding,
  InputGuard,
  InputGuardOptions,
  InputGuardResult,
  InputSource,
} from "./types.ts";
