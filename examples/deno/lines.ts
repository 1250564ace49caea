// Weir composed with Deno's standard streams: guards standard input, and numbers its lines.
//   cat reply.txt | deno run examples/deno/lines.ts
import { TextLineStream } from "@std/streams";
import { TextGuardStream } from "../../mod.ts";

/** The guard comes first, since a private key or an image can span lines. */
export function readGuardedLines(text: ReadableStream<string>): ReadableStream<string> {
  return text
    .pipeThrough(new TextGuardStream({ enforcementMode: "redact" }))
    .pipeThrough(new TextLineStream());
}

if (import.meta.main) {
  let count = 0;
  for await (
    const line of readGuardedLines(Deno.stdin.readable.pipeThrough(new TextDecoderStream()))
  ) {
    console.log(`${++count}\t${line}`);
  }
}
