import { readFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../test/support/loopback.ts";
import { isSkipped, openPage } from "./chromium.ts";

test.skipIf(isSkipped)("the example page guards a stream as it arrives", async () => {
  const [library] =
    buildSync({ entryPoints: ["mod.ts"], bundle: true, format: "esm", write: false }).outputFiles;
  let finish!: (text: string) => void;
  const server = await startServer(({ url }, response) => {
    response.setHeader("content-type", url === "/weir.js" ? "text/javascript" : "text/html");
    if (url !== "/reply") {
      return response.end(
        url === "/weir.js" ? library.text : readFileSync("examples/page/index.html"),
      );
    }
    response.write("<b>Paid</b> with 4111 1111");
    finish = (text) => response.end(text);
  });
  onTestFinished(server.close);
  const reply = (await openPage(server.url)).locator("#reply");
  await expect.poll(() => reply.textContent(), { timeout: 30_000 }).toBe("<b>Paid</b> with ");
  finish(" 1111 1111.");
  await expect.poll(() => reply.getAttribute("aria-busy"), { timeout: 30_000 }).toBe("false");
  expect(await reply.textContent()).toBe("<b>Paid</b> with [REDACTED:payment-card].");
});
