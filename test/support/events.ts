// Reads guarded output with none of the guard's own code.
// deno-lint-ignore-file no-explicit-any
import { decodeText } from "./streams.ts";

/** The JSON events in bytes of any framing. AWS events are wrapped in their name. */
export function parseEvents(bytes: Uint8Array): any[] {
  if (bytes[0] === 0) return parseAwsEvents(bytes);
  const text = decodeText(bytes).trim();
  try {
    return [JSON.parse(text)].flat();
  } catch {
    if (text[0] === "{") return text.split("\n").map((line) => JSON.parse(line));
  }
  return text.replace(/\r\n?/g, "\n").split(/\n\n+/).flatMap((frame) => {
    const data = frame[0] === "{" ? frame : frame.match(/(?<=^data:).*/gm)?.join("\n").trim();
    return data && data !== "[DONE]" ? [JSON.parse(data)] : [];
  });
}

function parseAwsEvents(bytes: Uint8Array): any[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset), events = [];
  for (let at = 0; at < bytes.length; at += view.getUint32(at)) {
    const start = at + 12 + view.getUint32(at + 4);
    const name = /(?:event|exception)-type\x07..([a-zA-Z]+)/s.exec(
      decodeText(bytes.subarray(at, start)),
    );
    const payload = decodeText(bytes.subarray(start, at + view.getUint32(at) - 4));
    events.push({ [name![1]]: JSON.parse(payload) });
  }
  return events;
}

const STREAM_KEYS = ["type", "index", "output_index", "contentBlockIndex", "jsonPath"];

/**
 * Concatenates the strings at each path of `events`: over all events, and over those that name
 * the same block or choice. Lists of bytes count as the text that they spell.
 */
export function joinStringsByPath(events: unknown[]): Map<string, string> {
  const joined = new Map<string, string>();
  const add = (path: string, text: string) => joined.set(path, (joined.get(path) ?? "") + text);
  const walk = (value: any, path: string, scope: string) => {
    if (path.endsWith(".bytes") && Array.isArray(value)) value = String.fromCharCode(...value);
    if (typeof value === "string") {
      for (const key of [path, `${scope} ${path}`]) {
        add(key, value);
      }
    } else if (Array.isArray(value)) { for (const item of value) walk(item, path, scope); }
    else if (value && typeof value === "object") {
      scope += STREAM_KEYS.map((key) => value[key] ?? "").join();
      for (const key in value) walk(value[key], `${path}.${key}`, scope);
    }
  };
  for (const event of events) walk(event, "", "");
  return joined;
}

/** Returns the paths whose joined strings contain `word`, except those of alternative tokens. */
export function findValuePaths(word: string, events: unknown[]): string[] {
  return [...joinStringsByPath(events)]
    .filter(([path, text]) => text.includes(word) && !/top_?(?:logprobs|Cand)/.test(path))
    .map(([path]) => path);
}
