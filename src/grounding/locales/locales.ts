import { FRENCH } from "./french.ts";
import { GERMAN } from "./german.ts";
import { SPANISH } from "./spanish.ts";
import type { Locale } from "./types.ts";

/** The known languages besides English. */
export const LOCALES: readonly Locale[] = [GERMAN, SPANISH, FRENCH];
