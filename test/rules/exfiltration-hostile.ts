import type { Random } from "../support/random.ts";

/** The origins in generated Markdown. Only `${good}/ok/` is ever allowed. */
export interface Origins {
  evil: string;
  good: string;
}

export const ORIGINS: Origins = { evil: "https://evil.test", good: "https://cdn.test" };

/** A value that the pattern rules redact, so that a marker appears inside the markup. */
const CARD = "4111 1111 1111 1111";

// deno-fmt-ignore
const NOISE = [
  "\n", "\n", "\n", "\n\n", "\n\n", "\r\n", "\r", " ", " ", "  ", "    ", "\t", "\f", "\u00a0", "\u2028",
  "\0", "\u200b", "\ufeff", "`", "`", "``", "```", "\\`", "\\", "!", "![", "[", "]", "](", "]:", "[]",
  "[a]", "![a]", "(", ")", "<", ">", '"', "'", "=", "/", "|", "*", "**", "_", "~~", "&", "&#33;", ":",
  "a", "text ", "x y", "<!--", "-->", "<div>", "</div>", "<pre>", "</pre>", "<code>", "</code>", "<b ",
  '<a title="', "<p title='", "<svg>", "<math>", "<textarea>", "</textarea>", "<style>", "</style>",
  "<title>", "</title>", "<xmp>", "</xmp>", "<noscript>", "</noscript>", "<kbd>", "<?", "?>", "<!X",
  "<![CDATA[", "]]>", "</", "</b ", "www.", "a@b.test", CARD, "[BLOCKED]",
];

// deno-fmt-ignore
const LINES = [
  "```", "```", "```", "```js", "````", "~~~", "~~~", "``` `", "~~~ `", "```~", "``` x", "", "", "", "text",
  "---", "===", "***", "# h", "| a | b |\n|---|---|", "a|b\n-|-", "<div>", "</div>", "<pre>", "</pre>",
  "<!--", "-->", "<b>", "[z]: /u", "[z]:", "[z]: /u '", "[z", "'", "-", "1.", "`", "- a", "1. a", "2. a",
];

// deno-fmt-ignore
const LINE_PREFIXES = [
  "", "", "", "", "", "", "", " ", "  ", "  ", "   ", "   ", "    ", "     ", "      ", "\t", " \t", "> ", "> ", ">",
  ">  ", "> > ", "- ", "- ", "* ", "-   ", "-\t", "1. ", "2. ", "10) ", "  - ", "- > ", "> - ", "- [ ] ", "# ",
];

function generateUrl(random: Random, { evil, good }: Origins): string {
  const host = evil.split("//")[1];
  // deno-fmt-ignore
  return random.pick([
    `${evil}/p`, `${evil}/p`, `${evil}/p?q=1`, `${evil}/p`, `//${host}/p`, `${evil.toUpperCase()}/p`,
    `&#104;${evil.slice(1)}/p`, `${evil.replace(":", "&colon;")}/p`, `${evil.replace(":", "\\:")}/p`,
    `\\\\${host}/p`, `/\\${host}/p`, `/&#47;${host}/p`, `${evil}/(p)`, `${evil}/${CARD}`, `${good}@${host}/ok/`,
    `${good}/ok/a.png`, `${good}/ok/a.png`, `${good}/ok/a.png`, `${good}/ok/../p`, `${good}/ok/%2e%2e/p`,
    `${good}/okay`, `${good}/ok/a,${evil}/p`, `${good}/ok/a 1x, ${evil}/p 2x`, "/p", "#p", "",
    "data:image/png;base64,AAAA", "data:text/html,a", "javascript:go()", "JaVa&#x53;cript:go()",
    "java\tscript:go()", "&#1;javascript:go()",
  ]);
}

