import type { Action, DynamicFinding, TextGuardOptions } from "../guard/types.ts";
import type { Strictness } from "../injection/types.ts";
import type { InputSource } from "../providers/common/input.ts";
import type { InputHook } from "../stream/input-hook.ts";

export type { InputSource };

/** A finding in a request. Its offsets refer to the text at `path`, or to its JSON if it is data. */
export interface InputFinding extends DynamicFinding {
  /** The origin of the text. */
  source: InputSource;
  /** The index of the message. Absent outside the history, as for a tool description. */
  messageIndex?: number;
  /** The keys from the request to the text, such as `["messages", 3, "content"]`. */
  path: (string | number)[];
  /** In `observe` mode, the action that would have been applied. */
  intendedAction?: Exclude<Action, "off">;
}

/** The action for an injection, by the origin of the text. */
export interface InjectionActions {
  /** Defaults to `report`. */
  user?: Action;
  /** Defaults to `redact`. */
  toolResults?: Action;
  /** Attached documents, and requests of unknown shape. Defaults to the action of `toolResults`. */
  documents?: Action;
  /** Defaults to `report`. */
  toolDescriptions?: Action;
}

/** The options of one call. Under `guardFetch` and `guardMiddleware` they are those of the caller. */
export interface InputCallOptions
  extends Pick<TextGuardOptions, "enforcementMode" | "failOpen" | "signal" | "request" | "model"> {
  /** Called for each finding that no earlier turn reported. If it throws, the request fails. */
  onFinding?(finding: InputFinding): void;
}

/** The options of {@link createInputGuard}. */
export interface InputGuardOptions
  extends
    Pick<TextGuardOptions, "actions" | "rules" | "allow" | "scanners" | "scanWindowTokens">,
    Pick<InputCallOptions, "enforcementMode" | "failOpen" | "onFinding"> {
  /** The action for an injection, by the origin of the text. */
  injection?: InjectionActions;
  /** The action for keys, tokens and passwords. Defaults to `redact`. */
  secrets?: Action;
  /** How readily a text counts as an injection. Defaults to `medium`. */
  strictness?: Strictness;
}

/** The verdict on a request. */
export interface InputGuardResult<Request> {
  /** The request to send: the same object if nothing was edited. `undefined` if it is blocked. */
  request: Request | undefined;
  /** Every finding in the request, including those that an earlier turn reported. */
  findings: InputFinding[];
  /** Whether the request must not be sent. */
  blocked: boolean;
}

/** The `input` option of `guardFetch` and `guardMiddleware`, and a function of its own. */
export interface InputGuard extends InputHook {
  /**
   * Guards a request. It is never mutated.
   *
   * @param request A request body, parsed or as JSON text, or a list of messages.
   * @param options The options of this call.
   * @returns The request to send, and the findings.
   */
  <Request>(request: Request, options?: InputCallOptions): Promise<InputGuardResult<Request>>;
}
