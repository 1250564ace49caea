import type { GuardSession } from "../guard/session.ts";
import type { DynamicFinding } from "../guard/types.ts";
import { isContainer } from "../shared/json/values.ts";
import { SurrogateJoiner } from "../wire/input/surrogate-joiner.ts";
import { createByteProcessor } from "./pump/byte-processor.ts";
import { resolveObjectProtocols } from "../providers/object-protocols.ts";
import { ObjectSerializer } from "../wire/input/object-serializer.ts";
import type { GuardOptions } from "./options.ts";
import { type ProcessorFactory, Pump, pumpToStream } from "./pump/pump.ts";
import { createSource, createWritableSource } from "./pump/source.ts";

/** The result of {@link createGuardedStream}. */
export interface InterceptedStreamResult {
  /** The guarded bytes. */
  stream: ReadableStream<Uint8Array>;
  /** The findings so far. Appended to as `stream` is read. */
  findings: DynamicFinding[];
  /** Whether a finding has blocked the reply. */
  readonly wasBlocked: boolean;
  /** Resolves when `stream` has ended or is cancelled, and rejects if it fails. It may be ignored. */
  done: Promise<{ findings: DynamicFinding[]; wasBlocked: boolean }>;
}

function createByteProcessorFactory(
  session: GuardSession<GuardOptions>,
): ProcessorFactory<Uint8Array> {
  const { format } = session.options, protocols = resolveObjectProtocols(format);
  const hints = { protocols, declaredKind: format === "text" ? format : undefined };
  return (emit, chunk) => {
    if (isContainer(chunk) && !(chunk instanceof ArrayBuffer)) {
      return new ObjectSerializer(session, protocols, emit);
    }
    const processor = createByteProcessor(session, hints, emit);
    return typeof chunk === "string" ? new SurrogateJoiner(processor) : processor;
  };
}

/**
 * Guards bytes in any wire format, strings or an SDK's event objects.
 *
 * @param source The chunks of one reply.
 * @param options The rules, actions and callbacks.
 * @returns The guarded bytes. Strings are encoded as UTF-8, and objects in their format's framing.
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { guardStream } from "@weir/guard";
 *
 * const upstream = new Response("Pay with 4111 1111 1111 1111.");
 * const guarded = new Response(guardStream(upstream.body!));
 * assert.equal(await guarded.text(), "Pay with [REDACTED:payment-card].");
 * ```
 */
export function guardStream(
  source: ReadableStream<Uint8Array> | ReadableStream<unknown> | AsyncIterable<unknown>,
  options: GuardOptions = {},
): ReadableStream<Uint8Array> {
  const pump = new Pump<Uint8Array>(options),
    createProcessor = createByteProcessorFactory(pump.session);
  return pumpToStream(pump, createSource(source, "guardStream"), createProcessor);
}

/**
 * Like {@link guardStream}, but also records the findings.
 *
 * @param source The chunks of one reply.
 * @param options The rules, actions and callbacks.
 * @returns The guarded stream, its findings, and a promise of its completion.
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createGuardedStream } from "@weir/guard";
 *
 * const upstream = new Response("Write to kim@corp.test.");
 * const guarded = createGuardedStream(upstream.body!, { request: { id: "r1" } });
 * await new Response(guarded.stream).text();
 * assert.deepEqual(guarded.findings.map((f) => [f.rule, f.requestId]), [["email", "r1"]]);
 * ```
 */
export function createGuardedStream(
  source: ReadableStream<Uint8Array> | ReadableStream<unknown> | AsyncIterable<unknown>,
  options: GuardOptions = {},
): InterceptedStreamResult {
  const pump = new Pump<Uint8Array>(options),
    session = pump.session,
    createProcessor = createByteProcessorFactory(session);
  const input = createSource(source, "createGuardedStream");
  const findings: DynamicFinding[] = session.findings = [];
  let stream!: ReadableStream<Uint8Array>;
  const done: InterceptedStreamResult["done"] = new Promise((resolve, reject) => {
    stream = pumpToStream(pump, input, createProcessor, (failure) => {
      if (failure) reject(failure.reason);
      else resolve({ findings, wasBlocked: session.isBlocked });
    });
  });
  // The reader receives the same error, so an ignored `done` must not be an unhandled rejection.
  done.catch(() => {});
  return {
    stream,
    findings,
    get wasBlocked() {
      return session.isBlocked;
    },
    done,
  };
}

/**
 * Guards bytes in any wire format, for `pipeThrough`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { ByteGuardStream } from "@weir/guard";
 *
 * const upstream = new Response('data: {"response":"Card 4111111111111111."}\n\ndata: [DONE]\n\n');
 * const guarded = new Response(upstream.body!.pipeThrough(new ByteGuardStream()));
 * assert.match(await guarded.text(), /"Card \[REDACTED:payment-card\]\."/);
 * ```
 */
export class ByteGuardStream implements ReadableWritablePair<Uint8Array, Uint8Array> {
  /** The guarded bytes. */
  readonly readable: ReadableStream<Uint8Array>;
  /** Accepts the provider's bytes. It errors after a block, which cancels a piped source. */
  readonly writable: WritableStream<Uint8Array>;

  /**
   * Creates the stream pair.
   *
   * @param options The rules, actions and callbacks.
   * @throws {TypeError} If `options` is invalid.
   */
  constructor(options: GuardOptions = {}) {
    const pump = new Pump<Uint8Array>(options),
      createProcessor = createByteProcessorFactory(pump.session);
    const [writable, source] = createWritableSource<Uint8Array>();
    this.writable = writable;
    this.readable = pumpToStream(pump, source, createProcessor);
  }
}
