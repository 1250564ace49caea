/**
 * Decodes a string that holds one digit from 0 to 63 in each character. Unlike base64 of packed
 * bytes, it keeps the distribution of the digits visible to gzip.
 */
export function decodeDigits(text: string): Uint8Array {
  const digits = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    digits[index] = code - (code > 0x5c ? 0x24 : 0x23);
  }
  return digits;
}
