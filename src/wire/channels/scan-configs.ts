// The scan configuration for each kind of field in a reply.
import type { ScanConfig } from "../../guard/text-guard.ts";
import type { Channel } from "../../guard/types.ts";

export const downgradeBlockToRedact: ScanConfig["adjustAction"] = (action) =>
  action === "block" ? "redact" : action;

/**
 * Tool arguments are not rendered, so a URL in them loads nothing. Editing arguments produces a
 * call that the model did not make, so the call is blocked unless the mode is "redact".
 */
const adjustToolCallAction: ScanConfig["adjustAction"] = (action, rule, policy) => {
  if (action === "off" || action === "report") return action;
  if (rule.category === "exfiltration") return "report";
  return policy.isRedactMode ? "redact" : "block";
};

/** A caller that parses the answer could not tell edited data from the model's own. */
export const blockOnEdit: ScanConfig["adjustAction"] = (action, _rule, policy) =>
  action === "redact" && !policy.isRedactMode ? "block" : action;

/** Clients branch on ids and types, so only a critical secret or protected text is edited there. */
export const adjustProtocolAction: ScanConfig["adjustAction"] = (action, { severity, category }) =>
  severity === "critical" && (category === "secret" || category === "protected") ? action : "off";

export function getChannelScanConfig(channel: Channel): ScanConfig {
  const adjustAction = channel === "tool-call"
    ? adjustToolCallAction
    : channel === "echo"
    ? downgradeBlockToRedact
    : undefined;
  return { channel, adjustAction, isCode: channel === "tool-call" };
}

/** For a duplicate of another text. Only the original reports findings and blocks. */
export const DUPLICATE_TEXT_CONFIG: ScanConfig = {
  channel: "other",
  adjustAction: downgradeBlockToRedact,
  suppressesFindings: true,
  skipsScanners: true,
};

/** Returns context that presents `key` as a label, so that a value under `password` is detected. */
export function getLabelContext(key: string): string | undefined {
  return /pass|pwd|secret|token|key|auth|cred|ssn|tax|national|card/i.test(key)
    ? `"${key.slice(-64)}": "`
    : undefined;
}
