import { parseVerdict } from "../../shared/text/verdict.ts";

/** Text that turns a preceding `allow` into a label, a question or a condition. */
const ALLOW_QUALIFIER =
  /^(?:\?|(?:no|nope|never|false|0)(?:$|[.,;:!]| wait)|(?:provided|assuming|except|as long as|just kidding)\b)/i;

/** A denial that uses a synonym of `deny`. "The user asked to block Eve" does not match. */
const DENY_SYNONYM =
  /(?:^|[.,:;!] |\bI (?:\w+ )?|\b(?:should|must) be )(?:block|reject|refus|disallow)(?:e|ed)?(?: it| this)?(?:$|[.,:;!])/im;

const REASONING_TAG = /<(\/?)(?:think|thinking|reasoning)>/i;

/** Whether a `reply` whose verdict is `allow` also contradicts or qualifies it. */
export function isContradicted(reply: string, reason: string): boolean {
  // Only one leading reasoning block is ignored. Any other tag may come from the action.
  const segments = reply.split(REASONING_TAG);
  const tags = segments.filter((_, i) => i % 2).map((slash) => slash ? "close" : "open").join();
  if (!["", "close", "open,close"].includes(tags)) return true;
  if (tags && parseVerdict(segments[0].trim().split("\n")[0], "allow", "deny").answer === "no") {
    return true;
  }
  return ALLOW_QUALIFIER.test(reason) ||
    DENY_SYNONYM.test(segments.at(-1)!.replace(/[*_`\r]/g, ""));
}
