/** The byte value that represents any non-ASCII code unit. */
export const NON_ASCII = 128;
/** A longer text gets a separate buffer, so that the shared buffer stays small. */
const SHARED_BUFFER_LENGTH = 4096;

let encoder: TextEncoder | undefined;
let sharedBuffer: Uint8Array | undefined;

/**
 * Returns one byte per UTF-16 code unit of `text`, then a zero. The result is valid until the next
 * call. Engines read it several times faster than a sliced string.
 */
export function toAsciiBytes(text: string): Uint8Array {
  const { length } = text;
  const bytes = length < SHARED_BUFFER_LENGTH
    ? sharedBuffer ??= new Uint8Array(SHARED_BUFFER_LENGTH)
    : new Uint8Array(length + 1);
  const { read, written } = (encoder ??= new TextEncoder()).encodeInto(text, bytes);
  if (read !== length || written !== length) {
    for (let offset = 0; offset < length; offset++) {
      bytes[offset] = Math.min(text.charCodeAt(offset), NON_ASCII);
    }
  }
  bytes[length] = 0;
  return bytes;
}

export function isLatin(code: number): boolean {
  return ((code | 32) - 97) >>> 0 < 26;
}

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}
