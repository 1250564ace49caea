/**
 * A scanner for people's names and street addresses.
 * @module
 */
export { createEntityScanner, type EntityScannerOptions } from "./scanner.ts";
export type { EntityRule } from "./types.ts";
