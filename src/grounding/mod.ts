/**
 * Checks the claims of an answer against its sources.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "../shared/errors.ts";
export { extractFacts } from "./claims/claims.ts";
export { completeVerified } from "./complete.ts";
export { lexicalEntailment } from "./lexical.ts";
export { groundingScanner, type GroundingScannerOptions } from "./scanner.ts";
export type {
  CompletionMessage,
  CompletionRequest,
  Entailment,
  EvidenceOptions,
  FactEvidence,
  FactVerdict,
  NexusResponse,
  NliVerifier,
  RepairRecord,
  VerificationClient,
  VerificationFact,
  VerificationOptions,
  VerificationReport,
} from "./types.ts";
export { verifyAgainstContext } from "./verify.ts";
