// The list of providers. To add one, create its directory and add it here.
import { agUi } from "./ag-ui/provider.ts";
import { aiSdk } from "./ai-sdk/provider.ts";
import { anthropic } from "./anthropic/provider.ts";
import { bedrock } from "./bedrock/provider.ts";
import { cohere } from "./cohere/provider.ts";
import { common } from "./common/provider.ts";
import { gemini } from "./gemini/provider.ts";
import { ollama } from "./ollama/provider.ts";
import { openai } from "./openai/provider.ts";
import type { Provider } from "./provider.ts";
import { workersAi } from "./workers-ai/provider.ts";
import { batch } from "./batch/provider.ts";
import { mcp } from "./mcp/provider.ts";

/** In the order in which their formats are tried. Workers AI has the least specific events. */
export const PROVIDERS: readonly Provider[] = [
  common,
  batch,
  mcp,
  openai,
  anthropic,
  gemini,
  ollama,
  cohere,
  aiSdk,
  agUi,
  bedrock,
  workersAi,
];

/** The built-in formats. `text` declares plain text, but events are still read as events. */
export type FormatName =
  | "text"
  | "openai-chat"
  | "openai-responses"
  | "openai-realtime"
  | "openai-assistants"
  | "openai-images"
  | "anthropic"
  | "gemini"
  | "gemini-interactions"
  | "ollama"
  | "ai-sdk"
  | "workers-ai"
  | "bedrock"
  | "cohere"
  | "cohere-v1"
  | "mistral-conversations"
  | "mcp"
  | "batch-results"
  | "ag-ui";
