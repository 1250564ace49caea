// Amounts that English spells as phrases.
import { matchAt, type ParsedNumber, readNumber } from "./numbers.ts";
import { findUnit, type Unit } from "./units.ts";

/** An amount whose phrase includes its unit. */
export interface Idiom extends ParsedNumber {
  unit: Unit;
  /** Whether the phrase is used for nearby values too, as "a third" is. */
  isApproximate: boolean;
}

const PERIOD = /(half )?an? (minute|hour|day|week|month|year|decade)\b(?!-|'s)/iy;
const FRACTION = /(?:(an?|one|two|three|four)[ -](third|quarter|fifth|tenth)s?|half)(?= of\b)/iy;
/** A prefix that makes "a month" a rate: "$20 a month", "twice a day". */
const RATE = /(?:\d|\b(?:once|twice|times|dollars|[mb]illion|hours|days))\S* (?:[a-z]+s )?$/i;
const REMAINDER = /,? (?:and )?(?:(a half)\b|(\d\d?|[a-z]{3,7}(?:-[a-z]{3,5})?) ([a-z]{2,7})\b)/y;

/** Reads "a week", "half an hour" or "two thirds of". */
export function readIdiom(text: string, offset: number): Idiom | undefined {
  let match = matchAt(PERIOD, text, offset);
  if (match) {
    if (RATE.test(text.slice(Math.max(0, offset - 20), offset))) return undefined;
    const unit = findUnit(match[2].toLowerCase())!;
    return {
      value: match[1] ? 0.5 : 1,
      end: PERIOD.lastIndex,
      tolerance: 0.5,
      unit,
      isApproximate: false,
    };
  }
  if (!(match = matchAt(FRACTION, text, offset))) return undefined;
  // "The first half of" denotes a section and not a fraction.
  if (/\b(?:the|first|second|last|other) $/i.test(text.slice(Math.max(0, offset - 8), offset))) {
    return undefined;
  }
  const numerator = match[1]?.length > 2 ? readNumber(match[1], 0, false)!.value : 1;
  const denominator = /^q/i.test(match[2])
    ? 4
    : match[2]
    ? readNumber(match[2], 0, false)!.value
    : 2;
  const unit = findUnit("%")!;
  return {
    value: 100 * numerator / denominator,
    end: FRACTION.lastIndex,
    tolerance: 0.5,
    unit,
    isApproximate: true,
  };
}

/** Reads the remainder in "1 hour 30 minutes" or "an hour and a half", expressed in `unit`. */
export function readRemainder(
  text: string,
  offset: number,
  unit: Unit,
): { value: number; end: number } | undefined {
  const match = matchAt(REMAINDER, text, offset);
  if (!match) return undefined;
  const end = offset + match[0].length;
  if (match[1]) return match[0].includes("and") ? { value: 0.5, end } : undefined;
  const subunit = findUnit(match[3]);
  // "30 days and 2 hours" and "5 kg and 200 g" are as likely to be two separate amounts.
  const isSubunit = /^(?:minute|min|second|sec|cent)s?$/.test(match[3]);
  if (!isSubunit || subunit?.dimension !== unit.dimension) return undefined;
  const ratio = subunit.factor / unit.factor;
  const value = (readNumber(match[2], 0, false)?.value ?? Infinity) * ratio;
  return value < 1 && ratio >= 0.01 && ratio < 1 && unit.factor <= 3600
    ? { value, end }
    : undefined;
}
