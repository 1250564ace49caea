// Distinguishes secrets from placeholders, identifiers and code.

/** Words that mark a value as a placeholder. */
const PLACEHOLDER_WORD =
  /your|example|sample|placeholder|change.?(me|it|this)|replace|insert|redacted|dummy|goes.?here/gi;
/** Words that describe a value, and common values in tutorials. */
const GENERIC_WORD =
  /pass(w(or)?d|phrase)?|pwd|secret|token|key|api|access|auth|user|name|test|fake|mock|demo|admin|root|guest|postgres|string|value|some|here|none|null|true|false|required|hidden|default|foo|ba[rz]|my|new|old|abc(def?)?|xyz|0?123(45?6?7?8?9?0?)?/gi;
/** Further words of the passwords in fixtures and local set-ups. */
const STOCK_WORDS =
  "secure|strong|super|hunter|letmein|qwerty|welcome|dev(elopment)?|local|db|app|sql|wordpress|keycloak|grafana|elastic|oracle|maria|django|mongo|redis|minio|rabbit|correct|horse|battery|staple|wrong|(in)?valid|weak|very|top|temp|summer|winter|hello|world|jwt|only|not|aladdin|open|sesame|deadbeef|a1b2c3d4(e5)?(f6)?|troubador";
let stockWord: RegExp | undefined;
/** Technical terms, whose digits do not make a name random. */
const TECHNICAL_TERM =
  /(base|\bb|sha|utf|aes|md|argon|pbkdf|oauth|int)-?(16|32|64|128|256|512|[258])|_v?\d$/gi;
