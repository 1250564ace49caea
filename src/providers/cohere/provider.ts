import type { Provider } from "../provider.ts";
import { cohereFormat } from "./stream.ts";

/** Cohere. */
export const cohere: Provider = {
  formats: [cohereFormat],
  header: "x-fern-sdk-name",
};
