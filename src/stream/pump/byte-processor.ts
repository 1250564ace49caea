import type { ChunkProcessor } from "../../guard/chunk-processor.ts";
import { createReplyProcessor } from "../../guard/observer.ts";
import { encodeUtf8 } from "../../shared/text/utf8.ts";
import { ByteGuard } from "../../wire/input/byte-guard.ts";
import type { PayloadHints } from "../../wire/input/detect-payload.ts";
import type { WireSession } from "../../wire/options.ts";

/** Creates the processor of a reply that arrives as bytes or strings, and leaves as bytes. */
export function createByteProcessor(
  session: WireSession,
  hints: PayloadHints,
  emit: (bytes: Uint8Array) => void,
): ChunkProcessor {
  return createReplyProcessor(
    session,
    emit,
    (emit) => new ByteGuard(session, hints, emit),
    (chunk: Uint8Array | string) => emit(typeof chunk === "string" ? encodeUtf8(chunk) : chunk),
  );
}
