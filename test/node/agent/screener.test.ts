import { afterEach, expect, test, vi } from "vitest";
import { createActionScreener, createOpenAIBackend, guardFetch } from "@weir/guard";
import { startServer } from "../../support/loopback.ts";
import {
  createFrames,
  createTextBlock,
  createToolCallBlock,
  providers,
} from "../../support/providers.ts";
import { joinBytes } from "../../support/streams.ts";
import { clients } from "../stream/clients.ts";

afterEach(() => void vi.useRealTimers());

for (const [format, readers] of Object.entries(clients)) {
  test(`${format}: an SDK gets the call only if a judge over HTTP allows it`, async () => {
    const server = await startServer((request, response, body) => {
      if (request.url!.startsWith("/judge")) {
        const content = body.includes("wipeDisk") ? "deny: not asked for" : "**allow**";
        return response.end(JSON.stringify({ choices: [{ message: { content } }] }));
      }
      response.writeHead(200, { "content-type": providers[format].contentType })
        .end(
          joinBytes(
            createFrames(
              format,
              createTextBlock("On it."),
              createToolCallBlock(name, '{"a":', '"b"}'),
            ),
          ),
        );
    });
    let name = "";
    try {
      const judge = createOpenAIBackend({ baseURL: `${server.url}/judge`, model: "judge" });
      const screener = createActionScreener({ judge });
      const fetch = guardFetch({ onToolCall: screener.forIntent("List my files") });
      for (name of ["listFiles", "wipeDisk"]) {
        const { all } = await Object.values(readers)[0](server.url, fetch);
        expect(JSON.stringify(all).includes(name)).toBe(name === "listFiles");
      }
    } finally {
      await server.close();
    }
  });
}

test("the screener waits 8,000 ms by default, and leaves no timer", async () => {
  vi.useFakeTimers();
  const onSettled = vi.fn();
  createActionScreener({ judge: () => new Promise(() => {}) }).screen("a", "b").then(onSettled);
  await vi.advanceTimersByTimeAsync(7999);
  expect(onSettled).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(onSettled).toHaveBeenCalledWith(expect.objectContaining({ allowed: false }));
  for (const judge of [() => Promise.resolve("allow"), () => Promise.reject(new Error("Down."))]) {
    await createActionScreener({ judge }).screen("a", "b");
  }
  expect(vi.getTimerCount()).toBe(0);
});
