// Apart from `registry.ts`, so that `guardFetch` does not bundle these descriptions.
import { aiSdkInput } from "./ai-sdk/input.ts";
import { anthropicInput } from "./anthropic/input.ts";
import { bedrockInput } from "./bedrock/input.ts";
import { cohereInput } from "./cohere/input.ts";
import type { InputFormat } from "./common/input.ts";
import { geminiInput } from "./gemini/input.ts";
import { ollamaInput } from "./ollama/input.ts";
import { openaiInput } from "./openai/input.ts";

/** The first whose `error.path` matches a URL gives the shape of an error. */
export const INPUT_FORMATS: readonly InputFormat[] = [
  anthropicInput,
  bedrockInput,
  geminiInput,
  cohereInput,
  ollamaInput,
  aiSdkInput,
  openaiInput,
];