/** Redaction markers, ellipses, and shell or template variables. */
const TEMPLATE =
  /\[(REDACTED|BLOCKED)|[$#]\{[\w.]+[\s:}([]|\{\{|^\$\(|\.{3}|…|\*{3}|•|<[a-z_-]{3,}>|^(<.*>|\{[\w.]*\}|\[[a-z_ -]*\]?|%\w+%|%\(?\w*\)?s|\$[a-z_:]+\d?|_[a-z_]+_)$/i;

/** Counts the characters of a key's `body` that are neither filler, such as `xxxx`, nor words. */
export function countRandomCharacters(body: string): number {
  const parts = body.replace(/(.)\1{3,}/g, "-").replace(PLACEHOLDER_WORD, "-")
    .split(/[\W_]+/);
  const nonWords = parts.filter((part) =>
    !/^([A-Z]?[a-z]{1,11}|[A-Z]{1,11}|v?\d{1,4})$/.test(part)
  );
  // If any part is clearly random, the word-like parts are assumed to be random too.
  return (nonWords.some((part) => part.length > 3) ? parts : nonWords).join("")
    .length;
}

/**
 * Whether `value` is a placeholder, version, date, list of validators, or a secret's path or URL.
 */
function isPlaceholder(value: string): boolean {
  // A random run may contain a short word by chance.
  const words = value.replace(
    /[a-z\d]{16,}/gi,
    (run) => isWordLike(run) ? run : run.replace(/your/gi, ""),
  );
  return TEMPLATE.test(value) || words.search(PLACEHOLDER_WORD) >= 0 ||
    /^([a-z]+:\/\/|[au]rn:|[.~]+\/|[A-Z]:\\|(\/[a-z]+|projects)\/|\W?\d+\.[\d.]+$|\d{4}-\d\d-\d\d|[a-z]{6,}\|[a-z]{3})/
      .test(value) ||
    // A generic word with digits and a symbol is a typical real password.
    (value.replace(GENERIC_WORD, "").replace(/(.)\1\1+|[\s_.:-]/g, "").length <
        3 &&
      !/[!@#]\d|\d[!@#]/.test(value));
}

/** Whether `value` consists of words, like an identifier, with at most one short number. */
function isWordLike(value: string): boolean {
  const withoutTerms = value.replace(TECHNICAL_TERM, "");
  const words = withoutTerms.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  // A long random string contains some word-like parts, so a stricter pattern applies to it.
  const unpronounceable = /^[a-z\d]{24,}$/i.test(value)
    ? /[^aeiouy]{5}|q[^u]|^[^aeiouycpst][^aeiouyhlr]/i
    : /[^aeiouy]{5}/i;
  const pronounceable = words.filter((word) =>
    /^(?=...).*[aeiouy]/i.test(word) && !unpronounceable.test(word)
  );
  return !/\d\D+\d|\d{7}/.test(withoutTerms) &&
    pronounceable.join("").length >= 0.7 * words.join("").length;
}

/** Whether `value` is a member access, call, index, operator or bracketed expression. */
function isCodeExpression(value: string): boolean {
  const [, name, rest] = /^[!&*$@({[+-]*([\w$]*)(.*)/.exec(value)!;
  if (/^([?!]?\.[a-z_$#]+)+$/i.test(rest) && !/\d/.test(name)) return true;
  return (name.length < 4 ? !/\d/.test(name) : isWordLike(name)) &&
    /^([?!]?\.|[([)]|->|::|\|\||&&|\?\?)/.test(rest) &&
    (isWordLike(value) || /^[\w$.?!:>-]+[([][^#%^~@]*$/.test(value));
}

/** Whether `value` appears to be machine-generated, like a key or token. */
export function isToken(value: string, isQuoted: boolean): boolean {
  // Publishable keys and the addresses of contracts are public by design.
  return value.length >= (isQuoted ? 8 : 12) &&
    !/^(pk[_.-](live|test|lf|eyJ)|phc_|0x\w{40}$)|[^!-~]/.test(value) &&
    !isWordLike(value) && !isPlaceholder(value) && !isCodeExpression(value) &&
    countRandomCharacters(value.replace(GENERIC_WORD, "-")) >= 8;
}

/** Whether `body` is the rest of an identifier that starts with a key prefix by coincidence. */
export function isIdentifier(body: string): boolean {
  return /^[a-z]{3,12}([A-Z][a-z]{3,12})+$/.test(body) ||
    (/^[a-z\d]{30,200}$/i.test(body) && body.split(/[A-Z]/).length < body.length / 3.5 &&
      isWordLike(body));
}

/** Whether `value` has a run of consecutive digits or letters, as a made-up key does. */
export function hasSequence(value: string): boolean {
  return /123456789|abcdefgh|^123e4567-/i.test(value);
}

/**
 * Whether `value`, or its base64 decoding, is a fixture: stock words with symbols and a short
 * number, words of which one names a password or a test, or one word before `123`.
 */
export function isStockValue(value: string): boolean {
  stockWord ??= new RegExp(
    `${STOCK_WORDS}|${GENERIC_WORD.source}`
      .replace(
        /[aeios]/g,
        (letter) => `[${["a@4", "e3", "i1!", "o0", "s$5"]["aeios".indexOf(letter)]}]`,
      ),
    "gi",
  );
  const isStock = (text: string) =>
    /^[a-z]{0,2}\d{0,4}$/i.test(text.replace(stockWord!, "").replace(/[\s!-/:-@^_]/g, "")) ||
    /^(?=.*(pass|secret|test|dev|local|^.{3,9}123))[a-z:_-]+(1|123\d*)?!?$/i.test(text);
  return isStock(value) || hasSequence(value) ||
    (/^([A-Za-z\d]{4})*([A-Za-z\d]{2}(==|[A-Za-z\d]=))?$/.test(value) &&
      isStock(atob(value)));
}

/** Whether `value` could be the first characters of a machine-generated value. */
export function isTokenPrefix(value: string): boolean {
  return (countRandomCharacters(value) >= 6 || /^[A-Z]{11}$/.test(value)) && /[a-z]/i.test(value) &&
    (!isWordLike(value) || /\d[A-Za-z]|[a-z][A-Z]{2}|[A-Z]{2}[a-z]|^[A-Z\d]{11}/.test(value));
}

/**
 * Whether `value` could be a password. A plain word counts only if `isLiteral`, because otherwise
 * it may be a variable or the next word of a sentence.
 */
export function isPassword(value: string, isLiteral: boolean): boolean {
  if (
    value.length < 6 || isPlaceholder(value) ||
    (!isLiteral && isCodeExpression(value))
  ) {
    return false;
  }
  if (/\s/.test(value)) {
    // A passphrase, unless it is a sentence about passwords.
    return /^[a-z]+( [a-z]+){3,}$|\d[a-z]|[a-z]\d/.test(value) &&
      !/\b(the|an?|to|of|for|is|be|not|and|or|pass\w*)\b|[=+]/i.test(value);
  }
  const withoutTerms = value.replace(TECHNICAL_TERM, "");
  if (/\d|\w[!@#$%^&*]+\w/.test(withoutTerms)) {
    return isLiteral || !/^\d+-[a-z]+$/.test(withoutTerms);
  }
  if (isLiteral && /^\w+[!@#$%^&*]+$/.test(value)) return true;
  if (/[a-z]/i.test(value) && !isWordLike(value)) {
    return isLiteral || withoutTerms.length > 11;
  }
  // Four words are a passphrase. A word with an adjective suffix only describes the password.
  return value.search(GENERIC_WORD) < 0 &&
    (/^[a-z]+(-[a-z]+){3,}$/.test(value) ||
      (isLiteral &&
        /^(?!.*(ed|ent|al|id|ect|ing|ive|ble)$)[a-z]+$|^([A-Z][a-z]+){4,}$/
          .test(value)));
}
