// Server-sent events. Parser libraries return the data but not its original bytes.
import { isObject, type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import { decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";
import type { WireFormat } from "../format.ts";
import { CR, type Frame, type Framing, LF, parseEventData } from "./framing.ts";

const LINE_BREAK = /\r\n|\n|\r/;
const LOWERCASE_D = 100, BOM_START = 0xef;

export class SseFraming implements Framing {
  #atLineStart = true;
  #afterCr = false;
  #dataLineCount = 0;
  /** The earlier chunks of the current frame, until its second data line starts. */
  #partialText = "";

  findFrameEnd(bytes: Uint8Array, from: number): number {
    let atLineStart = this.#atLineStart, afterCr = this.#afterCr;
    for (let offset = from; offset < bytes.length; offset++) {
      const byte = bytes[offset];
      if (byte > CR || (byte !== LF && byte !== CR)) {
        if (
          atLineStart && (byte === LOWERCASE_D || byte === BOM_START) && ++this.#dataLineCount === 2
        ) {
          // Some servers omit the blank line, and their clients parse each line on its own.
          const text = this.#partialText + decodeUtf8(bytes.subarray(from, offset));
          if (
            isObject(
              tryParseJson(/(?:^[\ufeff\ufffd]*|[\r\n])data:([^\r\n]*)/.exec(text)?.[1] ?? ""),
            )
          ) {
            return this.#endFrame(offset);
          }
        }
        atLineStart = afterCr = false;
      } else if (byte === LF && afterCr) afterCr = false;
      else if (atLineStart) {
        // If the LF of a CRLF arrives in the next chunk, it becomes an empty frame.
        return this.#endFrame(byte === CR && bytes[offset + 1] === LF ? offset + 2 : offset + 1);
      } else {
        atLineStart = true;
        afterCr = byte === CR;
      }
    }
    this.#atLineStart = atLineStart;
    this.#afterCr = afterCr;
    if (this.#dataLineCount < 2) this.#partialText += decodeUtf8(bytes.subarray(from));
    return -1;
  }

  #endFrame(end: number): number {
    this.#atLineStart = true;
    this.#afterCr = false;
    this.#dataLineCount = 0;
    this.#partialText = "";
    return end;
  }

  parseFrame(frame: Uint8Array): Frame {
    const text = decodeUtf8(frame);
    // Some servers send an error as bare JSON after the last event.
    if (text[0] === "{") return { value: tryParseJson(text), json: text };
    let data: string | undefined, frameMetadata = "", name = "";
    for (const line of text.split(text.includes("\r") ? LINE_BREAK : "\n")) {
      if (line.startsWith("data:") || line === "data") {
        const value = line.slice(line[5] === " " ? 6 : 5);
        data = data === undefined ? value : `${data}\n${value}`;
      } else if (line) {
        frameMetadata += frameMetadata ? `\n${line}` : line;
        if (line.startsWith("event:")) name = line.slice(6).trim();
      }
    }
    if (!data || data.trim() === "[DONE]") return { isDone: !!data, frameMetadata };
    const parsed = parseEventData(data, name);
    parsed.frameMetadata = frameMetadata;
    return parsed;
  }

  rewriteFrame(
    frame: Uint8Array,
    value: JsonObject | undefined,
    frameMetadata: string | undefined,
  ): Uint8Array {
    const text = decodeUtf8(frame), original = this.parseFrame(frame);
    if (text[0] === "{") return encodeUtf8(JSON.stringify(value));
    const lines = (frameMetadata ?? original.frameMetadata)!.split("\n").filter(Boolean);
    const data = original.wrapping === "text"
      ? `${value!.data}`
      : value && JSON.stringify(original.wrapping ? value.data : value);
    for (const line of (original.isDone ? "[DONE]" : data)?.split(LINE_BREAK) ?? []) {
      lines.push(`data: ${line}`);
    }
    const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
    return encodeUtf8(lines.join(lineBreak) + lineBreak + lineBreak);
  }

  serializeEvents(
    events: JsonObject[],
    format: WireFormat,
    _previousByte: unknown,
    isFinal: boolean,
  ): Uint8Array {
    const frames = events.map((event) => {
      const isEnvelope = typeof event.event === "string" && "data" in event &&
        Object.keys(event).length === 2;
      const isNamed = format.framing === "named-sse" || (format.framing && event.type === "error");
      const name = isEnvelope ? event.event : isNamed && (event.type ?? event.event_type);
      const line = typeof name === "string" && /^[\w./|-]+$/.test(name) ? `event: ${name}\n` : "";
      return `${line}data: ${JSON.stringify(isEnvelope ? event.data : event)}\n\n`;
    });
    return encodeUtf8(frames.join("") + (isFinal && format.endsWithDone ? "data: [DONE]\n\n" : ""));
  }
}
