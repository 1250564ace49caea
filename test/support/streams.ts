// Sources and sinks for tests, written without what some runtimes lack.

export const encodeText = (text: string): Uint8Array => new TextEncoder().encode(text);
export const decodeText = (bytes: Uint8Array): string =>
  new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
export const sleep = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

export function createStream<Chunk>(chunks: Iterable<Chunk>): ReadableStream<Chunk> {
  const iterator = chunks[Symbol.iterator]();
  return new ReadableStream({
    pull(controller) {
      const { done, value } = iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  }, { highWaterMark: 0 });
}

/** A source that the test feeds, and that notes what its reader does. */
export class ManualSource<Chunk> {
  readonly stream: ReadableStream<Chunk>;
  controller!: ReadableStreamDefaultController<Chunk>;
  cancelled = false;

  constructor(...first: Chunk[]) {
    this.stream = new ReadableStream({
      start: (controller) => void (this.controller = controller),
      cancel: () => void (this.cancelled = true),
    });
    this.send(...first);
  }

  send(...chunks: Chunk[]): void {
    for (const chunk of chunks) this.controller.enqueue(chunk);
  }
}

/** Reads a stream in the background, and keeps what has come so far. */
export class Collector<Chunk> {
  readonly chunks: Chunk[] = [];
  /** Resolves to the stream's error, if it has one. */
  readonly ended: Promise<unknown>;

  constructor(source: ReadableStream<Chunk> | AsyncIterator<Chunk>) {
    const reader = source instanceof ReadableStream ? source.getReader() : undefined;
    const next = () => reader?.read() ?? (source as AsyncIterator<Chunk>).next();
    this.ended = (async () => {
      for (let read = await next(); !read.done; read = await next()) this.chunks.push(read.value);
    })().catch((error) => error);
  }

  get text(): string {
    const { chunks } = this;
    return typeof chunks[0] === "string"
      ? chunks.join("")
      : decodeText(joinBytes(chunks as Uint8Array[]));
  }
}

export async function collectChunks<Chunk>(
  source: ReadableStream<Chunk> | AsyncIterator<Chunk>,
): Promise<Chunk[]> {
  const collector = new Collector(source);
  const error = await collector.ended;
  if (error !== undefined) throw error;
  return collector.chunks;
}

export function joinBytes(chunks: Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => (joined.set(chunk, at), at + chunk.length), 0);
  return joined;
}

export async function readAllBytes(stream: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  return joinBytes(await collectChunks(stream));
}
