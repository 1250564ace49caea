import { WeirError } from "../shared/errors.ts";
import type { JsonObject } from "../shared/json/values.ts";
import type { Conventions, ObjectConventions } from "./conventions.ts";
import type { WireFormat } from "./format.ts";

/** Everything that the wire layer knows about the protocols that a reply may use. */
export interface Protocols {
  /** The candidate formats, in the order in which they are tried. */
  formats: readonly WireFormat[];
  /** Reads the events that no candidate recognises, unless `isFormatExplicit`. */
  genericFormat: WireFormat;
  /** Whether the caller set the `format` option. */
  isFormatExplicit: boolean;
  conventions: Conventions;
  /** Whether the request asked for JSON that the caller parses, so that an edit must block. */
  isStructuredOutput?: boolean;
  /** The end of the text that this reply continues. */
  precedingText?: string;
  /** Stores the `tail` of the text for a request that presents `token`. */
  saveCheckpoint?(token: string, tail: string): void;
}

export type ObjectProtocols = Protocols & ObjectConventions;

export function findEventFormat(
  { formats, isFormatExplicit }: Protocols,
  event: JsonObject,
): WireFormat | undefined {
  return formats.find((format) => format.recognises(event, isFormatExplicit));
}

export function findBodyFormat({ formats }: Protocols, body: JsonObject): WireFormat | undefined {
  return formats.find((format) => format.recognisesBody?.(body));
}

export function createUnknownFormatError({ formats }: Protocols): WeirError {
  const message = `Cannot guard these events: they do not match "format" (${formats[0].name}).`;
  return new WeirError("unknown-format", message);
}
