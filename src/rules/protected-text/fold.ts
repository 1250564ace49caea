import { removeInvisible } from "../../shared/text/invisible.ts";

/** No character folds to more units than this. */
export const MAX_FOLDED_LENGTH = 3;

let table: Int32Array | undefined;
let foldCache: Map<number, string> | undefined;

/** Maps each code unit to its folded unit, 0 for none, or -1 if {@link foldCharacter} is needed. */
export function getFoldTable(): Int32Array {
  return table ??= new Int32Array(0x10000).fill(-1);
}

/** Removes case, accents and width from a letter or digit. Returns "" for other characters. */
export function foldCharacter(codePoint: number): string {
  const tableEntry = getFoldTable()[codePoint];
  if (tableEntry >= 0) return tableEntry ? String.fromCharCode(tableEntry) : "";
  foldCache ??= new Map();
  let folded = foldCache.get(codePoint);
  if (folded !== undefined) return folded;
  folded = removeInvisible(String.fromCodePoint(codePoint)).normalize("NFKD")
    .toUpperCase()
    .toLowerCase().replace(/[^\p{L}\p{N}]/gu, "").slice(0, MAX_FOLDED_LENGTH);
  if (folded.length < 2 && codePoint < 0xd800) {
    table![codePoint] = folded.charCodeAt(0) || 0;
  } else if (foldCache.size < 0x8000) foldCache.set(codePoint, folded);
  return folded;
}

export function foldText(text: string): string {
  let folded = "";
  for (const character of text) folded += foldCharacter(character.codePointAt(0)!);
  return folded;
}
