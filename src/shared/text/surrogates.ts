/** Whether a code unit is the first half of a surrogate pair. */
export function isHighSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xd800;
}

/** Whether a code unit is the second half of a surrogate pair. */
export function isLowSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xdc00;
}

/**
 * `text.charCodeAt(index)`, for hot paths. V8 has many kinds of string, and once a call site has
 * met five it looks the method up anew each time, which halves the speed of a scan. One `index`
 * outside its text makes this slow for all callers.
 */
export function getCodeUnit(text: string, index: number): number {
  return String.prototype.charCodeAt.call(text, index);
}

/** `text.slice(start, end)`, for the same reason. */
export function sliceText(text: string, start: number, end?: number): string {
  return String.prototype.slice.call(text, start, end);
}
