/** One call to the caller's model. It may ignore `signal`, which aborts on a timeout. */
export type LLMBackend = (prompt: string, options?: { signal?: AbortSignal }) => Promise<string>;
