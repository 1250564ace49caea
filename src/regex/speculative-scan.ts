import { getCodeUnit } from "../shared/text/surrogates.ts";
import { type LazyDfa, ROW_WIDTH } from "./lazy-dfa.ts";

/** The minimum text length for which a speculative scan saves time. */
export const MIN_SPECULATIVE_LENGTH = 256;
const MAX_STOPS = 64;
let encoder: TextEncoder | undefined, buffer: Uint8Array | undefined;

/**
 * Scans the four quarters of `text` in an interleaved loop, each from the state after a word, and
 * records the visited `cells`. This overlaps their memory latency. After a few characters, a
 * speculative scan usually converges with the real one, which can then skip to the next stop.
 *
 * Returns the stops in descending order: the indexes in `cells` where a quarter ends, a match ends
 * or a transition is missing. Returns `undefined` if there are more than `MAX_STOPS`.
 */
export function scanSpeculatively(
  dfa: LazyDfa,
  text: string,
  from: number,
  to: number,
  cells: Int32Array,
): number[] | undefined {
  // Unlike the initial state, this one soon has a transition for nearly every character.
  let start = dfa.initialState.row;
  for (const character of "q q ") {
    const cell = dfa.getCell(start, character, 0);
    start = Math.abs(dfa.transitions[cell]) * ROW_WIDTH;
  }
  const { transitions, columns } = dfa, width = ROW_WIDTH;
  const quarterLength = (to - from) >> 2,
    stops = [quarterLength, 2 * quarterLength, 3 * quarterLength, 4 * quarterLength];
  const textColumns = mapToColumns(text.slice(from, to), columns);
  for (let index = 0, a = start, b = start, c = start, d = start; index < quarterLength; index++) {
    const second = index + quarterLength,
      third = second + quarterLength,
      fourth = third + quarterLength;
    a = transitions[cells[index] = a + textColumns[index]] * width;
    b = transitions[cells[second] = b + textColumns[second]] * width;
    c = transitions[cells[third] = c + textColumns[third]] * width;
    d = transitions[cells[fourth] = d + textColumns[fourth]] * width;
    if ((a - 1 | b - 1 | c - 1 | d - 1) >= 0) continue;
    if (a <= 0) a = start, stops.push(index);
    if (b <= 0) b = start, stops.push(second);
    if (c <= 0) c = start, stops.push(third);
    if (d <= 0) d = start, stops.push(fourth);
    if (stops.length > MAX_STOPS) return undefined;
  }
  return stops.sort((x, y) => y - x);
}

/**
 * Returns the column of each code unit. An ASCII column equals its code, so the encoder writes it.
 */
function mapToColumns(text: string, columns: Uint8Array): Uint8Array {
  const { length } = text;
  if (!buffer || buffer.length < length) buffer = new Uint8Array(length);
  const textColumns = buffer;
  // Text that starts outside ASCII is likely to stay there, and encoding it would be wasted.
  const isAscii = getCodeUnit(text, 0) < 128 &&
    (encoder ??= new TextEncoder()).encodeInto(text, textColumns.subarray(0, length)).read ===
      length;
  for (let index = 0; !isAscii && index < length; index++) {
    textColumns[index] = columns[String.prototype.charCodeAt.call(text, index)];
  }
  return textColumns;
}
