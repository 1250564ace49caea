import { TextProcessor } from "../guard/chunk-processor.ts";
import { createReplyProcessor } from "../guard/observer.ts";
import { resolveObjectProtocols } from "../providers/object-protocols.ts";
import { ObjectGuard } from "../wire/input/object-guard.ts";
import type { GuardOptions } from "./options.ts";
import { Pump } from "./pump/pump.ts";
import { PumpIterator } from "./pump/iterator.ts";
import { createSource } from "./pump/source.ts";

/**
 * Guards strings or an SDK's event objects. The objects are never mutated: an edited event is a
 * copy.
 *
 * @param source The strings or event objects of one reply.
 * @param options The rules, actions and callbacks.
 * @returns An iterator of guarded items of the same type.
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { guardEvents } from "@weir/guard";
 *
 * let shown = "";
 * for await (const text of guardEvents(["Pay with 4111 1111", " 1111 1111."])) shown += text;
 * assert.equal(shown, "Pay with [REDACTED:payment-card].");
 * ```
 */
export function guardEvents<Event>(
  source: AsyncIterable<Event> | ReadableStream<Event> | readonly Event[],
  options: GuardOptions = {},
): AsyncIterableIterator<Event> {
  const pump = new Pump(options),
    session = pump.session,
    protocols = resolveObjectProtocols(options.format);
  return new PumpIterator<unknown>(
    pump,
    createSource(source, "guardEvents"),
    (emit, chunk) =>
      createReplyProcessor(
        session,
        emit,
        (emit) =>
          typeof chunk === "object"
            ? new ObjectGuard(session, protocols, emit)
            : new TextProcessor(session, emit),
      ),
  ) as AsyncIterableIterator<Event>;
}
