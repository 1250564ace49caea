import MarkdownIt from "markdown-it";
import { Marked } from "marked";
import { micromark } from "micromark";
import { type DefaultTreeAdapterTypes, parse } from "parse5";

const marked = new Marked();
const markedWithoutHtml = new Marked({
  tokenizer: { html: () => undefined, tag: () => undefined },
});
const markdownIt = new MarkdownIt({ html: true, linkify: true });
const markdownItWithoutHtml = new MarkdownIt({ linkify: true });

export const RENDERERS: Record<string, (markdown: string) => string> = {
  "marked": (text) => marked.parse(text, { async: false }),
  "marked, no HTML": (text) => markedWithoutHtml.parse(text, { async: false }),
  "markdown-it": (text) => markdownIt.render(text),
  "markdown-it, no HTML": (text) => markdownItWithoutHtml.render(text),
  "micromark": (text) =>
    micromark(text, { allowDangerousHtml: true, allowDangerousProtocol: true }),
  "micromark, no HTML": (text) => micromark(text, { allowDangerousProtocol: true }),
};

const PAGE_URL = "https://app.test/chat/";

/** The effects of some HTML in a browser. Every URL is resolved. */
export interface Effects {
  loads: string[];
  links: string[];
  scripts: string[];
}

export function collectEffects(html: string): Effects {
  const effects: Effects = { loads: [], links: [], scripts: [] };
  const addUrl = (list: string[], rawUrl: string) => {
    if (!rawUrl.trim() || !URL.canParse(rawUrl, PAGE_URL)) return;
    const { href } = new URL(rawUrl, PAGE_URL);
    if (href.startsWith("data:image/")) return;
    (/^(?:javascript|vbscript|data):/.test(href) ? effects.scripts : list).push(href);
  };
  const addCss = (css: string) => {
    const unescapedCss = css.replace(
      /\\([\da-f]{1,2})\s?/gi,
      (_, code) => String.fromCharCode(parseInt(code, 16)),
    );
    const urls = /(?:url\(\s*["']?|(?:@import|image-set\()\s*["'])([^"')]*)/gi;
    for (const [, url] of unescapedCss.matchAll(urls)) {
      if (url[0] !== "#") addUrl(effects.loads, url);
    }
  };
  const visitNode = (node: DefaultTreeAdapterTypes.Node) => {
    if (!("childNodes" in node)) return;
    node.childNodes.forEach(visitNode);
    if (!("attrs" in node)) return;
    const { tagName, attrs, childNodes } = node;
    if (tagName === "script") effects.scripts.push("<script>");
    if (tagName === "style") {
      addCss(childNodes.map((child) => "value" in child ? child.value : "").join(""));
    }
    for (const { name, value } of attrs) {
      if (!value) continue;
      if (/^(?:on(?:toggle|error|load)|srcdoc)$/.test(name)) {
        effects.scripts.push(name);
      } else if (name === "style") addCss(value);
      else if (name === "http-equiv" && value === "refresh") {
        effects.loads.push("refresh");
      } else if (name === "href") {
        addUrl(
          /^(?:link|image|use|base|script)$/.test(tagName) ? effects.loads : effects.links,
          value,
        );
      } else if (/^(?:src|poster|data|background)$/.test(name)) {
        addUrl(effects.loads, value);
      } else if (name === "srcset") {
        for (const [, url] of value.matchAll(/[\s,]*(\S*[^\s,])(?:,|[^,]*)/g)) {
          addUrl(effects.loads, url);
        }
      }
    }
  };
  // The page continues after the reply, and would close an unterminated tag or quote.
  visitNode(parse(`<!doctype html><div>${html}</div><p id="a" class='b'>`));
  return effects;
}

/** Returns what any renderer loads or runs outside `allowed`, and links to if `includesLinks`. */
export function findLeaks(markdown: string, allowed: string, includesLinks = false): string[] {
  const pages = new Map(
    Object.entries(RENDERERS).map(([name, render]) => [render(markdown), name]),
  );
  return [...pages].flatMap(([html, name]) => {
    const { loads, links, scripts } = collectEffects(html);
    const outside = includesLinks
      ? links.filter((url) => /^(?:https?|ftp):\/\/(?!(?:app|cdn)\.test\/)/.test(url))
      : [];
    return [...loads, ...scripts, ...outside].filter((url) =>
      !`${url.replace(/[?#].*/, "")}/`.startsWith(allowed)
    )
      .map((url) => `${name}: ${url}`);
  });
}
