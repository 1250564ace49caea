/**
 * Guards a client of the Model Context Protocol.
 *
 * @module
 */
export type { AdapterOptions } from "../core/options.ts";
export {
  type AdapterToolGuard,
  type AdapterToolGuardConfig,
  createAdapterToolGuard,
} from "../core/tool-runner.ts";
export { guardMcpClient, type McpClient, type McpGuardOptions } from "./client.ts";
export type { McpTool } from "./definitions.ts";
