import type { Provider } from "../provider.ts";
import { listProviderOptions, marksSummary } from "./options.ts";
import { aiSdkFormat } from "./stream.ts";

/** The AI SDK. */
export const aiSdk: Provider = {
  formats: [aiSdkFormat],
  protocol: /toolName|mediaType/,
  serverState: /previous(?:Response|Interaction)Id/,
  getSignature: ({ providerOptions }) =>
    listProviderOptions(providerOptions).map((options) => options.signature ?? options.redactedData)
      .find(Boolean),
  isSummary: ({ providerOptions }) => marksSummary(providerOptions),
};
