/** A digit of the most used scripts. `\p{Nd}` has all, but each use of it is slow to compile. */
export const DIGIT = "[\\d\\u0660-\\u0669\\u06f0-\\u06f9\\u0966-\\u096f\\uff10-\\uff19]";
/** The spaces and dashes that separate groups of digits. */
export const DIGIT_SEPARATOR = "[ \\xa0\\u2007\\u2009\\u202f\\u3000\\u2010-\\u2015\\u2212\\uff0d-]";

/** Ends a run of digits that is not the start of a key, such as `8Q~`, `1//0` or `00D`. */
export const DIGITS_END = "(?![\\w:/])";

/** Repeats, sequences, and distinctive parts of published cards, IBANs and SSNs. */
const TEST_NUMBER =
  /^\d*(?:(\d)\1{5}|(\d\d\d?)\2{3})|123456|987654|^40000.{11}$|^(?:37828224|37144963|37873449|60110009|30569300|30569309|35301113|35660020|222300|54252334|42639826|38520000|36227206|60119811|401288|111223333|078051120|11144477735|RSSMRA8|11010519491231)|(?:2013000|926819|M02606|164300|051332|852957|547034|573201|126199|812874|202051|257466|117947|555555|4765919)$/;

/** The letters and digits of `text`, in upper case and ASCII, without a glued Azure prefix. */
export function normalizeAlphanumeric(text: string): string {
  if (!/\D/.test(text)) return text;
  return text.replace(/[^\0-\x7f]/gu, (character) => {
    // Unicode keeps each script's digits together, from 0 to 9.
    let count = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(character.codePointAt(0)! - count))) count++;
    return count ? `${(count - 1) % 10}` : "";
  }).replace(/[78]Q~|[\W_]/g, "").toUpperCase();
}

/** Whether `value` is filler, or an example that a payment processor or a registry publishes. */
export function isTestNumber(value: string): boolean {
  return TEST_NUMBER.test(normalizeAlphanumeric(value));
}

export function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let index = 0; index < digits.length; index++) {
    const value = Number(digits[digits.length - 1 - index]) << index % 2;
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

/** The remainder of a number of any length, in which A to Z stand for 10 to 35. */
export function computeRemainder(number: string, divisor: number): number {
  let remainder = 0;
  for (const character of number) {
    const value = parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % divisor;
  }
  return remainder;
}

/** The sum of the first `count` digits, each multiplied by the weight for its index. */
export function computeWeightedSum(
  digits: string,
  count: number,
  getWeight: (index: number) => number,
): number {
  let sum = 0;
  for (let index = 0; index < count; index++) {
    sum += Number(digits[index]) * getWeight(index);
  }
  return sum;
}
