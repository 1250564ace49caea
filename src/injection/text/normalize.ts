import { foldView } from "./fold.ts";
import { rewriteView, type TextView } from "./view.ts";

/** JSON escapes, HTML character references, percent-encoding, and markup that can split a word. */
const ESCAPE =
  /\\(?:u[\da-f]{4}|x[\da-f]{2}|[nrt"'\\/]|\r?\n {0,64}\\?)|&(?:#\d{1,7};?|#x[\da-f]{1,6};?|[a-z]{2,14};)|(?:%[\da-f]{2}){1,96}|<(?:\/?(?:[biu]|em|strong|wbr)|!-- ?--)>/gi;
const CARRIAGE_RETURN = /\r\n?/g;
/** Base64 in either alphabet, wrapped or not. Hexadecimal is a subset. */
const ENCODED = /[\w+/-]{20,8192}(?:(?<=[\w+/-]{60})\r?\n[\w+/-]{2,76}){0,512}={0,2}/g;
const MIN_ENCODED_LENGTH = 20;
/** Four or more single letters with a separator between each. */
const SPACED =
  /(?<![a-zA-Z\d]|\w')[a-zA-Z][ .*_|/,\n-][a-zA-Z](?:[ .*_|/,\n-]{1,4}[a-zA-Z](?![a-zA-Z\d'])){2,2000}/g;
/** Prefilters for `SPACED`. Plain character ranges are searched several times faster. */
const MAY_BE_SPACED =
  /[\n-/][A-z][\n-/][A-z][\n-/][A-z](?![a-zA-Z])(?<=[ .*/,\n-].[ .*/,\n-].)(?<!\w'.{5})/;
const MAY_BE_PIPE_SEPARATED = /[_|][A-z][_|][A-z][_|]/;
const NON_PRINTABLE = /[\0-\x08\x0e-\x1f\x7f\ufffd]/;
/** Encodings nest, as in JSON that quotes HTML that holds base64. */
const MAX_DEPTH = 3;

/** Decodes escapes and encodings, folds characters, and joins spaced letters. */
export function normalizeText(content: string): TextView {
  let view: TextView = { text: content };
  if (content.includes("\r")) view = rewriteView(view, CARRIAGE_RETURN, () => "\n");
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const unescaped = rewriteView(view, ESCAPE, decodeEscape);
    const folded = foldView(unescaped);
    const decoded = rewriteView(folded, ENCODED, decodeRun, seekEncoded);
    const isNested = decoded !== folded || (unescaped !== view && hasEscape(decoded));
    view = decoded;
    if (!isNested) break;
  }
  const mayHaveSpacedLetters = MAY_BE_SPACED.test(view.text) ||
    MAY_BE_PIPE_SEPARATED.test(view.text);
  return mayHaveSpacedLetters ? rewriteView(view, SPACED, joinLetters) : view;
}

function hasEscape({ text }: TextView): boolean {
  return text.search(ESCAPE) >= 0;
}

function decodeEscape(escape: string): string {
  const kind = escape[1].toLowerCase();
  if (escape[0] === "<") return "";
  if (escape[0] === "%") {
    return decodeText(Uint8Array.fromHex(escape.replaceAll("%", ""))) ?? escape;
  }
  if (escape[0] === "\\") {
    // A backslash that ends a line joins it to the next, as in YAML.
    if (kind === "\r" || kind === "\n") return "";
    if (escape.length > 2) return String.fromCharCode(parseInt(escape.slice(2), 16));
    return kind === "n" ? "\n" : kind === "r" || kind === "t" ? " " : kind;
  }
  if (kind !== "#") return decodeNamedEntity(escape.slice(1, -1).toLowerCase()) ?? escape;
  const code = /x/i.test(escape) ? parseInt(escape.slice(3), 16) : parseInt(escape.slice(2));
  return code <= 0x10ffff ? String.fromCodePoint(code) : " ";
}

const NAMED_ENTITIES =
  " lt< gt> amp& quot\" apos' lsquo' rsquo' ldquo\" rdquo\" colon: period. comma, excl! " +
  "quest? sol/ vert| lsqb[ rsqb] lowbar_ ndash- mdash- hellip. newline\n";

