import type { JsonObject } from "../../shared/json/values.ts";
import { decodeUtf8, encodeUtf8 } from "../../shared/text/utf8.ts";
import { type Frame, type Framing, LF, parseEventData } from "./framing.ts";

const LINE = /^\s*(\w:(?=["[{])|)(.*)/s;

/** One JSON value of any type in each line, after an optional type prefix such as `0:`. */
export class JsonLinesFraming implements Framing {
  findFrameEnd(bytes: Uint8Array, from: number): number {
    return bytes.indexOf(LF, from) + 1 || -1;
  }

  parseFrame(frame: Uint8Array): Frame {
    const [, prefix, data] = LINE.exec(decodeUtf8(frame).trimEnd())!;
    return data ? parseEventData(data, prefix) : {};
  }

  rewriteFrame(frame: Uint8Array, value: JsonObject | undefined): Uint8Array {
    const { name, wrapping } = this.parseFrame(frame);
    const data = wrapping ? value!.data : value;
    return encodeUtf8(`${name}${wrapping === "text" ? data : JSON.stringify(data)}\n`);
  }

  serializeEvents(events: JsonObject[]): Uint8Array {
    return encodeUtf8(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  }
}
