// `npm run playground` builds the page, and serves it on PORT or else on a free port.
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import process from "node:process";
import { buildPage } from "./build.ts";

const page = buildPage();
mkdirSync(".out", { recursive: true });
writeFileSync(".out/playground.html", page);

const server = createServer((_request, response) => {
  response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
}).listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
  console.log(`The playground is at http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  console.log("It is one static file, .out/playground.html, which you can also open or host.");
});
