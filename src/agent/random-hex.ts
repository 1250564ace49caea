/** Generates a token that the author of untrusted content cannot predict. */
export function generateRandomHex(byteLength: number): string {
  return crypto.getRandomValues(new Uint8Array(byteLength)).toHex();
}
