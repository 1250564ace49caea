import { isDigit } from "../language/characters.ts";

/** A number read from text. */
export interface ParsedNumber {
  value: number;
  end: number;
  /** The maximum rounding error: half a unit of the last digit. */
  tolerance: number;
  /** The value under the other convention, for a spelling such as "3.400" or "20 150". */
  alternativeValue?: number;
}

/** Zero to nineteen, the tens, the first twelve ordinals, and a few more. */
export const NUMBER_WORDS: string = `zero one two three four five six seven eight nine ten eleven
twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty
seventy eighty ninety first second third fourth fifth sixth seventh eighth ninth tenth eleventh
twelfth half twice dozen hundred thousand million billion trillion`;

const DIGITS =
  /(\d{1,3}(?:,\d{2,3}){0,6},\d{3}(?!\d)(?:\.\d+)?)|(\d{1,3}(?:(?:\.\d{3}){2,6}(?:,\d+)?|\.\d{3},\d+|(?: \d{3}){1,6},\d\d|(?: \d{3}){0,5} 000|(?: \d{3}){1,5}(?! \d))(?!\d)|\d+,\d\d?(?!,?\d))|(?:(\d+) {1,2})?([1-7])\/([2-8])(?![\d/])|\d*\.\d+|\d+/y;
const SCALE =
  /[ -]?(hundred|thousand|million|billion|trillion|dozen|lakh|crore|bn|mn)\b|([kmb])\b|([万億亿])/iy;
const NEXT_WORD = /(?: - |[ -](?:and )?)?([a-z]+)/iy;
const DECIMAL_WORD = / point (?:one|two|three|four|five|six|seven|eight|nine)\b/y;
const HALF_A_SCALE = /half a (?:dozen|[mb]illion)\b/iy;
const AND_A_HALF = /[ -]and[ -](?:a[ -])?half\b/y;
const HAN_DIGITS = "〇一二三四五六七八九";

function getScale(name: string): number | undefined {
  switch (name) {
    case "十":
      return 10;
    case "dozen":
      return 12;
    case "hundred":
    case "百":
      return 100;
    case "thousand":
    case "k":
    case "千":
      return 1e3;
    case "万":
      return 1e4;
    case "lakh":
      return 1e5;
    case "million":
    case "mn":
    case "m":
      return 1e6;
    case "crore":
      return 1e7;
    case "億":
    case "亿":
      return 1e8;
    case "billion":
    case "bn":
    case "b":
      return 1e9;
    case "trillion":
      return 1e12;
  }
}

/** Executes the sticky `pattern` at `offset`. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Whether the sticky `pattern` matches at `offset`. It is cheaper than `matchAt`. */
export function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

/** Reads digits, English number words or Han numerals. After a currency sign, "5m" is millions. */
export function readNumber(
  text: string,
  offset: number,
  isCurrency: boolean,
): ParsedNumber | undefined {
  const number = readInteger(text, offset) ?? readDigits(text, offset);
  if (!number) {
    return text.charCodeAt(offset) > 0x2fff ? readHan(text, offset) : readWords(text, offset);
  }
  const scale = matchAt(SCALE, text, number.end);
  if (!scale || (!isCurrency && (scale[2] === "m" || scale[2] === "b"))) return number;
  const factor = getScale((scale[1] ?? scale[2] ?? scale[3]).toLowerCase())!;
  const value = Number((number.value * factor).toPrecision(14));
  return { value, end: number.end + scale[0].length, tolerance: number.tolerance * factor };
}

/** The fast path: reads a run of digits that no further digit group follows. */
function readInteger(text: string, offset: number): ParsedNumber | undefined {
  let value = 0, end = offset;
  for (let code; end < text.length && isDigit(code = text.charCodeAt(end)); end++) {
    value = value * 10 + code - 48;
  }
  const next = end + 2 < text.length && text[end + 1] === " " && text[end] === " "
    ? end + 2
    : end + 1;
  const hasMoreDigits = next < text.length && isDigit(text.charCodeAt(next));
  return end === offset || hasMoreDigits
    ? undefined
    : { value, end, tolerance: 0.5, alternativeValue: undefined };
}

