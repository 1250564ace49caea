// The AI SDK passes one object to `toolApproval`, to the approval request and to the next prompt.
// Rules and users need the values, and the model must get only the variable names.

const ORIGINAL_INPUT = Symbol.for("weir.originalInput");
/**
 * A non-existent key that is listed last. `Object.keys` tests it before any property is read,
 * whereas a spread, `Object.entries` and `Object.values` test it after.
 */
const SENTINEL_KEY = "~end";

/** The stage of the SDK's loop at the time of a read. */
export interface InputPhase {
  /** Whether the next prompt has yet to be built. */
  isPending(): boolean;
  /** Whether the SDK is calling the tool's `toolApproval` rule. */
  isInRule(): boolean;
}

/**
 * Returns an object that reads as `values`, except in the three ways in which the SDK copies a
 * call for the history. Those get the names in `input`: property descriptors (response messages),
 * `Object.keys` followed by reads (signatures), and JSON of an enclosing object (UI streams). After
 * the copy by descriptors, every copy gets the names.
 */
export function createResolvedInput(
  input: Record<string, unknown>,
  values: Record<string, unknown>,
  { isPending, isInRule }: InputPhase,
): Record<string, unknown> {
  let listedKeys: Set<string | symbol> | undefined;
  let isListComplete = false, isInHistory = false;
  return new Proxy(input, {
    ownKeys(target) {
      listedKeys = new Set(Object.keys(target));
      isListComplete = false;
      queueMicrotask(() => listedKeys = undefined);
      return [...Reflect.ownKeys(target), SENTINEL_KEY];
    },
    getOwnPropertyDescriptor(target, key) {
      if (key === SENTINEL_KEY) isListComplete = true;
      else if (isListComplete && listedKeys?.has(key) && !isInRule()) isInHistory = true;
      return Reflect.getOwnPropertyDescriptor(target, key);
    },
    get(target, key) {
      if (key === ORIGINAL_INPUT) return target;
      if (key === "toJSON") {
        return (parentKey?: string) =>
          parentKey === "" && !isInHistory && isPending() ? values : target;
      }
      const isHistoryCopy = listedKeys?.delete(key) &&
        (isInHistory || isListComplete && !isInRule());
      const readsValue = !isHistoryCopy && isPending() && Object.hasOwn(values, key);
      return Reflect.get(readsValue ? values : target, key);
    },
    // A frozen target would oblige `get` to return the names, and forbid `SENTINEL_KEY`.
    preventExtensions: () => false,
  });
}

/** Reverses `createResolvedInput`, and returns any other value as it is. */
export function getOriginalInput(input: unknown): unknown {
  return (input as { [ORIGINAL_INPUT]?: unknown } | null | undefined)?.[ORIGINAL_INPUT] ?? input;
}
