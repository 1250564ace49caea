import { createReplyProcessor } from "../../guard/observer.ts";
import { resolveObjectProtocols } from "../../providers/object-protocols.ts";
import type { JsonObject } from "../../shared/json/values.ts";
import type { GuardOptions } from "../../stream/options.ts";
import { PumpIterator } from "../../stream/pump/iterator.ts";
import { Pump } from "../../stream/pump/pump.ts";
import { createSource } from "../../stream/pump/source.ts";
import type { WireFormat } from "../../wire/format.ts";
import { ObjectGuard } from "../../wire/input/object-guard.ts";

/** Like `guardEvents`. With `isStructuredOutput` the answer is JSON text, and must stay valid. */
export function guardReply(
  source: AsyncIterable<JsonObject> | JsonObject[],
  format: WireFormat,
  options: GuardOptions,
  isStructuredOutput: boolean,
): AsyncIterable<JsonObject> {
  const pump = new Pump(options), { session } = pump;
  const protocols = { ...resolveObjectProtocols(format), isStructuredOutput };
  return new PumpIterator<unknown>(
    pump,
    createSource(source, "guardReply"),
    (emit) =>
      createReplyProcessor(session, emit, (emit) => new ObjectGuard(session, protocols, emit)),
  ) as AsyncIterable<JsonObject>;
}
