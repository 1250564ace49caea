import { type ChunkProcessor, MAX_BACKLOG } from "../../guard/chunk-processor.ts";
import { checkDepth, isContainer, isObject, type JsonObject } from "../../shared/json/values.ts";
import { EventGuard } from "../events/event-guard.ts";
import type { EventEnvelope } from "../conventions.ts";
import { ObjectTemplate } from "../fast-path/object-template.ts";
import type { WireSession } from "../options.ts";
import { findBodyFormat, findEventFormat, type ObjectProtocols } from "../protocols.ts";
import { cloneEvent } from "./clone-event.ts";

/** The size attributed to each event object for the buffer limits. */
const NOMINAL_EVENT_BYTES = 128;

/** Guards an SDK's event objects without mutating them: an edited event is a copy. */
export class ObjectGuard implements ChunkProcessor {
  readonly #eventGuard: EventGuard<JsonObject>;
  readonly #protocols: ObjectProtocols;
  #template: ObjectTemplate | undefined;
  #hasInputEnded = false;

  constructor(
    session: WireSession,
    protocols: ObjectProtocols,
    emit: (event: JsonObject) => void,
  ) {
    this.#protocols = protocols;
    // An event that has its own name is already in its envelope.
    const wrapEndingEvent = (event: JsonObject, cause: JsonObject) =>
      "event" in event || Array.isArray(cause) ? event : this.#wrapEvent(event, cause);
    this.#eventGuard = new EventGuard(session, protocols, {
      writeOriginal: emit,
      writeModified: (source, value) => emit(this.#wrapEvent(value!, source)),
      writeEnding(events, _format, cause) {
        for (const event of events) emit(wrapEndingEvent(event, cause));
      },
      parseEvent: (source) => cloneEvent(this.#unwrapEvent(source)) as JsonObject,
    });
  }

  get isHalted(): boolean {
    return this.#eventGuard.isHalted;
  }

  get isFinished(): boolean {
    return (this.#hasInputEnded || this.isHalted) && this.#eventGuard.isDrained;
  }

  get isSaturated(): boolean {
    return this.#eventGuard.bufferedByteCount > MAX_BACKLOG &&
      this.#eventGuard.isAwaitingAsyncResult;
  }

  push(event: unknown): void {
    if (!isContainer(event)) {
      throw new TypeError("Invalid chunk: expected an event object. Use guardStream for bytes.");
    }
    const eventGuard = this.#eventGuard, text = this.#template?.match(event);
    if (text) {
      return eventGuard.pushMatchedDelta(this.#template!.pattern, text, event, NOMINAL_EVENT_BYTES);
    }
    const protocols = this.#protocols, source = protocols.detachEvent(event);
    const value = this.#unwrapEvent(source), copy = cloneEvent(value) as JsonObject;
    checkDepth(copy);
    const bodyFormat = !eventGuard.format && !findEventFormat(protocols, copy) &&
      findBodyFormat(protocols, copy);
    if (bodyFormat) eventGuard.expectBody(bodyFormat);
    const name = typeof source.event === "string" ? source.event : "";
    const pattern = eventGuard.push(copy, source, NOMINAL_EVENT_BYTES, { name });
    this.#template = pattern &&
      new ObjectTemplate(source, pattern);
  }

  end(): void {
    this.#eventGuard.end();
    this.#hasInputEnded = true;
  }

  poll(): void {
    this.#eventGuard.poll();
  }

  dispose(): void {
    this.#eventGuard.dispose();
  }

  #findEnvelope(source: JsonObject): EventEnvelope | undefined {
    return this.#protocols.eventEnvelopes.find(({ unwrap }) => isObject(unwrap(source)));
  }

  #unwrapEvent(source: JsonObject): unknown {
    return this.#findEnvelope(source)?.unwrap(source) ?? source;
  }

  #wrapEvent(event: JsonObject, source: JsonObject): JsonObject {
    return this.#findEnvelope(source)?.wrap(event, source) ?? event;
  }
}
