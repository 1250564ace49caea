import type { Provider } from "../provider.ts";
import { unpaddedFormat, workersAiFormat } from "./stream.ts";

/** Cloudflare's Workers AI. */
export const workersAi: Provider = {
  formats: [workersAiFormat, unpaddedFormat],
};
