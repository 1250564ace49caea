import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { gunzipSync } from "node:zlib";

/** The directory of recordings and labelled sets. Outside CI, its tests are skipped if unset. */
export const dataDirectory: string | undefined = process.env.WEIR_DATA || undefined;

if (process.env.CI && !(dataDirectory && existsSync(dataDirectory))) {
  throw new Error("WEIR_DATA must name an existing directory when CI is set.");
}

export function resolveDataPath(...parts: string[]): string {
  if (!dataDirectory) {
    throw new Error("Set WEIR_DATA to the directory of recordings and labelled sets.");
  }
  return join(dataDirectory, ...parts);
}

/** The rows of a gzipped JSON Lines file in the data directory. */
export function readRows<Row>(file: string): Row[] {
  const lines = gunzipSync(readFileSync(resolveDataPath(file))).toString().trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line));
}
