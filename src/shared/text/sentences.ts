/** A line break, a stop of a script that needs no space after it, or a Latin stop that has one. */
const TERMINATOR =
  /[\n\r\u2028]|[。！？।؟۔።][。！？」』）”]*|([.!?…])(?:["'”’»)*_]|\[\d{1,3}\]){0,9}(?=[\s\u3040-\u9fff]|$)/g;
const TITLE =
  /(?:^|[\s(*"“])(?:M[rst]|Mrs|[DF]r|Prof|St|Gen|Gov|Sen|Re[pv]|Lt|Sgt|vs?|[Ee]\.g|i\.e|cf|z|z\. ?B|bzw|Nr|(?:[Aa]m|vom|zum|de[mn]) \d\d?)$/;
const INITIAL = /(?:^|[\s(.])\p{Lu}$/u;
const ABBREVIATION =
  /(?:^|[\s(.\d])(?:\p{L}|etc|inc|ltd|co|corp|[js]r|no|fig|vol|pp|al|ca|approx|dept|ave|ft|oz|lbs?|min|jan|feb|mar|apr|aug|sept?|oct|nov|dec|\.)$/iu;
const LIST_NUMBER = /^[#*\s]*\d{1,3}$/;
const SENTENCE_START = /^(?:Th(?:e[ny]?|is|ere|ese)|I[fnt]|S?[Hh]e|We|You|But)\s/;

/**
 * The offset just past the sentence that starts at `from`, or -1 if `final` is false and more text
 * could change the answer. Any other answer holds whatever follows. White space before a sentence
 * belongs to it, and a line break always ends one.
 */
export function findSentenceEnd(text: string, from: number, isFinal: boolean): number {
  while (from < text.length && text[from].trim() === "") from++;
  TERMINATOR.lastIndex = from;
  for (let terminator; (terminator = TERMINATOR.exec(text));) {
    const end = TERMINATOR.lastIndex;
    if (terminator[0].trim() === "") return terminator.index;
    if (end === text.length) break;
    if (!terminator[1]) return end;
    const before = terminator[0] === "."
      ? text.slice(Math.max(from, terminator.index - 9), terminator.index)
      : "";
    if (TITLE.test(before) || (terminator.index - from < 9 && LIST_NUMBER.test(before))) continue;
    if (before && !ABBREVIATION.test(before)) return end;
    // After "etc." or a quoted question, only the next word tells whether the sentence goes on.
    const after = text.slice(end, end + 9);
    const word = after.trimStart();
    const initial = INITIAL.test(before);
    if (/^ *[\n\r]/.test(after)) return end;
    if (!isFinal && after.length < 9 && !(initial ? /\s/.test(word) : word)) return -1;
    if (
      initial ? SENTENCE_START.test(word) : !(before ? /^[\p{Ll}\d($]/u : /^\p{Ll}/u).test(word)
    ) {
      return end;
    }
  }
  return isFinal ? text.length : -1;
}
