import { isFunction } from "../shared/options.ts";
import { isObject } from "../shared/json/values.ts";
import type { WireFormat } from "../wire/format.ts";
import type { Protocols } from "../wire/protocols.ts";
import { createGenericFormat } from "../wire/generic-format.ts";
import { CONVENTIONS } from "./conventions.ts";
import { type FormatName, PROVIDERS } from "./registry.ts";

/**
 * Returns the protocols that a reply may use, given the `format` option.
 *
 * @throws {TypeError} If `format` is neither a built-in name nor a format description.
 */
export function resolveProtocols(
  format: FormatName | WireFormat | undefined,
  extraFormats: readonly WireFormat[] = [],
): Protocols {
  const formats = extraFormats.concat(...PROVIDERS.map((provider) => provider.formats));
  const isFormatExplicit = format !== undefined && format !== "text";
  return {
    formats: isFormatExplicit ? [resolveFormat(format, formats)] : formats,
    genericFormat: createGenericFormat(CONVENTIONS),
    isFormatExplicit,
    conventions: CONVENTIONS,
  };
}

function resolveFormat(option: string | WireFormat, builtIns: readonly WireFormat[]): WireFormat {
  const format = typeof option === "string" ? builtIns.find(({ name }) => name === option) : option;
  if (isObject(format) && isFunction(format.recognises) && isFunction(format.open)) return format;
  const names = [...new Set(builtIns.map(({ name }) => `"${name}"`))].join(", ");
  throw new TypeError(
    `Invalid "format": expected "text", ${names}, or a WireFormat.`,
  );
}
