let table: Int32Array | undefined;

/**
 * Computes the CRC-32 of a range. Libraries need a subarray, which costs more than the checksum.
 */
export function computeCrc32(bytes: Uint8Array, from: number, to: number): number {
  const remainders = table ??= Int32Array.from({ length: 256 }, (_, value) => {
    for (let bit = 8; bit--;) value = value >>> 1 ^ (value & 1 ? 0xedb88320 : 0);
    return value;
  });
  let crc = -1;
  for (let offset = from; offset < to; offset++) {
    crc = crc >>> 8 ^ remainders[(crc ^ bytes[offset]) & 255];
  }
  return ~crc >>> 0;
}
