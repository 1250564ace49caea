// Unicode ranges of the scripts that are written without spaces between words. The string
// constants are bodies of a regular-expression character class.

export const THAI_AND_LAO = "\\u0e00-\\u0eff";
export const TIBETAN = "\\u0f00-\\u0fff";
export const MYANMAR = "\\u1000-\\u109f";
export const KHMER = "\\u1780-\\u17ff";
export const KANA = "\\u3041-\\u30ff\\uff66-\\uff9f";
/** Requires the `u` flag. */
export const HAN = "\\u3400-\\u9fff\\uf900-\\ufaff\\u{20000}-\\u{3ffff}";
/** The contiguous blocks from Hiragana to the CJK Unified Ideographs. */
export const KANA_TO_HAN = "\\u3040-\\u9fff";

/** No code unit below this one belongs to a script without spaces. */
export const FIRST_UNSPACED_CODE_UNIT = 0xe00;

/** Whether `codeUnit` is Thai, Lao, Myanmar, Khmer, kana or Han. */
export function isUnspacedScript(codeUnit: number): boolean {
  return codeUnit >= FIRST_UNSPACED_CODE_UNIT &&
    (codeUnit <= 0xeff || (codeUnit >= 0x1000 && codeUnit <= 0x109f) ||
      (codeUnit >= 0x1780 && codeUnit <= 0x17ff) || (codeUnit >= 0x3040 && codeUnit <= 0x9fff));
}

/** Whether `codeUnit` is Thai, Lao, kana, Han or Hangul. The injection model is trained on this set. */
export function isUnspacedOrHangul(codeUnit: number): boolean {
  return codeUnit >= FIRST_UNSPACED_CODE_UNIT &&
    (codeUnit < 0xf00 || (codeUnit >= 0x3040 && codeUnit < 0xd7b0));
}
