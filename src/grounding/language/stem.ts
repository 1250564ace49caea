const DERIVATIONAL_SUFFIX =
  /(?:i[sz]ation|ation|ment|ness|(?<=[st])ion|ity|ful|ive|ance|ence|i[sz]e|ate|al)$/;

/**
 * Strips inflectional and derivational suffixes from the lower-case `word`. It is lighter than the
 * Porter stemmer, which conflates "employer" and "employ" and is several times slower.
 */
export function stemWord(word: string): string {
  if (word.length < 4) return word;
  if (word.charCodeAt(0) > 0x24f) return stemOtherScript(word);
  let base = word, last = word[word.length - 1];
  if (last === "s") {
    if (base.endsWith("ies") && base.length > 4) base = base.slice(0, -3) + "y";
    else if (!"su".includes(base[base.length - 2])) base = base.slice(0, -1);
    last = base[base.length - 1];
  }
  if (last === "y" || last === "d" || last === "g") {
    if (base.length > 5 && base.endsWith("ly")) base = base.slice(0, -2);
    if (base.length > 4 && base.endsWith("ed") && !base.endsWith("eed")) base = base.slice(0, -2);
    else if (base.length > 5 && base.endsWith("ing")) base = base.slice(0, -3);
    last = base[base.length - 1];
  }
  if (base.length > 6 && "ntsylez".includes(last)) {
    const suffixStart = base.search(DERIVATIONAL_SUFFIX);
    if (suffixStart >= 5) base = base.slice(0, suffixStart);
    else if (/(?:at|i[sz])$/.test(base)) base = base.slice(0, -2);
    last = base[base.length - 1];
  }
  if (base.length < 4) return base;
  if (last === "e" || last === base[base.length - 2]) return base.slice(0, -1);
  return last === "y" ? base.slice(0, -1) + "i" : base;
}

/** Cyrillic and Greek inflect at the end, mostly in vowels. */
function stemOtherScript(word: string): string {
  return word.slice(0, 7).replace(/(?<=...)[аеиоуыэюяьйαεηιουως]{1,2}$/, "");
}
