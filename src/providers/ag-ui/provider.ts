import type { Provider } from "../provider.ts";
import { agUiFormat } from "./stream.ts";

/** Agents that implement the AG-UI protocol. */
export const agUi: Provider = {
  formats: [agUiFormat],
};
