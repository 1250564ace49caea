import type { Conventions } from "../wire/conventions.ts";
import { EVENT_WRAPPER } from "./bedrock/provider.ts";
import {
  createErrorEvent,
  isCutOff,
  isError,
  isKeepAlive,
  isPing,
} from "./common/control-events.ts";
import { KEYS } from "./common/keys.ts";

/** The conventions that the wire layer reads. */
export const CONVENTIONS: Conventions = {
  keys: KEYS,
  jsonPrefix:
    /^\s*(?:\[\s*)?\{\s*"(?:choices|candidates|jsonrpc|custom_id|type"\s*:\s*"(?:response\.|message_start|RUN_STARTED)|id"\s*:\s*"(?:msg_|chatcmpl|resp_|[^"]*"\s*,\s*"(?:object|choices|custom_id))|key"\s*:\s*"[^"]*"\s*,\s*"response|model"\s*:\s*"[^"]*"\s*,\s*"(?:created_at|message|response))/,
  jsonPrefixKeys: ["choices", "candidates", "jsonrpc", "custom_id", "type", "id", "key", "model"],
  eventWrapper: EVENT_WRAPPER,
  createErrorEvent,
  isCutOff,
  isError,
  isKeepAlive,
  isPing,
};
