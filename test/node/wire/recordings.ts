import { readdirSync, readFileSync } from "node:fs";
import { dataDirectory, resolveDataPath } from "../../support/data.ts";
import { joinStringsByPath, parseEvents } from "../../support/events.ts";

export interface Recording {
  name: string;
  format: string;
  whole: boolean;
  bytes: Uint8Array;
}

/** The recorded streams and responses, or none without `WEIR_DATA`. */
export function loadRecordings(): Recording[] {
  if (!dataDirectory) return [];
  return ["streams", "responses"].flatMap((kind) =>
    readdirSync(resolveDataPath(kind), { recursive: true, encoding: "utf8" })
      .filter((file) => /[\\/]/.test(file)).sort()
      .map((file) => ({
        name: `${kind}/${file}`,
        format: file.split(/[\\/]/)[0],
        whole: kind === "responses",
        bytes: new Uint8Array(readFileSync(resolveDataPath(kind, file))),
      }))
  );
}

const PROSE =
  /\.(?:content|text|delta|thinking|reasoning\w*|refusal|response|arguments|partial_json|input|args|transcript|message|tool_plan|stringValue|inputTextDelta)\b[\w.]*$/;
const PROTOCOL =
  /\.(?:type|role|object|status|model\w*|name|toolName|\w*(?:id|Id|[rR]eason|ignature)|(?:encrypted|redacted)\w+|data|format|obfuscation|p|url|channel|required)$/;

/** Returns the words of a recording's text, except those that also occur in protocol fields. */
export function extractWords(bytes: Uint8Array): string[] {
  const strings = [...joinStringsByPath(parseEvents(bytes))];
  const protocol = strings.map(([path, text]) => PROTOCOL.test(path) ? path + text : path).join() +
    "REDACTED BLOCKED content_filter";
  const prose = strings.filter(([path]) => path.includes(" ") && PROSE.test(path));
  const words = prose.flatMap(([, text]) => text.match(/(?<![\\\p{L}])\p{L}\p{Ll}{3,15}/gu) ?? []);
  return [...new Set(words)].filter((word) => !protocol.includes(word));
}
