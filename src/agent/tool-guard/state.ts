import { WeirError } from "../../shared/errors.ts";
import type { JsonValue } from "../json.ts";
import { createLabel, type Provenance, TRUSTED_LABEL } from "./labels.ts";
import { VariableStore } from "./variables.ts";

/** One decision of a tool guard. It contains no argument and no output. */
export interface AuditEntry {
  /** The time in milliseconds since the Unix epoch. */
  time: number;
  /** The tool that was called, or `reveal` or `taint`. */
  tool: string;
  /** The final decision. */
  decision: "allow" | "deny";
  /** Whether `onAsk` was called. */
  asked: boolean;
  /** The reason for the decision. */
  reason: string;
  /** The variable that holds the call's output or error, if it was hidden. */
  variable?: string;
}

/** A tool guard's state for one conversation. */
export interface ConversationState {
  variables: VariableStore;
  /** The label of everything that the model has read. It never becomes less restrictive. */
  context: Provenance;
  audit: AuditEntry[];
  /** The references whose values were written into a streamed reply. */
  streamedReferences: Set<string>;
}

/** Version 2 of the saved form. Version 1 has no `origin` and no `streamedReferences`. */
interface SavedState {
  format: "weir-tool-guard";
  version: 1 | 2;
  context: Provenance;
  variables: [name: string, label: Provenance, value: JsonValue, origin?: string][];
  streamedReferences?: string[];
  audit: AuditEntry[];
}

export function serializeState(conversation: ConversationState): string {
  const { variables, context, audit, streamedReferences } = conversation;
  const rows = Array.from(
    variables.byName,
    ([name, { label, value, origin }]): SavedState["variables"][0] =>
      origin === undefined ? [name, label, value] : [name, label, value, origin],
  );
  return JSON.stringify(
    {
      format: "weir-tool-guard",
      version: 2,
      context,
      variables: rows,
      audit,
      ...streamedReferences.size > 0 && { streamedReferences: [...streamedReferences] },
    } satisfies SavedState,
  );
}

export function parseState(state: string | null | undefined): ConversationState {
  const variables = new VariableStore();
  if (state == null) {
    return { variables, context: TRUSTED_LABEL, audit: [], streamedReferences: new Set() };
  }
  let description = "expected the result of a tool guard's save()";
  try {
    const saved: SavedState = JSON.parse(state);
    if (saved.format === "weir-tool-guard" && saved.version > 2) {
      description = "it was saved by a later release of Weir";
    }
    if (
      saved.format === "weir-tool-guard" && [1, 2].includes(saved.version) &&
      Array.isArray(saved.audit)
    ) {
      for (const [name, { sources, readers }, value, origin] of saved.variables) {
        if (!sources.length || value === undefined || typeof (origin ?? "") !== "string") {
          throw new TypeError("Invalid saved variable.");
        }
        variables.byName.set(name, {
          value,
          label: createLabel(sources, readers),
          origin: origin ?? undefined,
        });
      }
      for (const reference of saved.streamedReferences ?? []) variables.lookUp(reference, true);
      return {
        variables,
        context: createLabel(saved.context.sources, saved.context.readers),
        audit: saved.audit,
        streamedReferences: new Set(saved.streamedReferences),
      };
    }
  } catch {
    // The parser's message would quote the state.
  }
  throw new WeirError("unreadable-state", `Invalid "state": ${description}.`);
}
