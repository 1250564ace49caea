import { getCodeUnit } from "../../shared/text/surrogates.ts";

// Matches the start of a construct. The last alternative is a prefix that more text may complete.
const MARKUP_OR_URL =
  /!\[|\][(:]|<[a-z]|(https?|ftp):\/\/|mailto:|www\.|\/\/[^\s/]|([!<\]]|h(t(t(ps?(:\/?)?)?)?)?|f(t(p(:\/?)?)?)?|m(a(i(l(to?)?)?)?)?|w{1,3}|\/\/?)$/gi;
const DEFINITE_START = /!\[|\][(:]|<[a-z]|\w+:\/\/|mailto:|www\.|\/\/[^]/iy;
const MARKUP = /!\[|\][(:]|<[a-z]|[!<\]]$/gi;
/** Up to this length, a loop is faster than a regex. */
const MAX_LOOP_LENGTH = 24;

const EXCLAMATION_MARK = 33, CLOSE_BRACKET = 93, LESS_THAN = 60;

/**
 * Returns the first index from `from` on where markup, or a bare URL if `includesUrls`, may start,
 * or -1.
 */
export function findConstruct(text: string, from: number, includesUrls: boolean): number {
  const pattern = includesUrls ? MARKUP_OR_URL : MARKUP;
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? -1;
}

/** Whether the `index` that `findConstruct` returned starts a construct regardless of future input. */
export function isDefiniteStart(text: string, index: number): boolean {
  DEFINITE_START.lastIndex = index;
  return DEFINITE_START.test(text);
}

/** Returns false only if no construct starts in `text`, even with more input. */
export function mayContainConstruct(text: string, includesUrls: boolean): boolean {
  if (includesUrls || text.length > MAX_LOOP_LENGTH) {
    return findConstruct(text, 0, includesUrls) >= 0;
  }
  for (let index = 0; index < text.length; index++) {
    const codeUnit = getCodeUnit(text, index);
    if (codeUnit === EXCLAMATION_MARK || codeUnit === LESS_THAN || codeUnit === CLOSE_BRACKET) {
      return true;
    }
  }
  return false;
}