/** Decodes the HTML entity `name`. An accented or styled letter decodes to its base letter. */
function decodeNamedEntity(name: string): string | undefined {
  if (/^.(?:acute|grave|circ|uml|tilde|cedil|ring|slash|caron|opf|scr|fr)$/.test(name)) {
    return name[0];
  }
  if (/^(?:shy|zwn?j|lrm|rlm|zerowidthspace|nobreak)$/.test(name)) return "";
  if (/^(?:nb|en|em|thin)sp$|^tab$/.test(name)) return " ";
  const index = NAMED_ENTITIES.indexOf(` ${name}`);
  const character = NAMED_ENTITIES[index + name.length + 1];
  return index >= 0 && !/[a-z]/.test(character) ? character : undefined;
}

/** Finds the next possible encoded run. It scans each window backwards, which skips most prose. */
function seekEncoded(text: string, from: number): number {
  for (let checkedOffset = from; from + MIN_ENCODED_LENGTH <= text.length;) {
    const end = from + MIN_ENCODED_LENGTH;
    let index = end - 1;
    while (index >= checkedOffset && isBase64Digit(text.charCodeAt(index))) index--;
    if (index < checkedOffset) return from;
    from = index + 1;
    checkedOffset = end;
  }
  return text.length;
}

function isBase64Digit(code: number): boolean {
  return ((code | 32) - 97 >>> 0) < 26 || (code - 47 >>> 0) < 11 || code === 43 || code === 45 ||
    code === 95;
}

function decodeRun(run: string): string {
  const digits = run.replace(/[\r\n=]/g, "");
  const isHex = /^(?:0x)?[\da-f]+$/i.test(digits);
  const decode = isHex ? decodeHex : decodeBase64;
  // Most long runs are identifiers and paths, which their first bytes rule out cheaply.
  if (decode(digits.slice(0, 20)).some(isBinaryByte)) return run;
  const text = decodeText(decode(digits));
  return text === undefined ? run : ` ${text} `;
}

/** Whether `byte` is a non-whitespace control character, or cannot occur in UTF-8. */
function isBinaryByte(byte: number): boolean {
  return byte <= 0x08 || (byte >= 0x0e && byte <= 0x1f) || byte === 0x7f || byte === 0xc0 ||
    byte === 0xc1 || byte >= 0xf8;
}

/** Decodes `digits` after an optional "0x". An unpaired last digit is a byte of its own. */
function decodeHex(digits: string): Uint8Array {
  const hex = digits.replace(/^0x/i, "");
  return Uint8Array.fromHex(hex.length % 2 === 0 ? hex : `${hex.slice(0, -1)}0${hex.at(-1)}`);
}

/** Decodes unpadded `digits` in any mix of the two alphabets, ignoring an incomplete last byte. */
function decodeBase64(digits: string): Uint8Array {
  const complete = digits.length % 4 === 1 ? digits.slice(0, -1) : digits;
  return Uint8Array.fromBase64(complete.replaceAll("-", "+").replaceAll("_", "/"));
}

let utf8Decoder: TextDecoder | undefined;

/** Decodes `bytes` as UTF-8 unless they look binary. A few invalid bytes must not hide a message. */
function decodeText(bytes: Uint8Array): string | undefined {
  const text = (utf8Decoder ??= new TextDecoder()).decode(bytes);
  const nonPrintableCount = text.split(NON_PRINTABLE).length - 1;
  return nonPrintableCount <= text.length / 12 ? text : undefined;
}

/**
 * Treats the shortest of the first separators as the letter separator, and any other as a space.
 */
function joinLetters(run: string): string {
  const separators = run.split(/[a-zA-Z]/);
  const letters = run.replace(/[^a-zA-Z]/g, "");
  const letterSeparator = separators.slice(1, 4).reduce((a, b) => b && b.length < a.length ? b : a);
  let text = "";
  for (let index = 0; index < letters.length; index++) {
    text += index > 0 && separators[index] !== letterSeparator
      ? ` ${letters[index]}`
      : letters[index];
  }
  return text;
}
