import { isDigit } from "../language/characters.ts";
import { readDate } from "./dates.ts";
import { readIdiom, readRemainder } from "./idioms.ts";
import { matchAt, matchesAt, readNumber } from "./numbers.ts";
import type { Quantity } from "./types.ts";
import { findUnit, resolveUnit } from "./units.ts";

const CURRENCY = /(?:US ?)?([$€£¥₹₽]) ?|(usd|eur|gbp|jpy|cny|inr|chf|cad|aud|rs)\.? ?/iy;
const UNIT =
  /(?:st|nd|rd|th|'?s)\b|[ -]?(?:(?:°|degrees?) ?([cf])(?:elsius|ahrenheit)?\b|(per cent|km\/h|[%$€£¥₹₽¢円元秒天]|分钟|小时|時間|日間|евро)(?! ?\d)|(?:(?:business|working|calendar|more|US) )?([a-zμ]{1,12})\b)/iy;
const BOUND =
  /\b(?:(about|around|approximately|roughly|nearly|almost|estimated)|(no more than|at most|up to|maximum of|(?:less|fewer) than|under|below)|((?:no (?:less|fewer)|more) than|at least|minimum of|over|above)) $/i;
const RANGE = /^ ?(?:-|to|through|and|or|until) ?$/;
const VERSION = /\d{1,9}(?:\.\d{1,9}){2,5}|\d{16,}/y;
/** Figures that answers derive from a source's weekdays or year. */
const DERIVED_FIGURE = /(?<=days) (?:a|per) week|[ -]century/iy;
/** Key offsets for months and weekdays, chosen not to collide with plausible values. */
const MONTH_KEYS = -987_654_100;
export const WEEKDAY_KEYS = -987_654_200;
const CALENDAR = /^(?:month|day|year|weekday|clock)$/;

/** Reads the quantities that start at `start`: none, one, or the parts of a date. */
export function readQuantities(text: string, start: number): Quantity[] | undefined {
  const currency = isDigit(text.charCodeAt(start)) ? null : matchAt(CURRENCY, text, start);
  const date = currency ? undefined : readDate(text, start);
  if (date) return date;
  const offset = start + (currency?.[0].length ?? 0);
  const idiom = text[offset] > "9" ? readIdiom(text, offset) : undefined;
  const number = idiom ?? readNumber(text, offset, !!currency);
  if (!number || number.value >= 1e15) return undefined;
  const length = number.end - offset;
  if (length > 2 && text[number.end] === "." && readCode(text, offset).length > length) {
    return undefined;
  }

  let { end, value } = number;
  let unit = currency ? findUnit((currency[1] ?? currency[2]).toLowerCase()) : idiom?.unit;
  const suffix = idiom ? null : matchAt(UNIT, text, end);
  if (suffix) {
    const name = suffix[1] ? `°${suffix[1]}` : suffix[2]?.replace(" ", "") ?? suffix[3];
    const namedUnit = name ? findUnit(name.toLowerCase()) : undefined;
    if (!name || (namedUnit && (!unit || namedUnit.dimension[0] === "$"))) {
      end += suffix[0].length;
      unit = namedUnit ?? unit;
    }
  }
  const remainder = unit && readRemainder(text, end, unit);
  if (remainder) [value, end] = [Number((value + remainder.value).toPrecision(12)), remainder.end];
  const before = text.slice(Math.max(0, start - 15), start);
  if (unit && before.endsWith("minus ") && !/\d|\bor\b/.test(before)) {
    [start, value] = [start - 6, -value];
  }
  if (before.endsWith("-") && /(?:^|[(:=]|[^\d%] )-$/.test(before)) {
    [start, value] = [start - 1, -value];
  }
  const bound = BOUND.exec(before);
  return [{
    start: start - (bound?.[0].length ?? 0),
    end,
    value,
    alternativeValue: number.alternativeValue,
    unit,
    tolerance: number.tolerance,
    bound: !bound
      ? idiom?.isApproximate ? "about" : ""
      : bound[1]
      ? "about"
      : bound[2]
      ? "under"
      : "over",
    isOptional: !!idiom || (value < 32 && matchesAt(DERIVED_FIGURE, text, end)) ||
      !unit && text[offset] > "9" &&
        (value <= 1 || /^(?:sec|thi?rd|twi|[^a-z])/i.test(text.slice(offset, offset + 5))),
    isRangeEndpoint: false,
  }];
}

/** Reads a version or a long id, which is compared as a string. Returns "" if there is none. */
export function readCode(text: string, start: number): string {
  return matchesAt(VERSION, text, start) ? text.slice(start, VERSION.lastIndex) : "";
}

/** Joins "5 to 10 days" into a range, whose first end takes the unit and scale of the second. */
export function joinRange(text: string, first: Quantity, second: Quantity): void {
  if (second.start - first.end > 9 || !RANGE.test(text.slice(first.end, second.start))) return;
  first.isRangeEndpoint = second.isRangeEndpoint = true;
  if (first.unit?.dimension === "weekday" && !/and|or/.test(text.slice(first.end, second.start))) {
    first.lastWeekday = second.value;
  }
  if (second.tolerance >= 5e4 && first.tolerance < 1 && first.value < 1000) {
    const scale = 1000 ** Math.floor(Math.log10(second.value) / 3);
    [first.value, first.tolerance] = [first.value * scale, first.tolerance * scale];
  }
  if (first.unit?.dimension[0] === "$") second.unit ??= first.unit;
  if (first.unit || second.unit?.dimension === "month") return;
  first.unit = second.unit;
  if (first.unit?.dimension === "clock") first.tolerance = 12;
}

/** The key under which a quantity is indexed, the same for "2 weeks" and "14 days". */
export function getQuantityKey({ value, unit }: Quantity): number {
  if (!unit) return value;
  if (unit.dimension === "month") return MONTH_KEYS + value;
  if (unit.dimension === "weekday") return WEEKDAY_KEYS + value;
  const scaled = value * unit.factor;
  const isExact = unit.factor === 1 || Number.isInteger(scaled);
  return isExact ? scaled : Number(scaled.toPrecision(12));
}

/**
 * The relation of a claim's quantity to a source's: `same`, `close` (within its stated precision),
 * `different`, `ambiguous` in spelling, or `unrelated` in dimension.
 */
export type QuantityRelation = "same" | "close" | "different" | "ambiguous" | "unrelated";

export function compareQuantities(claim: Quantity, source: Quantity): QuantityRelation {
  let claimValue = claim.value, sourceValue = source.value, tolerance = claim.tolerance;
  let isConverted = false;
  if (claim.unit && source.unit) {
    const [a, b] = [resolveUnit(claim.unit, source.unit), resolveUnit(source.unit, claim.unit)];
    if (a.dimension !== b.dimension) {
      const kinds = a.dimension + b.dimension;
      if (kinds === "celsiusfahrenheit") sourceValue = (sourceValue - 32) / 1.8;
      else if (kinds === "fahrenheitcelsius") sourceValue = sourceValue * 1.8 + 32;
      else return a.dimension[0] === "$" && b.dimension[0] === "$" ? "different" : "unrelated";
      return Math.abs(claimValue - sourceValue) <= Math.max(1, claimValue / 50)
        ? "close"
        : "different";
    }
    if (
      source.lastWeekday && !claim.isRangeEndpoint && claimValue > sourceValue &&
      claimValue < source.lastWeekday
    ) return "close";
    if (a.dimension === "clock") {
      const hourDifference = Math.abs(claimValue - sourceValue) %
        (claim.tolerance || source.tolerance || 24);
      return hourDifference < 1e-6 ? "same" : "different";
    }
    isConverted = a.factor !== b.factor;
    [claimValue, sourceValue, tolerance] = [
      claimValue * a.factor,
      sourceValue * b.factor,
      tolerance * a.factor,
    ];
  } else if (claim.unit || source.unit) {
    const { dimension } = (claim.unit ?? source.unit)!;
    if (dimension === "month" || dimension === "weekday") return "unrelated";
    if (
      isYear(claim.unit ? sourceValue : claimValue) &&
      !isYear(claim.unit ? claimValue : sourceValue)
    ) {
      return "unrelated";
    }
    if (
      claimValue !== sourceValue &&
      (dimension === "year"
        ? !isYear(claimValue) || !isYear(sourceValue)
        : CALENDAR.test(dimension))
    ) {
      return "unrelated";
    }
  } else if (
    isYear(claimValue) !== isYear(sourceValue) && Math.abs(claimValue - sourceValue) > 999
  ) return "unrelated";

  const difference = Math.abs(claimValue - sourceValue);
  const hasOppositeBounds = claim.bound !== source.bound &&
    /^(?:overunder|underover)$/.test(claim.bound + source.bound);
  if (difference <= Math.abs(sourceValue) * 1e-12) {
    if (hasOppositeBounds) return "different";
    const isDatePart = claim.unit?.dimension === "month" || claim.unit?.dimension === "day";
    return isDatePart && claim.alternativeValue !== source.alternativeValue ? "ambiguous" : "same";
  }
  if (claim.alternativeValue === source.value || source.alternativeValue === claim.value) {
    return "ambiguous";
  }
  if (
    hasOppositeBounds || isYear(claim.value) && !claim.bound ||
    isCalendarValue(claim)
  ) return "different";
  const relativeDifference = difference / Math.abs(sourceValue);
  if (claim.bound === "about" && relativeDifference <= 0.1) return "close";
  if (
    !source.bound && relativeDifference <= 0.25 &&
    claim.bound === (claimValue < sourceValue ? "over" : "under")
  ) {
    return "close";
  }
  // The tolerance applies only to a visibly rounded figure ("3.5 million", a converted unit).
  const isRounded = isConverted || claim.tolerance > 100 ||
    (claim.tolerance < 0.5 && source.tolerance < claim.tolerance);
  return isRounded && difference <= tolerance && relativeDifference <= 0.05 ? "close" : "different";
}

/** Whether `quantity` is a time of day or a part of a date. */
export function isCalendarValue({ unit }: Quantity): boolean {
  return CALENDAR.test(unit?.dimension ?? "");
}

function isYear(value: number): boolean {
  return value >= 1200 && value <= 2100 && Number.isInteger(value);
}
