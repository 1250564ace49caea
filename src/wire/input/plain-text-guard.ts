import { WeirError } from "../../shared/errors.ts";
import { type ChunkProcessor, DelegatingProcessor } from "../../guard/chunk-processor.ts";
import { encodeUtf8 } from "../../shared/text/utf8.ts";

/** Adapts a string processor to UTF-8 input and output. */
export class PlainTextGuard extends DelegatingProcessor {
  declare protected inner: ChunkProcessor;
  readonly #decoder: TextDecoder;
  readonly #isSingleByte: boolean;

  /**
   * In the "lenient" mode, invalid UTF-8 is decoded to replacement characters. In the "single-byte"
   * mode, each byte is the character of that number, so unedited bytes are preserved.
   */
  constructor(
    createProcessor: (emit: (text: string) => void) => ChunkProcessor,
    emit: (bytes: Uint8Array) => void,
    mode: "strict" | "lenient" | "single-byte",
  ) {
    super();
    this.#decoder = new TextDecoder("utf-8", { fatal: mode === "strict", ignoreBOM: true });
    this.#isSingleByte = mode === "single-byte";
    const encode = this.#isSingleByte
      ? (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0))
      : encodeUtf8;
    this.inner = createProcessor((text) => emit(encode(text)));
  }

  push(bytes: Uint8Array): void {
    this.inner.push(this.#decode(bytes));
  }

  pushText(text: string): void {
    this.inner.push(text);
  }

  end(): void {
    this.inner.push(this.#decode());
    this.inner.end();
  }

  #decode(bytes?: Uint8Array): string {
    if (this.#isSingleByte) {
      return Array.from(bytes ?? [], (byte) => String.fromCharCode(byte)).join("");
    }
    try {
      return this.#decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw bytes
        ? new WeirError("malformed-event", "The stream is not UTF-8 text or a known format.")
        : new WeirError("truncated-stream", "The stream is truncated inside a UTF-8 character.");
    }
  }
}
