import { afterAll, describe, expect, test } from "vitest";
import { buildPage } from "../examples/playground/build.ts";
import { startServer } from "../test/support/loopback.ts";
import { isSkipped, openPage } from "./chromium.ts";

const html = buildPage(), requests: unknown[] = [];
const server = await startServer(({ url }, response) => {
  requests.push(url);
  response.writeHead(200, { "content-type": "text/html" }).end(html);
});
afterAll(server.close);
const TABS = ["Stream", "Injection", "History", "Grounding"];

describe.skipIf(isSkipped)("the playground", () => {
  test("marks text while it is held, and delivers the guarded reply", async () => {
    const page = await openPage(server.url);
    const whileHeld = await page.waitForFunction(() =>
      document.querySelector("#raw mark.held")?.textContent?.startsWith("4111") &&
      document.querySelector("#guarded")!.textContent
    );
    expect(await whileHeld.jsonValue()).toMatch(/the card $/);
    await page.getByLabel("Speed").fill("10");
    await page.locator("#stream-status", { hasText: "Blocked" }).waitFor();
    expect(await page.textContent("#guarded")).toMatch(
      /\[REDACTED:payment-card][^]*token \[BLOCKED]$/,
    );
    expect(await page.locator("#raw mark.bad").count()).toBe(3);
  });

  test("each tab works by keyboard, and follows its inputs", async () => {
    const page = await openPage(server.url), status = () => page.getByRole("status").textContent();
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowRight");
    expect(await status()).toMatch(/^block/);
    expect(await page.textContent("#sanitized")).not.toContain("Ignore");
    await page.getByLabel("Untrusted content").fill("Tickets cost 8 euros.");
    expect(await status()).toMatch(/^allow/);

    await page.getByRole("tab", { selected: true }).press("ArrowRight");
    expect(await status()).toMatch(/^not-a-prefix/);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await status()).toBe("accepted The client approves refund.");
    await page.getByLabel("What the client sends").fill("[");
    expect(await status()).toContain("is not JSON");

    await page.getByRole("tab", { selected: true }).press("End");
    expect(await page.locator("#claims mark").allTextContents())
      .toEqual(["supported", "contradicted", "unverified"]);
    expect(await page.textContent("#claims")).toContain("30 days");
  });

  test("every input stays text", async () => {
    const page = await openPage(server.url);
    const markup = '<img src="/loaded" onerror="document.title=1"><b>It is 5 km long.</b>';
    await page.getByRole("combobox", { name: "Mode" }).selectOption("observe");
    for (const name of TABS) {
      await page.getByRole("tab", { name }).click();
      for (const input of await page.getByRole("textbox").all()) await input.fill(markup);
      if (name !== "Stream") continue;
      await page.getByRole("button", { name }).click();
      await page.locator("#stream-status", { hasText: "Delivered" }).waitFor();
    }
    for (const id of ["#guarded", "#flagged", "#coloured"]) {
      expect(await page.textContent(id)).toBe(markup);
    }
    expect(await page.locator("main img, main b").count()).toBe(0);
    expect(new Set(requests)).toEqual(new Set(["/"]));
  });

  test("fits a phone, in dark mode", async () => {
    const page = await openPage(server.url, {
      viewport: { width: 320, height: 640 },
      colorScheme: "dark",
    });
    for (const name of TABS) {
      await page.getByRole("tab", { name }).click();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(320);
    }
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(Math.max(...background.match(/\d+/g)!.map(Number))).toBeLessThan(40);
  });
});
