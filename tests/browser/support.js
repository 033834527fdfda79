// What the browser tests share: Chromium, cprof, and a folder for their files.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const CPROF = process.env.CPROF ?? fromRoot("build/cprof");

export const testdata = (path) => fromRoot(`testdata/${path}`);
export const HOSTILE = `</script><img src=x onerror="window.ran=1">]]><script>window.ran=1</script>`;

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);
assert(executablePath, "these tests need the chromium package");

const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
const folder = mkdtempSync(join(tmpdir(), "cprof-browser-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function save(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

/** The paths of these profiles, which profiles.py makes. */
export function generated(...names) {
  execFileSync("python3", ["-B", fromRoot("tests/browser/profiles.py"), folder]);
  return names.map((name) => join(folder, `${name}.pb.gz`));
}

export const cprof = (...args) => execFileSync(CPROF, args, { maxBuffer: 1 << 28, stdio: "pipe" });

/** Saves a report, and returns the file's URL. */
export const report = (name, ...args) => pathToFileURL(save(name, cprof(...args))).href;

/** Serves until the test ends or `stop` is called. */
export async function startServer(test, port, ...args) {
  const server = spawn(CPROF, [`-http=127.0.0.1:${port}`, "-no_browser", ...args]);
  test.after(() => server.kill());
  const [line] = await once(createInterface(server.stderr), "line");
  const url = /http:\S+/.exec(line)?.[0] ?? assert.fail(line);
  return { url, stop: () => server.kill() && once(server, "exit") };
}

export const serve = async (test, ...args) => (await startServer(test, 0, ...args)).url;

/** The two ways to get the URL of a page. */
export const origins = {
  served: serve,
  file: (_, ...args) => report("page.html", "-html", ...args),
};

export const settled = (page) => page.waitForSelector("body[aria-busy=false]");

/** Shows a view as Back or Forward would, without loading the page again. */
export async function goTo(page, view, parameters = {}) {
  await page.evaluate(
    (rest) => {
      history.pushState(null, "", `${location.protocol === "file:" ? "#" : "/ui/"}${rest}`);
      dispatchEvent(new PopStateEvent("popstate"));
    },
    `${view}?${new URLSearchParams(parameters)}`,
  );
  await settled(page);
}

/** A page that fails the test if its script throws, breaks its policy or loads from elsewhere. */
export async function open(test, url, options = {}) {
  const page = await browser.newPage({ reducedMotion: "reduce", ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (said) => /Security Policy/.test(said.text()) && faults.push(said.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  test.after(async () => {
    const ran = await page.evaluate(() => window.ran);
    await page.close();
    assert.deepEqual({ faults, ran }, { faults: [], ran: undefined });
  });
  await page.goto(url);
  return page;
}

/** Waits until an element's text, with its spaces evened out, matches. */
export async function shows(page, selector, pattern) {
  const matches = ([where, source]) =>
    [...document.querySelectorAll(where)].some((element) => {
      const text = (element.innerText ?? element.textContent).replace(/\s+/g, " ").trim();
      return element.checkVisibility() && new RegExp(source).test(text);
    });
  await page.waitForFunction(matches, [selector, pattern.source]).catch(async () => {
    assert.fail(`${selector} lacks ${pattern}: ${await page.locator(selector).allTextContents()}`);
  });
}
