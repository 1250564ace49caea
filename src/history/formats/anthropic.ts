import { pickFields } from "../values.ts";
import { normalizeContent, sanitizeContent } from "./content.ts";
import type { HistoryFormat } from "./entry.ts";

/** Anthropic's content blocks. Those of server tools are compared whole, like any other part. */
export const anthropicFormat: HistoryFormat = {
  container: ["user", "content"],
  read(block, addEntry) {
    const { type } = block;
    if (type === "thinking") addEntry("reasoning", block.thinking);
    if (type === "tool_use") addEntry("call", block.input, block.id, block.name);
    if (type === "tool_result") {
      const { content, status } = block, hasFailed = !!block.is_error || status === "failed";
      const isRunning = status === "running";
      addEntry("result", [normalizeContent(content), hasFailed, isRunning], block.tool_use_id)
        .isInterim = isRunning;
    }
  },
  write: ({ part, messageIndex }) => ({
    ...pickFields(part, "type tool_use_id is_error status toolset_name caller cache_control"),
    content: sanitizeContent(part.content ?? "", messageIndex),
  }),
};
