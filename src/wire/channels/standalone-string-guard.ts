import type { GuardSession } from "../../guard/session.ts";
import { type ScanConfig, TextGuard } from "../../guard/text-guard.ts";
import type { Channel } from "../../guard/types.ts";
import { decodeUtf8 } from "../../shared/text/utf8.ts";
import type { KeyPatterns } from "../conventions.ts";
import {
  adjustProtocolAction,
  DUPLICATE_TEXT_CONFIG,
  getChannelScanConfig,
  getLabelContext,
} from "./scan-configs.ts";

/** Shorter base64 is never treated as a file. Real media files are far longer. */
const MIN_BASE64_FILE_LENGTH = 1024;
const MAX_CACHE_ENTRIES = 512;
const MAX_CACHED_TEXT_LENGTH = 16_384;

const KEY_KINDS = ["protocol", "opaque", "citation", "label"] as const;
export type KeyKind = (typeof KEY_KINDS)[number] | "other";

/** The result of guarding a standalone string. */
export interface GuardedString {
  text: string;
  blocked: boolean;
}

/** Guards strings that are not part of a streamed text. Each distinct string is reported once. */
export class StandaloneStringGuard {
  readonly #session: GuardSession;
  readonly #keys: KeyPatterns;
  readonly #keyKindCache = new Map<string, KeyKind>();
  readonly #matchFreeCache = new Set<string>();
  readonly #resultCache = new Map<string, GuardedString | undefined>();

  constructor(session: GuardSession, keys: KeyPatterns) {
    this.#keys = keys;
    this.#session = session;
  }

  /** Classifies `key`. Returns undefined if the key itself contains a secret. */
  classifyKey(key: string): KeyKind | undefined {
    let kind = this.#keyKindCache.get(key);
    if (kind) return kind;
    if (key.length >= 16 && this.guardProtocolValue(key)) return undefined;
    kind = KEY_KINDS.find((kind) => this.#keys[kind].test(key)) ?? "other";
    if (this.#keyKindCache.size < MAX_CACHE_ENTRIES) this.#keyKindCache.set(key, kind);
    return kind;
  }

  /** Guards the value of a field. Returns undefined if it is unchanged. */
  guardField(
    key: string,
    kind: KeyKind,
    text: string,
    channel: Channel,
  ): GuardedString | undefined {
    if ((kind === "protocol" || kind === "opaque") && !/\s/.test(text)) {
      return kind === "opaque" ? undefined : this.guardProtocolValue(text);
    }
    if (isBase64File(text)) return undefined;
    const context = getLabelContext(key);
    if (this.#isMatchFree(text) && (!context || this.#isMatchFree(`${context}${text}"`))) {
      return undefined;
    }
    return this.#guardText(
      text,
      { ...getChannelScanConfig(channel), precedingText: context },
      channel + context,
    );
  }

  /** Guards an id, a type or padding. */
  guardProtocolValue(text: string): GuardedString | undefined {
    if (this.#isMatchFree(text)) return undefined;
    return this.#guardText(
      text,
      { channel: "other", adjustAction: adjustProtocolAction },
      "protocol",
    );
  }

  /** Whether no rule matches `padding`. The result is not cached, since padding is random. */
  isPaddingMatchFree(padding: string): boolean {
    return this.#session.policy.isMatchFree(padding);
  }

  /** Guards JSON text. The result is valid JSON. */
  guardJson(text: string, channel: Channel): GuardedString | undefined {
    return this.#isMatchFree(text)
      ? undefined
      : this.#guardText(text, getChannelScanConfig(channel), channel);
  }

  /** Whether guarding would change `text`. Nothing is reported. */
  wouldChange(text: string): boolean {
    return !this.#isMatchFree(text) &&
      this.#guardText(text, DUPLICATE_TEXT_CONFIG, "shadow") !== undefined;
  }

  #isMatchFree(text: string): boolean {
    if (this.#matchFreeCache.has(text)) return true;
    if (this.#session.hasRestorer || !this.#session.policy.isMatchFree(text)) return false;
    if (text.length <= MAX_CACHED_TEXT_LENGTH) {
      if (this.#matchFreeCache.size === MAX_CACHE_ENTRIES) this.#matchFreeCache.clear();
      this.#matchFreeCache.add(text);
    }
    return true;
  }

  #guardText(text: string, scanConfig: ScanConfig, kind: string): GuardedString | undefined {
    const key = text.length <= MAX_CACHED_TEXT_LENGTH ? `${kind}\0${text}` : "";
    if (this.#resultCache.has(key)) return this.#resultCache.get(key);
    const guard = new TextGuard(this.#session, {
      ...scanConfig,
      blocksInPlace: true,
      skipsScanners: true,
    });
    const output = guard.push(text) + guard.end();
    const guarded = output === text ? undefined : { text: output, blocked: guard.blocked };
    if (this.#resultCache.size === MAX_CACHE_ENTRIES) this.#resultCache.clear();
    if (key) this.#resultCache.set(key, guarded);
    return guarded;
  }
}

/** Whether `text` is long base64 whose first bytes are not printable text. */
export function isBase64File(text: string): boolean {
  if (text.length < MIN_BASE64_FILE_LENGTH) return false;
  const data = text.slice(/^data:[\w/+.-]+;base64,/.exec(text)?.[0].length);
  if (/[^A-Za-z\d+/=]/.test(data) || data.lastIndexOf("=", 1000) >= 0) return false;
  return /[\0-\x08]|\ufffd./.test(decodeUtf8(Uint8Array.fromBase64(data.slice(0, 960))));
}
