import type { ChannelBuffer } from "./channel-buffer.ts";

/** A named range of a channel buffer. Adjacent text blocks share one buffer. */
export interface TextPart {
  buffer: ChannelBuffer;
  start: number;
  /** Set when the next part starts in the same buffer. */
  end?: number;
}

/** The maximum number of tracked parts, and of tracked tool calls. */
export const MAX_PARTS = 4096;
