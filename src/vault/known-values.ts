/** A run of white space, a word of an alphabetic script, or one other character with its marks. */
const TOKEN =
  /\s+|[a-z\d\u00ad\u00c0-\u052f\u1e00-\u1fff\u200b-\u200d\uff21-\uff5a]{1,256}|.[\p{M}\u1160-\u11ff]{0,32}/giu;
/** With at most this many values, a substring search for each is much faster than tokenizing. */
const MAX_PREFILTER_VALUES = 64;

/** What all spellings of one value share. */
export type KnownValue = [
  /** The kind in its placeholder, such as `EMAIL`. */
  kind: string,
  /** The number of placeholders that existed when the value became known. */
  index: number,
  /** The placeholder of its first spelling, once that has been masked. */
  placeholder?: string,
];

/** An occurrence of a known value. */
export interface KnownValueMatch {
  start: number;
  end: number;
  known: KnownValue;
}

/** A node of a trie of folded tokens. The key of white space is empty. */
interface TrieNode extends Map<string, TrieNode> {
  known?: KnownValue;
}

/** An index that finds values as whole words, in any letter case, spacing or Unicode form. */
export type KnownValues = [
  /** Returns the record of `value`, which is `known` unless another spelling was added earlier. */
  addValue: (value: string, known: KnownValue) => KnownValue,
  /** Returns the occurrences of the values whose `index` is below `limit`. They may overlap. */
  findValues: (text: string, limit: number) => KnownValueMatch[],
];

export function createKnownValues(): KnownValues {
  const root: TrieNode = new Map(), firstWords: string[] = [];

  function addValue(value: string, known: KnownValue): KnownValue {
    let node = root;
    for (const token of value.match(TOKEN) ?? []) {
      const key = foldText(token).trim();
      if (!node.has(key)) node.set(key, new Map());
      node = node.get(key)!;
    }
    if (!node.known) firstWords.push(foldText(value).split(/\s/)[0]);
    return node.known ??= known;
  }

  function findValues(text: string, limit: number): KnownValueMatch[] {
    const matches: KnownValueMatch[] = [];
    let foldedText: string | undefined, candidates: [node: TrieNode, start: number][] = [];
    if (
      firstWords.length > MAX_PREFILTER_VALUES ||
      firstWords.some((word) => (foldedText ??= foldText(text)).includes(word))
    ) {
      for (const { 0: token, index } of text.matchAll(TOKEN)) {
        const key = foldText(token).trim(), previous = candidates;
        previous.push([root, index]);
        candidates = [];
        for (const [parent, start] of previous) {
          const node = parent.get(key), known = node?.known;
          if (node) candidates.push([node, start]);
          if (known && known[1] < limit) matches.push({ start, end: index + token.length, known });
        }
      }
    }
    return matches;
  }

  return [addValue, findValues];
}

function foldText(text: string): string {
  // Normalization takes quadratic time on a long run of marks.
  const normalized = /[\x80-\uffff]/.test(text)
    ? text.replace(/\p{Cf}|\p{M}{32}/gu, "").normalize("NFKD").replaceAll("’", "'")
    : text;
  return normalized.toUpperCase();
}
