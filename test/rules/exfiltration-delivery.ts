import { BLOCKED_MARKER } from "../../src/guard/scan-stage.ts";
import { GuardSession } from "../../src/guard/session.ts";
import { TextGuard } from "../../src/guard/text-guard.ts";
import type { DynamicFinding, TextGuardOptions } from "../../src/guard/types.ts";

export interface Delivery {
  text: string;
  findings: DynamicFinding[];
  /** Each prefix that a client can receive, from a text stream or from events buffered whole. */
  prefixes: string[];
}

/** Guards a text that arrives as `chunks`. */
export function collectDeliveredPrefixes(
  chunks: readonly string[],
  options: TextGuardOptions = {},
): Delivery {
  const session = new GuardSession(options), guard = new TextGuard(session, { channel: "text" });
  const findings: DynamicFinding[] = session.findings = [];
  const lengths = new Set<number>();
  let text = "", offset = 0;
  for (const chunk of chunks) lengths.add((text += guard.push(chunk)).length);
  text += guard.end();
  for (const chunk of chunks) {
    lengths.add(guard.toOutputOffset(offset += chunk.length));
  }
  if (guard.blocked) text += BLOCKED_MARKER;
  const prefixes = [...lengths.add(text.length)].map((length) => text.slice(0, length));
  return { text, findings, prefixes };
}
