/**
 * Guards for LLM apps, built on web standards alone.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "./src/shared/errors.ts";
export * from "./src/guard/mod.ts";
export * from "./src/wire/mod.ts";
export * from "./src/providers/mod.ts";
export * from "./src/stream/mod.ts";
export * from "./src/injection/mod.ts";
export * from "./src/history/mod.ts";
export * from "./src/grounding/mod.ts";
export * from "./src/agent/mod.ts";
export * from "./src/backends/mod.ts";
export * from "./src/vault/mod.ts";
