import { DATE_WORDS } from "../quantities/dates.ts";
import * as lexicon from "./lexicon.ts";
import { NUMBER_WORDS } from "../quantities/numbers.ts";
import { SYNONYM_GROUPS } from "./synonyms.ts";
import { stemWord } from "./stem.ts";
import { CURRENCY_CODES } from "../quantities/units.ts";
import { COMMON_STEMS, PARAPHRASABLE_STEMS } from "../model/weights.ts";

/** The context-independent properties of a stem. */
export interface LexiconEntry {
  /** The zero-based index in the lexicon. All unlisted stems share one entry with id -1. */
  readonly id: number;
  readonly key: string;
  /** The information weight, from near 0 (in every text) to 1 (rare). */
  weight: number;
  /** From 0 to 1: how unlikely a faithful claim is to use the stem if its source does not. */
  surprise: number;
  readonly similar: LexiconEntry[];
  readonly opposite: LexiconEntry[];
  symmetric: boolean;
  hedge: boolean;
  absolute: boolean;
  adverse: boolean;
  conversational: boolean;
  permissive: boolean;
  prohibitive: boolean;
  converse: boolean;
  label: boolean;
}

/** A surface form of a word. */
export interface Word {
  readonly lower: string;
  readonly role: "content" | "function" | "article" | "clause" | "negator";
  /** Its stem. */
  readonly key: string;
  readonly entry: LexiconEntry;
  /** The two hashes of its spelling, or 0 if it was not read through the cache. */
  readonly hash: number;
  readonly secondaryHash: number;
  readonly capital: boolean;
  /** Whether it has a negating prefix, as in "unsafe". `key` is then the stem of "safe". */
  readonly negative: boolean;
  /** It may start a number, an amount or a date. */
  readonly numeric: boolean;
  /** Whether it can modify adjacent tokens, as "free" does in "gluten-free". */
  readonly cue: boolean;
}

/** Overrides for a spelling that needs more than stemming. */
interface SpecialWord {
  role?: Word["role"];
  base?: string;
  negative?: boolean;
  numeric?: boolean;
  cue?: boolean;
}

interface Tables {
  rare: LexiconEntry;
  entries: Map<string, LexiconEntry>;
  specials: Map<string, SpecialWord>;
  /** Indexed by entry id. */
  listed: LexiconEntry[];
}

const UN_ADJECTIVE =
  /^(?:un(?!der|i[^mn])|non)(?=.{2,}(?:ed|ble|ly|ful|ant|ent|al|ive|ar|ing|y|ic)$|(?:safe|fair|true|clear|known|paid|able|sure|aware|certain|common|necessary)$)/;

let tables: Tables | undefined;

export function getEntry(key: string): LexiconEntry {
  const { entries, rare } = tables ??= buildTables();
  return entries.get(key) ?? rare;
}

/** Returns the entry that all unlisted stems share. */
export function getRareEntry(): LexiconEntry {
  return (tables ??= buildTables()).rare;
}

/** Returns the lexicon's entries, indexed by id. */
export function getListedEntries(): readonly LexiconEntry[] {
  return (tables ??= buildTables()).listed;
}

export function readWord(spelling: string, hash = 0, secondaryHash = 0): Word {
  const { specials } = tables ??= buildTables();
  let lower = spelling.toLowerCase();
  const capital = lower !== spelling;
  if (lower.includes("'")) {
    lower = lower.endsWith("n't")
      ? "not"
      : lower.replace(/'(?:[smd]|re|ve|ll)$|^(?:[ldn]|qu)'(?=...)|'/g, "");
  }
  const special = spelling === "US" ? { base: "usa" } : specials.get(lower);
  const prefix = !special && (lower[0] === "u" || lower[0] === "n") && UN_ADJECTIVE.exec(lower);
  const key = stemWord(special?.base ?? (prefix ? lower.slice(prefix[0].length) : lower));
  const entry = getEntry(key);
  return {
    lower,
    role: special?.role ?? "content",
    key,
    entry,
    hash,
    secondaryHash,
    capital,
    negative: special?.negative ?? !!prefix,
    numeric: special?.numeric ?? false,
    cue: special?.cue ?? false,
  };
}

/** Returns the surprise of the stems in line `band` of `PARAPHRASABLE_STEMS`. */
export function getBandSurprise(band: number): number {
  return (band + 1) / 5;
}

function buildTables(): Tables {
  const splitWords = (list: string) => list.trim().split(/\s+/);
  const specials = new Map<string, SpecialWord>();
  const markWords = (list: string, special: SpecialWord) => {
    for (const word of splitWords(list)) specials.set(word, { ...specials.get(word), ...special });
  };
  markWords(lexicon.FUNCTION_WORDS, { role: "function" });
  markWords("a an the", { role: "article" });
  markWords(
    "a an fail fails failed that free off states kingdom rather longer currently false myth",
    {
      cue: true,
    },
  );
  markWords(lexicon.CLAUSE_WORDS, { role: "clause" });
  markWords(lexicon.NEGATORS, { role: "negator" });
  for (const list of [NUMBER_WORDS, DATE_WORDS, CURRENCY_CODES]) markWords(list, { numeric: true });
  for (const word of splitWords(lexicon.PREFIXED_NEGATIONS)) {
    specials.set(word, { base: word.slice(word[0] === "d" ? 3 : 2), negative: true });
  }
  for (const group of lexicon.IRREGULAR_FORMS.split(",")) {
    markWords(group, { base: splitWords(group)[0] });
  }

  const entries = new Map<string, LexiconEntry>();
  const internEntry = (key: string) => {
    if (!entries.has(key)) entries.set(key, createEntry(entries.size, key));
    return entries.get(key)!;
  };
  const bands = COMMON_STEMS.split("\n");
  bands.forEach((keys, band) => {
    for (const key of keys.split(" ")) internEntry(key).weight = (band + 2) / (bands.length + 2);
  });
  PARAPHRASABLE_STEMS.split("\n").forEach((keys, band) => {
    for (const key of keys.split(" ")) internEntry(key).surprise = getBandSurprise(band);
  });
  const internWords = (list: string) =>
    splitWords(list).map((word) => internEntry(stemWord(specials.get(word)?.base ?? word)));
  for (const line of SYNONYM_GROUPS.split("\n")) {
    const sides = line.split("|").map(internWords);
    sides.forEach((side, index) => {
      for (const { similar, opposite } of side) {
        similar.push(...side);
        opposite.push(...sides[1 - index] ?? []);
      }
    });
  }
  for (
    const [flag, list] of [
      ["symmetric", lexicon.SYMMETRIC_WORDS],
      ["hedge", lexicon.HEDGES],
      ["absolute", lexicon.ABSOLUTES],
      ["adverse", lexicon.ADVERSE_WORDS],
      ["conversational", lexicon.CONVERSATIONAL_WORDS],
      ["permissive", lexicon.PERMISSIVE_WORDS],
      ["prohibitive", lexicon.PROHIBITIVE_WORDS],
      ["converse", lexicon.CONVERSE_WORDS],
      ["label", lexicon.LABEL_WORDS],
    ] as const
  ) for (const entry of internWords(list)) entry[flag] = true;
  return { rare: createEntry(-1, ""), entries, specials, listed: [...entries.values()] };
}

function createEntry(id: number, key: string): LexiconEntry {
  return {
    id,
    key,
    weight: 1,
    surprise: 1,
    similar: [],
    opposite: [],
    symmetric: false,
    hedge: false,
    absolute: false,
    adverse: false,
    conversational: false,
    permissive: false,
    prohibitive: false,
    converse: false,
    label: false,
  };
}
