import type { Violation } from "./rules.ts";

/** The base for resolving relative URLs. It represents the page's own origin. */
const BASE_URL = "https://page.invalid/";
/** Matches the data URL of a raster image, which can neither fetch nor run anything. */
export const RASTER_DATA_URL: RegExp = /^data:image\/(png|jpe?g|gif|webp|avif|bmp|x-icon)[;,]/i;
/**
 * Syntax that renderers, browsers or servers parse differently: an entity before the query, an
 * escape or a user name in the host, and path traversal. It is never allowed.
 */
const AMBIGUOUS =
  /[\0-\x1f<]|!\[|^[^?#]*?(&(#|\w+;)|(\.|%2e)\\?(\.|%2e)(?![\w-]))|^(\w+:)?\/*[^/?#]*\\|\/\/[^/?#]{0,300}@/i;

/** Decides which URLs may be loaded and linked to. */
export class UrlPolicy {
  readonly limitsLinks: boolean;
  readonly #imagePrefixes: URL[];
  readonly #linkPrefixes: URL[];

  constructor(images: readonly string[] = [], links?: readonly string[]) {
    this.limitsLinks = links !== undefined;
    this.#imagePrefixes = images.map((prefix) => parsePrefix(prefix, "allowedImages"));
    // A URL that may be loaded may also be linked to.
    this.#linkPrefixes = (links ?? []).map((prefix) => parsePrefix(prefix, "allowedLinks")).concat(
      this.#imagePrefixes,
    );
  }

  mayLoad(url: string): boolean {
    return url === "" || (RASTER_DATA_URL.test(url) && !url.endsWith("<")) ||
      matchesPrefix(url, this.#imagePrefixes);
  }

  /** If `limitsLinks`, an absolute `url` must match a prefix even if all links are allowed. */
  findLinkViolation(url: string, limitsLinks: boolean = this.limitsLinks): Violation | undefined {
    if (RASTER_DATA_URL.test(url)) return;
    const decoded = url.replace(
      /&#(x[\da-f]+|\d+);?|&(colon|tab|newline);/gi,
      (_, code?: string, name?: string) =>
        code ? String.fromCharCode(Math.min(Number(`0${code}`), 128)) : name?.[4] == "n" ? ":" : "",
    ).replace(/[\0-\x20\s\\]/g, "");
    if (/^(javascript:|vbscript:|data:.)/i.test(decoded)) {
      return ["script-url", url];
    }
    const isRelative = /^(?!\/\/)[^:&\\\0-\x20]*([?#[]|$)|^\/\w/.test(url);
    if (limitsLinks && !isRelative && !matchesPrefix(url, this.#linkPrefixes)) {
      return ["link", url];
    }
  }
}

function parsePrefix(prefix: string, option: string): URL {
  const url = /^([a-z][\w+.-]*:\/\/[^/]|\/(?!\/)|(mailto|tel|sms):$)/i.test(prefix) &&
    URL.parse(prefix, BASE_URL);
  if (url && !url.username && !/[*\s]/.test(prefix)) return url;
  throw new TypeError(
    `Invalid "${option}": expected URL prefixes without wildcards, such as ` +
      '"https://cdn.example.com/img/", or same-origin paths, such as "/img/".',
  );
}

function matchesPrefix(source: string, prefixes: URL[]): boolean {
  // "https:host/path" is a path on a page with that scheme, and a host on any other.
  const url = prefixes.length > 0 && !AMBIGUOUS.test(source) &&
    !/^https?:(?!\/\/)/i.test(source) &&
    URL.parse(source, BASE_URL);
  return !!url &&
    prefixes.some(({ protocol, host, pathname, search }) =>
      url.protocol === protocol && url.host === host &&
      url.search.startsWith(search) &&
      (!pathname ||
        `${url.pathname}/`.startsWith(pathname.replace(/\/?$/, "/")))
    );
}
