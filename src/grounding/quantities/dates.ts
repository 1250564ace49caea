import { matchAt, matchesAt } from "./numbers.ts";
import type { Quantity } from "./types.ts";

/** Words that may start a date or a time. */
export const DATE_WORDS: string = `january february march april may june july august september
october november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday
thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays sundays
weekdays weekends noon midnight mon tue tues wed thu thur thurs fri sat sun`;

const MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec";
const WEEKDAYS = "montuewedthufrisatsun";
/** A prefilter that lets most numbers skip the other date patterns. */
const MAY_BE_DATE =
  /\d{4}[-/.年]\d\d?[-/.月]|\d\d?(?:[-/.:]\d| ?[ap]\.?m| o'|(?:[a-z]{2})?(?: of |[ -])[adfjmnos][aceopu][bcglnprtvy])|[a-z]/iy;
/** "Sat" and "Sun" are days only beside another day or a time. */
const SHORT_WEEKDAY =
  /(?:Tues?|Thur?s?|Fri)\b|(?:Mon|Wed|Sat|Sun)\b(?=\.?(?: ?[-&/,] ?| to | and )[MTWFS][ouehra][neduit]\b|[.:,]{0,2} \d|(?<=\b[MTWFS][ouehra][neduit]\.?(?: ?[-&/,] ?| to | and )...))/y;
const YEAR_FIRST = /(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)[T日]?/y;
const YEAR_LAST = /(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<=\/)\d\d)(?!\d)/y;
const DAY_FIRST =
  /(\d\d?)(?:st|nd|rd|th)?(?: of |[ -])([a-z]{3,9})\b(?:\.?,?[ -](?:of )?(\d{4})(?!\d))?/iy;
const MONTH_FIRST =
  /([a-z]{3,10})(?:\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?(?![\w%]|[:.,]\d))?(?:\.? ?,? (?:of )?(\d{4})(?!\d))?/iy;
const CLOCK =
  /(\d\d?)(?:[:.](\d\d?)(?::\d\d?)?)? ?([ap])\.?m\b|(\d\d?):(\d\d?)(?::\d\d?)?(?!\d)Z?|(\d\d?) o'clock/iy;

/** Reads a time, or a date as its parts, so that "March 2024" agrees with "2024-03-05". */
export function readDate(text: string, start: number): Quantity[] | undefined {
  return matchesAt(MAY_BE_DATE, text, start) ? readDateParts(text, start) : undefined;
}

function readDateParts(text: string, start: number): Quantity[] | undefined {
  const createPart = (
    length: number,
    dimension: string,
    value: number,
    alternativeValue?: number,
  ): Quantity => ({
    start,
    end: start + length,
    value,
    alternativeValue,
    unit: { dimension, factor: 1 },
    tolerance: 0,
    bound: "",
    isOptional: false,
    isRangeEndpoint: false,
  });
  const createDate = (
    [{ length }]: string[],
    year: string | undefined,
    month: number,
    day: number,
  ) => {
    if (month < 1 || month > 12 || day > 31) return undefined;
    const parts = [createPart(length, "month", month)];
    if (day) parts.push(createPart(length, "day", day));
    if (year) parts.push(createPart(length, "year", Number(year)));
    return parts;
  };

  let match;
  if (text[start] > "9") {
    if (!(match = matchAt(MONTH_FIRST, text, start))) return undefined;
    const name = match[1].toLowerCase();
    if (name === "noon" || name === "midnight") {
      return [createPart(name.length, "clock", name === "noon" ? 12 : 0)];
    }
    if (name === "weekdays" || name === "weekends") {
      const [first, last] = (name === "weekdays" ? [1, 5] : [6, 7])
        .map((day) => createPart(name.length, "weekday", day));
      first.lastWeekday = last.value;
      return [first, last];
    }
    if (/days?$/.test(name) || matchesAt(SHORT_WEEKDAY, text, start)) {
      return [createPart(name.length, "weekday", WEEKDAYS.indexOf(name.slice(0, 3)) / 3 + 1)];
    }
    // Without a day or year, these are more often a verb or a name than a month.
    const isAmbiguous = !match[2] && !match[3] && (name.length < 4 || name === "march");
    if (
      isAmbiguous &&
      !/\b(?:in|of|until|since|by|from|last|next) $/i.test(
        text.slice(Math.max(0, start - 7), start),
      )
    ) {
      return undefined;
    }
    return createDate(match, match[3], parseMonth(name), Number(match[2] ?? 0));
  }
  if ((match = matchAt(YEAR_FIRST, text, start))) {
    return createDate(match, match[1], +match[2], +match[3]);
  }
  if ((match = matchAt(YEAR_LAST, text, start))) {
    const [first, second, { length }] = [+match[1], +match[3], match[0]];
    const year = match[4].length > 2 ? match[4] : (+match[4] < 50 ? "20" : "19") + match[4];
    if (first > 12 || match[2] === ".") return createDate(match, year, second, first);
    if (second > 12 || first === second) return createDate(match, year, first, second);
    return [
      createPart(length, "month", first, second),
      createPart(length, "day", second, first),
      createPart(length, "year", +year),
    ];
  }
  if ((match = matchAt(CLOCK, text, start))) {
    const hour = Number(match[1] ?? match[4] ?? match[6]);
    const time = hour + Number(match[2] ?? match[5] ?? 0) / 60;
    if (hour > 24) return undefined;
    if (match[3]) {
      return [createPart(match[0].length, "clock", time % 12 + (/p/i.test(match[3]) ? 12 : 0))];
    }
    return [{
      ...createPart(match[0].length, "clock", time % 24),
      tolerance: hour > 0 && hour < 13 && text[start] !== "0" ? 12 : 0,
    }];
  }
  if ((match = matchAt(DAY_FIRST, text, start)) && (match[2] !== "may" || match[3])) {
    return createDate(match, match[3], parseMonth(match[2].toLowerCase()), +match[1]);
  }
  return undefined;
}

/** Returns the month number from 1 to 12, or 0 if `name` is not a month. */
function parseMonth(name: string): number {
  const index = MONTHS.indexOf(name.slice(0, 3));
  const isMonth = index % 3 === 0 &&
    /^(?:...|...(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember))$/.test(name);
  return isMonth ? index / 3 + 1 : 0;
}
