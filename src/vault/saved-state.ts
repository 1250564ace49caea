// The stored format of a vault.
import { WeirError } from "../shared/errors.ts";
import { getObjectOrEmpty, tryParseJson } from "../shared/json/values.ts";
import { isStringArray } from "../shared/options.ts";
import { isPlaceholder, type PlaceholderMap, type SavedState } from "./placeholder-map.ts";

const VERSION = 1;

export function serializePlaceholders([values, , checkpoints]: PlaceholderMap): string {
  return JSON.stringify({
    format: "weir-vault",
    version: VERSION,
    entries: [...values],
    checkpoints: checkpoints.size ? [...checkpoints] : undefined,
  });
}

export function parseSavedState(saved: string): SavedState {
  const state = getObjectOrEmpty(tryParseJson(saved));
  const { entries, checkpoints = [] } = state;
  const version = state.format === "weir-vault" ? state.version as number : 0;
  const isPairList = (list: unknown): list is unknown[][] =>
    Array.isArray(list) && list.every((pair) => Array.isArray(pair) && pair.length === 2);
  if (
    version === VERSION && isPairList(entries) && isPairList(checkpoints) &&
    entries.every((entry) => isStringArray(entry) && isPlaceholder(entry[0]))
  ) return state;
  throw new WeirError(
    "unreadable-state",
    version > VERSION
      ? 'Invalid "saved": its version needs a later release of Weir.'
      : 'Invalid "saved": expected the string that vault.save() returned.',
  );
}
