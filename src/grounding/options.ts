import {
  isFunction,
  isString,
  isStringArray,
  type OptionSchema,
  rejectUnknownOptions,
  validateOptions,
} from "../shared/options.ts";
import type { NliVerifier, VerificationOptions } from "./types.ts";

const MAX_CONTEXT_LENGTH = 50_000_000;
export const DEFAULT_CONCURRENCY = 4;

const OPTION_SCHEMA: OptionSchema = {
  context: [isStringArray, 'an array of strings, with records as JSON text: { context: ["…"] }'],
  minSupportRatio: [
    (ratio: unknown) => typeof ratio === "number" && ratio >= 0 && ratio <= 1,
    "a number from 0 to 1, such as 0.85",
    RangeError,
  ],
  nli: [
    (nli: NliVerifier | null) => isFunction(nli?.verify),
    "an object with a verify method, such as judgeEntailment(backend)",
  ],
  concurrency: [(count: number) => count >= 1, "a number that is at least 1", RangeError],
  "nli.windowChars": [(length: number) => length >= 1, "a number that is at least 1", RangeError],
  unknownAnswer: [isString, `a string, such as "I don't know."`],
};

/** Every entry point accepts every option, so that they can share one object. */
const OPTION_NAMES = [
  "context",
  "nli",
  "concurrency",
  "unknownAnswer",
  "minSupportRatio",
  "tolerateUnverified",
  "repair",
  "contradicted",
  "unverified",
  "onFact",
  "timeoutMs",
];

/** Throws a `TypeError` or `RangeError` for an invalid or unknown option. */
export function validateVerificationOptions(options: VerificationOptions): void {
  const { context, minSupportRatio, nli, concurrency, unknownAnswer } = options ?? {};
  rejectUnknownOptions(options, OPTION_NAMES);
  validateOptions({ context }, OPTION_SCHEMA, ["context"]);
  const contextLength = context.reduce((length, passage) => length + passage.length, 0);
  if (contextLength > MAX_CONTEXT_LENGTH) {
    throw new RangeError(
      `Invalid "context": its total length ${contextLength} exceeds the limit of ${MAX_CONTEXT_LENGTH} characters.`,
    );
  }
  validateOptions(
    { minSupportRatio, nli, concurrency, "nli.windowChars": nli?.windowChars, unknownAnswer },
    OPTION_SCHEMA,
  );
}
