/**
 * Clients for hosted models, and adapters for local classifiers and entailment models.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "../shared/errors.ts";
export { createAnthropicBackend } from "./anthropic.ts";
export type { BackendOptions, ModelBackend } from "./backend.ts";
export {
  type ClassifierAnswer,
  type ClassifierLabel,
  createIngestionScanner,
  type IngestionScannerOptions,
  type InjectionClassifier,
} from "./classifier.ts";
export {
  type EntailmentPipeline,
  judgeEntailment,
  type JudgeEntailmentOptions,
  transformersEntailment,
  type TransformersEntailmentOptions,
} from "./entailment.ts";
export type { HttpBackendOptions } from "./http.ts";
export { createOpenAIBackend } from "./openai.ts";
export { createWorkersAIBackend, type WorkersAIBackendOptions } from "./workers-ai.ts";
export {
  createModerationScanner,
  type ModerationAnswer,
  type ModerationResult,
  type ModerationScannerOptions,
} from "./moderation.ts";
export { createTopicScanner, type TopicScannerOptions } from "./topic.ts";
