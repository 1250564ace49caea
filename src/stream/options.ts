import type { FormatName } from "../providers/registry.ts";
import type { Vault, VaultOptions } from "../vault/types.ts";
import type { WireFormat } from "../wire/format.ts";
import type { WireOptions } from "../wire/options.ts";
import type { InputHook } from "./input-hook.ts";

/** The options of every stream guard. All are optional, and one object can serve many streams. */
export interface GuardOptions extends WireOptions {
  /** The wire format. Detected from the first bytes if omitted. */
  format?: FormatName | WireFormat;
  /** More formats for `guardFetch` and `guardResponse` to detect, such as `EXTRA_FORMATS`. */
  extraFormats?: readonly WireFormat[];
  /**
   * Restores masked values. `guardFetch` and `guardMiddleware` also mask requests, and accept `true`
   * or a vault's options to create a vault for each request.
   */
  vault?: Vault | VaultOptions | boolean;
  /** Guards each request of `guardFetch` and `guardMiddleware`, before the vault masks it. */
  input?: InputHook;
}

/** Another name for {@link GuardOptions}. */
export type InterceptorOptions = GuardOptions;
