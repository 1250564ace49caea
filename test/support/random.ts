export interface Random {
  /** Returns a number in [0, 1). */
  next(): number;
  /** Returns an integer in [0, `bound`). */
  nextInteger(bound: number): number;
  pick<Item>(items: ArrayLike<Item>): Item;
  nextString(alphabet: string, length: number): string;
}

/** Creates a deterministic Park-Miller generator from `seed`. */
export function createRandom(seed: number): Random {
  let state = (Math.abs(seed) * 7919 + 104729) % 2147483646 + 1;
  const next = () => ((state = state * 48271 % 2147483647) - 1) / 2147483646;
  const nextInteger = (bound: number) => Math.floor(next() * bound);
  const pick = <Item>(items: ArrayLike<Item>) => items[nextInteger(items.length)];
  const nextString = (alphabet: string, length: number) =>
    Array.from({ length }, () => pick(alphabet)).join("");
  return { next, nextInteger, pick, nextString };
}
