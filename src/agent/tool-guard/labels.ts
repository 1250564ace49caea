import { isStringArray } from "../../shared/options.ts";

/** A value's information-flow label: where it came from, and who may read it. */
export interface Provenance {
  /** The untrusted tools and sources that it derives from. It is trusted if there are none. */
  readonly sources: readonly string[];
  /** Who may receive it, besides the user. If unset, anyone may. */
  readonly readers?: readonly string[];
}

export const TRUSTED_LABEL: Provenance = { sources: [] };

export function isUnrestricted({ sources, readers }: Provenance): boolean {
  return sources.length === 0 && !readers;
}

/** The label of a derived value: the union of the sources and the intersection of the readers. */
export function joinLabels(a: Provenance, b: Provenance): Provenance {
  if (a === b || isUnrestricted(b)) return a;
  if (isUnrestricted(a)) return b;
  const sources = [...new Set([...a.sources, ...b.sources])];
  if (!a.readers || !b.readers) return createLabel(sources, a.readers ?? b.readers);
  const otherReaders = new Set(b.readers);
  return createLabel(sources, a.readers.filter((reader) => otherReaders.has(reader)));
}

/** Joins any number of labels in time linear in their total size. */
export function joinAllLabels(labels: readonly Provenance[]): Provenance {
  if (labels.length <= 2) return labels.reduce(joinLabels, TRUSTED_LABEL);
  const distinctLabels = [...new Set(labels)];
  let readers: readonly string[] | undefined;
  for (const label of distinctLabels) {
    if (!label.readers) continue;
    const allowed = new Set(label.readers);
    readers = readers?.filter((reader) => allowed.has(reader)) ?? label.readers;
  }
  return createLabel([...new Set(distinctLabels.flatMap(({ sources }) => sources))], readers);
}

/** Labels are frozen, because they are shared and passed to callers' functions. */
export function createLabel(sources: readonly string[], readers?: readonly string[]): Provenance {
  if (!isStringArray(sources) || readers !== undefined && !isStringArray(readers)) {
    throw new TypeError(
      'Invalid "source" or "readers": expected a string and an array of strings.',
    );
  }
  return Object.freeze({
    sources: Object.freeze([...sources]),
    ...readers && { readers: Object.freeze(readers.map(normalizeReader)) },
  });
}

/** Lowercases only ASCII, because Unicode case mapping turns the Kelvin sign into "k". */
export function normalizeReader(name: string): string {
  return name.trim().replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
