/**
 * Detects prompt injection in untrusted content.
 *
 * @module
 */
export { scanIngested } from "./scan.ts";
export type {
  ContentSource,
  IngestionScanOptions,
  IngestionScanResult,
  IngestionViolation,
  ScanContext,
  Strictness,
} from "./types.ts";
