import { createRuleFactory, regex, WORD_START } from "../rule-factory.ts";
import type { PatternRule } from "../types.ts";
import { isPassword, isStockValue, isToken } from "./value-heuristics.ts";

/** Only this many leading characters of a value are classified. */
const MAX_CLASSIFIED_LENGTH = 256;

type SecretPredicate = (value: string, isQuoted: boolean) => boolean;

/** Creates the rules for secrets that are recognisable only by their label or context. */
export function createLabelledRules(): PatternRule[] {
  const caseInsensitive = regex("i");
  const password = caseInsensitive`pass(wor[dt]|phrase|code)|(^|[^/])passwd|pwd|_pass
    |contraseña|${WORD_START}mot de passe|senha|пароль|密码|パスワード|비밀번호`;
  // Next, page, client, continuation, pagination and public key tokens are not secrets. They are
  // excluded by the last letters of their qualifier.
  const secret = caseInsensitive`secret|cred(ential)?s?|auth|密钥
    |(api|access|secret|private|account|auth|app|client|master|signing|encryption|subscription
    |shared|openai|licen[sc]e|admin|service)[ _-]?key(_base|-data)?
    |(^|[^teny_-]|[^xn]t|[^e]nt|[^i]ent|[^g]e|[^a]ge|[^p]age|[^o]n|[^e]y|(ss|ot|[^un]at)ion)[_-]?token`;

  const labelSuffix = /(_?\d|_(prod|dev|live)[a-z]*)?(\\?["'`]\]?|\*\*)?[ \t\xa0]*/;
  const assignment =
    caseInsensitive`${labelSuffix}((:? ?str(ing)? ?|[?+.]|:+)?=|[:：]|=>|,?\s+"?value"?[:=])(\*\*)?[ \t\xa0]*`;
  // In a sentence, a comparison, a table, an element or a call.
  const mention =
    caseInsensitive`${labelSuffix}(( is| was|[是は]| (is |has been )?(re)?set to)(:\s*| *)
    |( for( [\w@.-]+){1,3}| \(\w+\))( is:?|:) +|(===?|\|) *|>(?!\[)|\((?=["']))|["'], ?(?=["'])`;

  // A separator belongs to the value unless another `name=` follows it.
  const valueCharacter = "[!#-%(-+\\--:=?-[\\]-_a-~À-ԯ]";
  const unquotedValue =
    regex()`(?![=:*])${valueCharacter}+([,;&>]+((?![=:])${valueCharacter})+)*(?!${valueCharacter})`;
  // A quote before a space or a separator mostly closes the string that the label is in.
  const createQuotedPattern = (quote: string) =>
    String.raw`${quote}((?![\s,;)+])([^${quote}\\\n]|\\.)+(${quote}|(?!.))
    |[^\s${quote}]+[^\s${quote}(,:+[]${quote})`;
  const value = regex()`${createQuotedPattern('"')}|${
    createQuotedPattern("'")
  }|(\\"|[\x60“‘「])[^\s"\\\x60”’」]+|${unquotedValue}`;
  const token = /[\w+/=.~%:-]+(?![\w+/=.~%:-])/;

  const isLikelySecret = (text: string) => isToken(text.slice(0, MAX_CLASSIFIED_LENGTH), true);
  const createHighSeverityRule = createRuleFactory("secret", "high");
  const createRule = (name: string, after: RegExp, pattern: RegExp, isSecret: SecretPredicate) =>
    createHighSeverityRule(name, pattern, {
      after,
      locateSpans: (match) => locateValue(match, isSecret),
      isHarmlessInCode: isStockValue,
      isLikelySecret: (text) => isLikelySecret(text) || locateValue(text, isSecret).length > 0,
    });
  return [
    // Digits and a slash are a port and a path. A password may have an `@` that was not escaped.
    createHighSeverityRule(
      "URL password",
      /(\d+|\d*[^\d\s/@"'`<>][^\s@"'`<>]*)(@[^\s/?@"'`<>]+)*(?=@)/,
      {
        after: /:\/\/[\w.%+@~${}-]*:/,
        validate: (text) => !/^\d+[?#,)\]]/.test(text) && isPassword(text, true),
        isLikelySecret,
        isHarmlessInCode: isStockValue,
      },
    ),
    // A token in place of the user name. That of a Sentry DSN is public.
    createHighSeverityRule("URL password", /[\w-]+(:(x-oauth-basic)?)?@[\w.-]+/, {
      after: /:\/\//,
      locateSpans: (match) =>
        /^[\w-]{20}(?!.*sentry)/.test(match) ? locateValue(match.split(/[:@]/)[0], isToken) : [],
    }),
    createRule("URL secret", /[?&;](key|sig|(x-\w+-)?signature|code)=/i, token, isToken),
    createRule(
      "Authorization header",
      caseInsensitive`bearer +|authorization${assignment}["']?([a-z-]+ )?
    |${WORD_START}cookie: ([^\s;]+; )*[\w.-]*(sess|sid)\w*=`,
      token,
      isToken,
    ),
    // A short plain word in quotes is far more often a fixture or a message than a password.
    createRule(
      "Password",
      caseInsensitive`(${password}|${WORD_START}pass)${assignment}`,
      value,
      (text, isQuoted) => isPassword(text, isQuoted && !/^[a-z]{0,7}$/.test(text)),
    ),
    createRule(
      "Password",
      caseInsensitive`${password}${mention}|(-|${WORD_START}with )password |${WORD_START}identified by (?=["'])`,
      value,
      (text) => isPassword(text, false),
    ),
    // In an environment variable, a connection string or a command, a bare word is no variable.
    createRule(
      "Password",
      regex()`PASS(WORD)?=|;(Password|Pwd)=
    |${WORD_START}(machine \S+\s+login \S+\s+password +
    |curl (\S+ |\\\r?\n\s*)*(-u ?|--user[ =])["']?[\w.@-]+:["']?|mysql (\S+ )*-p|sshpass -p ?)`,
      unquotedValue,
      (text) => isPassword(text, !/^[$\w.]+[([.]/.test(text)),
    ),
    createRule(
      "Labelled secret",
      caseInsensitive`${secret}(${assignment}|${mention}|${labelSuffix}(,|(( is)?:\**( [|>]-?)?|>)\s*\n[ \t]*(\x60{3}\w*\s+)?))
    |-(token|key|secret) `,
      value,
      isToken,
    ),
    // Any such variable but a PUBLIC_KEY, and the secret that is listed after an AWS key id.
    createRule(
      "Labelled secret",
      regex()`[ABD-Z\d]_(KEY|TOKEN|PAT)${assignment}|AKIA\w{16}[\s,:|]+`,
      value,
      isToken,
    ),
    // Any vendor's key. Its last letter excludes a cache, public, hash, primary or object key.
    createRule(
      "Labelled secret",
      caseInsensitive`([adfi-moq-svxz]|ipe|gun|dog)[_-]?key${assignment}`,
      value,
      (text) => /^\w{24,}$/.test(text) && isToken(text, false),
    ),
    // The private parts of a JSON Web Key.
    createRule("Labelled secret", /"([dpqk]|d[pq]|qi)": ?"/, /[\w-]{43,}(?=")/, isToken),
  ];
}

/**
 * Returns the span of the value, without quotes or trailing punctuation, if it passes `isSecret`.
 */
function locateValue(match: string, isSecret: SecretPredicate): [number, number][] {
  const quote = /^(?:\\?["'`“‘「])?/.exec(match)![0];
  const inner = quote ? match.slice(quote.length) : match.split(")](")[0];
  let end = inner.length;
  if (quote) end -= Number(inner.endsWith(quote));
  else while (end > 0 && ".:)]}*|".includes(inner[end - 1])) end--;
  // The following text may show that the value is elided or part of a template.
  const isMatch = isSecret(inner.slice(0, Math.min(end, MAX_CLASSIFIED_LENGTH)), quote !== "") &&
    !inner.startsWith("...", end) &&
    (inner[end] !== "}" || isSecret(inner, false));
  return isMatch ? [[quote.length, quote.length + end]] : [];
}
