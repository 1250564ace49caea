// Version 1 of a seal, which every later release must open:
//
//   v1.<expiry in ms>.<tag>.<body>        tag and body in unpadded base64url
//   tag  = HMAC-SHA-256(macKey, JSON ["v1", user, thread, expiry] + "\n" + JSON messages)
//   body = AES-256-CTR(cipherKey, counter = first 16 bytes of tag, JSON messages)
//
// This is the SIV construction. Both keys come from the caller's by HKDF-SHA-256, with no salt and
// the infos "weir history v1 mac" and "weir history v1 cipher". JSON text holds no raw newline, so
// the encoding is unambiguous. Nothing is compressed: a user controls part of the plaintext, so the
// length would leak the rest.

import { concatBytes, decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";

type Bytes = Uint8Array<ArrayBuffer>;

export interface SealBinding {
  userId: string;
  threadId: string;
}

const SEAL_PATTERN = /^v1\.([1-9]\d{0,15})\.([\w-]{43})\.([\w-]+)$/;

export async function encryptEnvelope(
  json: string,
  key: Bytes,
  binding: SealBinding,
  expiry: number,
): Promise<string> {
  const [macKey, cipherKey] = await deriveKeys(key);
  const plaintext = encodeUtf8(json) as Bytes;
  const tag = new Uint8Array(
    await crypto.subtle.sign("HMAC", macKey, buildMacInput(binding, expiry, plaintext)),
  );
  return `v1.${expiry}.${encodeBase64Url(tag)}.${
    encodeBase64Url(await applyAesCtr(cipherKey, tag, plaintext))
  }`;
}

/** Returns the payload of `seal`, if one of `keys` created it for `binding`. */
export async function decryptEnvelope(
  seal: string,
  keys: Bytes[],
  binding: SealBinding,
): Promise<{ json: string; expiry: number } | undefined> {
  const match = SEAL_PATTERN.exec(seal);
  const tag = match && decodeBase64Url(match[2]);
  const body = match && decodeBase64Url(match[3]);
  if (!tag || !body) return;
  const expiry = Number(match[1]);
  for (const key of keys) {
    const [macKey, cipherKey] = await deriveKeys(key);
    const plaintext = await applyAesCtr(cipherKey, tag, body);
    if (
      await crypto.subtle.verify("HMAC", macKey, tag, buildMacInput(binding, expiry, plaintext))
    ) {
      return { json: decodeUtf8(plaintext), expiry };
    }
  }
}

export async function computeDigest(text: string): Promise<string> {
  return encodeBase64Url(
    new Uint8Array(await crypto.subtle.digest("SHA-256", encodeUtf8(text) as Bytes)),
  );
}

function buildMacInput({ userId, threadId }: SealBinding, expiry: number, plaintext: Bytes): Bytes {
  const header = encodeUtf8(`${JSON.stringify(["v1", userId, threadId, expiry])}\n`);
  return concatBytes([header, plaintext]) as Bytes;
}

async function deriveKeys(key: Bytes): Promise<[mac: CryptoKey, cipher: CryptoKey]> {
  const rootKey = await crypto.subtle.importKey("raw", key, "HKDF", false, ["deriveKey"]);
  const deriveKey = (
    purpose: string,
    type: HmacImportParams | AesDerivedKeyParams,
    usages: KeyUsage[],
  ) => {
    const info = encodeUtf8(`weir history v1 ${purpose}`);
    const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
    return crypto.subtle.deriveKey(hkdf, rootKey, type, false, usages);
  };
  return Promise.all([
    deriveKey("mac", { name: "HMAC", hash: "SHA-256", length: 256 }, ["sign", "verify"]),
    deriveKey("cipher", { name: "AES-CTR", length: 256 }, ["encrypt"]),
  ]);
}

/** Encrypts or decrypts `data`: counter mode is its own inverse. */
async function applyAesCtr(key: CryptoKey, tag: Bytes, data: Bytes): Promise<Bytes> {
  const algorithm = { name: "AES-CTR", counter: tag.slice(0, 16), length: 64 };
  return new Uint8Array(await crypto.subtle.encrypt(algorithm, key, data));
}

function encodeBase64Url(bytes: Bytes): string {
  return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
}

/** Returns `undefined` unless `text` is canonical, so that each seal has exactly one encoding. */
function decodeBase64Url(text: string): Bytes | undefined {
  // Strict decoding rejects nonzero trailing bits, but requires padding.
  const padded = text + "=".repeat(-text.length & 3);
  try {
    return Uint8Array.fromBase64(padded, { alphabet: "base64url", lastChunkHandling: "strict" });
  } catch {
    return undefined;
  }
}
