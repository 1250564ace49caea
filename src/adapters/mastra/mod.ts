/**
 * Guards Mastra agents.
 *
 * @module
 */
export type { AdapterOptions } from "../core/options.ts";
export {
  type AdapterToolGuard,
  type AdapterToolGuardConfig,
  createAdapterToolGuard,
} from "../core/tool-runner.ts";
export { createGuardProcessor, type MastraContext, type MastraProcessor } from "./processor.ts";
