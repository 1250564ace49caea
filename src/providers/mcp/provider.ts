import { filterObjects, getObjectOrEmpty, type JsonObject } from "../../shared/json/values.ts";
import type { WireFormat } from "../../wire/format.ts";
import { createErrorEvent } from "../common/control-events.ts";
import { declareEchoes } from "../common/format-helpers.ts";
import type { Provider } from "../provider.ts";

/** A2A uses JSON-RPC too, but streams one text over many results, which have one of these keys. */
const A2A_KEY = /^(?:kind|task|message|contextId|(?:artifact|status)Update)$/;

/** Other protocols, such as the Agent Client Protocol, stream text in methods of their own. */
const MCP_METHOD = /^(?:notifications|sampling|elicitation|roots|tasks|tools|ping)\b/;

function isMcpMessage({ jsonrpc, method = "ping", result }: JsonObject): boolean {
  return jsonrpc === "2.0" && MCP_METHOD.test(`${method}`) &&
    !Object.keys(getObjectOrEmpty(result)).some((key) => A2A_KEY.test(key));
}

const mcpFormat: WireFormat = {
  name: "mcp",
  hasIndependentEvents: true,
  recognises: isMcpMessage,
  recognisesBody: isMcpMessage,
  open: () => ({
    read(message, fields) {
      const result = getObjectOrEmpty(message.result);
      for (const content of filterObjects(result.content)) fields.data(content, "text", "text");
      fields.data(result, "structuredContent");
      declareEchoes(fields, result, "instructions", "tools");
    },
    blocked: () => [],
    blockedBody(message, marker) {
      // A request or a notification cannot become an error, and is edited in place.
      if (!("result" in message)) return;
      delete message.result;
      message.error = createErrorEvent(message, marker).error;
    },
  }),
};

/** The Model Context Protocol. */
export const mcp: Provider = { formats: [mcpFormat] };
