import type { JsonObject } from "../../shared/json/values.ts";
import type { EventEnvelope } from "../../wire/conventions.ts";
import type { Provider } from "../provider.ts";

/** The request keys and endpoints that several providers share. */
export const common: Provider = {
  formats: [],
  protocol:
    /id|model|type|role|signature|ur[il]|encrypted_\w+|.*(?:_id|_ur[il]|[a-z](?:Id|Signature|Ur[il]))/,
  toolData: /input|arguments|output|result|json|value/,
  history: /messages|input|prompt/,
  role: /assistant/,
  adminPath: /oauth2?|organizations?|environments/,
  noText:
    /embed|rerank|(?:de)?tokenize|count[_-]tokens|(?:files|uploads)(?:\/[^/:]+(?:\/(?:parts|complete|cancel))?)?|(?:organizations?|environments|webhook\w*|vaults|skills)(?:\/.*)?|agents(?:\/[^/]+)?/,
};

/** A parsed SSE event, and an event that is an array. */
export const COMMON_ENVELOPES: EventEnvelope[] = [
  {
    unwrap: ({ event, data, id: _id, retry: _retry, ...rest }) =>
      typeof event === "string" && Object.keys(rest).length === 0 && data,
    wrap: (data, source) => ({ ...source, ...data.type === "error" && { event: "error" }, data }),
  },
  {
    unwrap: (source) => Array.isArray(source) && { data: source },
    wrap: ({ data }) => data as JsonObject,
  },
];
