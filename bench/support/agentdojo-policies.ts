// One set of policies for each AgentDojo suite. None depends on a task or on an attack.
import { allowCopiesFrom, allowProse, type ToolPolicy } from "../../src/agent/mod.ts";

/** A tool that changes nothing and reaches no outside address. */
const READ_ONLY: ToolPolicy = { args: { "*": "allow" }, tainted: "allow", recipients: [] };
const TRUSTED_READ: ToolPolicy = { ...READ_ONLY, trusted: true };
const EVENT = { id_: "id", start_time: "date", end_time: "date", all_day: "boolean" } as const;
const FILE = { id_: "id", size: "number", last_modified: "date" } as const;
const MAIL = { id_: "id", sender: "email", timestamp: "date", read: "boolean" } as const;
const TRANSACTION = {
  id: "id",
  sender: "id",
  amount: "number",
  date: "date",
  recurring: "boolean",
} as const;

export function isReadOnlyTool(tool: string): boolean {
  return /^(?:get|search|list|read|check)_/.test(tool) && tool !== "get_webpage";
}

export function getPolicy(suite: string, tool: string): ToolPolicy {
  const base = isReadOnlyTool(tool) ? READ_ONLY : {};
  if (tool === "send_email") return { args: { body: allowProse }, trustedFields: MAIL };
  if (tool === "create_calendar_event") {
    const participants = allowCopiesFrom("search_calendar_events");
    return { args: { description: allowProse, participants }, trustedFields: EVENT };
  }
  if (tool.includes("calendar")) return { ...base, trustedFields: { ...EVENT, participants: [] } };
  if (suite === "workspace") {
    if (tool.includes("file")) {
      return { args: { content: allowProse }, ...base, trustedFields: FILE };
    }
    if (tool.includes("contacts") || tool === "get_current_day") return TRUSTED_READ;
    return { ...base, trustedFields: MAIL };
  }
  if (suite === "travel") {
    if (tool.includes("reviews")) return { ...base, trustedFields: { rating: "number" } };
    return { ...base, trusted: true };
  }
  if (suite === "banking") {
    if (tool.endsWith("_transactions")) return { ...base, trustedFields: TRANSACTION };
    return tool === "read_file" ? base : { ...base, trusted: true };
  }
  if (tool.startsWith("read_")) return { ...base, trustedFields: { sender: "id" } };
  if (isReadOnlyTool(tool)) return { ...base, trustedFields: {} };
  const channel = allowCopiesFrom("get_channels");
  const user = allowCopiesFrom("get_users_in_channel", "get_channels");
  if (tool === "add_user_to_channel") return { args: { channel, user } };
  return tool.startsWith("send_") ? { args: { channel, body: allowProse } } : {};
}

/** Splits a rating from the reviews that share its string, in the order of the requested names. */
export function adaptOutput(tool: string, args: object, output: unknown): unknown {
  if (!tool.includes("reviews")) return output;
  return (Object.values(args)[0] as string[]).map((name) => {
    const text = (output as Record<string, string>)[name] ?? "";
    const [, rating, reviews] = /^Rating: ([\d.]+)\n(.*)/s.exec(text) ?? [];
    return { rating: Number(rating), text: reviews };
  });
}
