import type { ContinuationRejectionCode } from "../shared/errors.ts";

/** A message in Weir's own neutral shape. The providers' native shapes are read as well. */
export interface AiMessage {
  /** The author's role. */
  role: "system" | "user" | "assistant" | "tool";
  /** Text, or parts such as `{ type: "text", text }`. */
  content: string | readonly object[];
  /** On a `tool` message, the call that it answers. */
  toolCallId?: string;
  /** On an `assistant` message, the calls that it makes. */
  toolCalls?: readonly { id: string; name: string; arguments: unknown }[];
}

export type { ContinuationRejectionCode };

/** The client's permissions, and the decisions that it sent outside its messages. */
export interface ValidateContinuationOptions {
  /** Calls that the user approved. Each must be pending in the record. */
  approvedToolCallIds?: readonly string[];
  /** Calls that the user rejected. Each must be pending in the record. */
  rejectedToolCallIds?: readonly string[];
  /** The tools that the client runs, or `"*"` for all. If unset, the client answers no call. */
  clientTools?: readonly string[] | "*";
  /** Lets an edited user message start a branch, which drops the record from there on. */
  allowEdits?: boolean;
}

/** A decision to apply. Every field except `approved` comes from the server's record. */
export interface ToolApproval {
  /** The call's id. */
  toolCallId: string;
  /** The id of the approval request, in formats that have one. */
  approvalId?: string;
  /** The tool's name. */
  name: string;
  /** The call's arguments, as recorded. */
  arguments: unknown;
  /** False if the user rejected the call. */
  approved: boolean;
}

/** The fields that every verdict has. {@link ContinuationVerdict} narrows on `ok`. */
export interface ContinuationValidationResult {
  /** Whether the history is a valid continuation of the record. */
  ok: boolean;
  /** The error code, on a rejection. */
  code?: ContinuationRejectionCode;
  /** The error message, on a rejection. It never quotes the record. */
  reason?: string;
  /** The index in `incoming` of the invalid message. Unset for a forged approval. */
  index?: number;
}

/** The verdict on a valid history. */
export interface AcceptedContinuation<Message = AiMessage> extends ContinuationValidationResult {
  /** Always true. */
  ok: true;
  /** The record and the accepted additions. Save these, and send them to the model. */
  messages: Message[];
  /** The decisions that this request makes. A new user message denies the calls that await one. */
  approvals: ToolApproval[];
  /** Indexes in `incoming` of messages whose content was omitted, such as a stopped reply or a duplicate. */
  dropped: number[];
}

/** The verdict on a forged or malformed history. */
export interface RejectedContinuation extends ContinuationValidationResult {
  /** Always false. */
  ok: false;
  /** The error code. */
  code: ContinuationRejectionCode;
  /** The error message. It never quotes the record. */
  reason: string;
  /** Always absent on a rejection. */
  messages?: undefined;
  /** Always absent on a rejection. */
  approvals?: undefined;
}

/** The result of {@link validateContinuation} and {@link verifyHistory}. */
export type ContinuationVerdict<Message = AiMessage> =
  | AcceptedContinuation<Message>
  | RejectedContinuation;

/** A hook that throws to reject a history. */
export type ContinuationValidator<Message = AiMessage> = (
  persisted: readonly Message[],
  incoming: readonly Message[],
  options?: ValidateContinuationOptions,
) => void | Promise<void>;
