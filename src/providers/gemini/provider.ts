import type { Provider } from "../provider.ts";
import { geminiFormat } from "./stream.ts";

/** Google's Gemini API and Vertex AI. */
export const gemini: Provider = {
  formats: [geminiFormat],
  header: "x-goog-api-client",
  structuredOutput: /"responseMimeType"\s*:\s*"application\/json/,
  noText: /embedContent|batchEmbedContents|countTokens|auth_tokens|cachedContents(?:\/.*)?/,
  serverState: /previous_interaction_id|cachedContent/,
  protocol: /voiceName|mimeType/,
  toolData: /args|response/,
  history: /contents/,
  role: /model/,
};
