import type { Channel, Scanner, ScannerFinding } from "../guard/types.ts";
import { getObjectOrEmpty, isObject } from "../shared/json/values.ts";
import {
  isFunction,
  isPositiveInteger,
  isStringArray,
  validateOptions,
} from "../shared/options.ts";
import { createHttpBackend, type HttpBackendOptions } from "./http.ts";

/** One result of a moderation endpoint. */
export interface ModerationResult {
  /** Whether any category applies. */
  flagged?: boolean;
  /** Whether each category applies. */
  categories?: Record<string, boolean | null>;
  /** The probability of each category. */
  category_scores?: Record<string, number>;
}

/** A result as an endpoint gives it, the probability of each category, or whether `text` is flagged. */
export type ModerationAnswer = ModerationResult | Record<string, number> | boolean;

/** The options of {@link createModerationScanner}: an endpoint, or a `classifier`. */
export interface ModerationScannerOptions extends Partial<HttpBackendOptions> {
  /** Replaces the endpoint. */
  classifier?(
    text: string,
    options: { signal: AbortSignal },
  ): ModerationAnswer | PromiseLike<ModerationAnswer>;
  /** The categories that count. `violence` includes `violence/graphic`. Defaults to all. */
  categories?: readonly string[];
  /** The probability from which a category applies. Defaults to the answer's flags, or else 0.5. */
  threshold?: number;
  /** The channels to scan. Defaults to `text`, `reasoning`, `refusal` and `tool-call`. */
  channels?: readonly Channel[];
  /** The timeout for one text, retries included. Defaults to 10,000. */
  timeoutMs?: number;
}

const DEFAULT_THRESHOLD = 0.5;

/**
 * Creates a scanner, with the id `moderation`, that blocks what a moderation model flags. If the
 * model fails or gives no verdict, so does the request or the stream, unless `failOpen` is set.
 *
 * @param options An OpenAI-compatible endpoint or a classifier, and the categories that count.
 * @returns A scanner for the `scanners` option of the input guard and of any stream guard.
 * @throws {TypeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createInputGuard, createModerationScanner } from "@weir/guard";
 *
 * const classifier = (text: string) => ({ harassment: text.includes("idiot") ? 0.9 : 0.1 });
 * const guard = createInputGuard({ scanners: [createModerationScanner({ classifier })] });
 * assert((await guard([{ role: "user", content: "You idiot." }])).blocked);
 * ```
 */
export function createModerationScanner(options: ModerationScannerOptions): Scanner {
  const { classifier, categories, threshold, channels, timeoutMs, ...endpoint } = options ?? {};
  const hasEndpoint = Boolean(endpoint.apiKey || endpoint.baseURL || endpoint.fetch);
  validateOptions({ classifier, categories, threshold, channels, timeoutMs }, {
    classifier: [isFunction, "a function from text to categories"],
    categories: [
      (names: string[]) => isStringArray(names) && names.length > 0,
      'an array such as ["violence"]',
    ],
    threshold: [
      (value: unknown) => typeof value === "number" && value >= 0 && value <= 1,
      "a number from 0 to 1",
    ],
    channels: [isStringArray, 'an array such as ["text"]'],
    timeoutMs: [isPositiveInteger, "an integer above 0"],
  });
  const [otherName] = Object.keys(endpoint);
  if (classifier && otherName) {
    throw new TypeError(`Unknown option "${otherName}": "classifier" replaces the endpoint.`);
  }
  const classify = classifier ?? createEndpointClassifier(endpoint);
  if (!classifier && !hasEndpoint) {
    throw new TypeError('Invalid options: expected "apiKey", "baseURL" or "classifier".');
  }
  return {
    id: "moderation",
    channels: channels ?? ["text", "reasoning", "refusal", "tool-call"],
    timeoutMs,
    async scan(text, { signal }): Promise<ScannerFinding[]> {
      if (!text.trim()) return [];
      const flagged = findFlaggedCategories(
        await classify(text, { signal }),
        categories,
        threshold,
      );
      if (flagged.length === 0) return [];
      return [{ severity: "critical", message: `Flagged by moderation: ${flagged.join(", ")}` }];
    },
  };
}

function createEndpointClassifier(
  options: Partial<HttpBackendOptions>,
): (text: string, options: { signal: AbortSignal }) => Promise<unknown> {
  const backend = createHttpBackend({
    ...options,
    model: options.model ?? "omni-moderation-latest",
  }, {
    baseURL: "https://api.openai.com/v1",
    path: "/moderations",
    headers: (apiKey): Record<string, string> =>
      apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    createBody: ({ messages, ...fields }) => ({ ...fields, input: messages[0].content }),
    parseReply: ({ results }: { results?: unknown[] }) => ({
      content: JSON.stringify(results?.[0] ?? null),
    }),
  });
  return async (text, { signal }) => JSON.parse(await backend(text, { signal }));
}

/** Throws if `answer` has no verdict on `categories`, so that the text is not taken as clean. */
function findFlaggedCategories(
  answer: unknown,
  categories: readonly string[] | undefined,
  threshold: number | undefined,
): string[] {
  const result = typeof answer === "boolean" ? { flagged: answer } : getObjectOrEmpty(answer);
  const { flagged, categories: flags, category_scores: scores } = result;
  const usesFlags = isObject(flags) && (threshold === undefined || !isObject(scores));
  const values = Object.entries(usesFlags ? flags : isObject(scores) ? scores : result)
    .filter(([name, value]) =>
      name !== "flagged" &&
      (typeof value === "boolean" || (typeof value === "number" && value >= 0 && value <= 1))
    );
  const belongsTo = (name: string, category: string) => `${name}/`.startsWith(`${category}/`);
  const missing = categories?.find((category) =>
    !values.some(([name]) => belongsTo(name, category))
  );
  if (missing !== undefined) {
    throw new TypeError(`The moderation result has no category "${missing}".`);
  }
  if (values.length === 0 && typeof flagged !== "boolean") {
    throw new TypeError('The moderation result has neither "flagged" nor a category.');
  }
  const names = values
    .filter(([name]) => categories?.some((category) => belongsTo(name, category)) ?? true)
    .filter(([, value]) =>
      typeof value === "number" ? value >= (threshold ?? DEFAULT_THRESHOLD) : value
    )
    .map(([name]) => name);
  const isOverridden = categories !== undefined || (threshold !== undefined && isObject(scores));
  return names.length === 0 && flagged === true && !isOverridden ? ["unspecified"] : names;
}
