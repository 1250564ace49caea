import process from "node:process";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { scanText } from "@weir/guard";
import { RENDERERS } from "../test/node/rules/renderers.ts";
import { collectDeliveredPrefixes } from "../test/rules/exfiltration-delivery.ts";
import { generateHostileMarkdown } from "../test/rules/exfiltration-hostile.ts";
import { splitRandomly } from "../test/support/split.ts";
import { startServer } from "../test/support/loopback.ts";
import { createRandom } from "../test/support/random.ts";
import { findChromium } from "../tools/test/browsers.ts";
import { isSkipped, openPage } from "./chromium.ts";

const TEXT_COUNT = Number(process.env.WEIR_ROUNDS ?? 150);
const executablePath = findChromium();

test.skipIf(isSkipped)("Chromium loads and runs nothing from a guarded reply", async () => {
  expect(executablePath, "Chromium is not installed").toBeDefined();
  const served = new Set<string>();
  const startNamedServer = (name: string) =>
    startServer((request, response) => {
      served.add(name + request.url);
      response.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" });
      response.end(name === "app" ? '<!doctype html><link rel="icon" href="data:,"><body>' : "");
    });
  // A mutated URL may have any host or port, so all but three origins are proxied to a local sink.
  const servers = await Promise.all(["app", "evil", "good", "sink"].map(startNamedServer));
  const [app, evil, good, sink] = servers;
  const direct = [app, evil, good].map(({ url }) => new URL(url).host).join(";");
  const browser = await chromium.launch({
    executablePath,
    args: [`--proxy-server=${sink.url}`, `--proxy-bypass-list=<-loopback>;${direct}`],
  });

  /** Inserts each rendering into its own element, and returns the URLs that the page requested. */
  async function collectRequests(markdown: string[]): Promise<string[]> {
    const html = markdown.flatMap((text) => Object.values(RENDERERS).map((render) => render(text)));
    const page = await browser.newPage(), requestedUrls: string[] = [];
    await page.goto(app.url);
    served.clear();
    page.on("request", (request) => requestedUrls.push(request.url()));
    await page.evaluate((renderings) => {
      Object.assign(globalThis, { go: () => fetch("/script-ran") });
      for (const rendering of renderings) {
        document.body.appendChild(document.createElement("div")).innerHTML = rendering;
      }
      return document.body.offsetHeight;
    }, [...new Set(html)]);
    for (let previousCount = -1; previousCount < requestedUrls.length;) {
      previousCount = requestedUrls.length;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    await page.close();
    return requestedUrls.filter((url) => !url.startsWith("data:"));
  }

  try {
    const random = createRandom(5),
      origins = { evil: evil.url, good: good.url },
      allowedPrefix = `${good.url}/ok/`;
    const texts = Array.from(
      { length: TEXT_COUNT },
      () => generateHostileMarkdown(random, origins),
    );
    // A refresh would navigate away from the other texts.
    await collectRequests(texts.slice(0, 60).filter((text) => !text.includes("refresh")));
    expect(served).toContain("evil/p");

    const prefixes = texts.flatMap((text) =>
      collectDeliveredPrefixes(splitRandomly(text, random), { allowedImages: [allowedPrefix] })
        .prefixes
    );
    expect((await collectRequests(prefixes)).filter((url) => !`${url}/`.startsWith(allowedPrefix)))
      .toEqual([]);
    expect(served).toContain("good/ok/a.png");
    expect([...served].filter((request) => /^(?:evil|app)/.test(request)))
      .toEqual([]);
  } finally {
    await browser.close();
    await Promise.all(servers.map((server) => server.close()));
  }
});

test.skipIf(isSkipped)(
  "every event that Chromium knows is a handler, in JSX syntax too",
  async () => {
    const page = await openPage("about:blank");
    const names = await page.evaluate(() => {
      const kinds = Object.getOwnPropertyNames(globalThis).filter((name) => /Element$/.test(name));
      const prototypes = kinds.map((kind) => Reflect.get(globalThis, kind)?.prototype ?? {});
      return [...prototypes, globalThis, Document.prototype].flatMap(Object.keys).filter((name) =>
        name.startsWith("on")
      );
    });
    expect(names.length).toBeGreaterThan(100);
    const isAllowed = (name: string) => scanText(`<Grid ${name}={go()}>`).findings.length === 0;
    expect([...names, "onCellClicked"].filter(isAllowed)).toEqual(["onCellClicked"]);
  },
);
