/** The zero digit of each script whose digits NFKC does not map to ASCII. */
const ZERO_DIGITS = "٠۰०০๐";
/** Replacements, keyed by the first character of the entity's name. */
const ENTITIES: Record<string, string> = { n: "\u00a0", a: "&", "#": "'", q: '"' };
/** An IBAN in groups of four, or a Swiss thousands separator. */
const GROUPED_DIGITS =
  /\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2})?\b|(?<=\d)'(?=\d{3}(?!\d))/g;

/**
 * Normalizes width, Latin accents, quotes, dashes, digits, inline markup and invisible characters.
 * Letter case is preserved, because it identifies names.
 */
export function foldSpelling(original: string): string {
  if (!/[&*<\x80-\uffff]|\d'\d|[A-Z]\d\d /.test(original)) return original;
  const text = original.replace(GROUPED_DIGITS, (groups) => groups.replace(/[ ']/g, "")).replace(
    /\*\*|<\/?(?:b|i|em|strong|span)>|&(?:nbsp|amp|#39|quot);/g,
    (markup) => markup[0] === "&" ? ENTITIES[markup[1]] : "",
  );
  if (!/[^\0-\x7f]/.test(text)) return text;
  const punctuated = text.replace(/[‘’ʼ](?!(?<=\d.)\d)/g, "'").replace(/[“”]/g, '"').replace(
    /[‐-–−]/g,
    "-",
  );
  if (!/[^\0-\x7f—£€°]/.test(punctuated)) return punctuated;
  return punctuated
    .replace(
      /(?<=\d)[\u00a0\u202f\u2009'’](?=\d{3}(?!\d))|[\u00ad\u200b-\u200f\u2060\ufeff™®]/g,
      "",
    )
    .replace(/[¼-¾]/g, " $&")
    .normalize("NFKD").replace(/(?<=[a-z])[\u0300-\u036f]+/gi, "").normalize("NFC")
    .replaceAll("⁄", "/")
    .replace(/[٠-٩۰-۹०-९০-৯๐-๙]/g, (digit) => {
      const code = digit.charCodeAt(0);
      const zero = [...ZERO_DIGITS].find((zero) => (code - zero.charCodeAt(0)) >>> 0 < 10)!;
      return String(code - zero.charCodeAt(0));
    });
}
