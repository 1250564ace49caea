import {
  isString,
  type OptionSchema,
  rejectUnknownOptions,
  validateOptions,
} from "../../shared/options.ts";
import { encodeUtf8 } from "../../shared/text/utf8.ts";
import { readEntries } from "../formats/read-entries.ts";
import type {
  AiMessage,
  ContinuationRejectionCode,
  ContinuationVerdict,
  RejectedContinuation,
  ValidateContinuationOptions,
} from "../types.ts";
import { CONTINUATION_OPTION_NAMES, validateHistory } from "../validate.ts";
import { pickFields } from "../values.ts";
import { decryptEnvelope, encryptEnvelope } from "./envelope.ts";
import { spendDecisions } from "./spend-decisions.ts";
import type { SpendOnceStore } from "./spend-once-store.ts";

/** A secret of at least 32 random bytes, or text made from them. */
export type SealKey = string | Uint8Array;

/** Options of {@link sealHistory}. */
export interface SealOptions {
  /** The secret. For key rotation pass an array: the first key seals, and every key opens. */
  key: SealKey | readonly SealKey[];
  /** The authenticated user. Take it from the session, never from the request body. */
  userId: string;
  /** The id of the conversation. */
  threadId: string;
  /** The lifetime of a new seal in milliseconds. Defaults to 30 days. */
  ttlMs?: number;
  /** The time in milliseconds. Defaults to `Date.now()`. */
  now?: number;
}

/** Options of {@link verifyHistory}. */
export interface VerifyHistoryOptions extends SealOptions, ValidateContinuationOptions {
  /** Records used approvals. Without it, no approval is accepted. */
  store?: SpendOnceStore;
}

const MIN_KEY_BYTES = 32;
const DEFAULT_TTL_MS = 2_592_000_000;

const SEAL_OPTIONS: OptionSchema = {
  userId: [isNonEmptyString, "a non-empty string"],
  threadId: [isNonEmptyString, "a non-empty string"],
  key: [
    (keys: (Uint8Array | undefined)[]) => keys.every((key) => key && !isWeakKey(key)),
    "at least 32 random bytes, such as the output of `openssl rand -base64 32`",
  ],
};

/**
 * Seals the server's record for the client to store, instead of a database. The seal contains the
 * encrypted record, with an HMAC that also covers the user, the thread and the expiry.
 *
 * @param messages The record. It must be JSON data.
 * @param options The key, the user, the thread and the lifetime.
 * @returns The seal, as URL-safe text.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { sealHistory } from "@weir/guard";
 *
 * const key = crypto.getRandomValues(new Uint8Array(32));
 * const record = [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello." }];
 * const seal = await sealHistory(record, { key, userId: "kim", threadId: "t1" });
 * assert(seal.startsWith("v1."));
 * ```
 */
export async function sealHistory(
  messages: readonly unknown[],
  options: SealOptions,
): Promise<string> {
  const [key] = parseSealKeys(options);
  if (!Array.isArray(messages)) {
    throw new TypeError(
      'Invalid "messages": expected an array.',
    );
  }
  const { ttlMs = DEFAULT_TTL_MS, now = Date.now() } = options;
  const expiry = Math.ceil(now + ttlMs);
  const isValidTtl = () => ttlMs > 0 && expiry > 0 && Number.isSafeInteger(expiry);
  validateOptions({ ttlMs }, { ttlMs: [isValidTtl, "a positive number of milliseconds"] });
  return await encryptEnvelope(JSON.stringify(messages, rejectBinaryValues), key, options, expiry);
}

/**
 * Opens a seal and validates `incoming` against its record, as {@link validateContinuation} does.
 * Any client input produces a verdict; the promise rejects only if `options` is invalid or the
 * store fails.
 *
 * @param seal The client's seal. `null` or `undefined` means an empty record, as on a first
 * request.
 * @param incoming The history that the client posted.
 * @param options The key, the user, the thread, the store and the validation options.
 * @returns The messages and approvals to continue with, or the reason for the rejection.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { sealHistory, verifyHistory } from "@weir/guard";
 *
 * const options = { key: crypto.getRandomValues(new Uint8Array(32)), userId: "kim", threadId: "t1" };
 * const record = [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello." }];
 * const seal = await sealHistory(record, options);
 *
 * const incoming = [...record, { role: "user", content: "My fees?" }];
 * assert((await verifyHistory(seal, incoming, options)).ok);
 * const otherUser = await verifyHistory(seal, incoming, { ...options, userId: "lee" });
 * assert.equal(otherUser.code, "invalid-seal");
 * ```
 */
