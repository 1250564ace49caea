/**
 * Masks personal data in a request, and restores it in the reply.
 *
 * @module
 */
export { WeirError, type WeirErrorCode, type WeirErrorOptions } from "../shared/errors.ts";
export type { MaskOptions, Vault, VaultOptions } from "./types.ts";
export { createVault } from "./vault.ts";
