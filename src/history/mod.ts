/**
 * Validates the chat history that a client posts against the server's record or a seal.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "../shared/errors.ts";
export {
  assertValidContinuation,
  ContinuationValidationError,
  defaultContinuationValidator,
} from "./assert.ts";
export {
  sealHistory,
  type SealKey,
  type SealOptions,
  verifyHistory,
  type VerifyHistoryOptions,
} from "./seal/seal.ts";
export {
  createMemorySpendStore,
  type MemorySpendStoreOptions,
  type SpendOnceStore,
} from "./seal/spend-once-store.ts";
export type {
  AcceptedContinuation,
  AiMessage,
  ContinuationRejectionCode,
  ContinuationValidationResult,
  ContinuationValidator,
  ContinuationVerdict,
  RejectedContinuation,
  ToolApproval,
  ValidateContinuationOptions,
} from "./types.ts";
export { validateContinuation } from "./validate.ts";
