import process from "node:process";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { findChromium } from "../tools/test/browsers.ts";

/** Without Chromium a test is skipped, except in CI, where it fails. */
export const isSkipped: boolean = !findChromium() && !process.env.CI;

/** Opens `url` in a browser that is closed with the test. */
export async function openPage(url: string, options?: BrowserContextOptions): Promise<Page> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  await page.goto(url);
  return page;
}
