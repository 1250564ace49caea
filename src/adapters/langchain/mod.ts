/**
 * Guards LangChain agents and LangGraph nodes.
 *
 * @module
 */
export type { AdapterOptions } from "../core/options.ts";
export {
  type AdapterToolGuard,
  type AdapterToolGuardConfig,
  createAdapterToolGuard,
} from "../core/tool-runner.ts";
export { guardChatModel } from "./chat-model.ts";
export {
  createGuardMiddleware,
  type LangChainMiddleware,
  type LangChainRuntime,
} from "./middleware.ts";
