// Finds the browsers that are installed on this machine.
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { chromium } from "playwright-core";

export function findOnPath(...names: string[]): string | undefined {
  const directories = process.env.PATH?.split(delimiter) ?? [];
  return names.flatMap((name) => directories.map((directory) => join(directory, name))).find(
    existsSync,
  );
}

export function findChromium(): string | undefined {
  return process.env.CHROME_BIN || findOnPath("chromium", "chromium-browser", "google-chrome") ||
    [chromium.executablePath()].find(existsSync);
}

export function findFirefox(): string | undefined {
  return process.env.FIREFOX_BIN || findOnPath("firefox-esr", "firefox");
}

/** WebKitGTK's own small browser, which needs a screen. */
export function findWebKit(): string | undefined {
  if (!findOnPath("xvfb-run")) return undefined;
  const libraries = readdirSync("/usr/lib").map((directory) => join("/usr/lib", directory));
  return [...libraries, "/usr/libexec"]
    .map((directory) => join(directory, "webkit2gtk-4.1", "MiniBrowser")).find(existsSync);
}
