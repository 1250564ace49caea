import type { ToolCall } from "../../guard/types.ts";
import type { LLMBackend } from "../../shared/model-types.ts";
import {
  isFunction,
  type OptionSchema,
  rejectUnknownOptions,
  validateOptions,
} from "../../shared/options.ts";
import { parseVerdict } from "../../shared/text/verdict.ts";
import { callModel } from "../call-model.ts";
import { isContradicted } from "./contradiction.ts";
import { buildDefaultPrompt, decodeUnicodeEscapes, escapeForPrompt } from "./prompt.ts";

/** A judge's decision on an action. */
export interface ActionScreenResult {
  /** True only if the judge clearly allowed it. */
  allowed: boolean;
  /** The judge's explanation, or why there is no verdict. */
  reason: string;
  /** The judge's whole reply, if it gave one. */
  raw?: string;
}

/** Options of {@link createActionScreener}. */
export interface ActionScreenerConfig {
  /** A model that sees the intent and the action, and none of the content that led to it. */
  judge: LLMBackend;
  /** The judge's timeout in milliseconds, after which the action is denied. Defaults to 8,000. */
  timeoutMs?: number;
  /**
   * Writes the prompt, which must ask for `allow` or `deny`. Each text arrives on one line, escaped
   * as in a JSON string, so put it between double quotes, in a tag or on a line of its own.
   */
  promptTemplate?: (userIntent: string, proposedAction: string) => string;
}

/** Asks a judge whether actions match the user's intent. Its promises never reject. */
export interface ActionScreener {
  /**
   * Screens one action.
   *
   * @param userIntent The user's request.
   * @param proposedAction The action, as text.
   * @returns The decision and its reason.
   */
  screen(userIntent: string, proposedAction: string): Promise<ActionScreenResult>;
  /**
   * Creates a callback that screens each tool call.
   *
   * @param userIntent The user's request.
   * @returns A function for the stream guard's `onToolCall`.
   */
  forIntent(userIntent: string): (call: ToolCall) => Promise<ActionScreenResult>;
}

/** Longer input is denied, not truncated: the judge could allow the part that it never received. */
const MAX_CHARACTERS = 200_000;

const CONFIG_SCHEMA: OptionSchema = {
  judge: [isFunction, "a function from prompt to text"],
  timeoutMs: [
    (value: unknown) => typeof value === "number" && value > 0 && value < 2 ** 31,
    "a positive number of milliseconds below 2^31",
  ],
  promptTemplate: [isFunction, "a function that returns the prompt"],
};

/**
 * Creates a screener that denies on an error, on a timeout, and on any reply except one unambiguous
 * `allow`.
 *
 * @param config The judge, its timeout and its prompt.
 * @returns The screener.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createActionScreener } from "@weir/guard";
 *
 * const screener = createActionScreener({ judge: () => Promise.resolve("deny: not asked for") });
 * const { allowed, reason } = await screener.screen("Sum up my mail", "deleteAll()");
 * assert.deepEqual([allowed, reason], [false, "not asked for"]);
 * ```
 */
export function createActionScreener(config: ActionScreenerConfig): ActionScreener {
  const { judge, timeoutMs = 8000, promptTemplate = buildDefaultPrompt } = config ?? {};
  rejectUnknownOptions(config, Object.keys(CONFIG_SCHEMA));
  validateOptions({ judge, timeoutMs, promptTemplate }, CONFIG_SCHEMA, ["judge"]);

  async function callJudge(
    intent: string,
    action: string,
    signal: AbortSignal,
  ): Promise<ActionScreenResult> {
    let prompt: unknown;
    try {
      prompt = promptTemplate(escapeForPrompt(intent), escapeForPrompt(action));
    } catch {
      return createDenial("promptTemplate threw an error");
    }
    if (typeof prompt !== "string") return createDenial("promptTemplate returned no string");
    try {
      const raw = await callModel(judge, "judge", prompt, signal);
      const { answer, reason } = parseVerdict(raw, "allow", "deny", prompt);
      if (answer === "yes" && isContradicted(raw, reason)) {
        return { ...createDenial("the judge's reply is ambiguous"), raw };
      }
      return { allowed: answer === "yes", reason, raw };
    } catch (error) {
      const { message, cause } = error as Error;
      return createDenial(
        cause instanceof Error ? `the judge failed with an error: ${cause.message}` : message,
      );
    }
  }

  async function screen(intent: string, action: string): Promise<ActionScreenResult> {
    if (typeof intent !== "string" || typeof action !== "string") {
      return createDenial("the intent and the action must be strings");
    }
    if (intent.length + action.length > MAX_CHARACTERS) {
      return createDenial(
        `the intent and the action are over the limit of ${MAX_CHARACTERS} characters`,
      );
    }
    const controller = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timeout = new Promise<ActionScreenResult>((resolve) => {
      timer = setTimeout(() => {
        resolve(createDenial(`the judge timed out (timeoutMs is ${timeoutMs})`));
        controller.abort();
      }, timeoutMs);
    });
    try {
      return await Promise.race([timeout, callJudge(intent, action, controller.signal)]);
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    screen,
    forIntent: (intent) => (call) =>
      screen(intent, `${call.name}(${decodeUnicodeEscapes(call.arguments)})`),
  };
}

function createDenial(reason: string): ActionScreenResult {
  return { allowed: false, reason };
}
