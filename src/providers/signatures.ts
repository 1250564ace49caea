import { getObjectOrEmpty } from "../shared/json/values.ts";
import { PROVIDERS } from "./registry.ts";

/** Returns the signature of a content block, if the provider has signed it. */
export function getSignature(block: unknown): string | undefined {
  for (const provider of PROVIDERS) {
    const signature = provider.getSignature?.(getObjectOrEmpty(block));
    if (signature && typeof signature === "string") return signature;
  }
}

/** Whether `block` is a summary that replaces earlier messages, so that it must not be lost. */
export function isSignedSummary(block: unknown): boolean {
  return PROVIDERS.some((provider) => provider.isSummary?.(getObjectOrEmpty(block)));
}