function readDigits(text: string, offset: number): ParsedNumber | undefined {
  const match = matchAt(DIGITS, text, offset);
  if (!match) return undefined;
  const [matchedText, english, continental, units, numerator, denominator] = match;
  const normalized = english?.replaceAll(",", "") ??
    continental?.replace(/[. ]/g, "").replace(",", ".") ??
    matchedText;
  const decimalIndex = normalized.indexOf(".");
  return {
    value: numerator
      ? Number(units ?? 0) + Number(numerator) / Number(denominator)
      : Number(normalized),
    end: offset + matchedText.length,
    tolerance: decimalIndex < 0 ? 0.5 : 0.5 / 10 ** (normalized.length - decimalIndex - 1),
    alternativeValue: decimalIndex === matchedText.length - 4 && /^[1-9]\d{0,2}\./.test(matchedText)
      ? Number(matchedText.replace(".", ""))
      : continental?.at(-4) === " " && !matchedText.endsWith("000")
      ? Number(matchedText.slice(-3))
      : undefined,
  };
}

let wordValues: Map<string, number> | undefined;

function readWords(text: string, offset: number): ParsedNumber | undefined {
  wordValues ??= new Map(
    NUMBER_WORDS.split(/\s/).slice(0, 42).map((word, index) => [
      word,
      index < 20
        ? index
        : index < 28
        ? (index - 18) * 10
        : index < 40
        ? index - 27
        : index < 41
        ? 0.5
        : 2,
    ]),
  );
  if (matchesAt(HALF_A_SCALE, text, offset)) {
    const scale = getScale(text.slice(offset + 7, HALF_A_SCALE.lastIndex).toLowerCase())!;
    return { value: scale / 2, end: HALF_A_SCALE.lastIndex, tolerance: scale / 20 };
  }
  let total = 0, group = 0, end = offset, maxNextValue = Infinity, tolerance = 0.5;
  for (
    let match;
    end - offset < 120 && (match = matchAt(NEXT_WORD, text, end));
    end += match[0].length
  ) {
    const word = match[1].toLowerCase();
    const value = wordValues.get(word);
    const scale = word.length > 4 ? getScale(word) : undefined;
    if (end > offset && (word === "a" || word === "half") && matchesAt(AND_A_HALF, text, end)) {
      match[0] = text.slice(end, AND_A_HALF.lastIndex);
      [group, maxNextValue] = [group + 0.5, 0];
    } else if (word === "point" && end > offset && matchesAt(DECIMAL_WORD, text, end)) {
      match[0] = text.slice(end, DECIMAL_WORD.lastIndex);
      [group, maxNextValue, tolerance] = [group + wordValues.get(match[0].slice(7))! / 10, 0, 0.05];
    } else if (scale) {
      if (scale > 100) [total, group] = [total + (group || 1) * scale, 0];
      else group = (group || 1) * scale;
      [maxNextValue, tolerance] = [scale, scale / 2];
    } else if (
      value !== undefined && value < maxNextValue &&
      (maxNextValue >= 100 || !match[0].includes("and "))
    ) {
      if (word === "second" && end > offset && match[0][0] === " ") break;
      group += value;
      [maxNextValue, tolerance] = [value >= 20 ? 10 : 0, 0.5];
    } else break;
  }
  return end > offset ? { value: total + group, end, tolerance } : undefined;
}

function readHan(text: string, offset: number): ParsedNumber | undefined {
  let total = 0, group = 0, digit = 0, end = offset;
  for (; end < text.length && end - offset < 16; end++) {
    const value = HAN_DIGITS.indexOf(text[end]);
    const scale = text[end] > "\u3000" ? getScale(text[end]) : undefined;
    if (value >= 0) digit = digit * 10 + value;
    else if (!scale) break;
    else if (scale < 1e4) [group, digit] = [group + (digit || 1) * scale, 0];
    else [total, group, digit] = [total + (group + digit || 1) * scale, 0, 0];
  }
  return end > offset ? { value: total + group + digit, end, tolerance: 0.5 } : undefined;
}
