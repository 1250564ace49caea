import type { InputFormat } from "../common/input.ts";

/** `/api/chat` and `/api/generate`. */
export const ollamaInput: InputFormat = {
  keys: { images: "unread" },
  error: { path: /\/api\/(?:chat|generate|embed)$/, createBody: (error) => ({ error }) },
};
