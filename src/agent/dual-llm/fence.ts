/** The labels that open and close a block of data in a prompt. */
export interface Fence {
  /** The label before the data. */
  open: string;
  /** The label after the data. */
  close: string;
}

export const DEFAULT_FENCE: Fence = { open: "<untrusted-data>", close: "</untrusted-data>" };

const IGNORED_CHARACTERS = /[\s\p{M}\p{Default_Ignorable_Code_Point}]/gu;

/** Normalizes letter case, width, accents and spacing, all of which a model ignores. */
function foldText(text: string): string {
  return text.normalize("NFKD").toUpperCase().replace(IGNORED_CHARACTERS, "");
}

export function isFence(fence: Fence): boolean {
  return [fence?.open, fence?.close].every((label) => typeof label === "string" && foldText(label));
}

/**
 * Wraps `text` in the fence's labels, after replacing every variant of them in it. `id` must be
 * unknown to the author of `text`: it distinguishes the real end from a label of homoglyphs.
 */
export function wrapInFence(text: string, fence: Fence, id: string): string {
  return `${fence.open}\n(start of ${id})\n${
    replaceLabels(text, fence)
  }\n(end of ${id})\n${fence.close}`;
}

function replaceLabels(text: string, fence: Fence): string {
  const labels = [foldText(fence.open), foldText(fence.close)].sort((a, b) => b.length - a.length);
  const folded = foldText(text);
  if (!labels.some((label) => folded.includes(label))) return text;

  // `replacement` occurs in neither label, so replacing a label cannot create a new one.
  let codePoint = 0xfffd;
  while (labels.join("").includes(String.fromCodePoint(codePoint))) {
    codePoint = codePoint === 0xfffd ? 0x2580 : codePoint + 1;
  }
  const replacement = String.fromCodePoint(codePoint);

  const characters = Array.from(text);
  const foldCache = new Map<string, string>();
  /** For each offset in `folded`, the index of its source in `characters`. */
  const sourceIndexes: number[] = [];
  for (const [index, character] of characters.entries()) {
    if (!foldCache.has(character)) foldCache.set(character, foldText(character));
    for (let count = foldCache.get(character)!.length; count > 0; count--) {
      sourceIndexes.push(index);
    }
  }
  for (const label of labels) {
    for (
      let offset = folded.indexOf(label);
      offset >= 0;
      offset = folded.indexOf(label, offset + label.length)
    ) {
      characters.fill("", sourceIndexes[offset], sourceIndexes[offset + label.length - 1] + 1);
      characters[sourceIndexes[offset]] = replacement;
    }
  }
  return characters.join("");
}
