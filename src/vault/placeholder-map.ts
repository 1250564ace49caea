import { createKnownValues, type KnownValues } from "./known-values.ts";

/**
 * Matches a placeholder, also with its underscores escaped as in Markdown. It has no brackets or
 * quotes, so it is inert in Markdown, HTML, JSON and prompt templates, and restoring a value removes
 * no markup. A suffix such as `v2` denotes another spelling of the same value.
 */
export const PLACEHOLDER: RegExp = /PII\\{0,2}_[A-Z]{1,16}\\{0,2}_\d{1,9}(?:v\d{1,9})?(?!\d)/g;

/** A longer match of a rule is not searched for elsewhere, which keeps the search linear. */
const MAX_KNOWN_VALUE_LENGTH = 256;

/** A bidirectional map between placeholders and values. */
export type PlaceholderMap = [
  /** Values by placeholder. One that occurred as literal text maps to itself, and is never issued. */
  values: Map<string, string>,
  /** The inverse of restoring: masks only exact values, and only those of the first `limit` entries. */
  maskRestoredValues: (text: string, limit: number) => string,
  /** For each signed block, the size of `values` when the provider signed it. */
  checkpoints: Map<string, number>,
  /** A rule may miss a value that occurs without its label, so each is also searched for. */
  findKnownValues: KnownValues[1],
  /** Returns the placeholder of exactly `value`, if it is among the first `limit` entries. */
  getPlaceholder: (value: string, limit: number) => string | undefined,
  getOrCreatePlaceholder: (value: string, kind: string) => string,
  /** Makes the numbering of new placeholders start at a random number. */
  randomizeNumbering: () => void,
];

/** Creates a map that continues from a saved state, and searches for each of `listedValues`. */
export function createPlaceholderMap(
  { entries = [], checkpoints }: SavedState,
  listedValues: readonly string[] = [],
): PlaceholderMap {
  const values = new Map<string, string>(), lastNumbers = new Map<string, number>();
  const entriesByValue = new Map<string, [placeholder: string, index: number]>();
  const [addKnownValue, findKnownValues] = createKnownValues();
  let baseNumber = 0;

  function getPlaceholder(value: string, limit: number): string | undefined {
    const entry = entriesByValue.get(value);
    return entry && entry[1] < limit ? entry[0] : undefined;
  }

  /** Without `placeholder`, it issues the next one for `kind`. */
  function addEntry(value: string, kind: string, placeholder?: string): string {
    const known = value.length > MAX_KNOWN_VALUE_LENGTH || isPlaceholder(value)
      ? []
      : addKnownValue(value, [kind, values.size]);
    if (!placeholder) {
      const firstSpelling = known[2], prefix = firstSpelling ? `${firstSpelling}v` : `PII_${kind}_`;
      let number = lastNumbers.get(prefix) ?? (firstSpelling ? 1 : baseNumber);
      do placeholder = prefix + ++number; while (values.has(placeholder));
      lastNumbers.set(prefix, number);
    }
    if (value !== placeholder) entriesByValue.set(value, [placeholder, values.size]);
    values.set(placeholder, value);
    known[2] ??= placeholder;
    return placeholder;
  }

  function maskRestoredValues(text: string, limit: number): string {
    let masked = "", copiedOffset = 0;
    for (const { start, end } of findKnownValues(text, limit).sort(compareSpans)) {
      const placeholder = getPlaceholder(text.slice(start, end), limit);
      if (!placeholder || start < copiedOffset) continue;
      masked += text.slice(copiedOffset, start) + placeholder;
      copiedOffset = end;
    }
    return masked + text.slice(copiedOffset);
  }

  for (const [placeholder, value] of entries) {
    addEntry(value, placeholder.split("_")[1], placeholder);
  }
  for (const value of listedValues) if (value.trim()) addKnownValue(value.trim(), ["VALUE", -1]);
  return [
    values,
    maskRestoredValues,
    new Map(checkpoints),
    findKnownValues,
    getPlaceholder,
    (value, kind) => getPlaceholder(value, Infinity) ?? addEntry(value, kind),
    () => baseNumber = 1e7 + crypto.getRandomValues(new Uint32Array(1))[0] % 8e7,
  ];
}

/** Orders spans by their start, and the longest first. */
export function compareSpans(
  a: { start: number; end: number },
  b: { start: number; end: number },
): number {
  return a.start - b.start || b.end - a.end;
}

export function isPlaceholder(text: string): boolean {
  return text.match(PLACEHOLDER)?.[0] === text;
}

export interface SavedState {
  entries?: [placeholder: string, value: string][];
  checkpoints?: [block: string, size: number][];
}
