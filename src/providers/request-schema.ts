import { getObjectOrEmpty } from "../shared/json/values.ts";
import { getMergedPattern } from "./merge-patterns.ts";

/** The provider-specific knowledge that selects how a request is masked. */
export interface RequestSchema {
  /** Whether `request` continues a conversation that the provider stores. */
  usesServerState(request: unknown): boolean;
  /** Matches the URL path of a call that manages an account, and sends nothing to a model. */
  adminPath: RegExp;
}

/** Returns the union of the request formats of all providers. */
export function getRequestSchema(): RequestSchema {
  return {
    usesServerState: (request) =>
      Object.entries(getObjectOrEmpty(request))
        .some(([key, value]) => value && getMergedPattern("serverState").test(key)),
    adminPath: getMergedPattern("adminPath", "/", "(?:/|$)"),
  };
}
