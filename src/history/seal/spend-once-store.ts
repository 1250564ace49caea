import { validateOptions } from "../../shared/options.ts";

/** Records used approvals, so that a seal cannot be replayed to run a tool twice. */
export interface SpendOnceStore {
  /**
   * Marks `id` as used. It must be atomic. An id never expires, since a client can keep a call
   * pending under new seals.
   *
   * @param id The digest that identifies one tool call.
   * @returns True on the first call with `id`, and false on every later one.
   */
  spend(id: string): boolean | PromiseLike<boolean>;
  /**
   * Marks `id` as unused again, because the request that spent it is refused. Without this method, a
   * request with both new and used decisions is accepted with only the new ones.
   *
   * @param id An id for which `spend` has just returned true.
   */
  refund?(id: string): unknown;
}

/** Options of {@link createMemorySpendStore}. */
export interface MemorySpendStoreOptions {
  /** The maximum number of stored ids. Defaults to 1,000,000. */
  maxEntries?: number;
}

/**
 * Creates an in-memory {@link SpendOnceStore} for one process. Its contents are lost on restart, so
 * use it with a key that is also generated at start-up. When it is full, `spend` throws a
 * `RangeError`, because eviction would allow a replay.
 *
 * @param options The capacity of the store.
 * @returns An empty store.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createMemorySpendStore } from "@weir/guard";
 *
 * const store = createMemorySpendStore();
 * assert.deepEqual([store.spend("a"), store.spend("a")], [true, false]);
 * ```
 */
export function createMemorySpendStore(
  options: MemorySpendStoreOptions = {},
): SpendOnceStore {
  validateOptions(options, {
    maxEntries: [(count: number) => count >= 0, "a number of 0 or more"],
  });
  const { maxEntries = 1_000_000 } = options;
  const spentIds = new Set<string>();
  return {
    spend(id) {
      if (spentIds.has(id)) return false;
      if (spentIds.size >= maxEntries) {
        throw new RangeError(`The store is full: maxEntries is ${maxEntries}.`);
      }
      spentIds.add(id);
      return true;
    },
    refund: (id) => spentIds.delete(id),
  };
}
