import { type ChunkProcessor, DelegatingProcessor } from "../../guard/chunk-processor.ts";
import { createReplyProcessor } from "../../guard/observer.ts";
import type { WireFormat } from "../format.ts";
import type { JsonObject } from "../../shared/json/values.ts";
import { AwsFraming } from "../framing/aws-event-stream.ts";
import { JsonFraming } from "../framing/json.ts";
import { SseFraming } from "../framing/sse.ts";
import { ObjectGuard } from "./object-guard.ts";
import type { WireSession } from "../options.ts";
import { findBodyFormat, findEventFormat, type ObjectProtocols } from "../protocols.ts";

/** Guards event objects, and serializes them in the framing of their format. */
export class ObjectSerializer extends DelegatingProcessor {
  declare protected inner: ChunkProcessor;
  #format: WireFormat | undefined;
  readonly #protocols: ObjectProtocols;
  readonly #emit: (bytes: Uint8Array) => void;
  #pendingEvents: JsonObject[] = [];

  constructor(
    session: WireSession,
    protocols: ObjectProtocols,
    emit: (bytes: Uint8Array) => void,
  ) {
    super();
    this.inner = createReplyProcessor<JsonObject>(
      session,
      (event) => this.#pendingEvents.push(event),
      (emit) => new ObjectGuard(session, protocols, emit),
    );
    this.#protocols = protocols;
    this.#emit = emit;
  }

  push(event: unknown): void {
    try {
      this.inner.push(event);
      this.#format ??= findEventFormat(this.#protocols, event as JsonObject) ??
        findBodyFormat(this.#protocols, event as JsonObject);
    } finally {
      this.#writePendingEvents();
    }
  }

  end(): void {
    this.inner.end();
    this.#writePendingEvents();
  }

  override poll(): void {
    this.inner.poll();
    this.#writePendingEvents();
  }

  #writePendingEvents(): void {
    const format = this.#format ?? this.#protocols.genericFormat, { isFinished } = this.inner;
    if (this.#pendingEvents.length === 0 && !isFinished) return;
    const framing = format.framing === "aws"
      ? new AwsFraming(this.#protocols.conventions.eventWrapper)
      : format.framing === "ndjson"
      ? new JsonFraming(false)
      : new SseFraming();
    const bytes = framing.serializeEvents(this.#pendingEvents, format, undefined, isFinished);
    this.#pendingEvents = [];
    if (bytes.length > 0) this.#emit(bytes);
  }
}
