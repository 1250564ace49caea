import type { ToolApproval } from "../types.ts";
import { computeDigest } from "./envelope.ts";
import type { SpendOnceStore } from "./spend-once-store.ts";

/**
 * Spends each of `approvals`, so that none is spent unless it takes effect. If one is a replay, the
 * others are refunded and the request is refused. If `store` cannot refund, the request is accepted
 * without the calls in `replayedCallIds`.
 */
export async function spendDecisions(
  approvals: readonly ToolApproval[],
  store: SpendOnceStore,
  { userId, threadId }: { userId: string; threadId: string },
  addsUserMessage: boolean,
): Promise<{ isAccepted: boolean; replayedCallIds: string[] }> {
  const spentIds: string[] = [], replayedCallIds: string[] = [];
  let isAccepted = false;
  try {
    for (const approval of approvals) {
      // The id identifies the call, not the seal, since many seals can contain one pending call. A
      // rejection also spends it, so that an old seal cannot be used to approve the call later.
      const { toolCallId, approvalId, name, arguments: input } = approval;
      const id = await computeDigest(
        JSON.stringify([userId, threadId, toolCallId, approvalId, name, input]),
      );
      if (await store.spend(id) === true) spentIds.push(id);
      // A retry of a user message implies the same denial again.
      else if (approval.approved || !addsUserMessage) replayedCallIds.push(toolCallId);
      if (replayedCallIds.length > 0 && (store.refund || spentIds.length === 0)) {
        return { isAccepted, replayedCallIds };
      }
    }
    isAccepted = true;
    return { isAccepted, replayedCallIds };
  } finally {
    if (!isAccepted) { for (const id of spentIds) await store.refund?.(id); }
  }
}
