import { filterObjects } from "../../shared/json/values.ts";
import type { WireFormat } from "../../wire/format.ts";

/** The reply of the Images API. As a known body, its base64 is not scanned as text. */
export const imagesFormat: WireFormat = {
  name: "openai-images",
  recognises: () => false,
  recognisesBody: ({ data }) => filterObjects(data).some((image) => image.b64_json),
  open: () => ({ read() {}, blocked: () => [] }),
};
