import type { Protocols } from "../wire/protocols.ts";
import { getMergedPattern } from "./merge-patterns.ts";

const MAX_CHECKPOINTS = 1024;
/** A token may encode a whole state, so only its end is kept. */
const TOKEN_KEY_LENGTH = 256;
const CONTINUATION_TOKEN = /"continuation(?:_t|T)oken"\s*:\s*"([^"]+)/;

/**
 * Creates a function that adds to `protocols` what the JSON `body` of a request implies for its
 * reply. A reply may span several requests, which are linked by tokens that the provider issues.
 */
export function createRequestContext(protocols: Protocols): (body: string) => Protocols {
  const tailsByToken = new Map<string, string>();
  function saveCheckpoint(token: string, tail: string): void {
    // Copied, since a slice would retain its parent string.
    tailsByToken.set(structuredClone(token.slice(-TOKEN_KEY_LENGTH)), structuredClone(tail));
    if (tailsByToken.size > MAX_CHECKPOINTS) tailsByToken.delete(tailsByToken.keys().next().value!);
  }
  return (body) => {
    const token = tailsByToken.size > 0 ? CONTINUATION_TOKEN.exec(body)?.[1] : undefined;
    return {
      ...protocols,
      isStructuredOutput: getMergedPattern("structuredOutput", "", "").test(body),
      precedingText: token && tailsByToken.get(token.slice(-TOKEN_KEY_LENGTH)),
      saveCheckpoint,
    };
  };
}
