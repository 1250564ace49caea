// Runs a bundled module in each runtime. The module exports `run`, whose JSON result comes back.
import { execFile, spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { startServer } from "../../test/support/loopback.ts";
import { findChromium, findFirefox, findWebKit } from "./browsers.ts";

const TIMEOUT_MS = 600_000;
const RESULT = "weir-result ";

export interface Runtime {
  name: string;
  /** What its `navigator.userAgent` must look like. */
  agent: RegExp;
  /** Runs `directory/main.mjs`. Absent if the runtime is not installed. */
  run?(directory: string): Promise<unknown>;
}

const PRINT = `console.log("${RESULT}" + JSON.stringify(await run()));`;

async function runCommand(directory: string, file: string, ...args: string[]): Promise<unknown> {
  writeFileSync(join(directory, "cli.mjs"), `import { run } from "./main.mjs"; ${PRINT}`);
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const options = { cwd: directory, env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26 };
  const { stdout, stderr } = await promisify(execFile)(file, args, options);
  const line = (stdout + stderr).split("\n").find((line) => line.includes(RESULT));
  if (!line) throw new Error(`No result came.\n${stdout}${stderr}`);
  return JSON.parse(line.slice(line.indexOf(RESULT) + RESULT.length));
}

export function resolveBinary(name: string): string {
  return resolve("node_modules", ".bin", name);
}

function runInWorkerd(directory: string): Promise<unknown> {
  const worker = `import { run } from "./main.mjs"; export default { async test() { ${PRINT} } };`;
  writeFileSync(join(directory, "worker.mjs"), worker);
  writeFileSync(
    join(directory, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "main", worker = (
      modules = [
        (name = "worker.mjs", esModule = embed "worker.mjs"),
        (name = "main.mjs", esModule = embed "main.mjs"),
      ],
      compatibilityDate = "2026-12-01",
      compatibilityFlags = ["no_nodejs_compat", "no_nodejs_compat_v2"],
    ))]);`,
  );
  return runCommand(directory, resolveBinary("workerd"), "test", "config.capnp");
}

const PAGE = `<!doctype html><meta charset="utf-8"><script type="module">
  const outcome = await import("/main.mjs").then(({ run }) => run())
    .then((result) => ({ result }), (error) => ({ error: String(error) }));
  fetch("/result", { method: "POST", body: JSON.stringify(outcome) });
</script>`;

type Close = () => unknown;

/** The page posts its result, so that no browser needs a driver. */
async function runInPage(directory: string, open: (url: string) => Close | Promise<Close>) {
  let resolveOutcome: (outcome: { result?: unknown; error?: string }) => void;
  const outcome = new Promise<Parameters<typeof resolveOutcome>[0]>((resolve) =>
    resolveOutcome = resolve
  );
  const server = await startServer((request, response, body) => {
    const isScript = request.url === "/main.mjs";
    if (request.url === "/result") resolveOutcome(JSON.parse(body));
    else if (!isScript && request.url !== "/") return response.writeHead(404).end();
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? readFileSync(join(directory, "main.mjs")) : PAGE);
  });
  const timer = setTimeout(() => resolveOutcome({ error: "The page sent no result." }), TIMEOUT_MS);
  const close = await open(`${server.url}/`);
  const { result, error } = await outcome;
  clearTimeout(timer);
  await close();
  await server.close();
  if (error) throw new Error(error);
  return result;
}

/** Starts a browser in a process group of its own, so that all of it can be ended. */
function launchBrowser(home: string, file: string, ...args: string[]): Close {
  mkdirSync(home, { recursive: true });
  const env = { ...process.env, HOME: home, WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  const child = spawn(file, args, { detached: true, stdio: "ignore", env });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  return () => {
    if (child.exitCode === null) process.kill(-child.pid!);
    return exited;
  };
}

function openFirefox(file: string, directory: string, url: string): Close {
  const profile = join(directory, "firefox"), { hostname, port } = new URL(url);
  // Whatever Firefox would fetch for itself goes to the test's server, which refuses it.
  const preferences = {
    "network.proxy.type": 1,
    "network.proxy.http": hostname,
    "network.proxy.http_port": Number(port),
    "network.proxy.ssl": hostname,
    "network.proxy.ssl_port": Number(port),
    "datareporting.policy.dataSubmissionEnabled": false,
    "app.update.enabled": false,
    "dom.max_script_run_time": 0,
  };
  mkdirSync(profile, { recursive: true });
  writeFileSync(
    join(profile, "user.js"),
    Object.entries(preferences).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`)
      .join(""),
  );
  return launchBrowser(profile, file, "--headless", "--no-remote", "--profile", profile, url);
}

async function openChromium(executablePath: string, url: string): Promise<Close> {
  const createBrowserRunner = await chromium.launch({ executablePath });
  await (await createBrowserRunner.newPage()).goto(url, { waitUntil: "commit" });
  return () => createBrowserRunner.close();
}

function createBrowserRunner(
  file: string | undefined,
  open: (file: string, directory: string, url: string) => Close | Promise<Close>,
): Runtime["run"] {
  return file
    ? (directory) => runInPage(directory, (url) => open(file, directory, url))
    : undefined;
}

export function listRuntimes(): Runtime[] {
  const deno = ["run", "--no-config", "--no-remote", "--allow-env", "cli.mjs"];
  return [
    {
      name: "Node",
      agent: /^$|^Node/,
      run: (directory) => runCommand(directory, process.execPath, "cli.mjs"),
    },
    {
      name: "Deno",
      agent: /^Deno/,
      run: (directory) => runCommand(directory, resolveBinary("deno"), ...deno),
    },
    {
      name: "Bun",
      agent: /^Bun/,
      run: (directory) => runCommand(directory, resolveBinary("bun"), "--no-install", "cli.mjs"),
    },
    { name: "workerd", agent: /^Cloudflare-Workers/, run: runInWorkerd },
    {
      name: "Chromium",
      agent: /Chrome\//,
      run: createBrowserRunner(findChromium(), (file, _folder, url) => openChromium(file, url)),
    },
    { name: "Firefox", agent: /Firefox\//, run: createBrowserRunner(findFirefox(), openFirefox) },
    {
      name: "WebKit",
      agent: /^(?!.*Chrome).*Safari\//,
      run: createBrowserRunner(
        findWebKit(),
        (file, directory, url) =>
          launchBrowser(join(directory, "webkit"), "xvfb-run", "-a", file, url),
      ),
    },
  ];
}