export async function verifyHistory<Message = AiMessage>(
  seal: string | null | undefined,
  incoming: readonly unknown[],
  options: VerifyHistoryOptions,
): Promise<ContinuationVerdict<Message>> {
  const keys = parseSealKeys(options);
  const { store, now = Date.now() } = options;
  let record: Message[] = [];
  if (seal != null) {
    const payload = typeof seal === "string" && await decryptEnvelope(seal.trim(), keys, options);
    if (!payload) {
      return createRejectedVerdict(
        "invalid-seal",
        "The seal is corrupt, or was created for another key, user or thread.",
      );
    }
    if (!(now < payload.expiry)) {
      return createRejectedVerdict("expired-seal", "The seal has expired.");
    }
    record = JSON.parse(payload.json);
  }

  const continuationOptions = pickFields({ ...options }, CONTINUATION_OPTION_NAMES.join(" "));
  const verdict = validateHistory(record, incoming, continuationOptions);
  if (!verdict.ok) return verdict;
  if (!store) {
    return verdict.approvals.some(({ approved }) => approved)
      ? createRejectedVerdict(
        "no-approval-store",
        'Approvals require the "store" option of verifyHistory, which prevents replay.',
      )
      : verdict;
  }
  const addsUserMessage = readEntries(verdict.messages, record.length).some(({ kind }) =>
    kind === "user"
  );
  const { replayedCallIds, isAccepted } = await spendDecisions(
    verdict.approvals,
    store,
    options,
    addsUserMessage,
  );
  if (!isAccepted) {
    return createRejectedVerdict(
      "replayed-approval",
      "A decision in this request was already made.",
    );
  }
  if (replayedCallIds.length === 0) return verdict;
  const isNew = (id?: string) => !replayedCallIds.includes(id!);
  const { messages } = validateHistory(
    record,
    incoming,
    continuationOptions,
    (additions) => additions.filter(([, call]) => isNew(call?.entry.id)),
  );
  return {
    ...verdict,
    messages: messages!,
    approvals: verdict.approvals.filter(({ toolCallId }) => isNew(toolCallId)),
  };
}

/** A `JSON.stringify` replacer. Serialized binary data would become an object that no SDK reads. */
function rejectBinaryValues(this: Record<string, unknown>, name: string, value: unknown): unknown {
  if (!ArrayBuffer.isView(this[name]) && !(value instanceof ArrayBuffer)) return value;
  throw new TypeError('Invalid "messages": expected no binary data. Pass files as base64 or URLs.');
}

function createRejectedVerdict(
  code: ContinuationRejectionCode,
  reason: string,
): RejectedContinuation {
  return { ok: false, code, reason };
}

/** Validates `key`, `userId` and `threadId`, and returns each key as bytes. */
function parseSealKeys(options: SealOptions): Uint8Array<ArrayBuffer>[] {
  // Both functions accept every option, so that they can share one object.
  const names = [...Object.keys(SEAL_OPTIONS), "ttlMs", "now", "store"];
  rejectUnknownOptions(options, [...names, ...CONTINUATION_OPTION_NAMES]);
  const { key, userId, threadId } = options ?? {};
  const keys = (Array.isArray(key) && key.length ? key : [key]).map(toKeyBytes);
  validateOptions({ userId, threadId, key: keys }, SEAL_OPTIONS, ["userId", "threadId"]);
  return keys as Uint8Array<ArrayBuffer>[];
}

function toKeyBytes(key: unknown): Uint8Array | undefined {
  if (typeof key === "string") return encodeUtf8(key);
  return key instanceof Uint8Array ? new Uint8Array(key) : undefined;
}

function isNonEmptyString(value: unknown): boolean {
  return isString(value) && value !== "";
}

/** Detects short, padded and periodic keys. It cannot prove that `key` is random. */
function isWeakKey(key: Uint8Array): boolean {
  if (key.length < MIN_KEY_BYTES || new Set(key).size < 8) return true;
  for (let period = 1; period <= key.length / 2 && period < MIN_KEY_BYTES; period++) {
    if (key.every((byte, i) => i < period || byte === key[i - period])) return true;
  }
  return false;
}
