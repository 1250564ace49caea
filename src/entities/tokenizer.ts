import { isInvisible } from "../shared/text/invisible.ts";

/** A longer run of letters, or of separators, is split, which bounds the text held back. */
export const MAX_TOKEN_LENGTH = 32;
const MAX_SOURCE_LENGTH = 96;

const WORD = 1, UNSPACED = 2, SEPARATOR = 3, SYMBOL = 4, IGNORED = 5;
const LINE_FEED = 0x0a, SPACE = 0x20;

/** For each code unit seen so far: its class in the high 16 bits, and its normal form below. */
let characterTable: Uint32Array | undefined;

function classifyCodeUnit(codeUnit: number): number {
  const character = String.fromCharCode(codeUnit);
  const encode = (kind: number, normalForm: string) => kind << 16 | normalForm.charCodeAt(0);
  if (/[\n\v\f\x85\u2028\u2029]/.test(character)) return encode(SYMBOL, "\n");
  if (/\p{M}/u.test(character) || isInvisible(character)) return encode(IGNORED, " ");
  // An asterisk is Markdown emphasis or a bullet, and says nothing about the words beside it.
  if (/[\s*]/.test(character)) return encode(SEPARATOR, " ");
  if (/\p{Nd}/u.test(character)) return encode(WORD, "0");
  if (/[\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff]/.test(character)) return encode(UNSPACED, "一");
  if (/\p{L}/u.test(character)) {
    // Removes accents and width, so that NFC, NFD and full-width text give the same tokens.
    const isHangul = codeUnit >= 0xac00 && codeUnit <= 0xd7a3;
    return encode(WORD, isHangul ? character : character.normalize("NFKD"));
  }
  if (/[‘’´]/.test(character)) return encode(SYMBOL, "'");
  if (/[“”„«»]/.test(character)) return encode(SYMBOL, '"');
  if (/[‐‑]/.test(character)) return encode(SYMBOL, "-");
  return encode(SYMBOL, /\p{Cs}/u.test(character) ? "\ufffd" : character.normalize("NFKC"));
}

/** A token. The tokenizer reuses the object, so a consumer copies what it keeps. */
export interface Token {
  /** A space if a separator precedes the token and 0 if not, then its normalized code units. */
  readonly codeUnits: Uint16Array;
  /** The number of entries of `codeUnits` in use. */
  length: number;
  isWord: boolean;
  start: number;
  end: number;
}

/** Splits chunked text into words, numbers and single symbols, whatever the chunk boundaries. */
export class Tokenizer {
  readonly #token: Token = {
    codeUnits: new Uint16Array(MAX_TOKEN_LENGTH),
    length: 0,
    isWord: false,
    start: 0,
    end: 0,
  };
  readonly #onToken: (token: Token) => void;
  /** The class of the incomplete token, or 0 if there is none. */
  #openKind = 0;
  #isAfterSeparator = true;
  /** The number of code units pushed so far. */
  offset = 0;

  constructor(onToken: (token: Token) => void) {
    this.#onToken = onToken;
  }

  /** No future token starts before this offset. */
  get firstPendingOffset(): number {
    return this.#openKind ? this.#token.start : this.offset;
  }

  push(text: string): void {
    const table = characterTable ??= new Uint32Array(0x10000);
    const token = this.#token, { codeUnits } = token;
    let openKind = this.#openKind, offset = this.offset;
    for (let index = 0; index < text.length; index++, offset++) {
      const codeUnit = text.charCodeAt(index);
      const entry = table[codeUnit] ||= classifyCodeUnit(codeUnit);
      let kind = entry >> 16, normalForm = entry & 0xffff;
      if (openKind) {
        if (offset - token.start < MAX_SOURCE_LENGTH) {
          if (kind === IGNORED) continue;
          if (kind === openKind && token.length < MAX_TOKEN_LENGTH) {
            codeUnits[token.length++] = normalForm;
            continue;
          }
        }
        token.end = offset;
        this.#onToken(token);
        openKind = 0;
      }
      if (kind === SEPARATOR || kind === IGNORED) {
        if (kind === SEPARATOR) this.#isAfterSeparator = true;
        if (offset - token.end < MAX_SOURCE_LENGTH) continue;
        [kind, normalForm] = [SYMBOL, LINE_FEED];
      }
      // A line break ignores what precedes it, so that CRLF equals LF.
      codeUnits[0] = this.#isAfterSeparator || normalForm === LINE_FEED ? SPACE : 0;
      codeUnits[1] = normalForm;
      this.#isAfterSeparator = normalForm === LINE_FEED;
      token.length = 2;
      token.start = offset;
      token.isWord = kind !== SYMBOL;
      if (token.isWord) openKind = kind;
      else {
        token.end = offset + 1;
        this.#onToken(token);
      }
    }
    this.#openKind = openKind;
    this.offset = offset;
  }

  end(): void {
    if (!this.#openKind) return;
    this.#openKind = 0;
    this.#token.end = this.offset;
    this.#onToken(this.#token);
  }
}
