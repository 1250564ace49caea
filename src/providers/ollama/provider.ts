import type { Provider } from "../provider.ts";
import { ollamaFormat } from "./stream.ts";

/** Ollama. */
export const ollama: Provider = {
  formats: [ollamaFormat],
};
