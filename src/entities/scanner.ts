import type { Channel, Scanner, ScannerFinding } from "../guard/types.ts";
import { type OptionSchema, validateOptions } from "../shared/options.ts";
import { Model } from "./model.ts";
import type { EntitySpan } from "./span-builder.ts";
import { Tagger, type Workspace } from "./tagger.ts";
import { TokenCache } from "./token-cache.ts";
import type { EntityRule } from "./types.ts";
import { WEIGHTS } from "./weights.ts";

/** Options of {@link createEntityScanner}. */
export interface EntityScannerOptions {
  /** The kinds of entity to find. Defaults to both. */
  rules?: readonly EntityRule[];
  /** The probability that one word of an entity must reach. Lower finds more. Defaults to 0.5. */
  threshold?: number;
  /** The channels to scan. Defaults to `text`, `reasoning`, `refusal` and `tool-call`. */
  channels?: readonly Channel[];
}

const MESSAGES = { "person-name": "A person's name", "street-address": "A street address" };
const OPTION_SCHEMA: OptionSchema = {
  rules: [
    (rules: string[]) => Array.isArray(rules) && rules.every((id) => Object.hasOwn(MESSAGES, id)),
    'an array of "person-name" and "street-address"',
  ],
  threshold: [
    (threshold: number) => typeof threshold === "number" && threshold > 0 && threshold < 1,
    "a number above 0 and below 1",
  ],
  channels: [Array.isArray, 'an array such as ["text"]'],
};

let sharedWorkspace: Workspace | undefined;

function createWorkspace(): Workspace {
  const model = new Model(WEIGHTS);
  return {
    model,
    tokenCache: new TokenCache(model),
    contexts: new Float32Array(3 * model.contextSize),
    sums: new Int32Array(model.contextSize),
  };
}

/**
 * Creates a synchronous scanner that finds people's names and street addresses with an embedded
 * model. It redacts them, except in a tool call, where it reports them so that the call is kept.
 *
 * @param options The rules, threshold and channels.
 * @returns A scanner for the `scanners` option of a guard or a vault.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createEntityScanner, scanText } from "@weir/guard";
 *
 * const scanners = [createEntityScanner()];
 * const { text } = scanText("Odile Marsh lives at 12 Elm Street.", { scanners });
 * assert.equal(text, "[REDACTED:person-name] lives at [REDACTED:street-address].");
 * ```
 */
export function createEntityScanner(options: EntityScannerOptions = {}): Scanner {
  validateOptions(options, OPTION_SCHEMA);
  const { rules, threshold = 0.5, channels } = options;
  const workspace = sharedWorkspace ??= createWorkspace();
  return {
    id: "entities",
    unit: "chunk",
    channels,
    scan(text, context): ScannerFinding[] {
      const { offset, final, channel } = context;
      const state: { tagger?: Tagger; spans?: EntitySpan[] } = context.state;
      const spans = state.spans ??= [];
      const tagger = state.tagger ??= new Tagger(workspace, threshold, (span) => {
        if (!rules || rules.includes(span.rule)) spans.push(span);
      });
      // `text` starts with what the previous call held back, which the tagger has already read.
      tagger.push(text.slice(tagger.offset - offset), final);
      if (!final) context.holdFrom!(tagger.firstPendingOffset - offset);
      return spans.splice(0).map(({ rule, start, end }) => ({
        rule,
        category: "personal",
        severity: channel === "tool-call" ? "low" : "high",
        message: MESSAGES[rule],
        start: start - offset,
        end: end - offset,
      }));
    },
  };
}
