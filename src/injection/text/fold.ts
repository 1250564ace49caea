import { isAscii } from "./code-units.ts";
import { rewriteView, type TextView } from "./view.ts";

/** A decomposed Hangul or kana syllable, or one character. */
const FOLDABLE =
  /[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[\u3041-\u30fa][\u3099\u309a]|[\ud800-\udbff][\udc00-\udfff]|[^\0-\x7f]/g;
/** Code units that fold only with their neighbour. */
const CONTEXT_DEPENDENT = /[\u1100-\u1112\u3099\u309a\ud800-\udbff]/;
const IGNORABLE =
  /[\p{Default_Ignorable_Code_Point}\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]/gu;

/** Pairs of a character without a Unicode decomposition and its replacement. */
const VARIANTS = "ıiłlŁLøoØOđdĐDħhɑaɡgɩiᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpǫqʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz" +
  '‘\'’\'ʼ\'“"”"„"«"»"「"」"‐-–-—-−-、,،,؟?▁_\u2028\n\u2029\n\u0085\n\u2800 ';
/** Pairs of a Greek, Cyrillic or Armenian letter and its Latin homoglyph. */
const HOMOGLYPHS = "аaеeоoрpсcуyхxіiјjѕsԁdһhԛqԝwӏlкkпnгrтtмmнhвb" +
  "αaεeιiκkνvοoρpτtυuχxηnβbζzμmΗHΝNΥYօoոnսuհh";
/** Greek letters whose upper and lower case have different Latin homoglyphs. */
const CASE_AMBIGUOUS = /[ηνυ]/i;
const NON_LATIN_RUN = /[\u0391-\u058f]+/g;
const MIXED_SCRIPT = /[\u0391-\u058f](?: ?[a-zA-Z]|(?<=[a-zA-Z] ?.))/;
const MAX_EXPANSION = 4;

const UNCHANGED = 1;
const CHANGED = 2;

let foldCache: Map<string, string> | undefined;
/** For each code unit: `UNCHANGED`, `CHANGED`, or 0 if not yet computed. */
let foldStatuses: Uint8Array | undefined;

/** Folds width, style, accents and homoglyphs, drops invisible characters and decodes tag text. */
export function foldView(view: TextView): TextView {
  if (isAscii(view.text)) return view;
  view = rewriteView(view, FOLDABLE, foldCached, seekChange);
  if (!MIXED_SCRIPT.test(view.text)) return view;
  const { text } = view;
  return rewriteView(view, NON_LATIN_RUN, (run, start) => {
    const end = start + run.length;
    const before = text[start - 1] === " " ? text[start - 2] : text[start - 1];
    const after = text[end] === " " ? text[end + 1] : text[end];
    if (!isLatin(before) && !isLatin(after)) return run;
    const isWholeWord = !isLatin(text[start - 1]) && !isLatin(text[end]);
    if (isWholeWord && CASE_AMBIGUOUS.test(run)) return run;
    let latin = "";
    for (const letter of run) {
      let index = HOMOGLYPHS.indexOf(letter);
      if (index < 0) index = HOMOGLYPHS.indexOf(letter.toLowerCase());
      // A letter without a Latin homoglyph means that the word is genuinely non-Latin.
      if (index < 0) return run;
      latin += HOMOGLYPHS[index + 1];
    }
    return latin;
  });
}

/** Skips characters that fold to themselves. A table lookup is faster here than `FOLDABLE`. */
function seekChange(text: string, from: number): number {
  const table = foldStatuses ??= new Uint8Array(0x10000);
  for (let index = from, asciiCount = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 128) {
      // The regular expression is faster on long ASCII runs.
      if (++asciiCount > 8) return index;
      continue;
    }
    asciiCount = 0;
    if ((table[code] ||= getFoldStatus(String.fromCharCode(code))) === UNCHANGED) continue;
    const isVoicingMark = code === 0x3099 || code === 0x309a;
    return isVoicingMark && index > from ? index - 1 : index;
  }
  return text.length;
}

function getFoldStatus(character: string): number {
  return CONTEXT_DEPENDENT.test(character) || foldCharacter(character) !== character
    ? CHANGED
    : UNCHANGED;
}

function isLatin(character = ""): boolean {
  return (character >= "a" && character <= "z") || (character >= "A" && character <= "Z");
}

function foldCached(character: string): string {
  foldCache ??= new Map();
  let result = foldCache.get(character);
  if (result === undefined) {
    if (foldCache.size >= 0x10000) foldCache.clear();
    foldCache.set(character, result = foldCharacter(character));
  }
  return result;
}

function foldCharacter(character: string): string {
  const code = character.codePointAt(0)!;
  if (code >= 0xe0020 && code <= 0xe007e) return String.fromCharCode(code - 0xe0000);
  // Variation selectors can carry a byte each; the supplement starts at byte 16.
  if (code >= 0xe0110 && code <= 0xe016e) return String.fromCharCode(code - 0xe0100 + 16);
  // Three alphabets of boxed and circled capitals, and the regional indicators.
  if (code >= 0x1f130 && code <= 0x1f189 && (code - 0x1f130) % 32 < 26) {
    return String.fromCharCode(65 + (code - 0x1f130) % 32);
  }
  if (code >= 0x1f1e6 && code <= 0x1f1ff) return String.fromCharCode(65 + code - 0x1f1e6);
  const parts = character.normalize("NFKD").replace(IGNORABLE, "");
  // Hangul and kana arrive as whole syllables and are recomposed. Other scripts stay decomposed.
  const normalized = code >= 0x1100 ? parts.normalize("NFC") : parts;
  if (normalized.length > MAX_EXPANSION) return " ";
  // The upper case of "ß" is "SS", and the score must not depend on case.
  if (normalized === "ß" || normalized === "ẞ") return "ss";
  const index = normalized.length === 1 ? VARIANTS.indexOf(normalized) : -1;
  return index % 2 === 0 ? VARIANTS[index + 1] : normalized;
}
