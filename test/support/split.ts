import type { Random } from "./random.ts";

interface Sliceable<Self> {
  length: number;
  slice(start: number, end: number): Self;
}

/** Splits a string or bytes into chunks of 1 to `maxLength` items, even inside a character. */
export function splitRandomly<Whole extends Sliceable<Whole>>(
  whole: Whole,
  random: Random,
  maxLength = 8,
): Whole[] {
  const chunks: Whole[] = [];
  for (let offset = 0; offset < whole.length;) {
    chunks.push(whole.slice(offset, offset += 1 + random.nextInteger(maxLength)));
  }
  return chunks;
}
