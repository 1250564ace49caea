import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";

/** Returns the entry of each provider in a part's `providerOptions` or `providerMetadata`. */
export function listProviderOptions(options: unknown): JsonObject[] {
  return filterObjects(Object.values(getObjectOrEmpty(options)));
}

/** Whether a part with these `options` is a summary that replaces earlier messages. */
export function marksSummary(options: unknown): boolean {
  return listProviderOptions(options).some(({ type }) => type === "compaction");
}
