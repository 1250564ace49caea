// Serves the example Worker in workerd, with the settings that it is deployed with.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { buildSync } from "esbuild";
import type { LoopbackServer } from "../../support/loopback.ts";

export async function serveWorker(variables: Record<string, string>): Promise<LoopbackServer> {
  const settings = JSON.parse(readFileSync("examples/worker/wrangler.json", "utf8"));
  const directory = mkdtempSync(join(tmpdir(), "weir-worker-"));
  const entryPoints = [`examples/worker/${settings.main}`];
  buildSync({ entryPoints, bundle: true, format: "esm", outfile: join(directory, "worker.js") });
  const [{ name, class_name }] = settings.durable_objects.bindings;
  const texts = Object.entries({ ...settings.vars, ...variables })
    .map(([key, value]) => `(name = "${key}", text = "${value}")`);
  writeFileSync(
    join(directory, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
      services = [(name = "internet", network = (allow = ["127.0.0.1/32"])), (name = "main", worker = (
        modules = [(name = "worker.js", esModule = embed "worker.js")],
        compatibilityDate = "${settings.compatibility_date}",
        compatibilityFlags = ${JSON.stringify(settings.compatibility_flags)},
        durableObjectNamespaces = [(className = "${class_name}", uniqueKey = "spent")],
        durableObjectStorage = (inMemory = void),
        bindings = [${texts}, (name = "${name}", durableObjectNamespace = "${class_name}")],
      ))]);`,
  );
  const workerd = createRequire(import.meta.url)("workerd").default;
  const child = spawn(workerd, ["serve", "config.capnp", "--control-fd=3"], {
    cwd: directory,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const [message] = await once(child.stdio[3] as Readable, "data");
  return {
    url: `http://127.0.0.1:${JSON.parse(`${message}`).port}`,
    async close() {
      child.kill("SIGKILL");
      await once(child, "exit");
      rmSync(directory, { recursive: true });
    },
  };
}
