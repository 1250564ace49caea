import { DelegatingProcessor, TextProcessor } from "../../guard/chunk-processor.ts";
import { encodeUtf8 } from "../../shared/text/utf8.ts";
import type { WireSession } from "../options.ts";
import { FrameGuard } from "./frame-guard.ts";
import { PassThrough } from "./pass-through.ts";
import { PayloadHead } from "./payload-head.ts";
import { PlainTextGuard } from "./plain-text-guard.ts";
import { detectPayload, type PayloadHints } from "./detect-payload.ts";

/** How long an ambiguous payload is buffered before the bytes so far must decide. */
const DETECTION_TIMEOUT_MS = 200;

/** Buffers bytes until their payload kind is detected, then delegates to the matching guard. */
export class ByteGuard extends DelegatingProcessor {
  readonly #session: WireSession;
  readonly #hints: PayloadHints;
  readonly #emit: (bytes: Uint8Array) => void;
  /** Undefined after detection. */
  #head: PayloadHead | undefined = new PayloadHead();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(session: WireSession, hints: PayloadHints, emit: (bytes: Uint8Array) => void) {
    super();
    this.#session = session;
    this.#hints = hints;
    this.#emit = emit;
  }

  push(chunk: unknown): void {
    if (typeof chunk === "string") return this.#pushString(chunk);
    let bytes = toBytes(chunk);
    const head = this.#head;
    if (!head) return this.inner!.push(bytes);
    if (this.#hints.declaredKind === "json" && head.byteLength === 0) {
      bytes = this.#emitWhitespace(bytes);
    }
    if (bytes.length === 0) return;
    head.append(bytes);
    this.#startGuardIfDetected(head);
  }

  end(): void {
    if (this.#head) {
      this.#head.hasInputEnded = true;
      this.#startGuardIfDetected(this.#head);
    }
    this.inner!.end();
  }

  override dispose(): void {
    clearTimeout(this.#timer);
    super.dispose();
  }

  /** `text` must not end inside a surrogate pair. */
  #pushString(text: string): void {
    if (this.#head) this.#head.isFromStrings = true;
    if (this.inner instanceof PlainTextGuard) this.inner.pushText(text);
    else this.push(encodeUtf8(text));
  }

  /**
   * Emits the leading whitespace of `bytes` and returns the remainder. Some servers send spaces as
   * keep-alives before a JSON body.
   */
  #emitWhitespace(bytes: Uint8Array): Uint8Array {
    const start = bytes.findIndex((byte) => byte > 32 || byte < 9);
    const whitespace = start < 0 ? bytes : bytes.subarray(0, start);
    if (whitespace.length > 0) this.#emit(whitespace.slice());
    return bytes.subarray(whitespace.length);
  }

  #startGuardIfDetected(head: PayloadHead): void {
    const payload = detectPayload(head, this.#hints);
    if (!payload) {
      const onTimeout = () => {
        head.isTimedOut = true;
        this.#startGuardIfDetected(head);
      };
      this.#timer ??= setTimeout(() => this.#session.resume(onTimeout), DETECTION_TIMEOUT_MS);
      return;
    }
    clearTimeout(this.#timer);
    this.#head = undefined;
    if (payload.kind !== "events") {
      this.inner = payload.kind === "text"
        ? this.#createTextGuard(payload.isDocument)
        : new PassThrough(this.#emit);
      return this.inner.push(head.toBytes());
    }
    const guard = new FrameGuard(this.#session, payload.framing, this.#hints.protocols, this.#emit);
    this.inner = guard;
    if (payload.firstFrame) guard.pushHead(head.toBytes(), payload.firstFrame, payload.bodyFormat);
    else guard.push(head.toBytes());
  }

  #createTextGuard(isDocument: boolean): PlainTextGuard {
    const { isError = false, charset = "" } = this.#hints;
    // A document must remain parsable after a block, and an error is not model output.
    const scanConfig = isDocument || isError
      ? { channel: "other", blocksInPlace: true, skipsScanners: isError } as const
      : undefined;
    return new PlainTextGuard(
      (emit) => new TextProcessor(this.#session, emit, scanConfig),
      this.#emit,
      /^(?:iso-?8859|latin|windows-12)/.test(charset)
        ? "single-byte"
        : isError
        ? "lenient"
        : "strict",
    );
  }
}

function toBytes(chunk: unknown): Uint8Array {
  if (chunk instanceof Uint8Array) return chunk;
  if (chunk instanceof ArrayBuffer) return new Uint8Array(chunk);
  if (ArrayBuffer.isView(chunk)) {
    return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  }
  throw new TypeError("Invalid chunk: expected a Uint8Array. Use guardEvents for objects.");
}
