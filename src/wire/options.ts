import type { GuardSession } from "../guard/session.ts";
import type { TextGuardOptions, ToolCall, ToolCallVerdict } from "../guard/types.ts";

/** The options that the wire layer reads. */
export interface WireOptions extends TextGuardOptions {
  /** Allows or denies each complete tool call. If it throws, the call is denied. */
  onToolCall?(call: ToolCall): ToolCallVerdict | PromiseLike<ToolCallVerdict>;
  /** Delivers a call's arguments as they are scanned. Ignored if `onToolCall` is set. */
  streamToolCalls?: boolean;
}

export type WireSession = GuardSession<WireOptions>;
