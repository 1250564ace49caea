import type { ContinuationRejectionCode, RejectedContinuation } from "./types.ts";

/** Thrown to end validation. Its fields become those of the verdict. */
export class Rejection implements RejectedContinuation {
  readonly ok = false;
  declare code: ContinuationRejectionCode;
  declare reason: string;
}

/** `description` follows "Message <index>" in the reason, or "The" if there is no `index`. */
export function createRejection(
  code: ContinuationRejectionCode,
  description: string,
  index?: number,
): Rejection {
  const fields = index === undefined
    ? { reason: `The ${description}.` }
    : { reason: `Message ${index} ${description}.`, index };
  return Object.assign(new Rejection(), { code }, fields);
}

export function createMalformedRejection(description: string, index?: number): Rejection {
  return createRejection("malformed-history", description, index);
}
