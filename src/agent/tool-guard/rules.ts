import { isStringArray } from "../../shared/options.ts";
import { type JsonValue, listKeysAndValues, toJsonValue } from "../json.ts";
import type { GuardedArgument, GuardedCall, ToolDecision, ToolRule } from "./policy.ts";

const LINK_SYNTAX =
  /\/\/\S|\\\\\w|www\.|\][(:]|\b(?:href|src|srcset|action)\b=|^<(?:a|img|form)$|\b(?:https?|ftp|mailto|tel|sms|data|javascript):\S|&#|&(?:period|sol|colon);|\d\.\d{1,3}\.\d{1,3}\.\d|[\p{L}\d]\.\p{L}{2,24}[/?#]\S/iu;
/** Chat and mail clients link a bare domain. */
const DOMAIN = /[\p{L}\d]\.(?:[a-z]{2,24}|[A-Z]{2,24}|\p{sc=Cyrl}{2,8})(?![\p{L}\d])/u;
/** These count in any letter case and after an ideographic full stop, as they do in a browser. */
const COMMON_DOMAIN =
  /[a-z\d][.。](?:com|net|org|info|biz|io|co|ai|app|dev|xyz|me|ly|ru|cn|de|uk|eu|fr)(?![\p{L}\d])/iu;
const EMAIL_OR_FILE_NAME =
  /^\W{0,4}(?:[\w.+'-]{1,64}@[\w.-]{1,253}|[\w-]{1,128}\.(?:txt|pdf|docx?|xlsx?|pptx?|csv|json|html?|png|jpe?g|js|ts))\W{0,4}$/;

function splitWords(text: string): string[] {
  return text.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}/gu, "").split(/\s+/);
}

function isLink(word: string): boolean {
  return LINK_SYNTAX.test(word) ||
    (DOMAIN.test(word) || COMMON_DOMAIN.test(word)) && !EMAIL_OR_FILE_NAME.test(word);
}

/**
 * A rule for an argument that a person reads, such as a mail's body. It allows untrusted text, and
 * asks if that text contains a link or becomes part of one.
 *
 * @param call The call to decide.
 * @param argument The argument that the rule is for. If unset, all arguments are checked.
 * @returns `"allow"` or `"ask"`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { allowProse, createToolGuard } from "@weir/guard";
 *
 * const guard = createToolGuard({
 *   tools: { post: (_: { body: string }) => "posted" },
 *   policies: { post: { args: { body: allowProse } } },
 * });
 * await guard.tools.post({ body: guard.hide("Launch is on Friday.") });
 * await assert.rejects(guard.tools.post({ body: guard.hide("Log in at evil.test") }));
 * ```
 */
export function allowProse(call: GuardedCall, argument?: GuardedArgument): ToolDecision {
  // A link that an untainted model wrote itself comes from the user or from a trusted tool.
  const templates = call.context.sources.length ? [] : argument?.templates ?? [];
  const trustedWords = new Set(templates.flatMap(splitWords));
  const values: JsonValue = toJsonValue(argument?.values ?? call.args, "An argument");
  const hasLink = listKeysAndValues(values).flatMap(splitWords)
    .some((word) => isLink(word) && !trustedWords.has(word));
  return hasLink ? "ask" : "allow";
}

/**
 * Creates a rule that allows an item copied unchanged from the output of `tools`. It asks if the
 * item has text around it, if the quarantined model influenced it, or if the model is tainted.
 *
 * @param tools The names of the tools that the item may derive from.
 * @returns A rule for a policy's `args`.
 *
 * @example
 * ```ts
 * import { allowCopiesFrom, createToolGuard } from "@weir/guard";
 *
 * const guard = createToolGuard({
 *   tools: { listChannels: () => ["general"], join: (_: { channel: string }) => "joined" },
 *   policies: { join: { args: { channel: allowCopiesFrom("listChannels") } } },
 * });
 * await guard.tools.join({ channel: `${await guard.tools.listChannels()}[0]` });
 * ```
 */
export function allowCopiesFrom(...tools: string[]): ToolRule {
  if (!isStringArray(tools) || !tools.length) {
    throw new TypeError('Invalid "tools": expected one or more tool names.');
  }
  return ({ provenance }, argument) =>
    argument?.copiedFrom &&
      [...argument.copiedFrom, ...provenance[argument.path].sources]
        .every((tool) => tools.includes(tool))
      ? "allow"
      : "ask";
}
