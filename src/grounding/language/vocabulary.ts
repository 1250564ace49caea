import { getEntry, getListedEntries, getRareEntry, type LexiconEntry, type Word } from "./words.ts";

/** A stem or a value, interned per context so that terms compare by identity. */
export interface Term {
  /** The stem, or "#" for a value. */
  readonly key: string;
  readonly entry: LexiconEntry;
  /** The posting list: the ascending ids of the segments that contain the term. */
  segments: number[];
  /** The next term in the same slot of the prefix hash table. */
  readonly nextInSlot: Term | undefined;
}

const PREFIX_LENGTH = 5;
const MAX_CHAIN_LENGTH = 24;
const MAX_SLOTS = 262_144;

/** The interned terms of one text. A claim's vocabulary reads its parent and never modifies it. */
export class Vocabulary {
  readonly #parent: Vocabulary | undefined;
  /** A context's terms with a lexicon entry, indexed by entry id, which is faster than a map. */
  readonly #termsByEntryId: (Term | undefined)[] | undefined;
  readonly #termsByKey = new Map<string, Term>();
  readonly #values = new Map<number, Term>();
  /** The shared posting list of terms that occur in no segment. It is never mutated. */
  readonly #emptyPostings: number[] = [];
  readonly #termsByPrefix: (Term | undefined)[];
  /** A hash-indexed cache of the spellings in this text. */
  readonly rareWords: (Word | undefined)[];

  /** `lengthOrParent` is the length of a context or, for a claim, the context's vocabulary. */
  constructor(lengthOrParent: number | Vocabulary) {
    if (typeof lengthOrParent === "number") {
      const slotCount = 2 ** Math.ceil(Math.log2(Math.min(16 + lengthOrParent / 12, MAX_SLOTS)));
      this.#termsByEntryId = new Array(getListedEntries().length);
      this.#termsByPrefix = new Array(slotCount);
      this.rareWords = new Array(slotCount);
    } else {
      this.#parent = lengthOrParent;
      this.#termsByPrefix = lengthOrParent.#termsByPrefix;
      this.rareWords = new Array(1);
    }
  }

  /** Returns the term for the lexicon entry `id`, and adds it if absent. */
  internListed(id: number): Term {
    const cached = this.#termsByEntryId?.[id];
    if (cached) return cached;
    const entry = getListedEntries()[id];
    return this.internTerm(entry.key, entry);
  }

  /** Returns the term for the quantity `key`, and adds it if absent. */
  internValue(key: number): Term {
    let term = this.findValue(key);
    if (!term) {
      term = {
        key: "#",
        entry: getRareEntry(),
        segments: this.#emptyPostings,
        nextInSlot: undefined,
      };
      this.#values.set(key, term);
    }
    return term;
  }

  findValue(key: number): Term | undefined {
    return this.#parent?.findValue(key) ?? this.#values.get(key);
  }

  /** Returns the term for the stem `key`, and adds it if absent. */
  internTerm(key: string, entry: LexiconEntry = getEntry(key)): Term {
    let term = this.find(key, entry);
    if (term) return term;
    const prefixHash = this.#termsByEntryId ? hashPrefix(key) : 0;
    const slot = this.#getSlot(prefixHash);
    term = {
      key,
      entry,
      segments: this.#emptyPostings,
      nextInSlot: prefixHash ? this.#termsByPrefix[slot] : undefined,
    };
    if (prefixHash) this.#termsByPrefix[slot] = term;
    if (this.#termsByEntryId && entry.id >= 0) this.#termsByEntryId[entry.id] = term;
    else this.#termsByKey.set(key, term);
    return term;
  }

  find(key: string, entry: LexiconEntry = getEntry(key)): Term | undefined {
    if (this.#termsByEntryId && entry.id >= 0) return this.#termsByEntryId[entry.id];
    return this.#parent?.find(key, entry) ?? this.#termsByKey.get(key);
  }

  /** Finds terms that differ from `key` by a suffix that stemming keeps: "Mexican", "Mexico". */
  findDerivedTerms(key: string): Term[] {
    const matches: Term[] = [];
    const prefixHash = hashPrefix(key);
    let term = prefixHash ? this.#termsByPrefix[this.#getSlot(prefixHash)] : undefined;
    for (
      let visitedCount = 0;
      term && visitedCount < MAX_CHAIN_LENGTH;
      visitedCount++, term = term.nextInSlot
    ) {
      if (hashPrefix(term.key) !== prefixHash) continue;
      const [short, long] = key.length < term.key.length ? [key, term.key] : [term.key, key];
      const extra = long.length - short.length;
      if (extra > 0 && extra < 5 && long.startsWith(short.slice(0, -1)) && !/\d/.test(long)) {
        matches.push(term);
      }
    }
    return matches;
  }

  #getSlot(prefixHash: number): number {
    return Math.imul(prefixHash, 0x9e3779b1) >>> 14 & this.#termsByPrefix.length - 1;
  }
}

/** Hashes the first `PREFIX_LENGTH` letters of `key`. Returns 0 for a short word or a number. */
function hashPrefix(key: string): number {
  if (key.length < PREFIX_LENGTH || key.charCodeAt(0) <= 57) return 0;
  let prefixHash = 0;
  for (let offset = 0; offset < PREFIX_LENGTH; offset++) {
    prefixHash = prefixHash << 6 | key.charCodeAt(offset) & 63;
  }
  return prefixHash;
}
