/** Texts up to this length share one buffer. A longer text gets a temporary buffer. */
const SHARED_BUFFER_LENGTH = 32_768;

export function isAscii(text: string): boolean {
  return !/[^\0-\x7f]/.test(text);
}

let sharedBuffers: { bytes: Uint8Array; codes: Uint16Array; encoder: TextEncoder } | undefined;

/**
 * Returns the code units of `text`, followed by a 0. A typed array is read several times faster
 * than a string. The next call may overwrite the result.
 */
export function toCodeUnits(text: string): Uint16Array {
  const { bytes, codes: buffer, encoder } = sharedBuffers ??= {
    bytes: new Uint8Array(SHARED_BUFFER_LENGTH),
    codes: new Uint16Array(SHARED_BUFFER_LENGTH + 1),
    encoder: new TextEncoder(),
  };
  const codes = text.length > SHARED_BUFFER_LENGTH ? new Uint16Array(text.length + 1) : buffer;
  for (let from = 0; from < text.length; from += SHARED_BUFFER_LENGTH) {
    const part = text.slice(from, from + SHARED_BUFFER_LENGTH);
    if (isAscii(part)) codes.set(bytes.subarray(0, encoder.encodeInto(part, bytes).written), from);
    else {for (let index = 0; index < part.length; index++) {
        codes[from + index] = part.charCodeAt(index);
      }}
  }
  codes[text.length] = 0;
  return codes;
}
