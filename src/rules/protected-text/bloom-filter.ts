// Bloom filters of hashes. The length of each is a power of two.

/** The multiplier of all hashes. */
export const HASH_MULTIPLIER = 0x2c1b3c6d;

/** A table with at least `length` slots. */
export function createHashTable(length: number): Int32Array {
  return new Int32Array(2 ** (32 - Math.clz32(length + 2048)));
}

export function getSlot(hash: number, table: Int32Array): number {
  return hash >>> Math.clz32(table.length - 1);
}

export function addHash(filter: Int32Array, hash: number): void {
  filter[getSlot(hash, filter)] |= 1 << hash | 1 << (hash >> 5) | 1 << (hash >> 10);
}

export function mayContainHash(filter: Int32Array, hash: number): boolean {
  const word = filter[getSlot(hash, filter)];
  return (word >> hash & word >> (hash >> 5) & word >> (hash >> 10) & 1) > 0;
}
