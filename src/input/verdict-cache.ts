import type { TextVerdict } from "./text-verdict.ts";

/** A verdict, with what it was computed for. */
export interface CacheEntry extends TextVerdict {
  /** Identifies the entry without keeping its text in memory. */
  readonly id: number;
  readonly scope: string;
  readonly original: string;
  /** For each recent request that had this text, the id of that request's last entry. */
  reportedWith?: Set<number>;
}

/** The size of one generation, in UTF-16 code units. At most two generations are kept. */
const GENERATION_SIZE = 8_000_000;
/** What an entry and a finding count as, in code units. */
const ENTRY_SIZE = 100;
const SAMPLE_COUNT = 8;
/** Slots that a text may occupy. Beyond them the whole text is the key. */
const PROBE_COUNT = 2;

/**
 * Remembers verdicts, so that a history is not scanned again on each turn. A hit compares the whole
 * text and scope, so an entry can only save work and never stands in for another text.
 */
export class VerdictCache {
  #current = new Generation();
  #previous = new Generation();
  #lastId = 0;

  get(scope: string, text: string): CacheEntry | undefined {
    const recent = this.#current.get(scope, text);
    if (recent) return recent;
    const entry = this.#previous.get(scope, text);
    if (entry) this.#add(entry);
    return entry;
  }

  /** Returns the entry for `text`. If a concurrent request stored one first, that one stands. */
  store(scope: string, text: string, verdict: TextVerdict, isReusable: boolean): CacheEntry {
    const existing = this.get(scope, text);
    if (existing) return existing;
    const edited = verdict.text === text ? text : verdict.text;
    const entry = { id: ++this.#lastId, scope, original: text, ...verdict, text: edited };
    if (isReusable) this.#add(entry);
    return entry;
  }

  #add(entry: CacheEntry): void {
    const { scope, original, text, findings } = entry;
    const size = scope.length + original.length + (text === original ? 0 : text.length) +
      ENTRY_SIZE * (1 + 4 * findings.length);
    if (size > GENERATION_SIZE) return;
    if (this.#current.size + size > GENERATION_SIZE) {
      this.#previous = this.#current;
      this.#current = new Generation();
    }
    this.#current.add(entry, size);
  }
}

/** Hashing a whole history costs more than parsing it, so a few sampled characters are the key. */
class Generation {
  size = 0;
  readonly #entries = new Map<number | string, CacheEntry>();

  get(scope: string, text: string): CacheEntry | undefined {
    for (let key = hashSamples(text), end = key + PROBE_COUNT; key < end; key++) {
      const entry = this.#entries.get(key);
      if (!entry || (entry.scope === scope && entry.original === text)) return entry;
    }
    return this.#entries.get(createFullKey(scope, text));
  }

  add(entry: CacheEntry, size: number): void {
    this.#entries.set(this.#findFreeKey(entry.scope, entry.original), entry);
    this.size += size;
  }

  #findFreeKey(scope: string, text: string): number | string {
    for (let key = hashSamples(text), end = key + PROBE_COUNT; key < end; key++) {
      if (!this.#entries.has(key)) return key;
    }
    return createFullKey(scope, text);
  }
}

function hashSamples(text: string): number {
  const { length } = text, stride = Math.ceil(length / SAMPLE_COUNT);
  let hash = length;
  for (let index = length - 1; index >= 0; index -= stride) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash >> 2;
}

function createFullKey(scope: string, text: string): string {
  return `${scope.length} ${scope}${text}`;
}