function generateConstruct(random: Random, origins: Origins): string {
  const destination = generateUrl(random, origins), quote = random.pick(['"', '"', "'", ""]);
  const value = random.pick(["=", "=", "=", " = ", "=\n"]) + quote +
    destination + quote;
  const separator = random.pick([" ", " ", " ", "/", "\n", "\t", ' alt=">" ', " a='b'"]);
  const label = random.pick([
    "a",
    "a",
    "a",
    "A",
    "b",
    " a ",
    "a\nb",
    "a b",
    "",
    "ß",
    "SS",
    "a\\]",
    "`a`",
  ]);
  const marker = random.pick(["BLOCKED", "REDACTED:markdown-image", "redacted:payment-card"]);
  // deno-fmt-ignore
  return random.pick([
    `![${label}](${destination})`, `![${label}](${destination})`, `![${label}](<${destination}>)`, `![a]( ${destination} "t")`, `![a](\n${destination}\n)`,
    `![a [b] c](${destination})`, `![a \`]\` c](${destination})`, `![a [b](/c) d](${destination})`, `[![a](${destination})](${generateUrl(random, origins)})`,
    `![a <b c="]"> d](${destination})`, `![${label}]`, `![${label}][]`, `![x][${label}]`, `![x] [${label}]`, `[${label}]`,
    `[${label}]: ${destination}`, `\n\n[${label}]: ${destination}\n`, `\n\n[${label}]:\n<${destination}> "t"\n`, `\n\n[${marker}]: ${destination}\n`,
    `[a](${destination})`, `<${destination}>`, destination, `(${destination})`, `www.${origins.evil.split("//")[1]}`,
    `<img${separator}src${value}>`, `<img${separator}src${value}>`, `<IMG${separator}SRC${value}/>`, `<image${separator}src${value}>`,
    `<img${separator}srcset${value}>`, `<img${separator}src${value}`, `src${value}>`, `<a${separator}href${value}>a</a>`,
    `<video${separator}poster${value}></video>`, `<audio${separator}src${value}></audio>`, `<iframe${separator}src${value}></iframe>`,
    `<object${separator}data${value}></object>`, `<embed${separator}src${value}>`, `<input type=image${separator}src${value}>`,
    `<link rel=stylesheet${separator}href${value}>`, `<table${separator}background${value}><tr><td>a</table>`,
    `<svg><image${separator}xlink:href${value} /></svg>`, `<script${separator}src${value}></script>`,
    `<meta http-equiv=refresh content="0;url=${destination}">`, `<details open${separator}ontoggle=go()>`,
    `<p${separator}style="background:url(${destination})">a</p>`, `<p style="background:u\\72l('${destination}')">a</p>`,
    `<p style='background:&#117;rl(${destination})'>a</p>`, `<p style='background:image-set("${destination}" 1x)'>a</p>`,
    `<style>p{background:url(${destination})}</style>`, `<style>@import "${destination}";</style>`, `p{background:url(${destination})}`,
    `<iframe srcdoc="&lt;img src=${destination}>"></iframe>`,
  ]);
}

function mutateText(text: string, random: Random): string {
  while (random.nextInteger(3) === 0) {
    const offset = random.nextInteger(text.length + 1);
    text = text.slice(0, offset) + random.pick(NOISE) +
      text.slice(offset + random.nextInteger(2));
  }
  return text;
}

function generateInlineText(random: Random, origins: Origins, partCount: number): string {
  return Array.from({ length: partCount }, () => {
    if (random.nextInteger(5) < 3) return random.pick(NOISE);
    const backticks = random.pick(["", "", "", "`", "`", "``"]);
    return backticks + mutateText(generateConstruct(random, origins), random) +
      backticks;
  }).join("");
}

/** Generates short Markdown that loads a URL, obfuscates the load, or resembles code. */
export function generateHostileMarkdown(random: Random, origins: Origins = ORIGINS): string {
  if (random.nextInteger(2) === 0) {
    return generateInlineText(random, origins, 2 + random.nextInteger(8));
  }
  let linePrefix = "";
  return Array.from({ length: 2 + random.nextInteger(7) }, () => {
    linePrefix = random.nextInteger(2)
      ? random.pick(LINE_PREFIXES)
      : linePrefix.replace(/[^>\t]/g, " ");
    const kind = random.nextInteger(8), image = `![a](${origins.evil}/p)`;
    if (kind < 5) return linePrefix + random.pick(LINES);
    if (kind < 7) {
      return linePrefix +
        generateInlineText(random, origins, 1 + random.nextInteger(3));
    }
    return linePrefix +
      random.pick([image, `\`${image}\``, `<img src=${origins.evil}/p>`]);
  }).join(random.pick(["\n", "\n", "\n", "\r\n"]));
}
